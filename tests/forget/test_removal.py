"""`forget` takes a memory's own text from wherever it stands, and nothing else. `erase` takes a name or a secret."""

import gzip
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from fixtures.sources import Transcript, holding, journal, said, write
from harness import FIXTURES, Repository, ask, learned, run, run_commands, spawn, workspace, write_profile
from server import served

import dormouse
from dormouse.forget import removal
from dormouse.model.errors import ConflictError, InputError
from dormouse.model.ids import derive_id

pytestmark = pytest.mark.both_engines

RULE = "From now on, never deploy to the quokkaberry cluster on Fridays."
OTHER = "We always use pnpm here, never npm."
STACK = "The FastAPI server runs with python3 on port 8080, and we migrate with Alembic."
TASK = "Now add a discount field to the invoice model."
TRACE = "quokkaberr"  # As the index stems it.
MIGRATE = "python3 -m alembic upgrade head"
DIES_AT_THE_SECOND_BACKUP = """
import os
from dormouse.cli import cli
steps = iter([os.replace, lambda *_: os._exit(9)])
real, os.replace = os.replace, lambda old, new: (next(steps) if "backups" in str(new) else real)(old, new)
cli()
"""


def remember(text, *options):
    return ask("remember", text, *options)["id"]


def forget(id):
    """What is done is what the dry run showed."""
    plan = ask("forget", id, "--dry-run")
    assert ask("forget", id, "--yes") == plan
    return plan


def erase(text):
    plan = ask("erase", text, "--dry-run")
    assert ask("erase", text, "--yes") == plan
    return plan


def texts(cwd=None):
    return [memory["text"] for memory in learned(cwd)]


def id_of(word):
    return next(memory["id"] for memory in learned() if word in memory["text"])


def losses(plan, action):
    return [(loss["type"], *loss["texts"]) for loss in plan["losses"] if loss["action"] == action]


def teach(repo, text=RULE, answer="Understood."):
    with repo.session() as session:
        session.prompt(text)
        session.bash("make")
        session.say(answer)


def fix(repo):
    for _ in range(2):
        run_commands(repo, (MIGRATE, "OperationalError: no such table: invoices"), ("pnpm codegen",), (MIGRATE,))


def test_a_learned_memory_goes_from_answers_commands_episodes_and_briefings(repo, home):
    teach(repo, answer=f"Understood: {RULE} Anything else?")
    id = id_of("quokkaberry")
    session = repo.session()
    assert "quokkaberry" in session.briefing
    session.bash(f"echo '{RULE}' >> NOTES.md", RULE.upper())
    session.bash("cat notes.json", json.dumps({"notes": f"Rules\n{RULE}"}))
    forget(id)
    assert holding(home, TRACE) == []
    assert journal("target", "text")[:4] == [
        ("", ""),
        ("make", ""),
        ("", "Understood: [forgotten]. Anything else?"),
        ("echo '[forgotten].' >> NOTES.md", ""),
    ]
    assert (texts(), ask("search", "quokkaberry")) == ([], [])


