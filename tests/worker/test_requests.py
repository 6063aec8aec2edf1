"""A search from the shell goes through the worker, and gives just what it would have found alone."""

import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import PROGRAM, eventually, run, spawn
from processes import RULE, freeze, is_alive, kill, logged_faults, worker_pid

import dormouse
from dormouse import wire
from dormouse.cli import cli
from dormouse.mcp import calls
from dormouse.mcp.calls import ToolCall
from dormouse.resources import workers
from dormouse.search.hybrid import Finder
from dormouse.settings.home import Home
from dormouse.worker import client
from dormouse.worker.process import Worker

HEAVY = {"click", "numpy", "onnxruntime", "sqlite3", "Stemmer", "dormouse.store", "dormouse.workspace"}


@pytest.fixture(autouse=True)
def _workers_allowed(repo, monkeypatch):
    monkeypatch.delenv("DORMOUSE_WORKER")
    yield
    workers.stop(Home.default())


def search(*arguments, cwd=None, **variables):
    """The hits of a real process, and the heavy modules that it loaded."""
    command = [PROGRAM[0], "-X", "importtime", *PROGRAM[1:], "search", "--json", *arguments]
    done = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, check=True, timeout=120)
    return json.loads(done.stdout), HEAVY & set(done.stderr.decode().split())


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

    assert texts(search("walrus")[0]) == ["A walrus at home"]
    hits, loaded = search("walrus", cwd=other.root)
    assert (texts(hits), loaded) == (["A walrus elsewhere"], set())
    run("forget", hits[0]["id"], "--yes", cwd=other.root)
    assert search("walrus", cwd=other.root) == ([], set())


def test_output_errors_and_status_are_the_same_with_a_worker(repo):
    run("remember", "The walrus of 東京 is grey, " + "and it sleeps " * 9 + "\x1b[31mall day.")
    workers.start(Home.default())

    def outcome(arguments):
        done = spawn("search", *arguments)
        return done.returncode, done.stdout, done.stderr

    for arguments in (["walrus", "--force"], ["narwhal", "--tokens", 50]):
        here = run("search", *arguments)
        assert outcome(arguments) == (0, here.stdout.encode(), here.stderr.encode())
    assert outcome(["x", "--limit", -1]) == (1, b"", b"Error: The limit must be from 0 to 10,000, not -1.\n")
    for arguments in (["--help"], [], ["x", "--since", "soon"], ["x", "--kind", "fixes"]):
        assert client._search(arguments) is False  # So the command itself says what it has to.
    assert logged_faults() == []


def test_a_terminal_gets_its_own_wrapping_and_colours_from_the_worker(repo, monkeypatch, capsys):
    run("remember", "The walrus is grey, " + "and it sleeps " * 9 + "all day.")
    workers.start(Home.default())
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "70")
    monkeypatch.setenv("TERM", "xterm")

    for no_colour in ("", "1"):
        monkeypatch.setenv("NO_COLOR", no_colour)
        cli.main(["search", "walrus"], standalone_mode=False)
        alone = capsys.readouterr()

        assert client.print_search(["walrus"])
        assert capsys.readouterr() == alone
        assert (alone.out.count("\n"), "\x1b[" in alone.out) == (4, not no_colour)


def test_a_worker_without_the_callers_model_leaves_the_search_to_it(repo, request):
    run("remember", "The walrus is grey.")
    workers.start(Home.default())
    request.getfixturevalue("with_model")

    hits, loaded = search("walrus")

    assert (texts(hits), loaded) == (["The walrus is grey."], HEAVY)


def test_a_worker_that_hangs_or_was_killed_or_is_another_version_is_done_without(repo, monkeypatch, capsys):
    worker = workers.start(Home.default())
    with monkeypatch.context() as older:
        older.setattr(wire, "__version__", "0.0.1")
        assert not client.print_search(["walrus"])

    monkeypatch.setattr(client, "_SHELL_PATIENCE", 0.2)
    freeze(worker)
    assert not client.print_search(["walrus"])

    kill(worker)
    eventually(lambda: not is_alive(worker))
    assert not client.print_search(["walrus"])
    assert capsys.readouterr() == ("", "")


def test_slow_work_is_asked_for_once_and_waited_for_while_the_worker_lives(repo, monkeypatch):
    verbs, pinged = [], threading.Semaphore(0)

    def call(_, verb, *__, timeout):
        verbs.append(verb)
        return (pinged.release() or 1234) if verb == "ping" else pinged.acquire() and pinged.acquire() and "done"

    with monkeypatch.context() as patch:
        patch.setattr(wire, "call", call)
        assert client.ask(str(repo.root), "tool", patience=0.01) == "done"
    assert verbs.count("request") == 1


def test_a_hook_and_another_session_are_answered_while_a_search_is_under_way(repo, home, monkeypatch):
    run("remember", RULE, "--kind", "rule")
    workers.stop(Home.default())
    began, may_end = threading.Event(), threading.Event()
    monkeypatch.setattr(Finder, "search", lambda *_: (began.set(), may_end.wait(60), [])[-1])
    worker, overrides = Worker(Home.default(), -1), wire.overrides()
    worker._warm.set()
    start = json.dumps(repo.session(start=False).payload("SessionStart", source="startup")).encode()

    def tool(name, **arguments):
        request = (
            (str(repo.root), overrides, client.surroundings()),
            "tool",
            calls.request(ToolCall(name, arguments), "", "a:0"),
        )
        return json.loads(worker._handle(dormouse.__version__, "request", request))["text"]

    with ThreadPoolExecutor() as pool:
        slow = pool.submit(tool, "search", query="pnpm")
        assert began.wait(60)
        reply = worker._handle(dormouse.__version__, "hook", (["claude-code"], start, str(repo.root), overrides))
        assert RULE in reply
        assert RULE in tool("brief")
        assert not slow.done()
        may_end.set()

    assert slow.result() == "No hits."


def test_a_tool_that_would_wait_for_an_embedding_endpoint_is_left_to_its_server(repo, monkeypatch):
    run("remember", RULE)
    worker = Worker(Home.default(), -1)
    worker._warm.set()

    def is_answered(id):
        asker = (str(repo.root), wire.overrides(), client.surroundings())
        request = (asker, "tool", calls.request(ToolCall("stats", {}), "", id))
        return bool(worker._handle(dormouse.__version__, "request", request))

    assert is_answered("a:0")
    monkeypatch.setenv("DORMOUSE_EMBEDDING_URL", "http://127.0.0.1:1/v1")
    assert not is_answered("b:0")
