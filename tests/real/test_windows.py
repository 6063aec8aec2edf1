"""Dormouse on Windows' own Python, with the Windows wheels, under Wine."""

import json
import shutil

import pytest
from harness import eventually
from processes import context
from real.installs import REPOSITORY
from real.wine import booted, windows_path

pytestmark = pytest.mark.real
RULE = "We always use pnpm here, never npm."


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    with booted(folder := tmp_path_factory.mktemp("windows")) as machine:
        yield machine
    shutil.rmtree(folder, ignore_errors=True)


def test_the_worker_learns_a_session_and_recalls_by_meaning(windows, repo, tmp_path, model_cache):
    home = tmp_path / "Zoë's data"
    env = {"DORMOUSE_HOME": windows_path(home), "XDG_CACHE_HOME": windows_path(model_cache)}

    def dormouse(*arguments, stdin=b"", options=()):
        command = (windows.python, *options, "-E", "-P", "-m", "dormouse", *arguments)
        done = windows.run(*command, stdin=stdin, env=env, cwd=repo.root)
        assert done.returncode == 0, done.stderr
        return done

    def hook(name, session, **fields):
        """What it told the agent, and what it imported."""
        payload = {"session_id": session, "cwd": windows_path(repo.root), "hook_event_name": name, **fields}
        stdin = json.dumps(payload, ensure_ascii=False, indent=1).replace("\n", "\r\n").encode()
        done = dormouse("hook", "claude-code", stdin=stdin, options=("-X", "importtime"))
        return context(json.loads(done.stdout or "{}")), done.stderr

    dormouse("remember", "Doctors prescribe medication to sick children in 東京.")
    dormouse("worker", "start")
    worker = json.loads(dormouse("worker", "status", "--json").stdout)["pid"]
    assert (home / "worker.lock").read_text().split()[0] == str(worker)

    hook("UserPromptSubmit", "one", prompt=RULE)
    hook("SessionEnd", "one")
    sessions = map(str, range(1000))
    eventually(lambda: "pnpm" in hook("SessionStart", next(sessions))[0], 300)

    def recalled():
        """On a busy machine a hook may not wait for the worker, and keywords alone find nothing."""
        told, imports = hook("UserPromptSubmit", next(sessions), prompt="Physicians give drugs to ill kids")
        return "東京" in told and imports

    imports = eventually(recalled, 300)
    assert b"dormouse.wire.pipe" in imports
    assert not any(slow in imports for slow in (b"standalone", b"ctypes", b"socket"))
    assert "東京" in dormouse("search", "physicians", "give", "drugs").stdout.decode()

    assert b"has stopped" in dormouse("worker", "stop").stdout
    assert not (home / "logs" / "faults.jsonl").exists()


def test_the_tests_that_are_for_windows_pass(windows, tmp_path):
    options = ("-q", "-p", "no:cacheprovider", "--basetemp", windows_path(tmp_path / "tests"))
    files = ("tests/wire/test_pipe.py", "tests/settings/test_windows.py")
    env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = windows.run(windows.python, "-m", "pytest", *options, *files, env=env, cwd=REPOSITORY, timeout=900)
    assert done.returncode == 0, done.stdout.decode("cp1252", "replace")
    assert b" passed, 2 skipped" in done.stdout
