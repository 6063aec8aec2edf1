"""A forked session's transcript repeats its parent's. What they share stays with the one that was stored first."""

from collections.abc import Collection, Sequence

from dormouse.hosts import host_named
from dormouse.lean.records import replace
from dormouse.model.journal import Event, Session
from dormouse.store import Store

_SLACK_SECONDS = 120  # Between a hook's time for an event and the transcript's.
_MOST_KIN = 20
_UNIQUE = 16  # Characters of an id that no two sessions have by chance.


def without_copies(store: Store, session: Session, events: Sequence[Event], copied: Collection[str]) -> Sequence[Event]:
    """`copied` has the ids of those that their file marks as another session's. Not every host marks them.

    The session comes with its id and its project.
    """
    project, own = session.project, session.id
    if marked := [event for event in events if event.id in copied]:
        others = [id for id in store.sessions.of_agent(project, session.agent) if id != own]
        held = {twin.content for twin in store.journal.holding(others, (event.content for event in marked))}
        events = [event for event in events if event.id not in copied or event.content not in held]
    if lender := host_named(session.agent).borrows:  # Earlier releases took its sessions for that host's.
        former = store.sessions.id_of(project, replace(session, agent=lender))
        held = {twin.content for twin in store.journal.holding([former], (event.content for event in events))}
        events = [event for event in events if event.content not in held]
    if not events:
        return events
    span = min(event.at for event in events) - _SLACK_SECONDS, max(event.at for event in events) + _SLACK_SECONDS
    if not (others := [id for id in store.sessions.during(project, session.agent, span, _MOST_KIN) if id != own]):
        return events
    return _without_earlier(store, others, _without_shared(store, others, events), store.sessions.started(own))


def _without_shared(store: Store, others: list[str], events: Sequence[Event]) -> list[Event]:
    """Two sessions that share one of the host's ids are kin, and then the same words at the same time are a copy."""
    kin = store.journal.of_sessions_naming(others, {event.source_id for event in events if event.source_id})
    known = {(event.content, mark) for event in kin for mark in _marks(event)}
    return [event for event in events if known.isdisjoint((event.content, mark) for mark in _marks(event))]


def _without_earlier(store: Store, others: list[str], events: list[Event], started: float) -> list[Event]:
    """What is older than the session's first hook is a copy, if another session's hooks heard it at that time."""
    early, times = [event for event in events if event.at < started], dict[str, list[float]]()
    for held in store.journal.holding(others, (event.content for event in early)) if early else ():
        times.setdefault(held.content, []).append(held.at)
    copies = {e.id for e in early if any(abs(e.at - at) < _SLACK_SECONDS for at in times.get(e.content, ()))}
    return [event for event in events if event.id not in copies]


def _marks(event: Event) -> list[float | str]:
    return [event.at, *(id for id in (event.turn, event.source_id) if id and len(id) >= _UNIQUE)]
