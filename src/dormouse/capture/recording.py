"""Writing cleaned events into the journal."""

from dataclasses import replace

from dormouse.capture.cleaning import keyless_id
from dormouse.hosts import HOSTS
from dormouse.model.journal import Entry, Event, EventType, Session
from dormouse.store import Store
from dormouse.store.sessions import session_id


def record(store: Store, entry: Entry) -> tuple[Session, int]:
    """The session as stored, and how many of the events were new."""
    times = [event.at for event in entry.events] or [showing.at for showing in entry.showings]
    with store.transaction():
        project = store.projects.enrol(entry.session.place)
        session = replace(entry.session, id=session_id(project, entry.session), project=project)
        added = store.journal.add(project, session.id, _without_twins(store, session, entry.events))
        store.showings.add(session.id, entry.showings)
        if added or entry.showings:
            store.sessions.touch(project, session, (min(times), max(times)), max(added, default=0), ended=entry.ended)
    return session, len(added)


def _without_twins(store: Store, session: Session, events: tuple[Event, ...]) -> list[Event]:
    """Some versions of a host name the turn in their transcript but not to hooks, so the same words get two ids."""
    texts = [event.text for event in events if _is_said(event)] if session.agent in HOSTS else []
    said = store.journal.turns_saying(session.id, texts) if texts else {}
    return [e for e in events if not (_is_said(e) and _has_twin(store, session, e, said.get((e.origin, e.text), {})))]


def _is_said(event: Event) -> bool:
    """A notice counts when it came as a prompt. The others are in no transcript."""
    is_prompt = event.act is EventType.NOTIFICATION and bool(event.source_id or not event.turn)
    return is_prompt or event.act is EventType.CONVERSATION


def _has_twin(store: Store, session: Session, event: Event, turns: dict[int, str]) -> bool:
    """A twin that lacks its turn is given it, so that it stands for one event only."""
    if not event.turn:
        named = sum(map(bool, turns.values()))
        return any(event.id == keyless_id(event, (session.agent, session.name), count) for count in range(named))
    if event.turn in turns.values():
        return True
    unnamed = next((seq for seq, turn in turns.items() if not turn), None)
    if unnamed is not None:
        turns[unnamed] = event.turn
        store.journal.name_turn(unnamed, event.turn)
    return unnamed is not None
