"""The store loses nothing that it acknowledged, and no failure is silent or stalls the rest."""

import json
import os
import random
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from itertools import product

import pytest
from harness import ask, is_private, learned, run, workspace
from processes import RULE, column, logged_faults

import dormouse
from dormouse.capture import spool
from dormouse.model.errors import StoreError
from dormouse.model.ids import new_id
from dormouse.model.journal import Origin
from dormouse.model.memory import EPISODES, LIVE, RULES, Kind, Memory, State
from dormouse.settings.home import Home
from dormouse.sleep import sequence
from dormouse.store.sqlite.connection import SQLite

pytestmark = pytest.mark.both_engines
FIRST = "CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('kept')"
WRITER = """
import sys, dormouse
with dormouse.open() as memory:
    for number in range(10):
        memory.start_task(f"Job {sys.argv[1]}-{number}")
"""
# Dies by SIGKILL at the nth statement or deletion of a drain.
DYING_DRAIN = """
import itertools, os, sys
from dormouse.resources.opener import open_store
from dormouse.capture import spool
from dormouse.model.ids import new_id
from dormouse.model.journal import Origin
from dormouse.model.memory import EPISODES, LIVE, RULES, Kind, Memory, State
from dormouse.settings.home import Home

store, steps = open_store(Home.default(), writable=True), itertools.count()
def step(*_):
    if next(steps) == int(sys.argv[2]):
        os.kill(os.getpid(), 9)
if sys.argv[1] == "statement":
    store.database._connection.set_trace_callback(step)
else:
    sys.addaudithook(lambda name, arguments: name == "os.remove" and str(arguments[0]).endswith(".json") and step())
spool.drain(Home.default(), store)
"""


def scripts(home, *texts):
    paths = [home.parent / f"{number}.sql" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    return paths


def spooled(session, text):
    session.prompt(text)
    return spool.waiting(Home.default())[-1]


@pytest.mark.sqlite_only
def test_the_store_is_in_wal_mode(repo):
    run("remember", RULE)
    assert column("PRAGMA journal_mode") == ["wal"]


@pytest.mark.sqlite_only
def test_writers_that_start_together_lose_nothing(repo):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, str(number)]) for number in range(4)]
    assert [writer.wait(120) for writer in writers] == [0] * 4
    assert len(set(column("SELECT text FROM events WHERE text LIKE 'Job %'"))) == 40
    assert column("PRAGMA integrity_check") == ["ok"]


@pytest.mark.sqlite_only
def test_a_killed_drain_loses_and_doubles_nothing(repo):
    session, chance, sent = repo.session(start=False), random.Random(4), []
    for moment, most in [("statement", 100), ("deletion", 20)] * 3:
        for _ in range(20):
            sent.append(f"echo {len(sent)}")
            session.bash(sent[-1])
        drain = subprocess.run([sys.executable, "-c", DYING_DRAIN, moment, str(chance.randrange(most))], check=False)
        assert drain.returncode == -9
    assert len(ask("search", "echo", "--limit", 200)) == len(sent)
    assert column("SELECT target FROM events ORDER BY seq") == sent
    assert column("PRAGMA integrity_check") == ["ok"]


@pytest.mark.sqlite_only
def test_a_migration_is_preceded_by_a_backup(home):
    SQLite(home / "store.db", writable=True, migrations=scripts(home, FIRST)).close()
    assert not (home / "backups").exists()
    SQLite(home / "store.db", writable=True, migrations=scripts(home, FIRST, "DELETE FROM notes")).close()
    assert column("SELECT text FROM notes") == []
    with closing(sqlite3.connect(home / "backups" / "store-v1.db")) as backup:
        assert backup.execute("SELECT text FROM notes").fetchall() == [("kept",)]
    assert is_private(home / "backups" / "store-v1.db")


@pytest.mark.sqlite_only
def test_a_failed_migration_leaves_the_store_whole(home):
    SQLite(home / "store.db", writable=True, migrations=scripts(home, FIRST)).close()
    with pytest.raises(StoreError, match="no such table"):
        SQLite(
            home / "store.db", writable=True, migrations=scripts(home, FIRST, "DELETE FROM notes; DROP TABLE absent")
        )
    assert (column("SELECT text FROM notes"), column("PRAGMA user_version")) == (["kept"], [1])


@pytest.mark.sqlite_only
def test_a_newer_schema_is_refused_by_name(repo, home):
    with dormouse.open() as already_open:
        already_open.remember(RULE)
        with closing(sqlite3.connect(home / "store.db")) as newer:
            newer.execute("PRAGMA user_version = 99")
        with pytest.raises(dormouse.DormouseError, match="schema version 99"):
            already_open.remember("Always wrap lines at 100 columns.")
    assert "schema version 99, from a newer Dormouse" in run("list", status=1).output


@pytest.mark.sqlite_only
def test_a_client_that_stays_open_follows_a_deleted_store(repo, home):
    with dormouse.open() as memory:
        memory.remember(RULE)
        (home / "store.db").unlink()
        repo.session().prompt("Where is the walrus?")
        assert memory.search("pnpm") == []
    assert ask("search", "walrus")


@pytest.mark.parametrize("content", [b"", b'{"session": {"na', b"[]", b"\xff\x00", b"[" * 100_000], ids=lambda c: c[:4])
def test_an_unreadable_spool_file_is_set_aside(repo, content):
    session = repo.session()
    spooled(session, "The first walrus").write_bytes(content)
    session.prompt("The second walrus")
    assert [hit["text"] for hit in ask("search", "walrus")] == ["The second walrus"]
    assert len(spool.set_aside(Home.default())) == len(logged_faults()) == 1


