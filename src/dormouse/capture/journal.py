"""Writing cleaned events into the journal."""

from dormouse.capture.lengths import complete
from dormouse.capture.origins import is_prompt, without_known_prompts
from dormouse.capture.redaction import keyless_id
from dormouse.hosts import HOSTS
from dormouse.lean.hints import Sequence
from dormouse.lean.records import replace
from dormouse.model.journal import Entry, Event, EventType, Origin, Place, Session
from dormouse.store import Store


def record(store: Store, entry: Entry) -> tuple[Session, int]:
    """The session as stored, and how many of the events were new."""
    return record_all(store, [entry])[0]


def record_all(store: Store, entries: Sequence[Entry]) -> list[tuple[Session, int]]:
    """Together, which is quicker. A host's entries must go in one by one, since each may hold twins of the last."""
    with store.transaction():
        return _record_together(store, entries)


def _record_together(store: Store, entries: Sequence[Entry]) -> list[tuple[Session, int]]:
    projects = {place: _enrol(store, place) for place in dict.fromkeys(entry.session.place for entry in entries)}
    sessions = [identified(store, entry.session, projects[entry.session.place]) for entry in entries]
    pairs = list(zip(sessions, entries, strict=True))
    complete(store, [event for entry in entries for event in entry.events])
    seqs = store.journal.add_all([(s.project, s.id, _without_twins(store, s, entry.events)) for s, entry in pairs])
    for (session, entry), added in zip(pairs, seqs, strict=True):
        if entry.showings:
            store.showings.add(session.id, entry.showings)
        if entry.told:
            store.showings.tell(session.id, entry.showings[0].at if entry.showings else entry.told_at, entry.told)
        if entry.asked:
            store.prompts.mark_asked(session.id, entry.asked)
        if added or entry.showings:
            times = [event.at for event in entry.events] or [showing.at for showing in entry.showings]
            span = min(times), max(times)
            store.sessions.touch(session.project, session, span, max(added, default=0), ended=entry.ended)
    return [(session, len(added)) for session, added in zip(sessions, seqs, strict=True)]


def _enrol(store: Store, place: Place) -> str:
    if store.projects.unsettled(place):
        from dormouse.librarian.projects import follow  # Few checkouts ever change their remote.

        follow(store, place)
    return store.projects.enrol(place)


def identified(store: Store, session: Session, project: str) -> Session:
    return replace(session, id=store.sessions.id_of(project, session), project=project)


def _without_twins(store: Store, session: Session, events: Sequence[Event]) -> Sequence[Event]:
    """Some versions of a host name the turn in their transcript but not to hooks, so the same words get two ids."""
    if session.agent not in HOSTS:
        return events
    events = without_known_prompts(store, session, events)
    if not (texts := [event.text for event in events if _is_said(event)]):
        return events
    if answers := [event.text for event in events if event.origin is Origin.AGENT and event.source_id]:
        # An earlier release put the answer to a scheduled prompt in the turn before, and so gave it another id.
        known = store.journal.times_answering(session.id, answers)
        events = [event for event in events if event.origin is not Origin.AGENT or (event.at, event.text) not in known]
    said = store.journal.turns_saying(session.id, texts)
    return [e for e in events if not (_is_said(e) and _has_twin(store, session, e, said.get((e.origin, e.text), {})))]


def _is_said(event: Event) -> bool:
    return is_prompt(event) or event.act is EventType.CONVERSATION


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
