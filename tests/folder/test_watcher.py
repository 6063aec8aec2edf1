"""`dormouse watch`: sessions behind a cursor, gates, the lock, and agent-memory-daemon's config."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import pytest
from harness import PROGRAM, ask, eventually, run
from llm_mocks import KEY, LlmServer, Raw

from tests.learning.test_llm import FACT, SAID, fact, reply

RULE = "Always use pnpm in this repo, never npm."
SESSIONS = {
    "a.md": f"# Monday\n\n## User\n{RULE}\n\n## Assistant\nUnderstood.\n",
    "b.txt": f"[09:30] USER: {RULE}\r\nAssistant: Understood.\r\n",
    "c.md": f"**User:** {RULE}\n\n**Assistant**: Understood.\n",
    "d.jsonl": json.dumps({"role": "user", "content": RULE}),
    "e.jsonl": json.dumps(
        {"type": "message", "message": {"role": "user", "content": [{"type": "text", "text": RULE}]}}
    ),
    "f.jsonl": json.dumps({"session": "s", "role": "user", "text": RULE}) + "\n",
}


@pytest.fixture(autouse=True)
def folders(repo):
    Path("sessions").mkdir()
    Path("memory").mkdir()
    with mock.patch.dict(os.environ):  # A config's LLM is set there.
        yield


def watch(*options, status=0):
    """The events that it logs."""
    lines = map(
        json.loads, run("watch", *(options or ("memory", "sessions")), "--once", status=status).stdout.splitlines()
    )
    return [line["data"].get("phase", line["event"]) for line in lines]


def in_folder():
    return "".join(path.read_text() for path in Path("memory").glob("*.md"))


def add_sessions(count):
    for _ in range(count):
        Path("sessions", f"{time.time_ns()}.txt").write_text("User: Hello there.\n")


@pytest.mark.parametrize("name", SESSIONS)
def test_a_session_file_teaches_once(name):
    Path("sessions", name).write_text(SESSIONS[name])
    assert "extraction.done" in watch()
    assert RULE in in_folder()
    assert abs(int(Path("memory/.extraction-cursor").read_text()) / 1000 - time.time()) < 600
    assert "extraction.done" not in watch()
    Path("sessions", name).touch()
    watch()
    assert [(m["origin"], m["repeats"]) for m in ask("list") if m["text"] == RULE] == [("user", 0)]


def test_notes_with_no_speaker_give_facts_and_no_rules(with_model):
    Path("sessions/notes.md").write_text("# Notes\n\nWe decided to keep invoices in PostgreSQL.\n\nThanks, all good!\n")
    watch()
    assert [(m["kind"], m["text"]) for m in ask("list")] == [("fact", "We decided to keep invoices in PostgreSQL.")]


def test_it_consolidates_only_when_all_three_gates_are_open():
    add_sessions(4)
    assert "orient" not in watch()
    add_sessions(1)
    Path("memory/.consolidate-lock").write_text(f"{os.getppid()}\n")
    assert "lock.held" in watch()

    Path("memory/.consolidate-lock").write_text("")
    os.utime("memory/.consolidate-lock", (time.time() - 23 * 3600,) * 2)
    assert "orient" not in watch()
    os.utime("memory/.consolidate-lock", (time.time() - 25 * 3600,) * 2)
    assert [event for event in watch() if "." not in event] == ["gates", "orient", "gather", "consolidate", "prune"]
    add_sessions(5)
    assert "orient" not in watch()


def test_a_dead_holders_lock_is_recovered_and_does_not_put_off_the_work():
    with subprocess.Popen([sys.executable, "-c", ""]) as dead:
        add_sessions(5)
    Path("memory/.consolidate-lock").write_text(f"{dead.pid}\n0.0\n")
    assert {"lock.recovered", "consolidation.done"} <= set(watch())


def test_a_dry_run_changes_nothing():
    Path("sessions/a.md").write_text(SESSIONS["a.md"])
    Path("memory/note.md").write_text("The cache lives in Redis.\n")
    said = run("watch", "memory", "sessions", "--dry-run", "--now").stdout
    assert '"added"' in said
    assert "MEMORY.md" in said
    assert (os.listdir("memory"), ask("list"), ask("search", "pnpm")) == (["note.md"], [], [])


@pytest.mark.posix
def test_it_follows_changes_until_sigterm_stops_it_cleanly():
    Path("memconsolidate.toml").write_text("poll_interval_ms = 1000\n")
    with subprocess.Popen([*PROGRAM, "watch"], stdout=subprocess.PIPE, text=True) as watcher:
        eventually(Path("memory/MEMORY.md").exists)
        run("remember", RULE)
        eventually(lambda: RULE in in_folder())
        watcher.send_signal(signal.SIGTERM)
        lines = [json.loads(line) for line in watcher.stdout]
    assert (watcher.returncode, lines[-1]["event"], Path("memory/.consolidate-lock").read_text()) == (
        0,
        "watch.stopped",
        "",
    )


def test_it_takes_over_the_daemons_folder_and_cursor():
    for name, said in (("old.md", "Never use yarn in this repo."), ("new.md", RULE)):
        Path("sessions", name).write_text(f"User: {said}\n")
    os.utime("sessions/old.md", (1_700_000_000,) * 2)
    Path("memory/.extraction-cursor").write_text("1700000001000\n")
    Path("memory/db.md").write_text("---\nname: DB\ndescription: Storage\ntype: project\n---\nInvoices are in MySQL.\n")
    watch()
    assert {m["text"] for m in ask("list") if m["kind"] != "episode"} == {RULE, "Invoices are in MySQL."}

    Path("sessions/late.md").write_text("User: Never push straight to main.\n")
    os.utime("sessions/late.md", (1_600_000_000,) * 2)
    watch()
    assert "Never push straight to main." in in_folder()


CONFIG = """memory_directory = "${BASE}/memory"
session_directory = "./sessions"
min_hours = 24
min_sessions = 5
poll_interval_ms = 60000
min_consolidation_interval_ms = 300000
max_session_content_chars = 2000
max_memory_content_chars = 4000
max_extraction_session_chars = 5000
max_prompt_chars = 120000
max_index_lines = 200
max_index_bytes = 25000
stale_lock_threshold_ms = 3600000
dry_run = false
extraction_enabled = true
extraction_interval_ms = 60000

