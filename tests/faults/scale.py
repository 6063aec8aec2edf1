"""How hard the fault suite tries. `scripts/faults` runs all of it, and every other run a small part."""

import os
from random import Random

from processes import column

IS_FULL = os.environ.get("FAULTS") == "full"
SEED = os.environ.get("FAULTS_SEED", "0")
KILLS_EACH = 84 if IS_FULL else 3
SENDERS, EVENTS = (32, 20_000) if IS_FULL else (6, 120)
EXAMPLES = 400 if IS_FULL else 15


def chance(name):
    return Random(f"{SEED} {name}")


def assert_whole():
    assert column("PRAGMA integrity_check") == ["ok"]
    assert column("SELECT rowid FROM event_words EXCEPT SELECT seq FROM events") == []
    assert column("SELECT seq FROM events WHERE session NOT IN (SELECT id FROM sessions)") == []