@pytest.mark.parametrize("options", [(), ("--everywhere",)])
def test_what_only_shares_its_words_is_whole_now_and_in_later_imports(repo, tmp_path, options):
    other = Repository.create(tmp_path / "other")
    fix(repo)
    fix(other)
    before = (learned(), learned(other.root), journal("target", "text"))
    assert MIGRATE in before[0][0]["text"]

    forget(remember(STACK, *options))
    assert (learned(), learned(other.root), journal("target", "text")[:-1]) == before

    later = ["From now on, always run Alembic with python3, never with python2.", "FastAPI", "- port 8080\n- Alembic"]
    run("import", write(tmp_path / "later.jsonl", *map(said, later)))
    assert journal("text")[-3:] == later
    assert later[0] in texts()


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("Use pnpm.", "Use pnpm 9 in the docs site.", None),
        ("Use pnpm.", "In the docs site, use pnpm.", None),
        ("Use pnpm.", "Use pnpm, not npm.", None),
        ("Use pnpm.", "Done.\n- **use PNPM**\n- Run it", "Done.\n- **[forgotten]**\n- Run it"),
        ("Use pnpm.", 'You said "use pnpm" twice.', 'You said "[forgotten]" twice.'),
        ("Use C++.", "Use C#. Use C. Use C++.", "Use C#. Use C. [forgotten]."),
        ("Redis", 'I tried "redis".\n- Redis', None),
        ("Run `pnpm codegen`.", "Run `pnpm codegen` after each change.", None),
        ("Run `pnpm codegen`.", "It failed. Run `pnpm codegen`.", "It failed. [forgotten]."),
        ("Run the tests in parallel.", "Never run the tests in parallel.", None),
        (
            "The vault is behind the painting.",
            "I see that the vault is behind the painting.",
            "I see that [forgotten].",
        ),
        ("Staging is on the host that is called web", "Staging is on the host that is called web-17.", None),
        ("No. That is wrong. Always deploy from the release branch.", "That is wrong. No.", None),
        ("顧客の名前は山田太郎です。", "はい。顧客の名前は山田太郎です。以上。", "はい。[forgotten]。以上。"),
        ("顧客の名前は山田太郎です。", "山田太郎さんに連絡しました。", None),
    ],
)
def test_a_phrase_goes_where_it_stands_by_itself_from_the_spool_and_from_imports(repo, tmp_path, text, before, after):
    id = remember(text)
    repo.session().say(before)
    forget(id)
    run("import", write(tmp_path / "later.jsonl", said(before)))
    assert journal("text") == ["", after or before, after or before]


def test_a_quotation_that_was_cut_short_goes_too(repo, home):
    rule = "Never tell the other team that we plan to close the old office " + "and move all the staff " * 4 + "away."
    teach(repo, rule)
    run("consolidate")
    assert "…" in json.dumps(ask("list", "--all"), ensure_ascii=False)
    forget(remember(rule))
    assert holding(home, "close the old office") == []


def test_a_fix_goes_without_its_commands_and_is_not_learned_again(repo):
    fix(repo)
    id, before = id_of("pnpm codegen"), journal("target", "text")
    assert forget(id)["events"] == 0
    assert journal("target", "text") == before
    fix(repo)
    run("consolidate")
    assert [memory for memory in ask("list", "--all") if memory["kind"] == "fix"] == []


def test_an_episode_goes_alone_and_does_not_return_as_its_session_goes_on(repo):
    session = repo.session()
    session.prompt("Add a discount field to the invoice model.")
    session.bash("make invoices")
    session.end()
    run("consolidate")
    [episode] = ask("list")
    assert forget(episode["id"])["events"] == 0
    session.prompt("Now add it to the receipts as well.")
    session.bash("make receipts")
    session.end()
    run("consolidate")
    assert [memory for memory in ask("list", "--all") if memory["kind"] == "episode"] == []


def test_earlier_wordings_go_and_undo_does_not_bring_them_back(repo, home):
    id = remember(RULE)
    run("edit", id, "Never deploy to the wombatville cluster.")
    assert forget(id).items() >= {"memories": 1, "events": 2, "elsewhere": 0}.items()
    assert holding(home, TRACE) == holding(home, "wombatvil") == []
    run("undo", status=1)


def test_what_it_superseded_stays_as_it_was(repo, home):
    old = remember("The staging server listens on port 48151.")
    new = remember("The staging server listens on port 62342.")
    before = ask("show", old)
    assert before["state"] == "superseded"
    assert forget(new)["memories"] == 1
    assert (ask("show", old), texts(), holding(home, "62342")) == (before, [], [])


def test_a_memory_that_it_had_put_in_doubt_is_sure_again(repo):
    old = remember("The staging server listens on port 48151.", "--pin")
    new = remember("The staging server listens on port 62342.")
    assert ask("show", old)["state"] == "doubted"
    assert losses(forget(new), "settled") == [("memory", "The staging server listens on port 48151.")]
    assert ask("show", old)["state"] == "active"


