"""Cursor runs its own hooks and Claude Code's. Their input reaches Dormouse, and no reply blocks a tool."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from fixtures.sources import journal
from harness import ask, run
from processes import HOOK, hook_after

from dormouse import install
from dormouse.hook.calls import Hooks
from dormouse.hosts.cursor import hooks
from dormouse.settings.home import Home

CHECKOUT = Path(__file__).parents[2]
PROMPT = "Rename the café's $total to 合計."
pytestmark = pytest.mark.usefixtures("repo")


def payload(name, **fields):
    session = {"conversation_id": "c", "cursor_version": "3.19.7", "workspace_roots": [os.getcwd()]}
    return json.dumps({**session, **fields, "hook_event_name": name}, ensure_ascii=False)


def before_tool(command="ls"):
    return payload("preToolUse", tool_name="Shell", tool_input={"command": command})


def as_cursor_does(line, text):
    """Its status and its output."""
    done = subprocess.run(["/bin/sh", "-c", f"{line} <<'EOF'\n{text}\nEOF"], input=b"", capture_output=True, timeout=60)
    return done.returncode, done.stdout.decode().strip()


def answer(*arguments, text):
    return Hooks(Home.default()).answer(arguments, text.encode(), "/", {}).reply


@pytest.fixture(params=["claude-code", "plugin"])
def borrowed(request, tmp_path, monkeypatch):
    """A line that was written for Claude Code, and the program that it runs."""
    if os.name == "nt":
        pytest.skip("There Cursor runs it in PowerShell.")
    program = tmp_path / "bin" / ("dormouse" if request.param == "plugin" else "python")
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" {"-m dormouse" * (request.param == "plugin")} "$@"\n')
    program.chmod(0o755)
    if request.param == "plugin":
        monkeypatch.setenv("CLAUDE_PLUGIN_ROOT", str(CHECKOUT))
        monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.defpath}")
        events = json.loads((CHECKOUT / "hooks" / "hooks.json").read_text())["hooks"]
        return events["PreToolUse"][0]["hooks"][0]["command"], program
    monkeypatch.setattr(sys, "executable", str(program))
    install.connect("claude-code", None)
    return install.inspect("claude-code").hook_command, program


def test_input_that_is_appended_to_the_line_arrives_and_a_broken_or_removed_dormouse_has_no_opinion(borrowed):
    line, program = borrowed
    for text in (payload("sessionStart"), payload("beforeSubmitPrompt", prompt=PROMPT)):
        as_cursor_does(line, text)
    assert PROMPT in journal("text")

    assert as_cursor_does(line, before_tool()) == (0, "{}")
    program.write_text("#!/bin/sh\necho 'No module named dormouse' >&2\nexit 2\n")
    assert as_cursor_does(line, before_tool()) == (0, "{}")
    program.unlink()
    assert as_cursor_does(line, before_tool()) == (0, "{}")


HANGING = """
import time, dormouse.hook.standalone
dormouse.hook._STUCK_SECONDS = dormouse.hook.DEADLINE_SECONDS = 0.2
dormouse.hook.standalone.answer_alone = lambda *_: time.sleep(60)
"""
PATHS = {
    "capture off": (HOOK, {"DORMOUSE_CAPTURE": "off", "DORMOUSE_INJECT": "off"}, before_tool),
    "another hook serves": ((*HOOK, "--project"), {}, before_tool),
    "bad setting": (HOOK, {"DORMOUSE_BRIEFING_TOKENS": "many"}, before_tool),
    "cut off": (HOOK, {"CURSOR_VERSION": "3.19.7"}, lambda: before_tool()[:30]),
    "too large": (hook_after("import dormouse.hook; dormouse.hook.LARGEST_INPUT = 10"), {}, before_tool),
    "deadline": (hook_after(HANGING), {}, before_tool),
}


@pytest.mark.parametrize(("program", "variables", "text"), PATHS.values(), ids=PATHS)
def test_with_nothing_to_say_before_a_tool_it_neither_keeps_silent_nor_allows(program, variables, text):
    done = subprocess.run(program, input=text().encode(), env=os.environ | variables, capture_output=True, timeout=60)
    assert (done.returncode, done.stdout) == (0, b"{}")


def test_connecting_cursor_itself_does_not_silence_the_guards_of_claude_codes_hook():
    run("guard", ask("remember", "Never run git stash.")["id"])
    routes = (["cursor"], ["claude-code"], ["claude-code", "--plugin"])
    for route in routes:
        answer(*route, text=payload("sessionStart"))
    assert ["deny" in answer(*route, text=before_tool("git stash")) for route in routes[1:]] == [True, False]


def test_a_paused_project_stops_no_tool_and_otherwise_only_a_guard_does():
    run("guard", ask("remember", "Never run git stash.")["id"])
    answer("claude-code", text=payload("sessionStart"))
    assert json.loads(answer("claude-code", text=before_tool("git stash")))["permission"] == "deny"

    run("pause")
    assert subprocess.run(HOOK, input=before_tool().encode(), capture_output=True, timeout=60).stdout == b"{}"


@pytest.mark.skipif(os.name == "nt", reason="There Cursor pipes the input.")
def test_doctor_finds_an_earlier_hook_that_gives_its_input_away_and_init_mends_it():
    run("init", "--yes", "cursor")
    file = Path.home() / ".cursor" / "hooks.json"
    file.write_text(file.read_text().replace('"{ ', '"').replace("2>/dev/null || echo '{}'; }", "|| true"))

    assert "`dormouse init` writes the hook anew" in " ".join(run("doctor", status=1).stdout.split())
    run("init", "--yes", "cursor")
    assert "|| true" not in file.read_text()


@pytest.mark.parametrize("sent", [PROMPT, PROMPT.encode().decode("latin-1")], ids=["whole", "misread"])
def test_on_windows_its_folders_are_urls_and_powershell_may_misread_its_text(monkeypatch, sent):
    monkeypatch.setattr(hooks, "_CODE_PAGE", "latin-1")
    call = hooks.hear(json.loads(payload("beforeSubmitPrompt", prompt=sent, workspace_roots=["/c:/shop"])), 0)
    assert (call.workspace, call.events[0].text) == ("c:/shop", PROMPT)
