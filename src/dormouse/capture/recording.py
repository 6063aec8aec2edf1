"""Writing cleaned events into the journal."""

from dataclasses import replace

from dormouse.model.journal import Entry, Session
from dormouse.store import Store
from dormouse.store.sessions import session_id


def record(store: Store, entry: Entry) -> tuple[Session, int]:
    """The session as stored, and how many of the events were new."""
    times = [event.at for event in entry.events] or [showing.at for showing in entry.showings]
    with store.transaction():
        project = store.projects.enrol(entry.session.place)
        session = replace(entry.session, id=session_id(project, entry.session), project=project)
        added = store.journal.add(project, session.id, entry.events)
        store.showings.add(session.id, entry.showings)
        if added or entry.showings:
            store.sessions.touch(project, session, (min(times), max(times)), max(added, default=0), ended=entry.ended)
    return session, len(added)