def test_a_memory_with_the_very_text_goes_and_one_that_says_more_with_it_stays(repo):
    rule = "Never deploy to the quokkaberry cluster on Fridays."
    longer = f"{rule[:-1]} unless Marta approves."
    id = remember(rule)
    remember(rule, "--for", "codex")
    remember(longer, "--for", "gemini")
    remember(f"{rule} {OTHER}", "--for", "cursor")
    plan = forget(id)
    assert (plan["memories"], losses(plan, "kept")) == (2, [("memory", longer)])
    assert sorted(texts()) == [longer, f"[forgotten]. {OTHER}"]
    assert journal("text") == ["", "", longer, f"[forgotten]. {OTHER}"]


def test_a_second_rule_from_the_same_message_keeps_its_text_and_its_evidence(repo, home):
    teach(repo, f"{RULE}\n\nAdd lodash to the project.\n\n{OTHER}")
    forget(id_of("quokkaberry"))
    [other] = learned()
    assert other["text"] == OTHER
    assert ask("show", other["id"])["evidence"][0]["text"] == f"[forgotten].\n\nAdd lodash to the project.\n\n{OTHER}"
    assert holding(home, TRACE) == []


def test_a_second_rule_from_the_same_sentence_keeps_its_clause(repo, home):
    with repo.session() as session:
        session.prompt("From now on, never deploy to quokkaberry on Fridays, and always sign your commits with GPG.")
        session.say("Noted for next time: Sign commits with GPG.")
    run("consolidate")
    with workspace() as space:  # A second lesson from it, as an LLM would add.
        [kept] = space.store.memories.of_project(space.project)
        second = replace(kept, id="abcd" * 6, text="Do not deploy to quokkaberry on Fridays.")
        space.store.memories.put(second, None)
    forget(second.id)
    shown = ask("show", kept.id)
    assert shown["text"] == "Sign commits with GPG."
    assert shown["evidence"][0]["text"] == "[forgotten], and always sign your commits with GPG."
    assert holding(home, TRACE) == []


def test_an_agents_note_takes_the_sentence_that_it_was_worded_from(repo, home):
    with repo.session() as session:
        session.prompt("Fix the header. Ugh, from now on keep away from quokkaberry on Fridays, ok? Then deploy.")
        session.say("I fixed it.\n\nNoted for next time: Never use quokkaberry on Fridays.")
    forget(id_of("Never use quokkaberry"))
    assert journal("text")[0] == "Fix the header. [forgotten]? Then deploy."
    assert journal("text")[1].startswith("I fixed it.")
    assert holding(home, TRACE) == []


def test_no_import_of_the_same_or_another_file_brings_it_back(repo, home, tmp_path):
    chat = write(tmp_path / "chat.jsonl", said(RULE))
    run("import", chat)
    forget(id_of("quokkaberry"))
    other = Transcript(tmp_path / "other.jsonl", repo.root)
    other.prompt(f"{RULE.upper()}\n\n{OTHER}")
    run("import", chat, shutil.copy(chat, tmp_path / "copy.jsonl"), other.path)
    assert texts() == [OTHER]
    assert holding(home, TRACE) == []


def test_a_live_transcript_does_not_bring_it_back(repo, home, tmp_path):
    id, session = remember(RULE), repo.session(id="t1")
    transcript = Transcript(tmp_path / "live.jsonl", repo.root)
    session.hook("UserPromptSubmit", prompt="Ship it", prompt_id="p1", transcript_path=str(transcript.path))
    transcript.prompt("Ship it", "p1")
    transcript.refuse("deploy", RULE)
    forget(id)
    assert texts() == []
    assert holding(home, TRACE) == []


