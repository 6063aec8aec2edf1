"""How the librarian treats a candidate: it changes nothing that has a place, until it earns its own."""

from dataclasses import replace

import pytest
from harness import ask, run

from dormouse.api import writing
from dormouse.api.workspace import Workspace
from dormouse.librarian.desk import desk
from dormouse.librarian.learning import Proposal, learn
from dormouse.model.journal import Origin
from dormouse.model.memory import Kind, State

pytestmark = pytest.mark.usefixtures("repo", "either_mode")

OLD, NEW = "Our dev server runs on port 8000.", "Our dev server runs on port 8001."
LINT, LINT_AGAIN = "Always run the linter before committing.", "always run the linter before you commit"


def propose(text, state=State.CANDIDATE, **fields):
    with Workspace() as space:
        with desk(space.store, "test") as batch:
            memory = writing.memory_of(space, *writing.witness(space, text, Origin.USER), Kind.RULE)
            proposal = Proposal(replace(memory, state=state, **fields), "proposed")
            held = learn(batch, space.meaning, space.project, proposal)
        writing.make_findable(space)
    return held.id


def states():
    return {memory["text"]: memory["state"] for memory in ask("list", "--all")}


def test_a_candidate_retires_nothing():
    run("remember", OLD)
    propose(NEW)
    assert states() == {OLD: "active", NEW: "candidate"}


@pytest.mark.parametrize(
    ("text", "state"),
    [("Our dev server now runs on port 8001.", "superseded"), ("For now, run our dev server on port 8001.", "active")],
)
def test_only_sure_news_of_a_memory_earns_a_place_by_itself(text, state):
    run("remember", OLD)
    propose(text)
    assert states()[OLD] == state


def test_a_candidate_reinforces_a_memory_and_leaves_its_words():
    id = ask("remember", LINT)["id"]
    assert propose(LINT_AGAIN) == id
    shown = ask("show", id)
    assert (shown["text"], shown["repeats"], len(shown["evidence"])) == (LINT, 1, 2)


def test_a_candidate_does_not_wake_an_archived_memory():
    run("edit", ask("remember", LINT)["id"], "--archive")
    propose(LINT_AGAIN)
    assert states() == {LINT: "archived", LINT_AGAIN: "candidate"}


def test_a_candidate_is_merged_into_the_memory_that_says_the_same():
    propose(LINT_AGAIN)
    id = ask("remember", LINT)["id"]
    assert states() == {LINT: "active", LINT_AGAIN: "archived"}
    assert {event["text"] for event in ask("show", id)["evidence"]} == {LINT, LINT_AGAIN}


def test_a_dismissed_candidate_does_not_come_back_in_place_of_a_rule():
    run("edit", propose(LINT_AGAIN), "--archive")
    run("remember", LINT)
    assert states() == {LINT: "active", LINT_AGAIN: "archived"}


def test_a_candidate_that_is_replaced_is_superseded():
    propose(OLD)
    run("remember", NEW)
    assert states() == {OLD: "superseded", NEW: "active"}


def test_many_candidates_do_not_hide_the_memory_that_is_replaced():
    run("remember", OLD)
    for job in range(20):
        propose(f"Our dev server runs on port 8001, so restart job{job}.")
    run("remember", NEW)
    assert states()[OLD] == "superseded"


@pytest.mark.parametrize(
    "confirm",
    [
        lambda id: propose(NEW, State.ACTIVE, id=id),
        lambda id: run("review", "--keep", id),
        lambda id: run("edit", id, "--pin"),
        lambda id: run("edit", id, "--restore"),
        lambda id: run("edit", id, NEW.replace("8001", "8002")),
        lambda id: run("guard", id, "--command", "serve --port 8000"),
    ],
    ids=["learned as active", "kept", "pinned", "restored", "reworded", "guarded"],
)
def test_a_confirmed_candidate_is_compared_as_if_new(confirm):
    run("remember", OLD)
    id = propose(NEW)
    confirm(id)
    assert [memory["id"] for memory in ask("list")] == [id]
    run("undo")
    assert states() == {OLD: "active", NEW: "candidate"}


def test_a_confirmed_candidate_joins_its_twin():
    first, second = propose(LINT), propose(LINT_AGAIN)
    run("review", "--keep", first)
    assert ask("show", second)["state"] == "archived"
    assert [(memory["id"], memory["repeats"]) for memory in ask("list")] == [(first, 1)]
