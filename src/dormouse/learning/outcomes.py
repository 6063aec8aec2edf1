"""Feedback that needs no tool call: what followed each note that a session was shown."""

from collections.abc import Iterable, Iterator
from itertools import islice

from dormouse.learning.compliance import judge_breaches
from dormouse.learning.outline import SessionOutline
from dormouse.learning.runs import Run
from dormouse.librarian.batch import Batch
from dormouse.librarian.feedback import credit
from dormouse.model.journal import BREACHES, FILE_ACTS, Event, EventType, Showing, Trigger
from dormouse.model.memory import RULES, Kind, Memory
from dormouse.source.shell import parse
from dormouse.store import Store
from dormouse.text.failures import SAME_ERROR, resemblance
from dormouse.text.words import overlap, terms

_FOLLOWED = 0.7


def judge_showings(batch: Batch, outline: SessionOutline, repeated: set[str]) -> None:
    """`repeated` holds the memories that the user had to say again in this session."""
    session = outline.session
    showings = batch.store.showings.of_session(session.id)
    judged = {showing.memory for showing in showings if showing.outcome is not None}
    for memory, showing in _first_showings(batch.store, showings, judged - repeated):
        if memory.id in repeated:
            # The telling failed, but the memory is all the truer, so its weight stays.
            batch.store.showings.judge(session.id, memory.id, 0.0)
        elif verdict := _verdict(memory, showing, [e for e in outline.events if e.at > showing.at]):
            credit(batch, session, memory, *verdict)
    judge_breaches(batch, outline)


def witnesses(store: Store, outline: SessionOutline) -> Iterator[Event]:
    """The commands that will bear on a verdict which is still to come."""
    showings = store.showings.of_session(outline.session.id)
    judged = {showing.memory for showing in showings if showing.outcome is not None}
    for memory, showing in _first_showings(store, showings, judged):
        commands = _commands(event for event in outline.events if event.at > showing.at)
        if memory.kind is Kind.FIX and (tried := _tried(memory, commands)) is not None:
            yield from commands[tried : tried + 2]
        elif memory.kind in RULES and memory.rejects:
            yield from islice((event for event in commands if _breaks(memory, event)), 1)


def _first_showings(store: Store, showings: list[Showing], but: set[str]) -> list[tuple[Memory, Showing]]:
    first: dict[str, Showing] = {}
    for showing in showings:
        if showing.trigger not in BREACHES and showing.memory not in but:
            first.setdefault(showing.memory, showing)
    memories = store.memories.with_ids(first)
    return [(memories[id], showing) for id, showing in first.items() if id in memories]


def _commands(events: Iterable[Event]) -> list[Event]:
    return [event for event in events if event.act is EventType.COMMAND_RUN and not event.is_refused]


def _breaks(rule: Memory, event: Event) -> bool:
    return any(command.mentions(phrase) for command in parse(event.target) for phrase in rule.rejects)


def _tried(fix: Memory, commands: list[Event]) -> int | None:
    return next((at for at, event in enumerate(commands) if overlap(fix.remedy, event.target) >= _FOLLOWED), None)


def _verdict(memory: Memory, showing: Showing, after: list[Event]) -> tuple[float, str] | None:
    """None where the session gives no sign either way, as it mostly does."""
    commands = _commands(after)
    if memory.kind is Kind.FIX:
        return _of_fix(memory, commands)
    if memory.kind is Kind.LOCATION:
        was_opened = any(e.act in FILE_ACTS and not e.failed and e.target in memory.cues.files for e in after)
        return (1.0, "the agent went to the file") if was_opened and showing.trigger is not Trigger.BRIEFING else None
    if memory.kind in RULES and memory.rejects:
        ran = [command for event in commands for command in parse(event.target)]
        is_obeyed = any(command.runs(value) for command in ran for value in memory.favours)
        return (1.0, "the agent followed it") if is_obeyed and not any(_breaks(memory, e) for e in commands) else None
    return None


def _of_fix(memory: Memory, commands: list[Event]) -> tuple[float, str] | None:
    if (tried := _tried(memory, commands)) is None:
        return None
    failures = (event for event in commands[tried:] if event.failed or Run(event).failed)
    if any(resemblance(memory.cues.errors, set(terms(event.text))) >= SAME_ERROR for event in failures):
        return 0.0, "the fix was tried, and the failure came back"
    # A remedy that only prepares the way has shown nothing until another command follows it.
    has_gone_on = bool(memory.cues.commands) or len(commands) > tried + 1
    has_helped = has_gone_on and Run(commands[tried]).worked
    return (1.0, "the fix was tried, and the failure did not come back") if has_helped else None
