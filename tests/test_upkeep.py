"""Backups, restoring, retention, and who may read the home."""

import os
import sqlite3
import time
from contextlib import closing

import pytest
from fixtures.sources import said, write
from harness import ask, files_holding, run, write_profile
from processes import RULE, column

pytestmark = pytest.mark.usefixtures("repo")


def texts():
    return [memory["text"] for memory in ask("list")]


def test_a_backup_restores_the_store_the_settings_and_the_profile_into_a_new_home(home, tmp_path, monkeypatch):
    run("remember", RULE)
    run("config", "briefing_tokens", "777")
    write_profile(home, goals="Ship the cart.\n")
    run("backup", tmp_path / "my backup.db")
    monkeypatch.setenv("DORMOUSE_HOME", str(tmp_path / "new"))

    run("restore", tmp_path / "my backup.db", "--yes")

    assert (texts(), ask("config")["briefing_tokens"]) == ([RULE], 777)
    assert (tmp_path / "new/profile/goals.md").read_text() == "Ship the cart.\n"


def test_a_restore_can_be_taken_back_and_needs_a_yes(home):
    run("backup")
    run("remember", RULE)
    run("restore", stdin="n\n", status=1)
    assert texts() == [RULE]
    run("restore", "--yes")
    assert texts() == []
    run("restore", "--yes", *home.glob("backups/*before-restore*"))
    assert texts() == [RULE]


def test_what_was_forgotten_is_in_no_backup_and_stays_forgotten(home, tmp_path):
    id = ask("remember", "The quokkaberry cluster is in Oslo.")["id"]
    run("remember", RULE)
    run("consolidate")
    run("backup", tmp_path / "outside.db")
    run("forget", id, "--yes")
    assert files_holding(home, "quokkaberry") == []
    run("restore", tmp_path / "outside.db", "--yes")
    assert (texts(), files_holding(home, "quokkaberry")) == ([RULE], [])


@pytest.mark.parametrize("harm", ["empty", "text", "cut off", "newer"])
def test_a_file_that_is_no_whole_backup_changes_nothing(tmp_path, harm):
    run("backup", file := tmp_path / "backup.db")
    run("remember", RULE)
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("PRAGMA user_version = 999" if harm == "newer" else "SELECT 1")
    data = file.read_bytes()
    file.write_bytes({"empty": b"", "text": b"hello " * 999, "cut off": data[:-9000], "newer": data}[harm])
    assert ("newer" if harm == "newer" else "backup.db") in run("restore", file, "--yes", status=1).stderr
    assert texts() == [RULE]


def test_a_backup_overwrites_nothing_but_a_backup(home, tmp_path):
    (notes := tmp_path / "notes.md").write_text("Mine.")
    assert "not a backup" in run("backup", notes, status=1).stderr
    assert "inside" in run("backup", home / "store.db", status=1).stderr
    for _ in range(2):
        run("backup", tmp_path / "backup.db")
    assert notes.read_text() == "Mine."


def test_sleep_makes_one_backup_a_day_and_keeps_the_newest(home):
    run("backup")
    seen = []
    for _ in range(5):
        for _ in range(2):
            run("consolidate")
        seen += [path for path in home.glob("backups/*daily*") if path not in seen]
        for path in home.glob("backups/*"):
            os.utime(path, (time.time(), path.stat().st_mtime - 90_000))
    assert (len(seen), set(home.glob("backups/*daily*"))) == (5, set(seen[-3:]))
    assert len(list(home.glob("backups/*manual*"))) == 1


def test_retention_drops_old_output_first_and_never_evidence(home, tmp_path):
    def output(n):
        return said(" ".join(f"w{n}x{k}" for k in range(120)), f"s{n // 100}", "tool", time=1_700_000_000 + n)

    talk = [said(text, "first", time=1_600_000_000) for text in (RULE, "Is the walrus here?")]
    run("import", chat := write(tmp_path / "chat.jsonl", *talk, *map(output, range(2500))))
    run("consolidate")
    assert (home / "store.db").stat().st_size > 5 << 20

    run("config", "max_store_mb", "3")
    run("consolidate")

    assert 1 << 20 < (home / "store.db").stat().st_size <= 3 << 20
    assert [bool(ask("search", word)) for word in ("w0x1", "w2499x1", "walrus")] == [False, True, True]
    assert ask("import", chat)["events"] == 0
    run("import", write(tmp_path / "more.jsonl", *(said(f"Line {n} " * 300, "talk", "assistant") for n in range(900))))
    run("config", "max_store_mb", "1")
    run("consolidate")
    [rule] = [memory for memory in ask("list") if memory["text"] == RULE]
    assert ([event["text"] for event in ask("show", rule["id"])["evidence"]], ask("search", "walrus")) == ([RULE], [])
    assert column("PRAGMA integrity_check") == ["ok"]


def test_only_the_owner_can_read_the_home_whatever_the_umask(repo, home, tmp_path):
    def exposed():
        return [path.name for path in (home, *home.rglob("*"), tmp_path / "b.db") if path.stat().st_mode & 0o077]

    old = os.umask(0)
    try:
        with repo.session() as session:
            session.prompt(RULE)
        for line in ("consolidate", "pause", "resume", "backup", "restore --yes", "snapshot", "doctor --fix"):
            run(*line.split())
        run("remember", "I work at Initech.")
        run("backup", tmp_path / "b.db")
    finally:
        os.umask(old)
    assert exposed() == []
    (home / "store.db").chmod(0o666)
    run("doctor", "--fix")
    assert exposed() == []
