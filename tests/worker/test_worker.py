"""One worker serves a home. It starts on demand, sleeps by itself, and leaves nothing behind."""

import os
import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from filelock import FileLock
from harness import PROGRAM, WINDOWS, ask, eventually, run, spawn
from processes import (
    HOOK,
    RULE,
    call_worker,
    children_of,
    column,
    command,
    context,
    event,
    freeze,
    hook,
    hook_after,
    is_alive,
    kill,
    logged_faults,
    prompt,
    worker_pid,
)

import dormouse
from dormouse import wire
from dormouse.capture import spool
from dormouse.resources import workers
from dormouse.settings.home import Home
from dormouse.wire.launch import system


@pytest.fixture(autouse=True)
def _workers_allowed(repo, monkeypatch):
    monkeypatch.delenv("DORMOUSE_WORKER")
    yield
    workers.stop(Home.default())


@pytest.fixture
def busy_child(home):
    """The worker and its child, which waits for a lock that the test holds."""
    worker = start()
    with FileLock(home / "sleep.lock"):
        hook(prompt(RULE))
        hook(event("SessionEnd"))
        yield worker, eventually(lambda: children_of(worker))[0]


def start():
    return workers.start(Home.default())


def wait_for_end(*pids):
    eventually(lambda: not any(map(is_alive, pids)))


def wait_for_memory(word):
    eventually(lambda: column(f"SELECT 1 FROM memories WHERE kind != 'episode' AND text LIKE '%{word}%'"))


def noting_spawns(log):
    spawning = "subprocess.Popen" if WINDOWS else "os.posix_spawn"
    note = f"name == {spawning!r} and print(arguments[1], file=open({str(log)!r}, 'a'), flush=True)"
    return f"sys.addaudithook(lambda name, arguments: {note})"


def test_thirty_hooks_at_once_start_one_worker_and_lose_no_event(tmp_path):
    # On a busy machine, thirty interpreters may take longer than the deadline only to load.
    patient = "import dormouse.hook; dormouse.hook._STUCK_SECONDS = 50"
    program = hook_after(f"{patient}\n{noting_spawns(tmp_path / 'spawned')}")
    with ThreadPoolExecutor(30) as pool:
        list(pool.map(lambda n: hook(command(f"echo {n}", tool_use_id=f"call{n}"), program), range(30)))
    eventually(lambda: not spool.waiting(Home.default()))
    assert sorted(column("SELECT target FROM events")) == sorted(f"echo {n}" for n in range(30))
    assert len((tmp_path / "spawned").read_text().splitlines()) == 1
    assert logged_faults() == []


@pytest.mark.posix
def test_it_inherits_none_of_the_hooks_pipes():
    reading, writing = os.pipe()
    hook(prompt("Hello"), pass_fds=[writing])  # It returns only once stdout and stderr have closed.
    os.close(writing)
    worker = eventually(worker_pid)
    os.set_blocking(reading, False)
    assert os.read(reading, 1) == b""
    os.close(reading)
    assert os.getsid(worker) == worker


@pytest.mark.posix
def test_a_hook_with_closed_streams_starts_a_worker_that_holds_its_lock():
    hook(prompt("Hello"), ("sh", "-c", 'exec "$@" >&- 2>&-', "sh", *HOOK))
    worker = eventually(worker_pid)
    assert "has stopped" in run("worker", "stop").output
    wait_for_end(worker)


def test_it_exits_when_idle(monkeypatch):
    monkeypatch.setenv("DORMOUSE_IDLE_SECONDS", "1")
    wait_for_end(start())


@pytest.mark.posix
def test_it_exits_when_its_home_is_deleted_and_does_not_bring_it_back(home, busy_child, tmp_path):
    home.rename(tmp_path / "bin")
    wait_for_end(*busy_child)
    assert not home.exists()


@pytest.mark.posix
def test_a_home_made_again_gets_a_worker_of_its_own(home):
    old = start()
    shutil.rmtree(home)
    assert start() != old
    wait_for_end(old)
    hook(prompt("Where is the walrus?"))
    eventually(lambda: column("SELECT 1 FROM events WHERE text LIKE '%walrus%'"))


def test_its_child_does_not_bring_back_a_deleted_home(home):
    subprocess.run([*PROGRAM[:-1], "dormouse.worker.chores"], check=True)
    assert not home.exists()


def test_it_exits_when_the_install_changes(tmp_path):
    package = tmp_path / "install" / "dormouse"
    shutil.copytree(Path(dormouse.__file__).parent, package)
    with subprocess.Popen([sys.executable, "-m", "dormouse", "worker", "run"], cwd=package.parent) as worker:
        try:
            eventually(worker_pid)
            (package / "__init__.py").unlink()
            assert worker.wait(60) == 0
        finally:
            worker.kill()


def test_it_gives_way_to_a_newer_version():
    worker = start()
    hook(prompt("Where is the walrus?"), hook_after("import dormouse; dormouse.__version__ = '10.0.0'"))
    wait_for_end(worker)
    assert len(ask("search", "walrus")) == 1