[llm_backend]
name = "openai"
api_key = "${MY_KEY}"
baseUrl = "${MY_URL}"
"""


def test_the_daemons_config_is_taken_as_it_is_and_the_cursor_waits_for_its_llm():
    Path("daemon.toml").write_text(CONFIG, "utf-8-sig")
    Path("sessions/a.md").write_text(f"User: {SAID}\n\nAssistant: Done.\n")
    with LlmServer(Raw(500, b"{}"), reply(fact())) as llm:
        os.environ.update(BASE=os.getcwd(), MY_KEY=KEY, MY_URL=llm.environment("openai")["DORMOUSE_LLM_URL"])

        assert "extraction.incomplete" in watch("daemon.toml", status=1)
        assert not Path("memory/.extraction-cursor").exists()
        events = watch("--config", "daemon.toml")

    assert "config.notice" not in events
    assert FACT in in_folder()
    assert Path("memory/.extraction-cursor").exists()


def test_bedrock_and_the_daemons_defaults_and_its_json_form():
    from dormouse.folder.watch_config import read

    Path("c.json").write_text(json.dumps({"minHours": 1.5, "llm_backend": {"name": "bedrock", "profile": "work"}}))
    config = read(Path("c.json"))
    assert (config.min_hours, config.min_sessions, config.extraction_enabled) == (1.5, 8, False)
    assert (config.variables["DORMOUSE_LLM_PROVIDER"], config.variables["AWS_PROFILE"]) == ("bedrock", "work")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("min_hours = -1", "min_hours in"),
        ('dry_run = "no"', "true or false"),
        ("min_hours = ", "not valid TOML"),
        ('memory_directory = "${UNSET_BASE}/memory"', "UNSET_BASE is not set"),
        ('[llm_backend]\nname = "openai"\napi_key = "${UNSET_KEY}"', "UNSET_KEY is not set"),
        ('memory_directory = "."', "a folder of its own"),
    ],
)
def test_a_wrong_config_is_refused_with_its_cause(text, cause):
    Path("c.toml").write_text(text)
    assert cause in run("watch", "c.toml", "--once", status=1).stderr
