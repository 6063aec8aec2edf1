"""Whether the agent complied after it was stopped or reminded, judged by the rest of that turn."""

from dataclasses import replace

from dormouse.checks.actions import Action, FileEdit, Swap, has_acted, recorded_action
from dormouse.checks.check import CODE_FORMS, OWED_FORMS, PUSH, CheckForm, RuleCheck
from dormouse.checks.circumstances import Circumstances
from dormouse.checks.judge import breaches
from dormouse.checks.stored import stored_checks
from dormouse.learning.outline import SessionOutline
from dormouse.librarian.batch import Batch
from dormouse.librarian.feedback import credit
from dormouse.model.journal import BREACHES, PROMPTS, Event, Origin, Place, Showing, Trigger
from dormouse.model.memory import Memory
from dormouse.source.shell import parse

_OF_EDITS = (*CODE_FORMS, CheckForm.PATH, CheckForm.COMMITTED)
_RESTORERS = ("git restore", "git checkout", "git revert", "git reset --hard")
_MOST_STEPS = 30  # After a reminder, among which an owed step is sought.


def judge_breaches(batch: Batch, outline: SessionOutline) -> None:
    """A turn that has gone on since the last sleep is judged again. A rule that was heeded has helped, once."""
    store, session = batch.store, outline.session
    showings = store.showings.of_session(session.id)
    since = _turn_at(outline.whole_since, outline.events)[0]  # Earlier turns were judged when they were new.
    caught = [each for each in showings if each.trigger in BREACHES and each.at >= since]
    judged = {each.memory for each in showings if each.outcome is not None}
    for showing in caught:
        start, end = _turn_at(showing.at, outline.events)
        turn = [event for event in outline.events if start <= event.at <= end]  # With the prompt that ended it.
        has_gone_on = any(showing.at < e.at < end and e.origin is not Origin.HOST for e in turn)
        is_repeated = any(each.memory == showing.memory and showing.at < each.at < end for each in caught)
        is_due = showing.outcome is None or any(map(outline.is_new, turn))
        if not (is_due and (has_gone_on or is_repeated) and (memory := store.memories.get(showing.memory))):
            continue
        is_stopped = showing.trigger is Trigger.GUARD
        has_complied = not is_repeated if is_stopped else _is_mended(memory, showing, outline, is_repeated=is_repeated)
        store.showings.judge_breach(session.id, showing, float(has_complied))
        if has_complied and memory.id not in judged:
            judged.add(memory.id)
            credit(batch, session, memory, 1.0, "the agent heeded it")


def _turn_at(time: float, events: list[Event]) -> tuple[float, float]:
    times = [event.at for event in events if event.origin in PROMPTS]
    start = max((at for at in times if at <= time), default=0)
    return start, min((at for at in times if at > time), default=float("inf"))


def _is_mended(memory: Memory, showing: Showing, outline: SessionOutline, *, is_repeated: bool) -> bool:
    """An edit must be taken back, and an owed step taken. Of anything else, it is enough not to do it again."""
    place, (start, end) = outline.session.place, _turn_at(showing.at, outline.events)

    def done(since: float) -> list[tuple[float, Action]]:
        events = outline.events if since >= outline.whole_since else outline.all_events
        return [(e.at, recorded_action(e, place.root)) for e in events if has_acted(e) and since <= e.at < end]

    def is_met(check: RuleCheck) -> bool:
        if check.form in _OF_EDITS:
            return not _files_left(check, [each for _, each in done(start)], Circumstances(place, at=start))
        return _is_paid(check, done(0), showing.at, place) if check.form in OWED_FORMS else not is_repeated

    return all(map(is_met, stored_checks((*memory.guards, *memory.cues.checks))))


def _files_left(check: RuleCheck, actions: list[Action], around: Circumstances) -> set[str]:
    """Those that still break it after these actions."""
    left, made = set[str](), set[FileEdit]()
    for action in actions:
        broken = {breach.path for breach in breaches([check], action, around)}
        for edit in action.edits:
            path, undone = around.known(edit.path), FileEdit(edit.path, tuple(Swap(s.new, s.old) for s in edit.swaps))
            is_code_out = check.form in CODE_FORMS and (
                not edit.swaps or breaches([check], Action(edits=(undone,)), around)
            )
            if is_taken_back := bool(edit.swaps) and undone in made:
                broken.discard(path)
            if is_taken_back or is_code_out:
                left.discard(path)
            made.add(edit)
        is_restored = any(command.runs(each) for command in parse(action.line) for each in _RESTORERS)
        left = set() if is_restored else left | broken
    return left


def _is_paid(check: RuleCheck, done: list[tuple[float, Action]], at: float, place: Place) -> bool:
    """Whether a push would have owed nothing at some point after the reminder, had there been none before."""
    kept = [(when, each) for when, each in done if PUSH not in each.line and "gh pr" not in each.line]
    first, check = sum(when <= at for when, _ in kept), replace(check, moments=(), branches=())
    stretches = ([each for _, each in kept[:end]] for end in range(first, min(len(kept), first + _MOST_STEPS) + 1))
    return any(
        not breaches([check], Action(f"git {PUSH}"), Circumstances(place, earlier=earlier.copy, at=at))
        for earlier in stretches
    )
