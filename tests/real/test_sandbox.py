"""The command line inside Codex's sandbox, where the agent can read the home and cannot write it."""

import json

import pytest
from real.hosts import beside
from real.model_mock import say

pytestmark = pytest.mark.real

RULE = "Never use npm here, we always use pnpm."


@pytest.mark.parametrize("worker", ["on", "off"])
def test_commands_that_read_work_and_one_that_writes_says_why_it_cannot(machine, worker):
    machine.claude.env["DORMOUSE_WORKER"] = worker
    host = beside(machine, "codex", sandbox="workspace-write")
    machine.dormouse("init", "--yes", "codex")
    host.trust_hooks()
    (host.project / "cart.py").write_text("def total(): ...\n")
    id = json.loads(machine.dormouse("remember", RULE, "--json"))["id"]
    machine.dormouse("index")
    if worker == "on":
        machine.dormouse("worker", "start")
    commands = {
        "search pnpm": RULE,
        f"show {id}": RULE,
        "ask 'Where is total defined?'": "cart.py",
        "remember 'The logo is teal.'": "which is read-only here",
    }
    script = [*(host.shell(f"{machine.tool.command} {command}") for command in commands), say("Done.")]
    # The sandbox lets an agent write in /tmp, where a test's home is.
    shut = [f"-csandbox_workspace_write.exclude_{name}=true" for name in ("slash_tmp", "tmpdir_env_var")]

    last = json.loads(host.session("Look around.", script, shut)[-1])

    outputs = [item["output"] for item in last["input"] if item.get("type") == "function_call_output"]
    for output, (command, expected) in zip(outputs, commands.items(), strict=True):
        assert expected in output
        assert f"exited with code {int(command.startswith('remember'))}" in output
    assert "teal" not in machine.dormouse("list")