@pytest.mark.parametrize("damage", [{"text": None}, {"turn": {}}, {"tokens": 10**30}], ids=str)
def test_a_spooled_event_that_cannot_be_stored_leaves_nothing_of_itself(repo, damage):
    session = repo.session(start=False)
    path = spooled(session, "The first walrus")
    entry = json.loads(path.read_text())
    entry["events"].append(entry["events"][0] | {"id": "damaged"} | damage)
    path.write_text(json.dumps(entry))
    session.prompt("The second walrus")
    run("list")
    assert column("SELECT text FROM events") == ["The second walrus"]
    assert len(spool.set_aside(Home.default())) == 1


@pytest.mark.parametrize("sleep", [sequence.consolidate, sequence.do_chores])
@pytest.mark.sqlite_only
def test_a_session_that_sleep_fails_on_keeps_its_cursor_and_stalls_no_other(repo, home, sleep):
    with repo.session(id="bad") as session:
        session.prompt("From now on, always indent with tabs, never spaces.")
    with repo.session(id="good") as session:
        session.prompt(RULE)
    with workspace() as space:
        space.store.database.write(
            """CREATE TRIGGER trap BEFORE UPDATE OF slept ON sessions WHEN old.name = 'bad'
               BEGIN SELECT raise(ABORT, 'trapped'); END"""
        )
        sleep(space)
        assert column("SELECT name FROM sessions WHERE latest > slept") == ["bad"]
        assert column("SELECT 1 FROM memories WHERE text LIKE '%pnpm%'")
        assert not column("SELECT 1 FROM memories WHERE text LIKE '%tabs%'")
        assert "session bad" in logged_faults()[0]
        space.store.database.write("DROP TRIGGER trap")
    assert any("tabs" in memory["text"] for memory in learned())


def test_trouble_shows_as_one_line_at_the_next_start_and_only_then(repo):
    session = repo.session()
    for text in ("One", "Two"):
        spooled(session, text).write_text("{")
    run("remember", RULE)
    assert "systemMessage" not in session.hook("UserPromptSubmit", prompt="Three")
    reply = repo.session(start=False).hook("SessionStart")
    (line,) = reply["systemMessage"].splitlines()
    assert "dormouse doctor" in line
    assert RULE in reply["hookSpecificOutput"]["additionalContext"]
    assert repo.session().line == "Dormouse: 1 rule"


def test_with_injection_off_only_the_user_hears_of_trouble(repo, monkeypatch):
    spooled(repo.session(), "One").write_text("{")
    run("list")
    monkeypatch.setenv("DORMOUSE_INJECT", "off")
    assert list(repo.session(start=False).hook("SessionStart")) == ["systemMessage"]


def test_half_a_line_left_by_a_full_disk_does_not_silence_a_session(repo, home):
    session = repo.session()
    (scratch,) = (path for path in (home / "sessions").iterdir() if "briefed" in path.read_text())
    scratch.write_text("briefed 17told 1234\n")
    run("remember", RULE)
    session.prompt("Install lodash with npm")
    assert logged_faults() == []


@pytest.mark.sqlite_only
@pytest.mark.posix
def test_every_file_is_for_its_owner_alone(repo, home):
    usual = os.umask(0)
    try:
        with repo.session() as session, dormouse.open() as memory:
            spooled(session, "One").write_text("{")
            memory.remember(RULE)
            run("consolidate")
            session.prompt("Two")
            modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (home, *home.rglob("*"))}
    finally:
        os.umask(usual)
    assert {"store.db", "store.db-wal", "faults.jsonl"} <= set(modes)
    assert {name: oct(mode) for name, mode in modes.items() if mode & 0o077} == {}


@pytest.mark.sqlite_only
def test_it_works_where_sqlite_cannot_load_extensions(repo, with_model, monkeypatch):
    class Plain(sqlite3.Connection):
        enable_load_extension = load_extension = None

    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *arguments, **options: connect(*arguments, **options, factory=Plain))
    run("remember", "The car is parked in the garage.")
    run("consolidate")
    assert "garage" in ask("search", "automobile")[0]["text"]


@pytest.mark.sqlite_only
def test_a_home_may_be_named_with_the_marks_of_an_address(tmp_path, monkeypatch):
    home = tmp_path / "100%41 sure? #1 é"
    monkeypatch.setenv("DORMOUSE_HOME", str(home))
    run("remember", RULE)
    assert [memory["text"] for memory in ask("list")] == [RULE]
    assert (home / "store.db").stat().st_size


def test_standing_memories_are_the_live_rules_and_the_pinned_and_graduated():
    with workspace() as space:
        memories = [
            Memory(new_id(), project, kind, "Text", Origin.USER, (), 0, state=state, pinned=pinned, graduated=graduated)
            for project in (space.project, None, "another")
            for kind, state, pinned, graduated in product(Kind, State, (False, True), (False, True))
        ]
        with space.store.transaction():
            for memory in memories:
                space.store.memories.put(memory, None)
        wanted = [
            m
            for m in reversed(memories)
            if m.project != "another" and m.state in LIVE
            if m.pinned or m.kind in RULES or (m.graduated and m.kind not in EPISODES)
        ]
        wanted.sort(key=lambda m: (m.pinned, m.graduated), reverse=True)
        for limit in (5, len(memories)):
            assert space.store.memories.standing(space.project, limit) == wanted[:limit]
