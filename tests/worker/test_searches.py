"""A search from the shell goes through the worker, and gives just what it would have found alone."""

import json
import os
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import PROGRAM, eventually, run
from processes import RULE, freeze, is_alive, kill, logged_faults, worker_pid

import dormouse
from dormouse import wire
from dormouse.resources import workers
from dormouse.search.hybrid import Finder
from dormouse.settings.home import Home
from dormouse.worker import search_client
from dormouse.worker.process import Worker

HEAVY = {"numpy", "onnxruntime", "sqlite3", "Stemmer", "dormouse.store", "dormouse.workspace"}
# Prints the modules that the command loaded, after its own output.
WATCHED = "import sys, atexit\natexit.register(lambda: print(*sys.modules))\nfrom dormouse.__main__ import main\nmain()"


@pytest.fixture(autouse=True)
def _workers_allowed(repo, monkeypatch):
    monkeypatch.delenv("DORMOUSE_WORKER")
    yield
    workers.stop(Home.default())


def search(*arguments, cwd=None, **variables):
    """The hits of a real process, and the heavy modules that it loaded."""
    command = [*PROGRAM[:3], "-c", WATCHED, "search", "--json", *arguments]
    done = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, check=True, timeout=120)
    hits, _, modules = done.stdout.decode().strip().rpartition("\n")
    return json.loads(hits), HEAVY & set(modules.split())


def texts(hits):
    return [hit["text"] for hit in hits]


def test_the_first_search_starts_a_worker_and_the_next_loads_no_store_or_model(repo, home, with_model):
    run("remember", "Customer records are stored in PostgreSQL.", "--kind", "fact")
    run("consolidate")
    workers.stop(Home.default())
    question = ("which database do we use", "--explain", "--since", "last week", "--kind", "fact", "--tokens", "99")
    search("anything", DORMOUSE_WORKER="off", DORMOUSE_EMBEDDINGS="off")
    assert not workers.stop(Home.default())

    alone, loaded = search(*question)
    eventually(worker_pid)

    assert texts(alone) == ["Customer records are stored in PostgreSQL."]
    assert loaded == HEAVY
    assert search(*question) == (alone, set())
    assert search(*question, DORMOUSE_EMBEDDINGS="off") == ([], set())


def test_the_worker_sees_the_callers_project_and_all_that_was_just_captured(repo, tmp_path):
    other = repo.create(tmp_path / "other")
    workers.start(Home.default())
    assert search("walrus") == ([], set())

    repo.session().prompt("A walrus at home")
    other.session().prompt("A walrus elsewhere")

    assert texts(search_client.search("walrus", 10)) == ["A walrus at home"]
    hits, loaded = search("walrus", cwd=other.root)
    assert (texts(hits), loaded) == (["A walrus elsewhere"], set())
    run("forget", hits[0]["id"], "--yes", cwd=other.root)
    assert search("walrus", cwd=other.root) == ([], set())


def test_errors_are_the_same_with_a_worker(repo, monkeypatch):
    workers.start(Home.default())

    assert "The limit must be from 0 to 10,000, not -1." in run("search", "x", "--limit", -1, status=1).stderr
    assert "There is no kind 'fixes'" in run("search", "x", "--kind", "fixes", status=1).stderr
    monkeypatch.setenv("DORMOUSE_EMBEDDINGS", "perhaps")
    assert "DORMOUSE_EMBEDDINGS must be on or off" in run("search", "x", status=1).stderr
    assert logged_faults() == []


def test_a_worker_without_the_callers_model_leaves_the_search_to_it(repo, request):
    run("remember", "The walrus is grey.")
    workers.start(Home.default())
    request.getfixturevalue("with_model")

    hits, loaded = search("walrus")

    assert (texts(hits), loaded) == (["The walrus is grey."], HEAVY)


def test_a_worker_that_hangs_or_was_killed_or_is_another_version_is_done_without(repo, monkeypatch):
    run("remember", "The walrus is grey.")
    worker = workers.start(Home.default())
    monkeypatch.setattr(search_client, "_PING_SECONDS", 0.2)
    with monkeypatch.context() as older:
        older.setattr(wire, "__version__", "0.0.1")
        assert texts(search_client.search("walrus", 10)) == ["The walrus is grey."]

    freeze(worker)
    assert texts(search_client.search("walrus", 10)) == ["The walrus is grey."]

    kill(worker)
    eventually(lambda: not is_alive(worker))
    assert texts(search_client.search("walrus", 10)) == ["The walrus is grey."]


@pytest.mark.posix
def test_a_worker_that_dies_during_the_search_is_done_without(repo, home, monkeypatch):
    run("remember", "The walrus is grey.")
    workers.stop(Home.default())
    monkeypatch.setenv("DORMOUSE_WORKER", "no")  # It still asks one that runs, but starts none.
    address = wire.address(str(home))
    os.makedirs(os.path.dirname(address), 0o700, exist_ok=True)
    with socket.socket(socket.AF_UNIX) as dying, ThreadPoolExecutor() as pool:
        dying.bind(address)
        dying.listen()
        dying.settimeout(60)
        hits = pool.submit(search_client.search, "walrus", 10)
        with dying.accept()[0] as ping:
            wire.receive(ping)
            wire.send(ping, 1234)
        with dying.accept()[0] as question:
            assert wire.receive(question)[1] == "search"
            question.send(b"[\x01")
        os.unlink(address)

    assert texts(hits.result()) == ["The walrus is grey."]


def test_a_hook_is_answered_while_a_search_is_under_way(repo, home, monkeypatch):
    run("remember", RULE, "--kind", "rule")
    workers.stop(Home.default())
    began, may_end = threading.Event(), threading.Event()
    monkeypatch.setattr(Finder, "search", lambda *_: (began.set(), may_end.wait(60), [])[-1])
    worker, overrides = Worker(Home.default(), -1), wire.overrides()
    start = json.dumps(repo.session(start=False).payload("SessionStart", source="startup")).encode()

    with ThreadPoolExecutor() as pool:
        question = (str(repo.root), overrides, search_client.surroundings(), "pnpm", 10, {})
        slow = pool.submit(worker._handle, dormouse.__version__, "search", question)
        assert began.wait(60)
        reply = worker._handle(dormouse.__version__, "hook", (["claude-code"], start, str(repo.root), overrides))
        assert RULE in reply
        assert not slow.done()
        may_end.set()

    assert slow.result() == []
