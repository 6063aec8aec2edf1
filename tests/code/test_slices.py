"""A checkout that is too large to index at once."""

import shutil

import pytest
from codebase import Graph, indexed, write
from harness import ask, run, workspace

import dormouse
from dormouse.code import indexer, updates
from dormouse.model.code import Address
from dormouse.sleep import sequence, steps
from dormouse.worker.backlog import Backlog

FILES = {
    f"{folder}/{name}.py": f"def {folder}_{name}(cart):\n    total = cart.{folder}\n    return total + {name}\n"
    for folder in ("audit", "billing", "shipping", "tax")
    for name in ("base", "rates", "rules")
} | {"audit/base.py": "import tax.rates\n"}


@pytest.fixture(autouse=True)
def large(repo, monkeypatch):
    """A slice reads three files."""
    monkeypatch.setattr(indexer, "SLICE_SECONDS", 0)
    monkeypatch.setattr(steps, "SPELL_SECONDS", 0)
    monkeypatch.setattr(updates, "_FILES_AT_ONCE", 3)
    write(repo.root, FILES)


def one_slice():
    with workspace() as space:
        indexer.refresh(space, [space.place])


def dependencies():
    with workspace() as space:
        return space.store.code.files.count_links(space.project)


def test_a_question_is_answered_from_the_files_that_it_names_and_says_that_the_index_is_partial(repo):
    answer = run("ask", "Where is the function for shipping rates?").output
    assert "shipping/rates.py" in answer
    assert "The code index is partial: 3 of 12 files are read" in answer
    assert ask("status")["unindexed_files"] == len(FILES) - 3
    assert "9 files to index" in run("status").output
    assert "partial" in run("history", "no_such_function", status=1).output
    run("consolidate")
    assert (Graph(repo.root).files, dependencies()) == (sorted(FILES), 1)
    assert "partial" not in run("ask", "Where is the function for shipping rates?").output + run("status").output


def test_files_that_a_session_touched_come_first_with_their_neighbours(repo):
    with repo.session() as session:
        session.read("tax/rules.py")
    with workspace() as space:
        sequence.sleep_if_due(space)
    assert Graph(repo.root).files == ["tax/base.py", "tax/rates.py", "tax/rules.py"]


def test_the_worker_finishes_what_another_process_left_and_then_has_no_work(repo, tmp_path):
    one_slice()
    with workspace(tmp_path) as space:
        backlog = Backlog(space.home)
        assert backlog.look(space.settings).work
        sequence.do_chores(space)
        assert not backlog.look(space.settings).work
        backlog.close()
    assert (Graph(repo.root).files, dependencies()) == (sorted(FILES), 1)


def test_an_unasked_index_does_not_take_the_room_of_events_in_a_store_with_a_limit(repo, monkeypatch):
    one_slice()
    with workspace() as space:
        space.store.database.set_fact("ballast", "x" * 600_000)
    monkeypatch.setenv("DORMOUSE_MAX_STORE_MB", "2")
    run("consolidate")
    assert ask("status")["unindexed_files"] == len(FILES) - 3
    assert ask("index")["read"] == len(FILES) - 3


def test_the_worker_stops_when_indexing_is_switched_off_half_way(repo, monkeypatch):
    one_slice()
    monkeypatch.setenv("DORMOUSE_INDEX_CODE", "off")
    with workspace() as space:
        sequence.do_chores(space)
    assert len(Graph(repo.root).files) == 3
    assert "to index" not in run("status").output


def test_an_index_that_keeps_failing_is_the_same_work_and_so_does_not_keep_the_worker_alive(repo):
    one_slice()
    with workspace() as space:
        backlog = Backlog(space.home)
        before = backlog.look(space.settings).work
        one_slice()
        assert backlog.look(space.settings).work == before != frozenset()
        backlog.close()


def test_a_partial_index_does_not_tie_a_memory_to_the_one_namesake_that_it_has_read(repo):
    twin = "def round_money(amount):\n    cents = amount * {}\n    return cents\n"
    repo.commit({"audit/amounts.py": twin.format(100), "tax/sums.py": twin.format(1000)})
    one_slice()
    assert "audit/amounts.py" in Graph(repo.root).files
    run("remember", "round_money must never be given a float.")
    (repo.root / "audit/amounts.py").unlink()
    with workspace() as space:
        assert not [anchor.cited for anchor in space.store.anchors.of_project(space.project)]


def test_a_listing_that_is_cut_short_removes_nothing(repo, monkeypatch):
    run("index")
    monkeypatch.setattr(indexer, "_FEW_FILES", 2)
    monkeypatch.setattr(indexer, "_LISTING_SECONDS", 0)
    assert "not all listed yet" in run("ask", "Where is the function for shipping rates?").output
    assert Graph(repo.root).files == sorted(FILES)
    assert "partial" not in run("consolidate").output


def test_a_folder_that_moves_is_followed_though_its_files_are_compared_a_few_at_a_time(repo, monkeypatch):
    monkeypatch.setattr(updates, "_COMPARED_AT_ONCE", 2)
    run("index")
    shutil.move(repo.root / "tax", repo.root / "duty")
    run("consolidate")
    with workspace() as space:
        assert space.store.code.moves.after(space.project, Address("tax/rules.py")) == [Address("duty/rules.py")]


def test_a_new_file_is_linked_to_those_that_imported_it_already(repo, monkeypatch):
    monkeypatch.setattr(updates, "_MANY_FILES", 0)
    indexed(repo.root, {"main.py": "import coupons\nfrom gifts import wrap\n"})
    indexed(repo.root, {"coupons.py": "x = 1", "gifts/__init__.py": "wrap = 1"})
    assert dependencies() == 3


def test_a_project_past_the_limit_is_said_to_be(repo, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(indexer, "MOST_FILES", 5)
        said = [run("consolidate").output, run("status").output, run("index", status=1).output]
        said += [check["detail"] for check in ask("doctor") if check["name"] == "code"]
        assert ["is not being indexed" in " ".join(words.split()) for words in said] == [True] * 4
    assert indexed(repo.root).files == sorted(FILES)
    assert not ask("status")["warnings"]


def test_no_worker_is_woken_for_a_home_that_it_would_not_find(repo, tmp_path, monkeypatch):
    woken = []
    monkeypatch.setattr(indexer.workers, "wake", lambda home, _: woken.append(home))
    with dormouse.open(repo.root, home=tmp_path / "apart") as client:
        assert "partial" in client.ask("Where is the function for shipping rates?").text
    assert woken == []
    one_slice()
    assert len(woken) == 1
