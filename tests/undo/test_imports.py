"""An import can be taken back sessions later, brought back, and made again."""

import json

import pytest
from fixtures.sources import Transcript
from harness import Repository, ask, files_holding, run, workspace

from dormouse.importers import history
from dormouse.sleep.past import take_in_history
from dormouse.sleep.steps import Scope, Sleep
from tests.undo.test_undo import MAIN, MOOD, NPM, PNPM, both_engines, id_of, printed_id, say, sleep_unasked, texts

MINUTES = "# March\n\nPriya Raman works at Initech.\n\n## Refunds\n\nDecision: Refunds are paid within 14 days.\n"


def chat(path, *said, session="s"):
    lines = (json.dumps({"session": f"{session}{at}", "role": "user", "text": text}) for at, text in enumerate(said))
    path.write_text("\n".join(lines) + "\n")
    return path


def found(query, cwd=None):
    return [hit["text"] for hit in ask("search", query, cwd=cwd)]


@both_engines
def test_commit_messages_are_taken_back_some_sessions_later_and_come_back(repo):
    repo.commit({"a.txt": "a"}, "Teach the walrus to juggle")
    imported = printed_id(run("import", "--git"))
    for rule in (MAIN, MOOD):
        say(repo, rule)
        run("consolidate")

    said = run("undo", imported)

    assert "set aside 2 events" in said.stdout
    assert (found("walrus"), texts()) == ([], {MAIN, MOOD})
    run("undo", printed_id(said))
    assert found("walrus") == ["Teach the walrus to juggle"]
    run("undo", imported)
    assert ask("import", "--git")["events"] == 2
    assert found("walrus") == ["Teach the walrus to juggle"]


@both_engines
def test_what_sleep_learned_from_a_chat_goes_and_what_that_superseded_returns(repo, tmp_path):
    run("remember", NPM)
    path = chat(tmp_path / "chat.jsonl", PNPM, MAIN)
    imported = ask("import", path)["id"]
    say(repo, MOOD)
    run("consolidate")
    assert texts() == {PNPM, MAIN, MOOD}

    run("undo", imported)
    run("consolidate")

    assert texts() == {NPM, MOOD}
    assert PNPM not in found("pnpm")
    with workspace() as space:
        assert (space.store.sessions.count(space.project), space.store.sessions.unslept()) == (1, [])

    again = ask("import", path)
    run("consolidate")
    assert (again["events"], texts()) == (2, {PNPM, MAIN, MOOD})
    run("undo", again["id"])
    assert texts() == {NPM, MOOD}


def test_an_import_that_is_undone_before_sleep_teaches_nothing_until_it_is_back(repo, tmp_path):
    run("import", chat(tmp_path / "chat.jsonl", MAIN, "Priya Raman works at Initech."))
    undo = printed_id(run("undo"))
    say(repo, MOOD)
    run("consolidate")
    assert texts() == {MOOD}

    run("undo", undo)
    run("consolidate")

    assert {MAIN, MOOD} <= texts()
    assert "Initech" in run("graph", "Priya Raman").stdout


@pytest.mark.parametrize("how", ["pinned", "reworded", "remembered", "said again", "guarded"])
def test_what_the_user_has_since_made_their_own_stays_and_so_does_what_it_did(repo, tmp_path, how):
    run("remember", NPM)
    imported = ask("import", chat(tmp_path / "chat.jsonl", PNPM, MAIN))["id"]
    run("consolidate")
    id = id_of(PNPM)
    {
        "pinned": lambda: run("edit", id, "--pin"),
        "reworded": lambda: run("edit", id, "Only pnpm is used here."),
        "remembered": lambda: run("remember", PNPM),
        "said again": lambda: (say(repo, PNPM), sleep_unasked()),
        "guarded": lambda: run("guard", id),
    }[how]()
    before = ask("show", id)

    assert "kept 2 memories" in run("undo", imported).stdout

    assert [memory["id"] for memory in ask("list")] == [id]
    assert ask("show", id)["history"] == before["history"]


def test_a_rule_that_an_imported_prompt_took_back_returns_and_one_that_it_repeated_loses_the_repeat(repo, tmp_path):
    tabs = "Always indent with tabs."
    ids = [ask("remember", text)["id"] for text in (tabs, MAIN)]
    imported = ask("import", chat(tmp_path / "chat.jsonl", "Drop the rule about indenting with tabs.", MAIN))["id"]
    run("consolidate")
    assert (tabs in texts(), ask("show", ids[1])["repeats"]) == (False, 1)

    run("undo", imported)

    assert (texts(), ask("show", ids[1])["repeats"]) == ({tabs, MAIN}, 0)


def test_a_memory_that_two_imports_bear_out_goes_with_the_second(repo, tmp_path):
    ids = []
    for name in "ab":
        ids.append(ask("import", chat(tmp_path / f"{name}.jsonl", MAIN, session=name))["id"])
        run("consolidate")
    run("undo", ids[0])
    assert texts() == {MAIN}
    run("undo", ids[1])
    assert texts() == set()


def test_importing_again_does_not_bring_back_a_rule_that_the_user_has_replaced_meanwhile(repo, tmp_path):
    imported = ask("import", path := chat(tmp_path / "chat.jsonl", NPM))["id"]
    run("consolidate")
    run("undo", imported)
    run("remember", PNPM)
    run("import", path)
    run("consolidate")
    assert texts() == {PNPM}