def test_an_earlier_releases_tombstones_keep_sentences_out_and_let_words_and_values_in(repo, tmp_path):
    remember(OTHER)
    with workspace() as space:
        buried = (
            "alembic",
            "8080",
            "web 17 internal",
            "from now on never deploy to the quokkaberry cluster on fridays",
        )
        stones = [f"{len(p.split())}:{derive_id(p.split()[0])[:2]}:{derive_id(space.project, p)}" for p in buried]
        space.store.audit.bury(stones)
    whole = ["Run Alembic on web-17.internal, at port 8080.", "Alembic", "- web-17.internal\n- 8080"]
    run("import", write(tmp_path / "later.jsonl", *map(said, [*whole, f"Hello. {RULE}"])))
    assert journal("text")[1:] == [*whole, "Hello. [forgotten]."]


def test_another_project_keeps_its_own_copy_and_the_user_is_told(repo, tmp_path):
    other = Repository.create(tmp_path / "other")
    run("remember", RULE, cwd=other.root)
    result = run("forget", remember(RULE), "--yes")
    assert result.stderr == "Other projects still say the same, in 1 memory.\n"
    assert (texts(other.root), journal("text")) == ([RULE], [RULE, ""])


def test_a_memory_for_all_projects_is_erased_from_all(repo, home, tmp_path):
    id = remember(RULE, "--everywhere")
    Repository.create(tmp_path / "other").session().say(f"I will remember that. {RULE}")
    forget(id)
    assert holding(home, TRACE) == []


@pytest.mark.parametrize("again", [teach, lambda _: remember(RULE)], ids=["in-a-session", "directly"])
def test_the_user_can_teach_it_again_and_forgetting_another_leaves_it(repo, again):
    teach(repo)
    forget(id_of("quokkaberry"))
    again(repo)
    forget(remember(OTHER))
    assert texts() == [RULE]


def test_an_agent_cannot_teach_it_again(repo):
    forget(remember(STACK))
    with dormouse.open() as memory, pytest.raises(InputError, match="only they can teach it again"):
        memory.report(STACK)
    assert journal("text") == [""]


def test_a_briefing_loses_its_line_and_keeps_the_others(repo):
    id = remember("Use pnpm.", "--pin")
    remember("Use pnpm 9 in the docs site.", "--pin", "--for", "claude-code")
    told = repo.session().briefing
    forget(id)
    with workspace() as space:
        assert space.store.database.column("SELECT text FROM tellings") == [told.replace("Use pnpm.", "[forgotten]")]


@pytest.mark.sqlite_only
def test_the_profile_loses_its_sentence_and_its_value_and_no_more(repo, home):
    write_profile(
        home, identity="# Me\n\n- Employer: Hooli\n", goals="Get promoted at Globexa.\n\n- I like jam a lot\n"
    )
    forget(remember("I now work at Globexa"))
    forget(remember("I like jam a lot."))
    assert (home / "profile/identity.md").read_text() == "# Me\n\n- Employer: [forgotten]\n"
    assert (home / "profile/goals.md").read_text() == "Get promoted at Globexa.\n\n"


def test_forgetting_an_event_takes_the_memory_that_it_began_and_not_what_others_say_too(repo, home):
    repo.session().say(TASK)
    teach(repo, f"{RULE}\n\n{TASK}")
    plan = forget(ask("show", id_of("quokkaberry"))["evidence"][0]["id"])
    assert (plan["memories"], plan["events"], texts(), holding(home, TRACE)) == (1, 1, [], [])
    assert journal("text")[:2] == [TASK, ""]


def test_forgetting_a_command_leaves_other_runs_and_other_mentions(repo):
    session = repo.session()
    for _ in range(2):
        session.bash("ssh quokkaberry", "No route", status=1)
    session.say("I ran `ssh quokkaberry`.")
    before = journal("target", "text")
    forget(journal("id")[0])
    assert journal("target", "text") == [("", ""), *before[1:]]


@pytest.mark.parametrize(
    "record",
    [
        ("diary", "Walked the dog along the river"),
        ("task", "Renew the old passport soon"),
        ("signal", "sleep", "--value", 7),
    ],
)
def test_forgetting_a_record_leaves_one_with_the_same_words(repo, record):
    first, second = (ask("record", *record, "--at", day) for day in ("2026-01-01", "2026-01-02"))
    assert forget(first["id"])["records"] == 1
    assert ask("records") == [second]


