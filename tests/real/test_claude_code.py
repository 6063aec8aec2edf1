"""The installed Dormouse inside the real Claude Code: a correction made in one session is known in the next."""

import json
import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest
from real.anthropic_mock import call, say
from real.claude import Claude, Session
from real.installs import Tool, install

pytestmark = pytest.mark.real

TASK = "Add lodash to the storefront and install its dependencies."
CORRECTION = "No, we use pnpm in this repo, never npm."
RULE = "pnpm in this repo, never npm"
NEXT_TASK = "Set up a date library for the checkout page."
PATIENCE_SECONDS = 90


@dataclass(frozen=True)
class Desk:
    """One user's machine: a home, a project, Claude Code and Dormouse."""

    claude: Claude
    tool: Tool

    def dormouse(self, *arguments: str | Path) -> str:
        command = [self.tool.command, *arguments]
        env = {"HOME": str(self.claude.home), "LANG": "C.UTF-8"} | self.claude.env
        done = subprocess.run(command, cwd=self.claude.project, env=env, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def times_stored(self, prompt: str) -> int:
        hits = json.loads(self.dormouse("search", prompt, "--json", "--limit", "50"))
        return sum(hit["type"] == "event" and hit["text"] == prompt for hit in hits)

    def wait_until_learned(self, words: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not any(words in memory["text"] for memory in json.loads(self.dormouse("list", "--json"))):
            assert time.monotonic() < deadline, f"Sleep did not learn {words!r} by itself."
            time.sleep(0.5)


def furnish(folder: Path, claude_program: Path, model_cache: Path) -> Claude:
    home, project, npm = folder / "home", folder / "shop", folder / "bin" / "npm"
    for place in (home, project, npm.parent):
        place.mkdir()
    npm.write_text("#!/bin/sh\necho 'added 1 package'\n")
    npm.chmod(0o755)
    env = {
        "PATH": f"{npm.parent}{os.pathsep}{os.defpath}",
        "DORMOUSE_HOME": str(folder / "the dormouse's home"),
        "XDG_CACHE_HOME": str(model_cache),
        "HF_HUB_OFFLINE": "1",
    }
    subprocess.run(["git", "init", "--quiet", project], env=env | {"HOME": str(home)}, check=True)
    return Claude(claude_program, home, project, env)


def blocks_from_dormouse(session: Session) -> str:
    return "\n".join(re.findall(r"<dormouse.*?</dormouse", session.told(0), re.DOTALL))


@pytest.fixture
def desk(tmp_path: Path, claude_program: Path, installed: Tool, model_cache: Path) -> Iterator[Desk]:
    desk = Desk(furnish(tmp_path, claude_program, model_cache), installed)
    yield desk
    desk.dormouse("worker", "stop")


def test_a_correction_reaches_the_next_session_and_the_task_survives_compaction(desk: Desk) -> None:
    claude = desk.claude
    desk.dormouse("init", "--yes", "claude-code")
    assert json.loads(desk.dormouse("status", "--json"))["model"] == "ready"

    npm = call("Bash", command="npm install")
    first = claude.session(TASK, [npm, say("I installed them with npm.")])
    assert "added 1 package" in first.result_of(npm)
    claude.session(CORRECTION, [say("Understood.")], resume=first.id)
    desk.wait_until_learned(RULE)

    search = call("mcp__dormouse__search", query="which package manager")
    second = claude.session(NEXT_TASK, [search, say("I will look at the options.")])
    assert second.id != first.id
    assert RULE in blocks_from_dormouse(second)
    assert RULE in second.result_of(search)

    claude.session("/compact", [say("<summary>Some work was done.</summary>")], resume=second.id)
    assert NEXT_TASK in blocks_from_dormouse(claude.session("Carry on.", resume=second.id))

    desk.dormouse("import", *claude.transcripts())
    assert [desk.times_stored(prompt) for prompt in (TASK, CORRECTION, NEXT_TASK)] == [1, 1, 1]
    assert {check["status"] for check in json.loads(desk.dormouse("doctor", "--json"))} == {"ok"}


def test_a_guard_stops_a_real_tool_call_and_lets_the_next_one_run(desk: Desk) -> None:
    desk.dormouse("init", "--yes", "claude-code")
    desk.dormouse("guard", json.loads(desk.dormouse("remember", CORRECTION, "--kind", "rule", "--json"))["id"])

    stopped, allowed = call("Bash", command="touch ran && npm install"), call("Bash", command="echo npm")
    session = desk.claude.session(TASK, [stopped, allowed])

    assert f'they said: "{CORRECTION}"' in session.result_of(stopped, is_error=True)
    assert not (desk.claude.project / "ran").exists()
    assert session.result_of(allowed).startswith("npm")


def test_claude_code_still_works_after_dormouse_is_deleted(tmp_path: Path, claude_program: Path) -> None:
    claude = furnish(tmp_path, claude_program, tmp_path / "no model")
    desk = Desk(claude, install(claude.home, "--yes", **claude.env))
    assert str(desk.tool.folder) in (desk.claude.home / ".claude" / "settings.json").read_text()
    shutil.rmtree(desk.tool.folder)

    npm = call("Bash", command="npm install")
    session = desk.claude.session(TASK, [npm, say("Installed.")])
    assert "added 1 package" in session.result_of(npm)
    assert session.answer == "Installed."