def test_start_returns_when_it_answers_and_stop_when_it_has_gone(home):
    assert spawn("worker", "start").returncode == 0
    worker = ask("worker", "status")["pid"]
    assert str(worker) in run("worker", "start").output
    assert WINDOWS or stat.S_IMODE(os.stat(wire.address(str(home))).st_mode) & 0o077 == 0
    assert "has stopped" in run("worker", "stop").output
    assert ask("worker", "status") == {"running": False, "pid": None}
    assert "was not running" in run("worker", "stop").output
    wait_for_end(worker)


def test_stop_ends_a_running_child_too(busy_child):
    run("worker", "stop")
    assert not is_alive(busy_child[1])
    assert logged_faults() == []


def test_stop_ends_a_worker_that_hangs(busy_child):
    freeze(busy_child[0])
    run("worker", "stop")
    wait_for_end(*busy_child)


def test_a_killed_worker_is_replaced_and_its_child_leaves(busy_child):
    kill(busy_child[0])
    wait_for_end(*busy_child)
    hook(prompt("Where is the walrus?"))
    assert eventually(worker_pid) != busy_child[0]
    eventually(lambda: column("SELECT 1 FROM events WHERE text LIKE '%walrus%'"))


def test_a_killed_child_is_reported(busy_child):
    kill(busy_child[1])
    assert f"status {9 if WINDOWS else -9}" in eventually(logged_faults)[0]


@pytest.mark.parametrize("name", ["endpoint", "lock"])
def test_it_exits_when_one_of_its_files_is_deleted(home, name):
    """On Windows, that is all that deleting its home can do while the store is open."""
    worker = start()
    os.unlink(home / "worker.lock" if name == "lock" else system.Endpoint(str(home)).path)
    wait_for_end(worker)


@pytest.mark.posix
def test_it_follows_a_store_that_was_deleted(home):
    run("remember", RULE)
    start()
    assert RULE in context(hook(event("SessionStart")))
    eventually(lambda: not spool.waiting(Home.default()))
    (home / "store.db").unlink()
    assert RULE not in context(hook(event("SessionStart", "two")))
    hook(prompt("Where is the walrus?"))
    eventually(lambda: not spool.waiting(Home.default()))
    assert column("SELECT 1 FROM events WHERE text LIKE '%walrus%'")


def test_a_request_that_makes_no_sense_does_not_stop_it():
    worker = start()
    assert call_worker("dance") is None
    assert call_worker("hook", 1) is None
    assert worker_pid() == worker


def test_switched_off_nothing_is_started(tmp_path, monkeypatch, home):
    monkeypatch.setenv("DORMOUSE_WORKER", "off")
    for stdin in (event("SessionStart"), prompt(RULE), event("SessionEnd")):
        hook(stdin, hook_after(noting_spawns(tmp_path / "spawned")))
    assert "is off" in run("worker", "start").output
    assert not (tmp_path / "spawned").exists()
    assert not (home / "worker.lock").exists()


@pytest.mark.posix
def test_a_home_may_be_too_deep_for_a_sockets_address(tmp_path, monkeypatch):
    monkeypatch.setenv("DORMOUSE_HOME", str(tmp_path / ("deep" * 40) / "dormouse"))
    run("remember", RULE)
    start()
    assert RULE in call_worker("hook", ["claude-code"], event("SessionStart"), os.getcwd(), {})
    run("worker", "stop")
    assert not os.path.exists(wire.address(wire.home_path()))


def test_each_hooks_own_variables_apply(monkeypatch):
    run("remember", RULE)
    with monkeypatch.context() as patch:
        patch.setenv("DORMOUSE_INJECT", "off")
        start()
    assert RULE in context(hook(event("SessionStart", "one")))
    assert hook(event("SessionStart", "two"), variables={"DORMOUSE_INJECT": "off"}) == {}
    assert list(hook(event("SessionStart", "three"), variables={"DORMOUSE_BRIEFING_TOKENS": "1"})) == ["systemMessage"]
    hook(prompt("Where is the walrus?"), variables={"DORMOUSE_CAPTURE": "off"})
    assert ask("search", "walrus") == []


def test_a_relative_folder_is_the_hooks_own():
    start()
    hook(prompt("Where is the walrus?", cwd="."))
    assert ask("search", "walrus")


def test_a_session_is_learned_after_its_end():
    hook(prompt(RULE))
    hook(event("SessionEnd"))
    wait_for_memory("pnpm")
    assert "pnpm" in context(hook(event("SessionStart", "two")))


def test_an_open_session_is_learned_each_time_it_goes_quiet(monkeypatch):
    monkeypatch.setenv("DORMOUSE_QUIET_SECONDS", "1")
    hook(prompt(RULE))
    wait_for_memory("pnpm")
    hook(prompt("From now on, always indent with tabs, never spaces."))
    wait_for_memory("tabs")


def test_it_embeds_by_itself_and_recalls_by_meaning(with_model):
    run("remember", "Doctors prescribe medication to sick children.")
    hook(prompt("Hello there"))
    hook(event("SessionEnd"))
    eventually(lambda: column("SELECT 1 FROM event_vectors"))
    assert "Doctors" in context(hook(prompt("Physicians give drugs to ill kids", session="two")))
