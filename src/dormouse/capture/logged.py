"""A session that is given twice: by another tool's log of it, and by its host. What was stored first stays.

A log has none of the host's ids. So its events are marked, and each can stand for a host's event with the same words.
"""

from collections import defaultdict, deque
from collections.abc import Sequence

from dormouse.lean.records import replace
from dormouse.model.ids import derive_id
from dormouse.model.journal import FILE_CHANGES, Event
from dormouse.store import Store

_LOGGED, _STANDS_FOR = "log:", "log:for:"


def as_logged(event: Event, session: str) -> Event:
    return replace(event, source_id=_LOGGED + derive_id(session, event.id, event.at))


def without_doubles(store: Store, session: str, events: Sequence[Event]) -> Sequence[Event]:
    """A log adds nothing once the host has given more than it holds. The host adds what the log lacks."""
    first = store.journal.first_stored(session)
    if not (first and events):
        return events
    if _is_logged(events[0]):
        return events if _is_logged(first) and all(map(_is_logged, store.journal.latest_of(session, 1))) else []
    return _without_logged(store, session, events) if _is_logged(first) else events


def _without_logged(store: Store, session: str, events: Sequence[Event]) -> list[Event]:
    stored, kept = store.journal.of_session(session), []
    own, stood_for = {event.id for event in stored}, set[str]()
    free: defaultdict[object, deque[Event]] = defaultdict(deque)
    for event in filter(_is_logged, stored):
        if (mark := event.source_id or "").startswith(_STANDS_FOR):
            stood_for.add(mark.removeprefix(_STANDS_FOR))
        else:
            free[_sameness(event)].append(event)
    for event in (each for each in events if each.id not in stood_for):
        if event.id not in own and (twins := free[_sameness(event)]):
            store.journal.name_source(twins.popleft().seq, _STANDS_FOR + event.id, event.turn)
        else:
            kept.append(event)
    return kept


def _is_logged(event: Event) -> bool:
    return (event.source_id or "").startswith(_LOGGED)


def _sameness(event: Event) -> object:
    """A log does not tell a write from an edit, and may space a text differently."""
    act = None if event.act in FILE_CHANGES else event.act
    return event.origin, act, event.subagent, *event.content.split()