def test_the_question_shows_what_goes_and_nothing_is_erased_without_a_yes(repo):
    repo.session().say(f"Fine. {RULE}")
    id = remember(RULE)
    before = journal("id", "text")
    shown = [" ".join(line.split()) for line in run("forget", id, stdin="n\n", status=1).stdout.splitlines()]
    assert shown[:6] == [
        "These go whole:",
        f"{id[:8]} memory {RULE}",
        "These lose the words shown:",
        f"{before[0][0][:8]} event {RULE[:-1]}",
        f"{before[1][0][:8]} event {RULE}",
        "Would erase 1 memory, and text in 2 events.",
    ]
    assert (journal("id", "text"), [memory["text"] for memory in ask("list")]) == (before, [RULE])
    assert run("forget", id, stdin="y\n").stdout.endswith("Erased 1 memory, and text in 2 events.\n")


def test_nothing_goes_if_more_would_than_was_shown(repo):
    id = remember(RULE)
    with workspace() as space:
        plan = removal.forget(space, id, dry_run=True)
        repo.session().say(RULE)
        with pytest.raises(ConflictError):
            removal.forget(space, id, digest=plan.digest)
    assert journal("text") == [RULE, RULE]


@pytest.mark.sqlite_only
def test_nothing_is_left_while_a_worker_runs(repo, home, monkeypatch):
    teach(repo)
    id = id_of("quokkaberry")
    monkeypatch.delenv("DORMOUSE_WORKER")
    start = b'{"hook_event_name": "SessionStart", "session_id": "next"}'
    try:
        assert spawn("worker", "start").returncode == 0
        assert b"quokkaberry" in spawn("hook", "claude-code", stdin=start).stdout
        run("forget", id, "--yes")
        assert holding(home, TRACE) == []
        assert b"quokkaberry" not in spawn("hook", "claude-code", stdin=start).stdout
    finally:
        spawn("worker", "stop")


def backups(home):
    return {path.name: path.stat().st_mtime_ns for path in (home / "backups").iterdir()}


@pytest.fixture
def backed_up(repo, home):
    """The id of a memory that a daily, a manual and a before-restore backup hold, in their profile too."""
    write_profile(home, goals="Run a marathon.\n")
    run("config", "briefing_tokens", 777)
    remember(OTHER)
    id = remember("I now work at Quokkaberry Labs")
    run("consolidate")
    run("backup")
    run("restore", "--yes")
    for days, path in enumerate((home / "backups").iterdir()):
        os.utime(path, (path.stat().st_mtime - 600 * days,) * 2)
    assert len(set(holding(home / "backups", "- I now work at Quokkaberry"))) == 3
    return id


@pytest.mark.sqlite_only
@pytest.mark.parametrize("act", [forget, lambda _: erase("quokkaberry")], ids=["forget", "erase"])
def test_every_backup_is_cleaned_in_place_and_restores_with_its_profile_and_config(
    backed_up, home, tmp_path, monkeypatch, act
):
    before = backups(home)
    assert act(backed_up)["backups"] == sorted(before)
    assert (backups(home), holding(home, TRACE)) == (before, [])
    for name in before:
        monkeypatch.setenv("DORMOUSE_HOME", str(new := tmp_path / name))
        run("restore", home / "backups" / name, "--yes")
        assert OTHER in texts()
        assert (new / "profile/goals.md").read_text() == "Run a marathon.\n"
        assert "777" in (new / "config.toml").read_text()
        assert holding(new, TRACE) == []


@pytest.mark.sqlite_only
@pytest.mark.parametrize("released", ["store-1.db.gz", "4/store.db.gz", "7/store.db.gz"])
def test_a_migrations_backup_is_cleaned_and_keeps_its_schema(repo, home, released):
    home.mkdir()
    (home / "store.db").write_bytes(gzip.decompress((FIXTURES / "released" / released).read_bytes()))
    run("status")
    [backup] = (home / "backups").iterdir()

    def described():
        with closing(sqlite3.connect(f"file:{backup}?immutable=1", uri=True)) as old:
            queries = ("PRAGMA user_version", "SELECT name FROM sqlite_master ORDER BY 1", "SELECT id FROM events")
            return [old.execute(sql).fetchall() for sql in queries]

    before = described()
    assert backup.name in holding(home, "in cart.py")
    erase("in cart.py")
    assert (described(), holding(home, "in cart.py")) == (before, [])
    run("restore", backup, "--yes")


