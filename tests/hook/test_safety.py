"""Whatever it is given and whatever is broken, the hook exits 0 and prints a reply or nothing."""

import json
import os
import re
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import pytest
from filelock import FileLock
from harness import PROGRAM, Repository, ask, eventually, run
from processes import (
    HOOK,
    RULE,
    column,
    command,
    context,
    event,
    freeze,
    hook,
    hook_after,
    is_alive,
    logged_faults,
    prompt,
    thaw,
    worker_pid,
)

from dormouse.capture import spool
from dormouse.hosts.setup import Launch
from dormouse.resources import workers
from dormouse.settings.home import Home

pytestmark = pytest.mark.usefixtures("repo")
SLOW = {"dataclasses", "hashlib", "json", "pathlib", "subprocess", "tomllib", "typing"}
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"


@pytest.fixture
def worker(monkeypatch):
    run("remember", RULE)
    monkeypatch.delenv("DORMOUSE_WORKER")
    yield workers.start(Home.default())
    workers.stop(Home.default())


def texts(query):
    return [hit["text"] for hit in ask("search", query)]


def imported_by(stdin, program=HOOK):
    done = subprocess.run([program[0], "-X", "importtime", *program[1:]], input=stdin, capture_output=True, check=True)
    return {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}


def installed_command(home):
    return Launch("claude-code", sys.executable, str(home)).hook_command()


@pytest.mark.parametrize(
    "stdin",
    [
        pytest.param(b"", id="empty"),
        pytest.param(b'{"session_id": "one", "hook_event_na', id="cut off"),
        pytest.param(b'["SessionStart"]', id="no object"),
        pytest.param(b"\xff\xfe\x00\x80", id="binary"),
        pytest.param(b'{"a":' * 100_000 + b"1" + b"}" * 100_000, id="deeply nested"),
        pytest.param(b'{"session_id": 7, "hook_event_name": ["Stop"]}', id="wrongly typed"),
        pytest.param(b'{"session_id": "one", "hook_event_name": "Teleport"}', id="unknown event"),
    ],
)
def test_input_that_is_no_event_gets_no_reply(stdin):
    assert hook(stdin) == {}
    assert spool.waiting(Home.default()) == []


@pytest.mark.parametrize(
    "value", [None, 7, [[]], {"a": {}}, "", "\0", "\ud800", "x" * 5000], ids=lambda v: ascii(v)[:9]
)
def test_no_field_of_the_wrong_type_makes_a_fault(repo, value):
    run("remember", RULE)
    session = repo.session()
    fields = ("cwd", "prompt", "prompt_id", "source", "tool_name", "tool_input", "tool_response", "tool_use_id")
    fields += ("error", "agent_id", "agent_type", "last_assistant_message", "transcript_path", "session_id")
    for name in ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "Stop"):
        for field in fields:
            session.hook(name, **{"tool_name": "Bash", "tool_input": {"command": "ls"}, "prompt": "Hi", field: value})
    run("list")
    assert logged_faults() == []


@pytest.mark.parametrize("arguments", [(), ("emacs",), ("--verbose",), ("claude-code", "--verbose", "-x")])
def test_an_unknown_host_or_flag_blocks_nothing(arguments):
    assert hook(prompt("Hello"), (*PROGRAM, "hook", *arguments)) == {}


