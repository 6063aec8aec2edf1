"""After `forget`, the words are in no file under the home, and stay gone."""

import shutil

import pytest
from fixtures.sources import Transcript, holding, journal, said, write
from harness import Repository, ask, learned, run, spawn

pytestmark = pytest.mark.both_engines

RULE = "From now on, never deploy to the quokkaberry cluster on Fridays."
OTHER = "We always use pnpm here, never npm."
TRACE = "quokkaberr"  # As the index stems it.


def remember(text, *options):
    return ask("remember", text, *options)["id"]


def forget(id):
    return ask("forget", id, "--yes")


def texts(cwd=None):
    return [memory["text"] for memory in learned(cwd)]


def id_of(word):
    return next(memory["id"] for memory in learned() if word in memory["text"])


def teach(repo, text=RULE):
    with repo.session() as session:
        session.prompt(text)
        session.bash("kubectl config use-context quokkaberryProd", "Switched to QUOKKABERRY_PROD.")
        session.say("Understood. Quokkaberry is off limits at the end of the week.")


def test_a_learned_memory_leaves_no_word_in_answers_commands_or_episodes(repo, home):
    teach(repo)
    repo.session().say("Quokkaberry waits until Monday.")
    forget(id_of("quokkaberry"))
    assert holding(home, TRACE) == holding(home, "cluster on Fridays") == []
    assert journal("text")[-1] == "[forgotten] waits until Monday."
    assert (texts(), ask("search", "quokkaberry")) == ([], [])


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Our customer number is 48151623.", "48151623"),
        ("Staging runs on web-17.internal for now.", "web-17.internal"),
        ("My landlord is called Ingrid.", "Ingrid"),
        ("Send invoices to billing@shop.example only.", "billing@shop.example"),
        ("顧客の名前は山田太郎です。", "顧客の名前は山田太郎です"),
    ],
)
def test_a_memorys_own_value_goes_from_sessions_still_in_the_spool(repo, home, text, value):
    id = remember(text)
    repo.session().say(f"I used {value}, as you asked.")
    forget(id)
    assert holding(home, value) == []
    assert journal("text") == ["", "I used [forgotten], as you asked."]


def test_a_quotation_that_was_cut_short_goes_too(repo, home):
    rule = (
        "Never tell the other team that we plan to close the old office " + "and move all of the staff " * 4 + "away."
    )
    with repo.session() as session:
        session.prompt(rule)
        session.bash("make")
    run("consolidate")
    forget(remember(rule))
    assert holding(home, "close the old office") == []


@pytest.mark.sqlite_only
def test_backups_are_cleaned_too(repo, home):
    id = remember(RULE)
    (home / "backups").mkdir()
    shutil.copy(home / "store.db", home / "backups" / "store-v0.db")
    assert "store-v0.db" in holding(home, TRACE)
    forget(id)
    assert holding(home, TRACE) == []


@pytest.mark.sqlite_only
def test_nothing_is_left_while_a_worker_runs(repo, home, monkeypatch):
    teach(repo)
    id = id_of("quokkaberry")
    monkeypatch.delenv("DORMOUSE_WORKER")
    start = b'{"hook_event_name": "SessionStart", "session_id": "next"}'
    try:
        assert spawn("worker", "start").returncode == 0
        assert b"quokkaberry" in spawn("hook", "claude-code", stdin=start).stdout
        forget(id)
        assert holding(home, TRACE) == []
        assert b"quokkaberry" not in spawn("hook", "claude-code", stdin=start).stdout
    finally:
        spawn("worker", "stop")


def test_earlier_wordings_go_and_undo_does_not_bring_them_back(repo, home):
    id = remember(RULE)
    run("edit", id, "Never deploy to the wombatville cluster.")
    assert forget(id).items() >= {"memories": 1, "events": 2, "elsewhere": 0}.items()
    assert holding(home, TRACE) == holding(home, "wombatvil") == []
    assert "There is nothing to undo." in run("undo", status=1).stderr


def test_the_memory_that_it_superseded_goes(repo, home):
    old = remember("The staging server listens on port 48151.")
    new = remember("The staging server listens on port 62342.")
    assert ask("show", old)["state"] == "superseded"
    assert forget(new)["memories"] == 2
    assert holding(home, "port 48151") == holding(home, "port 62342") == []


