"""The commands, as a person reads them and as a program does."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest
from harness import ask, eventually, files_holding, learned, run, spawn

import dormouse
from dormouse.cli import cli
from dormouse.embeddings import models

RULE = "Always use pnpm in this repo, never npm."
PORT, OTHER_PORT = "The staging server listens on port 8000.", "The staging server listens on port 8001."
COMMANDS = cli.list_commands(click.Context(cli))


def remember(text, *options):
    return ask("remember", text, "--kind", "fact", *options)["id"]


def listed(*options):
    return [memory["text"] for memory in ask("list", *options)]


def lines(*arguments, **options):
    """What a command prints, with ids, dates and the padding between columns made uniform."""
    text = re.sub(r"\d{4}-\d\d-\d\d", "DAY", run(*arguments, **options).stdout)
    return [" ".join(line.split()) for line in re.sub(r"\b[0-9a-f]{8,24}\b", "ID", text).splitlines()]


def checks(status=0):
    found = json.loads(run("doctor", "--json", status=status).stdout)
    return {check["name"]: (check["status"], check["detail"]) for check in found}


def past_transcript(repo):
    record = {"type": "user", "sessionId": "past", "uuid": "u1", "timestamp": "2024-03-14T12:00:00Z"}
    path = Path.home() / ".claude" / "projects" / "shop" / "past.jsonl"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(record | {"cwd": str(repo.root), "message": {"role": "user", "content": RULE}}) + "\n")
    return path


@pytest.mark.parametrize("name", [*COMMANDS, "worker start", "worker stop", "worker status", "worker run"])
def test_every_command_and_option_has_help(name, home):
    command = cli
    for word in name.split():
        command = command.get_command(click.Context(command), word)

    assert command.help.splitlines()[0].endswith(".")
    assert all(option.help for option in command.params if isinstance(option, click.Option))
    assert "Usage:" in run(*name.split(), "--help").stdout
    assert not home.exists()


def test_help_lists_every_command_and_a_typo_gets_a_suggestion():
    assert re.findall(r"^  ([a-z]+) ", run("--help").stdout, re.MULTILINE) == COMMANDS
    assert "Did you mean 'search'?" in run("serch", status=2).stderr
    assert run("--version").stdout == f"dormouse {dormouse.__version__}\n"


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion_prints_a_script_for_each_shell(shell):
    assert f"_DORMOUSE_COMPLETE={shell}_complete" in run("completion", shell).stdout


@pytest.mark.parametrize(("typed", "offered"), [("con", "config consolidate"), ("remember --kind ru", "rule")])
def test_bash_completes_commands_and_their_values(typed, offered):
    script = f"""eval "$(dormouse completion bash)"; COMP_WORDS=(dormouse {typed}); COMP_CWORD={len(typed.split())}
        _dormouse_completion dormouse; echo "${{COMPREPLY[@]}}" """
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"}
    assert subprocess.run(["bash", "-c", script], env=env, capture_output=True, text=True).stdout == offered + "\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["show", "zz"], "'zz' is not an id: give at least its first four characters."),
        (["show", "ffff", "--json"], "This project has nothing with the id ffff."),
        (["edit", "ffff", "--pin"], "This project has nothing with the id ffff."),
        (["forget", "ffff", "--yes"], "This project has nothing with the id ffff."),
        (["undo"], "There is nothing to undo."),
        (["undo", "\ud800\0abcd"], "'? abcd' is not an id: give at least its first four characters."),
        (["remember", " "], "There is nothing to remember: the text is empty, or all of it is secret or private."),
        (["remember", "x" * 2001], "A memory is a sentence or two, of at most 2,000 characters; this has 2,001."),
        (["search", "x", "--limit", "-1"], "The limit must be from 0 to 10,000, not -1."),
        (["import", "nope.jsonl"], "nope.jsonl is not a file or a folder."),
        (["config", "briefing_tokens", "many"], "briefing_tokens must be a whole number, 0 or more, not 'many'."),
    ],
)
def test_an_expected_failure_is_one_sentence(repo, arguments, message):
    result = run(*arguments, status=1)
    assert (result.stdout, result.stderr) == ("", f"Error: {message}\n")


def test_a_home_that_cannot_be_made_is_one_sentence_too(repo, home):
    home.write_text("a file")
    for command in ("list", "consolidate", "pause"):
        assert re.fullmatch(r"Error: [^\n]+\.\n", run(command, status=1).stderr)


def test_an_empty_store_says_so_to_people_and_gives_empty_json_to_programs(repo):
    assert run("list").stderr.startswith("No memories yet.")
    assert run("search", "x").stderr == "Nothing matches.\n"
    assert run("brief").stderr == "Nothing to tell yet.\n"
    assert lines("review") == ["Nothing needs your attention."]
    assert (ask("list"), ask("search", "x"), ask("brief")) == ([], [], {"text": "", "memories": []})
    assert ask("review") == {
        "waiting": [],
        "more_waiting": 0,
        "conflicts": [],
        "guesses": [],
        "candidates": [],
        "drifted": [],
        "idle_guards": [],
    }


def test_what_is_remembered_is_listed_found_and_briefed(repo):
    assert lines("remember", *RULE.split(), "--kind", "rule") == [f"ID rule {RULE}", "Reminds on running `npm`."]
    remember(PORT, "--pin")

    assert lines("list") == [f"ID fact {PORT} pinned", f"ID rule {RULE}"]
    assert listed("--kind", "rule") == [RULE]
    assert lines("search", "staging", "port") == [f"ID fact {PORT} DAY"]
    assert {f"- {RULE}", f"- {PORT}"} <= set(lines("brief"))
    assert ask("brief", "--tokens", "0")["text"] == ""


def test_a_memory_for_everywhere_is_in_other_projects_too(repo, tmp_path):
    remember(PORT)
    remember("My name is Ada.", "--everywhere")
    assert lines("list", cwd=repo.create(tmp_path / "other").root) == ["ID fact My name is Ada. all projects"]


def test_stored_text_cannot_drive_the_terminal(repo):
    id = remember("The title \x1b]0;owned\x07 is set \x9b2J here.")
    for command in (("list",), ("show", id), ("search", "title")):
        assert not re.search("[\x1b\x07\x9b]", run(*command).stdout)


def test_text_that_the_terminal_cannot_encode_is_still_printed(repo):
    remember("The server is in 東京.")
    env = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "latin-1"}
    done = subprocess.run([sys.executable, "-m", "dormouse", "list"], env=env, capture_output=True)
    assert done.stdout.endswith(b"The server is in ??.\n")


def test_show_gives_a_memory_with_its_evidence_and_history(repo):
    id = remember(PORT)
    run("edit", id, OTHER_PORT)

    shown = lines("show", id[:4].upper())

    assert shown[:6] == [
        OTHER_PORT,
        "",
        "id ID",
        "kind fact, from the user",
        "state active; since DAY",
        "scope project",
    ]
    assert shown[-7:] == [
        "Evidence",
        f"ID user {PORT} DAY",
        f"ID user {OTHER_PORT} DAY",
        "",
        "History",
        "ID added given by the user DAY, by user",
        f"ID reworded {OTHER_PORT} DAY, by user",
    ]
    event = ask("show", id)["evidence"][0]["id"]
    assert lines("show", event)[0] == PORT
    assert "is an event, not a memory" in run("edit", event, "--pin", status=1).stderr


def test_edit_pins_changes_the_kind_archives_and_restores(repo):
    id = remember(PORT)

    assert lines("edit", id, "--pin", "--kind", "decision") == [f"ID decision {PORT} pinned"]
    assert lines("edit", id, "--unpin", "--archive") == [f"ID decision {PORT} archived"]
    assert (listed(), listed("--all")) == ([], [PORT])
    assert ask("edit", id, "--restore")["state"] == "active"


def test_edit_opens_the_editor_when_given_nothing(repo, monkeypatch, tmp_path):
    editor = tmp_path / "editor"
    editor.write_text(f'#!/bin/sh\necho "{OTHER_PORT}" > "$1"\n')
    editor.chmod(0o755)
    monkeypatch.setenv("VISUAL", str(editor))
    assert ask("edit", remember(PORT))["text"] == OTHER_PORT


def test_undo_steps_back_through_an_edit_and_a_remember(repo):
    run("edit", remember(PORT), OTHER_PORT)

    assert lines("undo")[0] == f"ID reworded {PORT} fact: undid change ID"
    assert [change["action"] for change in ask("undo")] == ["archived"]
    assert listed() == []
    run("undo", status=1)


def test_undo_refuses_a_change_that_was_built_upon_or_is_undone(repo):
    id = remember(PORT)
    run("edit", id, OTHER_PORT)
    run("edit", id, "Staging is gone.")
    _, first, second = (change["id"] for change in ask("show", id)["history"])

    assert "has changed again since" in run("undo", first, status=1).stderr
    run("undo", second[:8])
    assert "is already undone" in run("undo", second, status=1).stderr
    assert listed() == [OTHER_PORT]


def test_undo_brings_back_what_a_memory_superseded(repo):
    remember(PORT)
    assert lines("remember", OTHER_PORT, "--kind", "fact") == [f"ID fact {OTHER_PORT}", f"ID fact {PORT} superseded"]

    run("undo")

    assert listed() == [PORT]


def test_undo_takes_back_a_whole_sleep_and_the_next_does_not_redo_it(repo):
    remember(PORT)
    for rule in (RULE, "From now on, always write commit messages in the imperative mood."):
        with repo.session() as session:
            session.prompt(rule)
    assert len(learned()) == 3

    run("undo")

    assert [memory["text"] for memory in learned()] == [PORT]


def test_forget_asks_first(repo, home):
    id = remember(PORT)
    run("forget", id, stdin="n\n", status=1)
    assert "pass --yes" in run("forget", id, status=1).stderr
    assert listed() == [PORT]

    assert lines("forget", id, stdin="y\n")[-1] == "Erased 1 memory, and text in 1 event."
    assert files_holding(home, PORT) == []


def test_import_and_consolidate_say_what_they_did(repo):
    path = past_transcript(repo)
    assert lines("import", path) == ["Imported 1 event from 1 file."]
    assert ask("import", path)["events"] == 0
    assert "waiting 1 session to learn from" in lines("status")

    rehearsal = lines("consolidate", "--dry-run")
    assert listed() == []
    real = lines("consolidate")

    assert rehearsal == [*real[:-1], real[-1].replace("made", "would make")]
    assert RULE in listed()
    assert lines("consolidate") == ["Read 0 sessions, and made 0 changes."]


@pytest.mark.parametrize(
    ("option", "chosen", "left"),
    [("--keep", 0, [PORT]), ("--keep", 1, [OTHER_PORT]), ("--both", 1, [OTHER_PORT, PORT])],
)
def test_review_lists_a_conflict_and_settles_it(repo, option, chosen, left):
    ids = [remember(PORT, "--pin"), remember(OTHER_PORT)]
    assert lines("review")[1:3] == [f"ID fact {PORT} doubted, pinned", f"ID fact {OTHER_PORT} its rival"]

    run("review", option, ids[chosen])

    assert listed() == left
    assert ask("review")["conflicts"] == []
    assert "is in no conflict" in run("review", option, ids[chosen], status=1).stderr


def test_review_lists_a_pin_whose_file_has_gone(repo):
    repo.commit({"src/tax.py": "RATE = 1\n"})
    remember("Tax rates live in src/tax.py.", "--pin")
    assert ask("review")["drifted"] == []

    repo.commit({"src/tax.py": None})

    assert lines("review")[1:] == ["ID fact Tax rates live in src/tax.py. pinned, src/tax.py no longer exists"]


def test_status_counts_the_project_and_the_whole_store(repo, home):
    repo.session(start=False).prompt("Hello there.")
    first = ask("status")
    remember(PORT)

    assert first["store_bytes"] >= (home / "store.db").stat().st_size
    assert lines("status")[2:9] == [
        "capture on",
        "injection on",
        "search keywords only",
        "worker not running",
        "sessions 1",
        "events 2",
        "memories 1 (1 fact)",
    ]


def test_stats_count_what_was_told_and_repeated_and_claim_no_saving(repo):
    id = ask("remember", RULE, "--kind", "rule")["id"]
    with repo.session() as session:
        session.prompt(RULE)
    run("consolidate")

    stats = ask("stats")

    assert (stats["recalled"], stats["repeated_corrections"]) == ({"briefing": 1}, 1)
    assert stats["most_recalled"] == [{"id": id, "text": RULE, "times": 1}]
    assert f"tokens injected about {stats['tokens_injected']}" in lines("stats")
    assert "sav" not in json.dumps(stats)


def test_config_changes_a_setting_everywhere_or_here(repo, tmp_path):
    run("config", "briefing_tokens", "900")
    assert lines("config", "briefing_tokens", "500", "--here") == ["briefing_tokens 500"]
    assert ask("config", cwd=repo.create(tmp_path / "other").root)["briefing_tokens"] == 900
    assert ask("config", "briefing_tokens", "--unset", "--here") == {"briefing_tokens": 900}


def test_pause_and_resume_say_how_things_then_stand(repo):
    assert run("pause", "capture").stdout.endswith("capture is paused and injection is on.\n")
    assert run("resume").stdout.endswith("capture is on and injection is on.\n")
    run("pause", "--everywhere")
    assert "`dormouse resume --everywhere`" in run("resume").stderr


def test_worker_commands_say_that_it_is_off(repo):
    assert lines("worker", "start") == ["The worker is off."]
    assert lines("worker", "stop") == ["The worker was not running."]
    assert ask("worker", "status") == {"running": False, "pid": None}


def test_init_changes_nothing_on_a_dry_run_or_without_consent(repo, home):
    assert "add Dormouse's hooks (new file)" in run("init", "--dry-run").stdout
    run("init", stdin="n\n")
    assert "pass --yes" in run("init", status=1).stderr

    assert list(Path.home().iterdir()) == []
    assert not home.exists()


def test_init_twice_changes_nothing_and_uninstall_keeps_the_memories(repo):
    remember(PORT)
    run("init", "--yes")
    settings = (Path.home() / ".claude" / "settings.json").read_bytes()

    assert lines("init", "--yes")[0] == "Nothing to change: it is connected already."
    run("uninstall", "--dry-run")
    assert (Path.home() / ".claude" / "settings.json").read_bytes() == settings

    assert lines("uninstall", "--yes")[-1].startswith("Disconnected. Your memories are still in")
    assert lines("uninstall", "--yes") == ["Nothing to change: it is not connected."]
    assert (list(Path.home().iterdir()), listed()) == ([], [PORT])


def test_init_offers_the_history_and_takes_no_for_an_answer(repo):
    past_transcript(repo)

    assert "Import 1 past transcript in the background?" in run("init", stdin="y\nn\n").stderr
    assert "transcript" not in run("init", "--yes", "--no-history").output
    assert "The worker is off, so import 1 past transcript yourself" in run("init", "--yes").stdout
    assert ask("status")["events"] == {}


def test_init_imports_the_history_in_the_background_and_learns_from_it(repo, monkeypatch):
    past_transcript(repo)
    monkeypatch.delenv("DORMOUSE_WORKER")
    try:
        assert b"Importing 1 past transcript in the background" in spawn("init", "--yes").stdout
        eventually(lambda: RULE in listed() and not ask("status")["importing_history"])
    finally:
        run("worker", "stop")


def test_doctor_makes_a_round_trip_that_leaves_no_trace(repo, home):
    run("init", "--yes")
    before = ask("status") | {"store_bytes": 0}

    assert {status for status, _ in checks().values()} == {"ok"}

    assert "ok round trip An event sent through the claude-code hook was stored and found." in lines("doctor")
    assert ask("status") | {"store_bytes": 0} == before
    assert ask("search", "doctor") == []
    assert [path.parent.name for path in home.glob("*/**/*") if path.is_file()] == ["compiled"]  # Of our own code.


@pytest.mark.parametrize(
    ("old", "new", "failed"),
    [
        (sys.executable, "/nowhere/python", ["hosts", "round trip"]),
        ("dormouse.__main__", "dormouse.gone", ["round trip"]),
        ('"hooks": {', '"disableAllHooks": true, "hooks": {', ["hosts"]),
    ],
    ids=["its Python is gone", "its code is gone", "hooks are switched off"],
)
def test_doctor_notices_a_broken_hook(repo, old, new, failed):
    run("init", "--yes")
    settings = Path.home() / ".claude" / "settings.json"
    settings.write_text(settings.read_text().replace(old, new))

    assert [name for name, (status, _) in checks(status=1).items() if status == "failed"] == failed


def test_doctor_notices_a_missing_or_damaged_model(repo, monkeypatch):
    monkeypatch.delenv("DORMOUSE_EMBEDDINGS")
    assert checks()["model"][0] == "warning"
    assert "search uses keywords only" in checks()["model"][1]

    models.WEIGHTS.path.parent.mkdir(parents=True)
    for file in (models.WEIGHTS, models.TOKENIZER):
        with file.path.open("wb") as zeros:
            zeros.truncate(file.size)

    assert checks(status=1)["model"][1].endswith("is damaged; `dormouse doctor --fix` fetches it again.")


def test_doctor_goes_on_past_a_damaged_store_and_names_an_unknown_setting(repo, home):
    home.mkdir()
    (home / "store.db").write_bytes(b"not a database" * 100)
    (home / "config.toml").write_text("breifing_tokens = 5\n")

    found = checks(status=1)

    assert found["settings"][1].endswith("has unknown settings: breifing_tokens.")
    assert (found["store"][0], found["hosts"][0]) == ("failed", "warning")
    assert list(home.glob("spool/*")) == []
