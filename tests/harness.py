"""What tests tell their stories with: a repository, a Claude Code session, the command line and a workspace."""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import chdir, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from click.testing import CliRunner

from dormouse import wire
from dormouse.cli import cli
from dormouse.hook.calls import Hooks
from dormouse.resources.opener import Opener, load_meaning, open_store
from dormouse.settings import values
from dormouse.settings.home import Home
from dormouse.startup import new_workspace

PROGRAM = (sys.executable, "-E", "-P", "-m", "dormouse")
FIXTURES = Path(__file__).parent / "fixtures"
WINDOWS = sys.platform == "win32"
any_bytes_in_names = pytest.mark.skipif(sys.platform != "linux", reason="File names must be Unicode here.")


@dataclass
class Engine:
    """What opens a store for everything here that runs in this process. The `engine` fixture chooses."""

    open_store: Opener = open_store

    @property
    def is_sqlite(self):
        return self.open_store is open_store

    def new_workspace(self, folder=None, **options):
        return new_workspace(folder, open_store=self.open_store, **options)


ENGINE = Engine()


def workspace(folder=None, **options):
    """An open workspace, for what no command shows. It takes a `home` and a `clock`."""
    return ENGINE.new_workspace(folder, **options).open()


def run(*arguments, cwd=None, stdin=None, status=0):
    """Run a command in this process, check its exit status, and return its result."""
    with chdir(cwd or os.getcwd()):
        result = CliRunner().invoke(
            cli, list(map(str, arguments)), input=stdin, catch_exceptions=False, obj=ENGINE.new_workspace
        )
    assert result.exit_code == status, result.output
    return result


def ask(*arguments, cwd=None):
    """A command's JSON."""
    return json.loads(run(*arguments, "--json", cwd=cwd).stdout)


def spawn(*arguments, stdin=b"", timeout=120, **options):
    """Run a command in a process of its own. Its lines end alike on every system."""
    command = [*PROGRAM, *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=timeout, **options)
    if WINDOWS:
        done.stdout, done.stderr = (each.replace(b"\r\n", b"\n") for each in (done.stdout, done.stderr))
    return done


def talk(question, space):
    """An MCP client's question to the server."""
    import mcp

    from dormouse.mcp.server import build

    async def connected():
        async with mcp.Client(build(space)) as client:
            return await question(client)

    return asyncio.run(connected())


def learned(cwd=None):
    """Sleep, and return the memories other than finished episodes."""
    run("consolidate", cwd=cwd)
    return [memory for memory in ask("list", cwd=cwd) if memory["kind"] != "episode"]


def run_commands(repo, *commands):
    """A command that comes with an output fails with it."""
    with repo.session() as session:
        session.prompt("Run the test suite for the billing service.")
        for command, *error in commands:
            session.bash(command, *error, status=len(error))
        session.say("Done.")


