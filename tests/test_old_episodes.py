"""Judging again the episodes and procedures that an earlier release wrote."""

from dormouse.lean.records import replace
from dormouse.model.journal import ELSEWHERE, Event, EventType, Origin, Place, Session
from dormouse.model.memory import Cues, Kind, Memory
from dormouse.sleep.episodes import revised_episode
from dormouse.sleep.outline import outline
from dormouse.sleep.promotion import promoted_from

OPENING = "On 2026-01-05 the agent worked on “Add the export”."
OLD = Memory("e", "p", Kind.UNFINISHED, f"{OPENING} Left open: CI is pending.", Origin.AGENT, ("1",), 1.0, refreshed=3)


def story(act, answer):
    events = [
        Event("1", 1e9, EventType.CONVERSATION, Origin.USER, "Add CSV and Excel export to the reports page.", seq=1),
        Event("2", 1e9, act, Origin.TOOL, "formats = ['csv']", "export.py", seq=2),
        Event("3", 1e9, EventType.CONVERSATION, Origin.AGENT, answer, seq=3),
    ]
    return outline(Session("s", "claude-code", Place(ELSEWHERE, ELSEWHERE), id="s", project="p"), events, None)


def test_work_that_was_finished_becomes_a_plain_episode_of_the_same_age():
    revised = revised_episode(OLD, story(EventType.FILE_EDIT, "Both exports work. CI is pending."))
    assert (revised.id, revised.kind, revised.refreshed) == ("e", Kind.EPISODE, 3)
    assert revised.text.endswith("It changed export.py.")


def test_work_that_is_open_stays_so():
    revised = revised_episode(OLD, story(EventType.FILE_EDIT, "The Excel export is not implemented yet."))
    assert revised.kind is Kind.UNFINISHED
    assert "Excel export is not implemented" in revised.text


def test_a_session_that_did_no_work_leaves_nothing_open():
    revised = revised_episode(OLD, story(EventType.FILE_READ, "CI is pending."))
    assert (revised.kind, revised.text) == (Kind.EPISODE, OPENING)


def test_only_procedures_that_are_worth_telling_are_borne_out():
    def promoted(*commands):
        cues = [Cues((f"Release version {n}",), commands=tuple(c.format(n) for c in commands)) for n in range(3)]
        episodes = [replace(OLD, id=f"e{at}", cues=each) for at, each in enumerate(cues)]
        return [memory.text.partition(": ")[2] for memory in promoted_from(episodes).values()]

    assert promoted("make changelog", "twine upload dist/{}.whl") == ["`make changelog`, then `twine upload …`."]
    assert promoted("go build ./...", "go test ./...") == []
    assert promoted("go mod tidy", "modernize ./...") == []