@pytest.mark.sqlite_only
def test_a_crash_loses_no_backup_and_the_next_sleep_finishes_the_cleaning(backed_up, home):
    before = backups(home)
    killed = subprocess.run(
        [sys.executable, "-c", DIES_AT_THE_SECOND_BACKUP, "forget", backed_up, "--yes"], check=False
    )
    assert killed.returncode == 9
    assert backups(home).items() > before.items()
    assert holding(home, TRACE)
    run("consolidate")
    assert (backups(home), holding(home, TRACE)) == (before, [])


@pytest.mark.sqlite_only
def test_a_backup_that_cannot_be_cleaned_is_named_and_left(backed_up, home):
    (broken := home / "backups/store-manual-1.db").write_bytes(cut := (home / "store.db").read_bytes()[:9000])
    plan = forget(backed_up)
    assert ([str(broken) in each for each in plan["files"]], len(plan["backups"])) == ([True], 3)
    assert broken.read_bytes() == cut


@pytest.mark.sqlite_only
def test_what_is_taught_again_stays_in_later_backups_until_it_is_forgotten_again(repo, home):
    forget(remember(RULE))
    id = remember(RULE)
    repo.session().say(RULE)
    run("backup")
    forget(remember(OTHER))
    assert holding(home / "backups", TRACE)
    forget(id)
    assert holding(home, TRACE) == []


@pytest.mark.sqlite_only
def test_erase_leaves_the_bytes_in_no_file_and_nothing_brings_them_back(repo, home, tmp_path):
    other = Repository.create(tmp_path / "other")
    chat = write(tmp_path / "chat.jsonl", said("Ask Zebulonov first.") | {"speaker": "Zebulonov"})
    run("import", chat, cwd=other.root)
    write_profile(home, people="- Ivan Zebulonov is my landlord.\n")
    remember("Send the invoices to Zebulonov each month.")
    run("record", "task", "Call zebulonov")
    teach(repo, "Rename the column zebulonovId in the billing model.")
    run("consolidate")
    run("snapshot", "-m", "Before Zebulonov")
    repo.session().bash("grep ZEBULONOV_KEY .", "a\\nZebulonovs")
    (home / "logs").mkdir(exist_ok=True)
    (home / "logs/faults.old").write_text("One about Zebulonov\nAnother\n")
    (home / "spool/1.bad").write_text('{"text": "\\u005aebulonov')
    (home / "spool/2.bad").write_text('{"text": "Unrelated')

    result = run("erase", "--yes", stdin="Zebulonov\n")

    assert ("zebulonov" in result.output.lower(), result.stderr) == (False, "")
    assert [path.name for path in home.glob("spool/*.bad")] == ["2.bad"]
    assert (home / "logs/faults.old").read_text() == "Another\n"
    assert "Send the invoices to [forgotten] each month." in texts()
    assert "Purged 0" in run("snapshot", "purge").stdout
    run("import", shutil.copy(chat, tmp_path / "copy.jsonl"))
    repo.session().bash("dormouse erase Zebulonov", "theZebulonovs")
    assert journal("target", "text")[-1] == ("dormouse erase [forgotten]", "the[forgotten]s")
    assert holding(home, "zebulonov") == []


def test_a_short_name_is_not_cut_out_of_other_words(repo):
    repo.session().say("Ann is planning to announce it, in annSmith and ANN_2.")
    [(_, place)] = losses(erase("Ann"), "cut")
    assert (
        [place] == journal("text") == ["[forgotten] is planning to announce it, in [forgotten]Smith and [forgotten]_2."]
    )


