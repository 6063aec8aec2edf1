"""What `init` writes on Windows, run in PowerShell as each host runs it."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from fixtures.sources import journal
from harness import run
from processes import context, event, prompt
from real.installs import REPOSITORY, pwsh

from dormouse import install
from dormouse.hosts import shells

pytestmark = pytest.mark.real

ODD = "O'Brien\u2019s $env 100% (é) [1] `a;&"
WORDS = "Rename the café's $total to 合計."
OFFLINE = ("unshare", "-n" if os.geteuid() == 0 else "-rn")


@pytest.fixture
def packages(repo, tmp_path, monkeypatch):
    """Of an install in an oddly named folder, on a system that is taken for Windows."""
    venv.create(folder := tmp_path / ODD / "venv", symlinks=True)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "ours.pth").write_text(f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})\n")
    (shell := tmp_path / "System32/WindowsPowerShell/v1.0/powershell.exe").parent.mkdir(parents=True)
    shell.write_text(f'#!/bin/sh\nexec {" ".join(OFFLINE)} "{pwsh()}" "$@"\n')
    shell.chmod(0o755)
    for name, value in {
        "SYSTEMROOT": tmp_path,
        "POWERSHELL_TELEMETRY_OPTOUT": 1,
        "POWERSHELL_UPDATECHECK": "Off",
    }.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("DORMOUSE_HOME", str(tmp_path / ODD / "home"))
    monkeypatch.setattr(sys, "executable", str(folder / "bin" / "python"))
    monkeypatch.setattr(shells, "WINDOWS", True)
    return packages


def in_powershell(line, stdin=b"", **variables):
    """Its output and its errors. The home is named only by the line."""
    env = {name: value for name, value in os.environ.items() if name != "DORMOUSE_HOME"} | variables
    done = subprocess.run(shells.shell_for(line), input=stdin, env=env, capture_output=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode().strip(), done.stderr.decode()


def as_cursor_does(line, payload, folder):
    """Through a file and a pipeline, which adds a byte order mark."""
    (file := folder / "payload.json").write_text(json.dumps(payload, ensure_ascii=False))
    reading = f"$OutputEncoding = [System.Text.Encoding]::UTF8; Get-Content -LiteralPath '{file}' -Raw"
    return in_powershell(f"{reading} | & {{ $input | {line} }}")[0]


def test_doctor_makes_a_round_trip_through_each_hosts_line(packages):
    install.setup_of("vscode").folder.mkdir(parents=True)  # Only then does `doctor` tell it from Copilot CLI.
    run("init", "--yes", *install.HOSTS)
    report = " ".join(run("doctor").stdout.split())
    assert [host for host in install.HOSTS if f"through the {host} hook was stored" not in report] == []


def test_text_arrives_and_returns_whole_also_through_cursors_pipeline(packages, tmp_path):
    run("init", "--yes", "claude-code")
    run("remember", known := "The café's 合計 includes tax.", "--pin")
    line = install.inspect("claude-code").hook_command
    cursors = {"conversation_id": "c", "cursor_version": "3.19.7", "workspace_roots": [os.getcwd()]}

    assert known in context(json.loads(in_powershell(line, event("SessionStart"))[0]))
    in_powershell(line, json.dumps(json.loads(prompt(WORDS)), ensure_ascii=False).encode())
    as_cursor_does(line, cursors | {"hook_event_name": "sessionStart"}, tmp_path)
    as_cursor_does(line, cursors | {"hook_event_name": "beforeSubmitPrompt", "prompt": WORDS}, tmp_path)
    assert journal("text").count(WORDS) == 2


def test_a_broken_or_removed_dormouse_blocks_nothing_and_shows_nothing(packages, tmp_path):
    run("init", "--yes", "claude-code", "gemini")
    claudes = install.inspect("claude-code").hook_command
    geminis = install.inspect("gemini").hook_command + "; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }"
    python = Path(sys.executable)

    (packages / "ours.pth").unlink()
    assert as_cursor_does(claudes, {}, tmp_path) == "{}"
    python.unlink()
    assert (as_cursor_does(claudes, {}, tmp_path), in_powershell(geminis)) == ("{}", ("{}", ""))
    python.write_text("#!/bin/sh\necho 'No Python at that path' >&2\nexit 103\n")
    python.chmod(0o755)
    assert in_powershell(geminis) == ("", "")


def test_the_plugins_line_runs_its_script_for_windows(packages, tmp_path):
    line = json.loads((REPOSITORY / "hooks/hooks.json").read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]
    (script := tmp_path / ODD / "hooks" / "dormouse.cmd").parent.mkdir()
    script.write_text('#!/bin/sh\necho "$@"; cat; exit 2\n')
    script.chmod(0o755)

    expected = (f"hook claude-code --plugin\n{WORDS}", "")
    assert in_powershell(line, WORDS.encode(), CLAUDE_PLUGIN_ROOT=str(tmp_path / ODD)) == expected
    assert in_powershell(line, CLAUDE_PLUGIN_ROOT="/removed") == ("{}", "")