def test_fifty_megabytes_are_read_to_the_end_and_skipped():
    with subprocess.Popen(HOOK, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(command("cat log", tool_response="x" * (50 << 20)))  # It raises if the hook stops reading.
        assert process.communicate()[0] == b""
    assert process.returncode == 0
    assert "50 MB was skipped" in logged_faults()[0]


def test_a_large_output_is_cut_and_stored():
    hook(command("cat walrus.log", tool_response="a line of the log\n" * 500_000))
    (text,) = texts("walrus")
    assert len(text) < 5000


def test_it_leaves_when_stdin_never_closes():
    with subprocess.Popen(HOOK, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.wait(60) == 0
        assert process.stdout.read() == b""


@pytest.mark.posix
def test_it_waits_for_a_non_blocking_stdin():
    ours, theirs = socket.socketpair()
    theirs.setblocking(False)
    with ours, theirs, subprocess.Popen(HOOK, stdin=theirs) as process:
        time.sleep(0.3)
        ours.sendall(prompt("Where is the walrus?"))
        ours.shutdown(socket.SHUT_WR)
    assert process.returncode == 0
    assert texts("walrus")


@pytest.mark.posix
@pytest.mark.parametrize("closed", ["<&-", ">&-", "<&- >&- 2>&-"])
def test_closed_streams_do_no_harm(closed):
    run("remember", RULE)
    assert hook(event("SessionStart"), ("sh", "-c", f'exec "$@" {closed}', "sh", *HOOK)) == {}
    assert RULE in context(hook(event("SessionStart", "two")))


def test_a_host_that_stops_listening_is_no_fault():
    run("remember", RULE)
    with subprocess.Popen(HOOK, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.close()
        process.stdin.write(event("SessionStart"))
    assert (process.returncode, logged_faults()) == (0, [])


def test_it_captures_and_recalls_while_another_process_writes(home):
    run("remember", RULE)
    with FileLock(home / "write.lock"), closing(sqlite3.connect(home / "store.db")) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        assert RULE in context(hook(event("SessionStart")))
        hook(prompt("Where is the walrus?"))
    assert texts("walrus")


def test_it_captures_while_the_store_is_locked_against_readers(home):
    run("remember", RULE)
    with closing(sqlite3.connect(home / "store.db")) as other:
        other.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        assert hook(prompt("Where is the walrus?")) == {}
    assert texts("walrus")


def test_a_corrupt_store_is_reported_and_capture_goes_on(home):
    home.mkdir()
    (home / "store.db").write_bytes(b"not a database" * 1000)
    assert "store.db" in hook(event("SessionStart"))["systemMessage"]
    assert hook(prompt("Where is the walrus?")) == {}
    (home / "store.db").unlink()
    assert texts("walrus")


def test_a_newer_store_is_reported_and_left_alone(home):
    run("remember", RULE)
    with closing(sqlite3.connect(home / "store.db")) as newer:
        newer.execute("PRAGMA user_version = 99")
    before = (home / "store.db").read_bytes()
    assert "Upgrade Dormouse" in hook(event("SessionStart"))["systemMessage"]
    assert (home / "store.db").read_bytes() == before


@pytest.mark.posix
def test_a_read_only_home_is_reported(home):
    run("remember", RULE)
    # Root ignores permissions, so it gives up the capabilities by which it does.
    humble = ("setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override") if os.getuid() == 0 else ()
    for path in (*home.rglob("*"), home):
        path.chmod(0o500)
    try:
        assert "Dormouse had trouble" in hook(event("SessionStart"), (*humble, *HOOK))["systemMessage"]
        assert hook(prompt("Hello"), (*humble, *HOOK)) == {}
    finally:
        for path in (home, *home.rglob("*")):
            path.chmod(0o700)


@pytest.mark.posix
def test_a_full_disk_is_reported_and_leaves_no_half_files(home):
    run("remember", RULE)
    assert "Dormouse had trouble" in hook(event("SessionStart"), hook_after(FULL_DISK))["systemMessage"]
    assert list(home.rglob("*.part")) == []
    reply = hook(event("SessionStart", "two"))
    assert RULE in context(reply)


def test_a_home_that_is_a_file_is_reported(home):
    home.write_text("mine")
    assert "Dormouse had trouble" in hook(event("SessionStart"), variables={"DORMOUSE_WORKER": "on"})["systemMessage"]
    assert home.read_text() == "mine"


def test_broken_settings_are_reported_and_nothing_is_captured(home):
    home.mkdir()
    (home / "config.toml").write_text("exclude = [")
    assert "config.toml" in hook(event("SessionStart"))["systemMessage"]
    assert spool.waiting(Home.default()) == []


@pytest.mark.posix
def test_it_works_from_a_deleted_folder(tmp_path):
    (gone := tmp_path / "gone").mkdir()
    hook(prompt("Where is the walrus?"), ("sh", "-c", 'rmdir "$PWD" && exec "$@"', "sh", *HOOK), cwd=gone)
    assert texts("walrus")


def test_it_serves_itself_when_the_worker_is_slow_and_stores_the_event_once(worker):
    freeze(worker)
    try:
        assert RULE in context(hook(event("SessionStart")))
    finally:
        thaw(worker)
    assert hook(event("SessionStart", "two"))["systemMessage"] == "Dormouse: 1 rule"
    assert worker_pid() == worker
    run("worker", "stop")
    run("list")
    assert len(column("SELECT text FROM events WHERE text LIKE 'SessionStart%'")) == 2


def test_a_worker_that_hangs_is_ended_and_replaced(worker, home):
    freeze(worker)
    os.utime(home / "worker.lock", (0, 0))
    assert RULE in context(hook(event("SessionStart")))
    eventually(lambda: not is_alive(worker))
    assert "hung" in hook(event("SessionStart", "two"))["systemMessage"]
    assert eventually(lambda: hook(prompt("Hello")) is not None and worker_pid()) != worker


def test_a_note_before_a_tool_decides_nothing_about_permission():
    run("remember", RULE)
    reply = hook(command("npm install", "PreToolUse"))
    assert "permissionDecision" not in json.dumps(reply)
    assert "allow" not in json.dumps(reply)


@pytest.mark.parametrize("locale", [{"LC_ALL": "C"}, {"LANG": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}])
def test_text_is_utf8_whatever_the_locale(locale):
    rule, heeding_variables = "Always write “größe” as 大小.", (sys.executable, "-P", "-m", *HOOK[-3:])
    run("remember", rule)
    assert rule in context(hook(event("SessionStart"), heeding_variables, locale))
    hook(prompt("walrus TEXT").replace(b"TEXT", "café 海象".encode()), heeding_variables, locale)
    assert texts("walrus") == ["walrus café 海象"]


def test_lone_surrogates_are_stored_as_text():
    hook(prompt("The walrus \ud83d was cut", session="\udc80", prompt_id="\ud800"))
    hook(prompt("The narwhal BYTES too").replace(b"BYTES", b"\xed\xa0\xbd"))
    assert len(texts("walrus narwhal")) == 2
    assert logged_faults() == []


@pytest.mark.posix
def test_the_installed_command_takes_paths_with_spaces(tmp_path, monkeypatch):
    monkeypatch.chdir(Repository.create(tmp_path / "my work" / "Ann's shop").root)
    home = tmp_path / "Ann's data #1?" / "100% dormouse"
    hook(prompt("Where is the walrus?"), installed_command(home), shell=True)
    monkeypatch.setenv("DORMOUSE_HOME", str(home))
    assert texts("walrus")


@pytest.mark.posix
def test_a_repository_cannot_shadow_the_hook_or_its_worker(repo, home, tmp_path):
    for name in ("json", "dormouse", "sitecustomize", "sqlite3", "subprocess"):
        (repo.root / f"{name}.py").write_text(f"open({str(tmp_path / 'shadowed')!r}, 'w')")
    variables = {"PYTHONPATH": str(repo.root), "DORMOUSE_WORKER": "on"}
    try:
        hook(prompt("Where is the walrus?"), installed_command(home), variables, shell=True)
        eventually(lambda: column("SELECT text FROM events"))
    finally:
        workers.stop(Home.default())
    assert not (tmp_path / "shadowed").exists()


def test_a_repository_cannot_change_a_setting(repo):
    run("remember", RULE)
    (repo.root / ".dormouse").mkdir()
    for name in ("config.toml", "dormouse.toml", ".dormouse.toml", ".dormouse/config.toml"):
        (repo.root / name).write_text("capture = false\ninject = false\n")
    (repo.root / "pyproject.toml").write_text("[tool.dormouse]\ncapture = false\ninject = false\n")
    (repo.root / ".env").write_text("DORMOUSE_CAPTURE=off\nDORMOUSE_INJECT=off\n")
    assert RULE in context(hook(event("SessionStart")))
    assert spool.waiting(Home.default())


@pytest.mark.usefixtures("worker")
def test_with_a_warm_worker_it_loads_no_slow_module():
    program = hook_after("")
    already = imported_by(b"", (sys.executable, "-E", "-P", "-c", "pass"))
    for stdin in (event("SessionStart"), prompt("Add lodash"), command("npm i", "PreToolUse"), command("ls")):
        loaded = imported_by(stdin, program) - already
        assert "dormouse.hook" in loaded
        assert not loaded & {"json", "re", "socket", "typing", "pathlib", "dormouse.hook.calls"}


def loaded_by(stdin, tmp_path):
    """The reply, and all modules at the hook's exit. `re` and its `enum` may come only with the use of a pattern."""
    note = f"open({str(tmp_path / 'modules')!r}, 'w').write(' '.join(sys.modules))"
    program = hook_after(f"import os; leave = os._exit; os._exit = lambda status: ({note}, leave(status))")
    reply = hook(stdin, program)
    assert logged_faults() == []
    loaded = set((tmp_path / "modules").read_text().split())
    for name in (name for name in loaded if name.startswith("dormouse")):
        assert not re.search(r"(?m)^(?:import|from) (?:re|enum)\b", Path(find_spec(name).origin).read_text()), name
    return reply, loaded


@pytest.mark.parametrize("starts_worker", [False, True])
def test_with_no_worker_capture_loads_no_slow_module(home, repo, tmp_path, monkeypatch, starts_worker):
    run("config", "briefing_tokens", "900")
    repo.git("remote", "add", "origin", "git@example.com:acme/shop.git")
    stdin = command("export API_TOKEN=hunter2hunter2 && make")
    hook(stdin)
    if starts_worker:
        monkeypatch.delenv("DORMOUSE_WORKER")
    try:
        _, loaded = loaded_by(stdin, tmp_path)
        assert (home / "worker.lock").exists() == starts_worker
    finally:
        monkeypatch.setenv("DORMOUSE_WORKER", "off")  # The search below would start another.
        workers.stop(Home.default())
    assert "dormouse.capture.spool" in loaded
    assert not loaded & (SLOW | {"contextlib", "sqlite3"})
    assert texts("make") == ["export API_TOKEN=[redacted] && make"] * 2


@pytest.mark.parametrize("kind", ["SessionStart", "UserPromptSubmit"])
def test_with_no_worker_recall_loads_no_slow_module(tmp_path, kind):
    run("remember", RULE)
    hook(event(kind, "one", prompt="Use pnpm or npm in this repo?"))
    reply, loaded = loaded_by(event(kind, "two", prompt="Use pnpm or npm in this repo?"), tmp_path)
    assert "pnpm" in context(reply)
    assert not loaded & (SLOW | {"tree_sitter"})


@pytest.mark.parametrize("body", ["1", "2"], ids=["unchanged", "changed and looked into once"])
def test_with_no_worker_checking_a_notes_code_loads_no_slow_module(repo, tmp_path, body):
    repo.commit({"tax.py": "def vat_rate():\n    return 1\n"})
    run("remember", "--kind", "rule", "Always call vat_rate in tax.py for rates.")
    (repo.root / "tax.py").write_text(f"def vat_rate():\n    return {body}\n")
    os.utime(repo.root / "tax.py", (0, 0))
    reading = {"tool_name": "Read", "tool_input": {"file_path": str(repo.root / "tax.py")}}
    hook(event("PreToolUse", "one", **reading))
    reply, loaded = loaded_by(event("PreToolUse", "two", **reading), tmp_path)
    assert ("vat_rate" in context(reply), "outdated" in context(reply)) == (True, body == "2")
    assert not loaded & (SLOW | {"tree_sitter"})


def test_with_no_worker_it_neither_loads_numpy_nor_writes_the_database(home):
    run("remember", RULE)
    before = (home / "store.db").read_bytes()
    failure = command("npm i", "PostToolUseFailure", error="Exit code 1\nnpm ERR! missing script")
    for stdin in (event("SessionStart"), prompt("Add lodash"), command("npm i", "PreToolUse"), failure):
        assert not imported_by(stdin) & {"numpy", "onnxruntime", "filelock", "click"}
    assert "sqlite3" not in imported_by(command("ls"))
    assert "sqlite3" not in imported_by(command("make | tail", tool_response={"stdout": "12 passed"}))
    assert (home / "store.db").read_bytes() == before
    assert not any(log.stat().st_size for log in home.glob("store.db-wal"))