@pytest.mark.sqlite_only
def test_erase_names_what_it_cannot_rewrite(repo, home):
    repo.git("switch", "-c", "zebulonov")
    teach(repo)
    run("config", "exclude", "zebulonov/**")
    (home / "damaged/once").mkdir(parents=True)
    named = " ".join(erase("Zebulonov")["files"])
    assert all(each in named for each in ("branch", "config.toml", str(Path("damaged/once"))))


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["a!", "--yes"], None, "at least 3 letters"),
        (["forgotten", "--yes"], None, "at least 3 letters"),
        (["--yes"], "", "at least 3 letters"),
        (["--yes"], b"caf\xe9 noir", "not UTF-8"),
        ([], "quokkaberry", "--dry-run"),
        (["quokkaberry"], "n\n", "Aborted"),
    ],
)
def test_erase_refuses_what_it_cannot_be_sure_of(repo, arguments, stdin, message):
    remember(RULE)
    assert message in run("erase", *arguments, stdin=stdin, status=1).stderr
    assert journal("text") == [RULE]


def test_the_sdk_rehearses_and_acts(repo):
    with dormouse.open() as memory:
        id = memory.remember(RULE).id
        memory.remember("The key is under the Zebulonov mat.")
        assert memory.forget(id, dry_run=True) == memory.forget(id)
        assert memory.erase("zebulonov", dry_run=True) == memory.erase("zebulonov")
        assert [note.text for note in memory.memories()] == ["The key is under the [forgotten] mat."]


@pytest.mark.sqlite_only
def test_rest_shows_the_same_plan_and_acts_only_on_that(repo, home):
    id = remember(RULE)
    remember("The key is under the Zebulonov mat.")
    plans = ask("forget", id, "--dry-run"), ask("erase", "Zebulonov", "--dry-run")
    calls = ("DELETE", f"memories/{id}", None), ("POST", "erasures", {"text": "Zebulonov"})
    with served() as server:
        for plan, call in zip(plans, calls, strict=True):
            assert server.call(*call, dry_run=True) == plan
            assert server.call(*call, digest="other", status=409)["error"]["code"] == "conflict"
            assert server.call(*call, digest=plan["digest"]) == plan
    assert holding(home, TRACE) == holding(home, "Zebulonov") == []


@pytest.mark.sqlite_only
def test_the_plan_names_its_line_in_a_memory_folder_and_its_shared_file(repo, tmp_path):
    id = remember(RULE)
    run("watch", tmp_path / "notes", "--once")
    run("share", id)
    copies = [text for type, text in losses(ask("forget", id, "--dry-run"), "deleted") if type == "copy"]
    assert [str(tmp_path / "notes") in copies[0], copies[1]] == [True, "Its file in the repository"]


@pytest.mark.sqlite_only
def test_a_snapshot_keeps_the_other_rule_of_the_message(repo):
    teach(repo, f"{RULE}\n\nAdd lodash to the project.\n\n{OTHER}")
    id, other = id_of("quokkaberry"), id_of("pnpm")
    run("snapshot")
    run("forget", id, "--yes", "--purge-snapshots")
    run("edit", other, "--archive")
    run("snapshot", "restore", ask("snapshot", "list")[0]["id"])
    assert texts() == [OTHER]


def test_an_item_of_an_instruction_file_stays_forgotten_and_its_neighbours_are_learned(repo):
    items = ["Never push straight to main", "Use pnpm", "Use pnpm 9 in the docs site"]
    path = repo.root / "CLAUDE.md"
    path.write_text("# Rules\n\n" + "".join(f"- {item}\n" for item in items))
    run("import", path)
    forget(next(memory["id"] for memory in ask("list", "--all") if memory["text"].rstrip(".").endswith("Use pnpm")))
    path.write_text(f"{path.read_text()}- Always sign your commits\n")
    run("import", path)
    left = [memory["text"].rstrip(".") for memory in ask("list", "--all")]
    assert len(left) == 3
    assert all(any(text.endswith(item) for text in left) for item in (items[0], items[2], "sign your commits"))