def test_no_import_of_the_same_or_another_file_brings_it_back(repo, home, tmp_path):
    chat = write(tmp_path / "chat.jsonl", said(RULE))
    run("import", chat)
    forget(id_of("quokkaberry"))
    other = Transcript(tmp_path / "other.jsonl", repo.root)
    other.prompt(f"{RULE.upper()} {OTHER}")
    other.say("I will leave quokkaberry_prod alone.")
    run("import", chat, shutil.copy(chat, tmp_path / "copy.jsonl"), other.path)
    assert [text for text in texts() if "pnpm" not in text] == []
    assert holding(home, TRACE) == []


def test_a_live_transcript_does_not_bring_it_back(repo, home, tmp_path):
    id, session = remember(RULE), repo.session(id="t1")
    transcript = Transcript(tmp_path / "live.jsonl", repo.root)
    session.hook("UserPromptSubmit", prompt="Ship it", prompt_id="p1", transcript_path=str(transcript.path))
    transcript.prompt("Ship it", "p1")
    transcript.refuse("deploy", RULE)
    transcript.say("Quokkaberry waits until Monday.")
    forget(id)
    assert texts() == []
    assert holding(home, TRACE) == []


def test_other_memories_survive_even_from_the_same_message(repo, home):
    teach(repo, f"{RULE}\n\nAdd lodash to the project.\n\n{OTHER}")
    remember("The API listens on port 8000.")
    forget(id_of("quokkaberry"))
    assert sorted(texts()) == ["The API listens on port 8000.", OTHER]
    assert holding(home, TRACE) == []


def test_everyday_words_and_the_projects_own_names_stay_in_its_history(repo):
    earlier = repo.session()
    earlier.bash("pnpm run zorblify", "Listening on port 8000")
    id = remember("Always run zorblify with pnpm before you deploy wombat.py. Listening on port 80.")
    earlier.tool("Read", {"file_path": str(repo.root / "wombat.py")}, "deploy()")
    assert forget(id)["events"] == 1
    assert journal("target", "text") == [
        ("pnpm run zorblify", "Listening on port 8000"),
        ("", ""),
        ("wombat.py", "deploy()"),
    ]


def test_a_name_that_another_of_the_users_memories_needs_stays_there(repo):
    remember("The quokkaberry dashboard is written in Go.")
    forget(remember(RULE))
    assert texts() == ["The quokkaberry dashboard is written in Go."]


def test_another_project_keeps_its_own_copy_and_the_user_is_told(repo, tmp_path):
    other = Repository.create(tmp_path / "other")
    run("remember", RULE, cwd=other.root)
    result = run("forget", remember(RULE), "--yes")
    assert result.stderr == "Other projects still say the same, in 1 memory.\n"
    assert texts(other.root) == [RULE]


def test_a_memory_for_all_projects_is_erased_from_all(repo, home, tmp_path):
    id = remember(RULE, "--everywhere")
    Repository.create(tmp_path / "other").session().say("Quokkaberry waits until Monday.")
    forget(id)
    assert holding(home, TRACE) == []


@pytest.mark.parametrize("again", [teach, lambda _: remember(RULE)], ids=["in-a-session", "directly"])
def test_the_user_can_teach_it_again(repo, again):
    teach(repo)
    forget(id_of("quokkaberry"))
    again(repo)
    assert texts() == [RULE]


def test_forgetting_an_event_takes_the_memory_that_it_began(repo, home):
    teach(repo)
    assert forget(ask("show", id_of("quokkaberry"))["evidence"][0]["id"])["events"] == 3
    assert (texts(), holding(home, TRACE)) == ([], [])


def test_forgetting_a_command_leaves_the_lines_that_others_share_with_it(repo, home):
    session = repo.session()
    session.bash("ssh quokkaberry", "No route", status=1)
    session.bash("make", "No route", status=1)
    session.say("I cannot reach quokkaberry.")
    forget(journal("id")[0])
    assert journal("text") == ["", "Exit code 1\nNo route", "I cannot reach [forgotten]."]
    assert holding(home, TRACE) == []


def test_nothing_is_erased_without_a_yes(repo):
    run("forget", remember(RULE), stdin="n\n", status=1)
    assert texts() == [RULE]
