"""A home that this process can read and cannot write. `tests/faults` and `tests/real` have the real things."""

import sqlite3
from contextlib import closing

import pytest
from harness import ask, run

from dormouse.store.schema import REDACTED_BY

RULE = "Always use pnpm in this repo, never npm."


@pytest.fixture
def shut(repo, with_model, monkeypatch):
    """Gives the rule's id. Any write would fail, since the store is then opened for reading."""
    repo.commit({"cart.py": "def total(): ...\n"}, "Add the cart")
    with repo.session() as session:
        session.prompt(RULE)
    run("consolidate")
    run("snapshot")
    (rule,) = (memory["id"] for memory in ask("list") if memory["kind"] != "episode")
    repo.commit({"cart.py": "def total(): ...\ndef tax(): ...\n"}, "Add the tax")
    repo.session().prompt("This waits in the spool.")
    monkeypatch.setattr("dormouse.workspace.is_read_only", lambda home: True)
    return rule


def test_every_command_that_only_reads_works(shut, home):
    told = {
        ("search", "package manager pnpm"): RULE,
        ("ask", "Should I use npm or pnpm?"): RULE,
        ("ask", "Where is total defined?"): "cart.py",
        ("history", "cart.py#total"): "Add the cart",
        ("graph", "cart.py"): "total",
        ("guard", shut, "--dry-run"): "Stops running `npm`",
        ("doctor",): "read-only here",
        ("projects",): "shop",
        ("snapshot", "list"): "Snapshot",
        **dict.fromkeys([("list",), ("show", shut), ("timeline", shut), ("brief",), ("changes",), ("export",)], RULE),
        **dict.fromkeys([("recap",), ("review", "--list"), ("status",), ("stats",), ("profile",), ("records",)], ""),
    }
    for command, words in told.items():
        assert words in run(*command).stdout, command
    assert not (home / "logs").exists()


def test_a_command_that_writes_names_the_cause_and_a_way_round_it(shut):
    for command in (("remember", "The logo is teal."), ("edit", shut, "--pin"), ("consolidate",), ("index",)):
        assert "read-only here. In an agent's sandbox, use Dormouse's MCP tools" in run(*command, status=1).output


def test_text_that_newer_rules_have_not_redacted_yet_is_not_shown(shut, home):
    with closing(sqlite3.connect(home / "store.db")) as store, store:
        store.execute("UPDATE facts SET value = '0' WHERE name = ?", (REDACTED_BY,))
    assert "read-only here" in run("search", "pnpm", status=1).output