@pytest.mark.parametrize("first", ["hook", "import"])
@pytest.mark.parametrize("hooks_turn", ["turn-2", None])
def test_events_that_hooks_saw_too_stay(repo, tmp_path, first, hooks_turn):
    session, transcript = repo.session(), Transcript(tmp_path / "t.jsonl", repo.root)
    session.id = transcript.session
    session.turn = hooks_turn
    transcript.prompt("About narwhals", "turn-1")
    transcript.prompt("About walruses", "turn-2")
    if first == "hook":
        session.context("UserPromptSubmit", prompt="About walruses")
    imported = ask("import", tmp_path / "t.jsonl")["id"]
    if first == "import":
        session.context("UserPromptSubmit", prompt="About walruses")
    assert (found("narwhals"), found("walruses")) == (["About narwhals"], ["About walruses"])

    run("undo", imported)

    assert (found("narwhals"), found("walruses")) == ([], ["About walruses"])


def test_a_transcript_of_another_project_is_listed_in_both_and_undone_where_it_was_imported(repo, tmp_path):
    other = Repository.create(tmp_path / "other")
    Transcript(tmp_path / "t.jsonl", other.root).prompt("About walruses")
    imported = ask("import", tmp_path / "t.jsonl")["id"]
    assert [step["id"] for cwd in (repo.root, other.root) for step in ask("changes", cwd=cwd)] == [imported] * 2
    assert "which you did not ask for here" in run("undo", cwd=other.root, status=1).stderr
    run("undo")
    assert found("walruses", other.root) == []


def test_an_instruction_file_is_taken_back_and_imported_again(repo):
    (repo.root / "CLAUDE.md").write_text(f"# Rules\n\n- {MAIN}\n- {NPM}\n")
    imported = ask("import", "CLAUDE.md")["id"]
    before = texts()
    run("undo", imported)
    assert (len(before), texts(), found("npm")) == (2, set(), [])

    (repo.root / "CLAUDE.md").write_text(f"# Rules\n\n- {MAIN}\n")
    assert ask("import", "CLAUDE.md")["memories"] == 1
    assert texts() == {text for text in before if "npm" not in text}


def test_another_tools_store_is_taken_back_and_imported_again(repo, tmp_path):
    notes = [{"type": "entity", "name": "Billing", "entityType": "service", "observations": ["Runs on port 7421"]}]
    (tmp_path / "memory.jsonl").write_text("".join(json.dumps(note) + "\n" for note in notes))
    imported = ask("import", tmp_path / "memory.jsonl")["id"]
    [text] = texts()
    run("undo", imported)
    assert (texts(), found("7421")) == (set(), [])
    run("import", tmp_path / "memory.jsonl")
    assert texts() == {text}


@both_engines
def test_an_ingest_leaves_search_and_the_graph_and_returns_to_both(repo):
    (repo.root / "minutes.md").write_text(MINUTES)
    ingested = printed_id(run("ingest", "minutes.md"))
    before = (texts(), ask("graph", "Priya Raman"), found("Refunds"))

    undo = printed_id(run("undo", ingested))

    assert (texts(), found("Refunds")) == (set(), [])
    run("graph", "Priya Raman", status=1)
    run("undo", undo)
    assert (texts(), ask("graph", "Priya Raman"), found("Refunds")) == before
    run("undo", ingested)
    assert ask("ingest", "minutes.md")["read"] == ["minutes.md"]
    assert (texts(), found("Refunds")) == before[::2]


def test_undoing_the_ingest_of_a_changed_document_gives_back_what_it_said_before(repo):
    (repo.root / "minutes.md").write_text(MINUTES + "\n## Invoices\n\nDecision: Invoices are numbered by year.\n")
    run("ingest", "minutes.md")
    before = (texts(), sorted(found("Refunds Invoices")))
    (repo.root / "minutes.md").write_text((repo.root / "minutes.md").read_text().replace("14", "30"))
    run("ingest", "minutes.md")
    after = texts()

    run("undo")

    assert (texts(), sorted(found("Refunds Invoices"))) == before
    run("ingest", "minutes.md")
    assert texts() == after != before[0]


def test_the_history_that_init_imports_is_one_import_and_undoing_it_stops_it(repo, tmp_path):
    (tmp_path / "past").mkdir()
    for number in range(25):
        Transcript(tmp_path / "past" / f"{number}.jsonl", repo.root, f"s{number}").prompt(f"About walrus {number}")
    with workspace() as space:
        history.import_later(space, [tmp_path / "past"])
        work = take_in_history(Sleep(space, Scope("sleep")))
        assert [next(work), next(work)] == [True, True]
        [step] = ask("changes")
        run("undo", step["id"])
        list(work)
        assert 0 < step["events"] < 25
    sleep_unasked()
    assert (found("walrus"), ask("status")["importing_history"]) == ([], False)


def test_an_export_carries_what_undo_needs(repo, tmp_path, monkeypatch):
    kept = ask("import", chat(tmp_path / "a.jsonl", "About walruses", session="a"))["id"]
    undo = ask("undo", ask("import", chat(tmp_path / "b.jsonl", "About narwhals", session="b"))["id"])[0]["id"]
    run("export", tmp_path / "all.jsonl")
    monkeypatch.setenv("DORMOUSE_HOME", str(tmp_path / "new"))
    run("import", tmp_path / "all.jsonl")

    run("undo", kept)
    run("undo", undo)

    assert found("walruses narwhals") == ["About narwhals"]


@both_engines
def test_forget_reaches_the_events_that_are_set_aside(repo, home, tmp_path):
    rule = "Never deploy to the Wombatville cluster."
    imported = ask("import", chat(tmp_path / "chat.jsonl", rule))["id"]
    run("consolidate")
    undo = printed_id(run("undo", imported))

    run("forget", id_of(rule), "--yes")

    assert files_holding(home, "Wombatville") == files_holding(home, "wombatville") == []
    run("undo", undo)
    assert found("Wombatville") == []