def files_holding(folder, text):
    return [path.name for path in folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


def is_private(file):
    """Windows has no modes. There a file is as private as its folder."""
    return WINDOWS or file.stat().st_mode & 0o777 == 0o600


def slug(folder):
    """Claude Code's name for a project's folder."""
    return re.sub(r"[^A-Za-z0-9]", "-", str(folder))


def write_profile(home, **pages):
    (home / "profile").mkdir(parents=True, exist_ok=True)
    for name, text in pages.items():
        (home / "profile" / f"{name}.md").write_text(text)


@cache
def can_link():
    """Windows lets only some users make symbolic links, and Wine only pretends to."""
    with tempfile.TemporaryDirectory() as folder, suppress(OSError):
        os.symlink("target", link := os.path.join(folder, "link"))
        return os.path.islink(link)
    return False


def eventually(condition, seconds=60):
    """Wait for something that another process does. The limit is only there to end a failing test."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return result


@dataclass(frozen=True)
class Repository:
    root: Path

    @classmethod
    def create(cls, root, remote=None):
        root.mkdir(parents=True)
        for name, content in _new_repository():
            (root / name).mkdir() if content is None else (root / name).write_bytes(content)
        repository = cls(root)
        if remote:
            repository.git("remote", "add", "origin", remote)
        return repository

    def git(self, *arguments):
        command = ["git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", *map(str, arguments)]
        return subprocess.run(command, cwd=self.root, check=True, capture_output=True, encoding="utf-8").stdout

    def commit(self, files, message="Update"):
        """None deletes a file."""
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if text is None else path.write_text(text)
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", message)

    def session(self, **options):
        return Session(self.root, **options)


@cache
def _new_repository():
    """The folders and files of a repository with one empty commit, since writing them is quicker than running git.

    Each copy is a project of its own: that goes by the inode and the time of its `description`.
    """
    with tempfile.TemporaryDirectory() as folder:
        repository = Repository(Path(folder))
        repository.git("init", "-b", "main")
        repository.git("-c", "maintenance.auto=false", "commit", "--allow-empty", "-m", "Start")
        paths = sorted(path for path in repository.root.rglob("*") if path.suffix != ".sample")
        return [(path.relative_to(folder), None if path.is_dir() else path.read_bytes()) for path in paths]


class Session:
    """A Claude Code session, played through the hook's own code in this process. Each step returns what it injected."""

    def __init__(self, cwd, id=None, start=True, environ=None):
        self.environ = environ or {}
        self.cwd = Path(cwd)
        self.id = id or str(uuid.uuid4())
        self.turn = None
        self.briefing = self.context("SessionStart", source="startup") if start else ""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.end()

    def payload(self, event, **fields):
        turn = {"prompt_id": self.turn} if self.turn else {}
        return {"session_id": self.id, "cwd": str(self.cwd), "hook_event_name": event, **turn, **fields}

    def hook(self, event, **fields):
        """The whole reply. `line` is then what the user saw of it."""
        hooks = Hooks(Home.default(), open_store=ENGINE.open_store)
        if event in ("UserPromptSubmit", "PostToolUseFailure") and "DORMOUSE_EMBEDDINGS" not in os.environ:
            hooks.meaning = load_meaning(hooks.home, values.load(hooks.home, {}))
        payload = json.dumps(self.payload(event, **fields)).encode()
        reply = hooks.answer(["claude-code"], payload, str(self.cwd), wire.overrides() | self.environ).reply
        hooks.close()
        self.line = (whole := json.loads(reply or "{}")).get("systemMessage", "")
        return whole

    def context(self, event, **fields):
        return self.hook(event, **fields).get("hookSpecificOutput", {}).get("additionalContext", "")

    def prompt(self, text):
        self.turn = str(uuid.uuid4())
        return self.context("UserPromptSubmit", prompt=text)

    def say(self, text):
        return self.context("Stop", last_assistant_message=text)

    def tool(self, name, given, response=None, error=None):
        call = {"tool_name": name, "tool_input": given, "tool_use_id": f"toolu_{uuid.uuid4().hex}"}
        before = self.context("PreToolUse", **call)
        if error is None:
            return before + self.context("PostToolUse", **call, tool_response=response)
        return before + self.context("PostToolUseFailure", **call, error=error)

    def bash(self, command, output="", status=0):
        error = f"Exit code {status}\n{output}" if status else None
        return self.tool("Bash", {"command": command}, {"stdout": output, "stderr": ""}, error)

    def read(self, name):
        path = self.cwd / name
        return self.tool("Read", {"file_path": str(path)}, {"type": "text", "file": {"content": path.read_text()}})

    def edit(self, name, old, new):
        path = self.cwd / name
        path.write_text(path.read_text().replace(old, new, 1))
        return self.tool("Edit", {"file_path": str(path), "old_string": old, "new_string": new}, {})

    def end(self):
        self.hook("SessionEnd", reason="other")

    def calls(self, tool, **arguments):
        """One of our MCP tools, between its hooks. Returns its text."""
        call = {"tool_name": f"mcp__dormouse__{tool}", "tool_input": arguments, "tool_use_id": uuid.uuid4().hex}
        self.hook("PreToolUse", **call)
        with ENGINE.new_workspace(self.cwd) as space:
            space.agent = "claude-code"
            text = talk(lambda client: client.call_tool(tool, arguments), space).content[0].text
        self.hook("PostToolUse", **call, tool_response=text)
        return text
