"""The hooks' command lines. `tests/real/test_windows_shells.py` runs those for Windows in PowerShell."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from fixtures.sources import journal
from harness import run
from processes import context, event, hook_after, prompt

from dormouse import install
from dormouse.hosts import shells
from dormouse.install import HOSTS

pytestmark = pytest.mark.usefixtures("repo")
needs_sh = pytest.mark.skipif(os.name == "nt", reason="It runs the line in /bin/sh.")


def files():
    return {path: path.read_bytes() for path in Path.home().rglob("*") if path.is_file()}


def through_sh(line, stdin=b""):
    return subprocess.run(["/bin/sh", "-c", line], input=stdin, capture_output=True, check=True, timeout=60)


def test_init_on_windows_replaces_lines_for_sh_and_uninstall_knows_its_own(monkeypatch):
    before = files()
    monkeypatch.setattr(shells, "WINDOWS", False)
    run("init", "--yes", *HOSTS)
    monkeypatch.setattr(shells, "WINDOWS", True)
    run("init", "--yes", *HOSTS)

    assert [path for path, data in files().items() if b"|| true" in data or b"|| echo" in data] == []
    assert [install.inspect(host).problems for host in HOSTS] == [()] * len(HOSTS)
    assert "powershell" in json.loads(files()[Path.home() / ".copilot/hooks/dormouse.json"])["hooks"]["preToolUse"][0]
    run("uninstall", "--yes")
    assert files() == before


@needs_sh
def test_the_line_for_windows_means_the_same_to_git_bash(monkeypatch, tmp_path):
    monkeypatch.setattr(shells, "WINDOWS", True)
    install.connect("claude-code", str(home := tmp_path / "O'Brien\u2019s $HOME 100% é"))
    through_sh(install.inspect("claude-code").hook_command, prompt("Rename the café."))

    monkeypatch.setenv("DORMOUSE_HOME", str(home))
    assert journal("text") == ["Rename the café."]


@needs_sh
def test_a_removed_dormouse_prints_no_error_for_gemini_to_show(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/removed/python")
    install.connect("gemini", None)
    done = through_sh(install.inspect("gemini").hook_command)
    assert (done.stdout, done.stderr) == (b"{}\n", b"")


@needs_sh
def test_codexs_line_is_the_one_that_its_users_have_trusted(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/bin/python")
    install.connect("codex", "/my home")
    assert install.inspect("codex").hook_command == (
        "DORMOUSE_HOME='/my home' /bin/python -E -P -c 'from dormouse.__main__ import run; run()' "
        "dormouse hook codex || true"
    )


def test_on_windows_a_reply_is_ascii_which_no_code_page_changes():
    run("remember", known := "The café's 合計 is shown with 🧾.", "--pin")
    program = hook_after("import types, dormouse.hook; dormouse.hook.sys = types.SimpleNamespace(platform='win32')")
    reply = subprocess.run(program, input=event("SessionStart"), capture_output=True, timeout=60).stdout
    assert known in context(json.loads(reply.decode("ascii")))


@needs_sh
def test_the_plugin_leaves_a_slow_hook_to_finish_after_a_sessions_end(tmp_path, monkeypatch):
    checkout, gate, heard = Path(__file__).parents[2], tmp_path / "gate", tmp_path / "heard"
    os.mkfifo(gate), os.mkfifo(heard)
    (program := tmp_path / "dormouse").write_text(f'#!/bin/sh\nread _ <"{gate}"\n{{ echo "$@"; cat; }} >"{heard}"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.defpath}")
    monkeypatch.setenv("CLAUDE_PLUGIN_ROOT", str(checkout))
    hooks = json.loads((checkout / "hooks" / "hooks.json").read_text())["hooks"]

    through_sh(hooks["SessionEnd"][0]["hooks"][0]["command"], b"the end")
    gate.write_text("open\n")
    assert heard.read_text() == "hook claude-code --plugin\nthe end"
