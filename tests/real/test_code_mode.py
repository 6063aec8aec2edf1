"""Codex's newer models call no tool themselves: they write JavaScript that does."""

import json

import pytest
from real.hosts import beside
from real.model_mock import NOTED, call, noting

pytestmark = pytest.mark.real

PROMPT = "Raise the total. And remember, we never edit an old migration here, always add a new one."
NOTE = "Leave existing migrations untouched; add a new migration for each change."
PATCH = "*** Begin Patch\n*** Update File: cart.py\n@@\n-total = 1\n+total = 2\n*** End Patch\n"


def in_code(tool, argument):
    return call("exec", code=f"text(await tools.{tool}({json.dumps(argument)}));")


def test_tools_that_code_calls_are_captured_noted_and_guarded(machine):
    machine.claude.env.update(DORMOUSE_LEARN_FROM_SCRIPTS="on", DORMOUSE_WORKER="off")
    host = beside(machine, "codex")
    machine.dormouse("init", "--yes", "--no-history", "codex")
    host.trust_hooks()
    rule = json.loads(machine.dormouse("remember", "Never run touch here.", "--json"))
    machine.dormouse("guard", rule["id"], "--command", "touch")
    (host.project / "cart.py").write_text("total = 1\n")
    machine.dormouse("remember", "`cart.py` is also read by the billing job.", "--kind", "discovery")
    script = [
        in_code("apply_patch", PATCH),
        in_code("exec_command", {"cmd": "touch stopped"}),
        in_code("exec_command", {"cmd": "cat missing.txt"}),
        noting("It is two now.", NOTE),
    ]

    requests = host.session(PROMPT, script, ["-m", "gpt-6-sol"])

    assert [NOTED in requests[0], "billing job" in requests[0], "billing job" in requests[1]] == [True, False, True]
    assert "Stopped by a guard" in requests[2]
    assert ((host.project / "cart.py").read_text(), (host.project / "stopped").exists()) == ("total = 2\n", False)
    machine.dormouse("consolidate")
    assert NOTE in [memory["text"] for memory in json.loads(machine.dormouse("list", "--json"))]
    errors = json.loads(machine.dormouse("search", "cat", "--kind", "error", "--json"))
    assert [hit["text"].split("\n")[0] for hit in errors] == ["cat missing.txt"]
    assert json.loads(machine.dormouse("import", *host.history(), "--json"))["events"] == 0
