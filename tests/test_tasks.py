"""A program starts a task, reports, ends it with ratings, and contradicts what proved wrong."""

import pytest
from harness import ask, run

import dormouse

pytestmark = pytest.mark.both_engines

FLAKY = "The invoice export test is flaky when the timezone is not UTC."
TASK = "Fix the flaky invoice export test timezone problem"


@pytest.fixture
def memory(repo):
    with dormouse.open() as client:
        yield client


def rate(memory, id, rating):
    memory.end_task(memory.start_task(TASK).id, {id: rating})
    return ask("show", id)["weight"]


def test_a_task_starts_with_the_memories_that_bear_on_it(with_model, memory):
    note = memory.report(FLAKY)
    memory.report("Product photos are resized by the thumbnail queue.")

    assert note == dormouse.Note(id=note.id, text=FLAKY, kind="discovery", origin="agent")
    assert memory.start_task(TASK).memories == (note,)
    assert memory.start_task("Translate the landing page into French").memories == ()


def test_a_report_keeps_its_task_as_the_situation(memory):
    note = memory.report("Setting TZ=UTC made it pass.", "correction", task=memory.start_task(TASK).id)

    assert note.kind == "fix"
    assert ask("show", note.id)["cues"]["situations"] == [TASK]


def test_ratings_move_weight_by_a_moving_average(memory):
    id = memory.report(FLAKY).id
    assert [rate(memory, id, rating) for rating in (3, 3, 0, 2)] == [0.65, 0.755, 0.528, 0.57]


def test_weight_moves_rank(memory):
    memory.report("Invoices are exported by the nightly billing job.")
    memory.report("Broken invoices are parked in the review queue.")
    first, second = [hit.id for hit in memory.search("invoices")]

    memory.end_task(memory.start_task("Look at the billing").id, {first: 0, second: 3})

    assert [hit.id for hit in memory.search("invoices")] == [second, first]


def test_what_keeps_misleading_is_no_longer_offered(with_model, memory):
    id = memory.report(FLAKY).id
    assert memory.start_task(TASK).memories
    assert [rate(memory, id, 0) for _ in range(3)] == [0.35, 0.245, 0.171]
    assert memory.start_task(TASK).memories == ()


def test_stats_count_what_tasks_reported(with_model, memory):
    id = memory.report(FLAKY).id
    memory.end_task(memory.start_task(TASK).id, {id[:8]: 3}, tokens=1200, tool_calls=7)

    stats = ask("stats")
    counted = ("tasks", "task_tokens", "task_tool_calls", "helped", "did_not_help", "recalled")
    assert [stats[name] for name in counted] == [1, 1200, 7, 1, 0, {"task": 1}]
    assert stats["most_helpful"] == [{"id": id, "text": FLAKY, "times": 1}]
    assert "1, which reported 1,200 tokens and 7 tool calls" in run("stats").stdout
    assert [candidate["id"] for candidate in ask("review")["candidates"]] == [id]
    assert "helped 1 time" in run("review").stdout


def test_a_refused_ending_changes_nothing_and_a_task_ends_only_once(memory):
    id, task = memory.report(FLAKY).id, memory.start_task(TASK).id
    for ratings, message in (({id: 4}, "A rating is"), ({id: 3, "ffffffff": 3}, "nothing with the id ffffffff")):
        with pytest.raises(dormouse.DormouseError, match=message):
            memory.end_task(task, ratings)

    memory.end_task(task, {id: 3, id[:8]: 3})

    with pytest.raises(dormouse.DormouseError, match="has already ended"):
        memory.end_task(task, {id: 3})
    assert ask("show", id)["weight"] == 0.65


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda memory: memory.start_task(" "), "needs a description"),
        (lambda memory: memory.end_task("nope\0\ud800"), "no task with the id"),
        (lambda memory: memory.end_task("nope", tokens=-1), "are counts"),
        (lambda memory: memory.report(FLAKY, task="nope"), "no task with the id"),
        (lambda memory: memory.report(FLAKY, "rule"), "one of correction, insight, user"),
        (lambda memory: memory.report(""), "nothing to remember"),
        (lambda memory: memory.contradict("abc"), "is not an id"),
    ],
)
def test_a_wrong_call_is_one_plain_error(memory, call, message):
    with pytest.raises(dormouse.DormouseError, match=message):
        call(memory)


def test_an_agent_retires_an_agents_finding(memory):
    old = memory.report("The search index is rebuilt by a cron job.")
    new = memory.contradict(old.id, "The search index is rebuilt on each deploy.")

    assert [held["id"] for held in ask("list")] == [new.id]
    assert ask("show", old.id)["rival"] == new.id
    assert memory.contradict(new.id) is None
    assert ask("list") == []
    with pytest.raises(dormouse.DormouseError, match="is already superseded"):
        memory.contradict(new.id)


def test_an_agent_can_only_flag_what_the_user_said_pinned_or_guarded(memory):
    said = memory.remember("Releases go out on Tuesdays.")
    pinned, guarded = memory.report(FLAKY), memory.report("The seed script wipes the shared database.")
    run("edit", pinned.id, "--pin")
    run("guard", guarded.id, "--command", "make seed")

    for note in (said, pinned, guarded):
        memory.contradict(note.id)

    assert {conflict["id"] for conflict in ask("review")["conflicts"]} == {said.id, pinned.id, guarded.id}


def test_nothing_is_stored_while_capture_is_paused(memory):
    run("pause", "capture")
    memory.end_task(memory.start_task(TASK).id)

    with pytest.raises(dormouse.DormouseError, match="paused"):
        memory.report(FLAKY)
    assert ask("status")["events"] == {}
