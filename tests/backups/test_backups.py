"""Backups, restoring, retention, and who may read the home."""

import os
import sqlite3
import time
from contextlib import closing

import pytest
from fixtures.sources import said, write
from harness import Repository, ask, files_holding, run, write_profile
from processes import RULE, column

from dormouse.resources import sizes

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


def test_a_restore_lifts_no_pause_and_no_exclusion_and_says_what_it_kept(repo, home):
    run("config", "briefing_tokens", "777")
    run("backup")
    run("pause")
    run("config", "exclude", "customers/**")
    run("config", "briefing_tokens", "500")

    said = run("restore", "--yes").stdout

    assert [ask("config")[name] for name in ("capture", "inject", "exclude", "briefing_tokens")] == [
        False,
        False,
        ["customers/**"],
        777,
    ]
    assert ("the exclusion customers/**" in said, f"the pause of capture in {repo.root}" in said) == (True, True)


@pytest.mark.parametrize(
    ("old", "present", "wanted"),
    [
        ('[projects."REMOTE"]\ncapture = true', "capture = false", {"capture": False}),
        ('[projects."REMOTE"]\ninject = true', '[projects."ROOT"]\ninject = false', {"inject": False}),
        ('[projects."ROOT"]\ncapture = false', '[projects."REMOTE"]\ncapture = true', {"capture": False}),
        ("", '[projects."git@github.com:acme/shop.git"]\ncapture = false', {"capture": False}),
        ('exclude = ["a/**", "!a/b", "!.env"]', 'exclude = ["a/**"]', {"exclude": ["a/**"]}),
        ('exclude = ["a/**"]', '[projects."ROOT"]\nexclude = ["b"]', {"exclude": ["a/**", "b"]}),
        ('[llm]\nprovider = "openai"', "", {"llm_provider": ""}),
        ('[projects."ROOT"]\nshare_kinds = ["fix"]', "", {"share_kinds": []}),
        ('embedding_url = "http://localhost:9"\nlearn_from_scripts = true', "", {"embedding_url": ""}),
        ("max_store_mb = 1\nbackups_kept = 0", "", {"max_store_mb": 0, "backups_kept": 3}),
        ("", "public_repository = true\nask_agent = false", {"public_repository": True, "ask_agent": False}),
        ('capture = false\n[projects."ROOT"]\ncapture = true', "", {"capture": True}),
    ],
)
def test_an_older_config_lifts_nothing_of_a_newer_one(repo, home, old, present, wanted):
    def save(text):
        (home / "config.toml").write_text(
            text.replace("REMOTE", "github.com/acme/shop").replace("ROOT", repo.root.as_posix())
        )

    repo.git("remote", "add", "origin", "https://github.com/acme/shop.git")
    run("status")
    save(old)
    run("backup")
    save(present)
    run("restore", "--yes")
    assert {name: ask("config")[name] for name in wanted} == wanted


def test_a_broken_config_is_left_alone_since_it_may_hold_a_pause(home):
    run("config", "briefing_tokens", "777")
    run("backup")
    (home / "config.toml").write_text("capture = false\n[oops")
    assert "left as it is" in run("restore", "--yes").stdout
    assert (home / "config.toml").read_text() == "capture = false\n[oops"


def test_a_restore_brings_back_no_trust_that_was_ended(repo, tmp_path):
    other = Repository.create(tmp_path / "other").root
    for folder in (repo.root, other):
        run("trust", cwd=folder)
    run("backup")
    run("trust", "--revoke")
    assert f"{repo.root} stay untrusted" in run("restore", "--yes").stdout
    assert len(column("SELECT name FROM facts WHERE name LIKE 'trusted:%'")) == 1


@pytest.mark.parametrize("store", [None, b"", b"nonsense"], ids=["sound", "emptied", "damaged"])
def test_a_restore_keeps_the_prohibitions_and_puts_the_present_profile_aside(home, store):
    write_profile(home, goals="Ship the cart.\n", prohibitions="- Never force-push.\n")
    run("backup")
    write_profile(home, goals="Ship the walrus.\n", prohibitions="- Never deploy on a Friday.\n")
    if store is not None:
        (home / "store.db").write_bytes(store)

    run("restore", "--yes")

    assert (home / "profile/goals.md").read_text() == "Ship the cart.\n"
    assert (home / "profile/prohibitions.md").read_text() == "- Never deploy on a Friday.\n- Never force-push.\n"
    assert len(files_holding(home, "Ship the walrus.")) == 1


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


