"""A prompt that is stored already and now arrives as someone else's. Its origin can fall, and never rises."""

from collections.abc import Sequence

from dormouse.hosts.events import without_ide_context
from dormouse.lean.records import replace
from dormouse.model.journal import PROMPTS, Event, EventType, Origin, Session
from dormouse.store import Store

_STANDING = {Origin.HOST: 0, Origin.SCRIPT: 1, Origin.USER: 2}
_ENDS = 400  # Characters at either end that are kept of a text, whoever's it is.


def is_prompt(event: Event) -> bool:
    """A notice counts when it came as a prompt. The others are in no transcript."""
    if event.act is EventType.NOTIFICATION:
        return event.origin is Origin.HOST and bool(event.source_id or not event.turn)
    return event.act is EventType.CONVERSATION and event.origin in _STANDING


def without_known_prompts(store: Store, session: Session, events: Sequence[Event]) -> Sequence[Event]:
    """The stored copy of each takes the lower of the two origins."""
    openings = {event.id: _opening(event) for event in events if is_prompt(event)}
    if not openings or not (stored := store.journal.prompts_like(session.id, openings)):
        return events
    by_id, alike, kept = {event.id: event for event in stored}, dict[str, list[Event]](), []
    for event in sorted(stored, key=lambda event: -_STANDING[event.origin]):
        alike.setdefault(_ends(event), []).append(event)
    for event, following in zip(events, [*events[1:], None], strict=True):
        others = alike.get(_ends(event), []) if is_prompt(event) else None
        copy = others is not None and (by_id.get(event.id) or _take_other_form(others, event))
        if not copy:
            kept.append(event)
        elif _STANDING[event.origin] < _STANDING[copy.origin]:
            store.journal.rewrite(copy, replace(copy, act=event.act, origin=event.origin))
            if following and comes_with(following, event) and copy.id in store.prompts.asked(session.id):
                store.prompts.mark_asked(session.id, following.id)
    return kept


def comes_with(typed: Event, event: Event) -> bool:
    """Whether this is what the user typed to make that event: a command for its template, a reason for its refusal."""
    return typed.origin in PROMPTS and typed.at == event.at and (event.is_refused or event.origin is Origin.HOST)


def _ends(event: Event) -> str:
    text = without_ide_context(event.text)
    return text[:_ENDS] + text[-_ENDS:]


def _opening(event: Event) -> str:
    """The whole words that every form of it starts with."""
    text = without_ide_context(event.text)
    return text if len(text) <= _ENDS else text[:_ENDS].rpartition(" ")[0]


def _take_other_form(stored: list[Event], event: Event) -> Event | None:
    """The same prompt has another id if more or less of its text was kept, or if only one source named its turn."""
    for copy in stored:
        is_recut = len(copy.text) != len(event.text) and (
            copy.tokens == event.tokens or without_ide_context(copy.text) == event.text
        )
        is_recast = copy.text == event.text and copy.origin is not event.origin and copy.turn != event.turn
        if (is_recut or is_recast) and (copy.turn == event.turn or not (copy.turn and event.turn)):
            stored.remove(copy)
            return copy
    return None
