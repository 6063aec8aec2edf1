"""What counts as the user's agreement."""

import pytest
from harness import ask, workspace

from dormouse.lean.records import replace
from dormouse.steering.intents import Intent
from dormouse.steering.warrants import Warrants


@pytest.mark.parametrize("id", ["2cdc8848", "abcdefab", "12345678"])
def test_a_yes_counts_however_the_memorys_id_is_spelled(repo, id):
    known = ask("remember", "Indent with tabs.")["id"]
    session = repo.session()
    session.prompt("/dormouse review")
    session.say(f"Drop\n1. {id} Indent with tabs.\n\nShall I?")
    session.prompt("yes")
    with workspace() as space:
        memory = replace(space.store.memories.with_ids([known])[known], id=id + known[8:])
        (live,) = (each for each in space.store.sessions.of_project(space.project) if each.name == session.id)
        assert Warrants(space.store, space.project, live.id, None).agreed_to(memory, Intent.CHANGE).text == "yes"