def test_retention_drops_old_output_first_and_never_evidence(repo, home, tmp_path):
    def output(n):
        return said(" ".join(f"w{n}x{k}" for k in range(120)), f"s{n // 100}", "tool", time=1_700_000_000 + n)

    talk = [said(text, "first", time=1_600_000_000) for text in (RULE, "Is the walrus here?")]
    run("import", chat := write(tmp_path / "chat.jsonl", *talk, *map(output, range(2500))))
    run("consolidate")
    assert (home / "store.db").stat().st_size > 5 << 20

    assert (ask("config")["max_store_mb"], ask("status")["warnings"]) == (0, [])
    run("config", "max_store_mb", "3")
    assert "has dropped 0 messages and" in run("consolidate").stderr.replace("\n", " ")

    assert 1 << 20 < (home / "store.db").stat().st_size <= 3 << 20
    assert [bool(ask("search", word)) for word in ("w0x1", "w2499x1", "walrus")] == [False, True, True]
    assert ask("import", chat)["events"] == 0
    run("import", write(tmp_path / "more.jsonl", *(said(f"Line {n} " * 300, "talk", "assistant") for n in range(900))))
    run("config", "max_store_mb", "1")
    run("consolidate")
    [rule] = [memory for memory in ask("list") if memory["text"] == RULE]
    assert ([event["text"] for event in ask("show", rule["id"])["evidence"]], ask("search", "walrus")) == ([RULE], [])
    assert column("PRAGMA integrity_check") == ["ok"]

    assert ["has dropped" in repo.session().briefing for _ in range(2)] == [True, False]
    assert "has dropped" in ask("status")["warnings"][-1]
    assert any("has dropped" in check["detail"] for check in ask("doctor"))
    run("config", "max_store_mb", "0")
    run("import", chat)
    assert ([bool(ask("search", word)) for word in ("w0x1", "walrus")], ask("status")["warnings"]) == ([True] * 2, [])


def test_a_large_store_is_told_of_once_in_a_while(repo, home, monkeypatch):
    run("remember", RULE)
    monkeypatch.setattr(sizes, "LARGE", 1000)
    assert ["max_store_mb" in repo.session().briefing for _ in range(2)] == [True, False]
    os.utime(home / "logs/large", (1e9, 1e9))
    assert "grown large" in repo.session().briefing
    assert ("grown large" in run("status").stdout, "grown large" in run("doctor").stdout) == (True, True)


def long_message(words):
    return "Some words. " * words + "The walrus is in the middle; password=hunter2hunter2. " + "More words. " * words


def test_a_long_message_is_kept_whole_and_redacted(repo, home, tmp_path):
    with repo.session() as session:
        session.prompt(long_message(5000))
        session.say(long_message(4000))
    run("import", write(tmp_path / "chat.jsonl", said(long_message(100_000))))
    run("consolidate")
    assert len([hit for hit in ask("search", "walrus") if hit["type"] == "event"]) == 3
    assert (column("SELECT count(*) FROM events WHERE text LIKE '%cut ...]%'"), files_holding(home, "hunter2")) == (
        [0],
        [],
    )


def test_a_message_too_long_for_a_hook_is_told_of_and_comes_whole_from_its_transcript(repo, tmp_path):
    text = long_message(30_000).replace("password=", "")
    with repo.session() as session:
        session.prompt(text)
    assert (ask("search", "walrus"), "too long" in repo.session().briefing) == ([], True)
    line = {"type": "user", "sessionId": session.id, "cwd": str(repo.root), "promptId": session.turn, "uuid": "u1"}
    line |= {"timestamp": "2026-01-01T00:00:00Z", "message": {"role": "user", "content": text}}
    run("import", write(tmp_path / "transcript.jsonl", line))
    assert [hit["text"] for hit in ask("search", "walrus")] == [text.strip()]


@pytest.mark.posix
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
