"""One document: putting what it says in the place of what it said, or taking that out."""

from dataclasses import dataclass, replace
from datetime import datetime

from dormouse import llm
from dormouse.capture.documents import cleaned
from dormouse.documents.meetings import with_meeting
from dormouse.documents.passages import enter, memory_of, replace_passages, without_links
from dormouse.entities.reader import Readers, Reading, aids
from dormouse.entities.statements import DocumentClaim, statements
from dormouse.learning.llm import Capped
from dormouse.learning.proposals import anchors_on_disk
from dormouse.librarian.batch import open_batch
from dormouse.librarian.documents import restate
from dormouse.markup import Document, records
from dormouse.markup.excerpts import excerpts
from dormouse.model.entities import DOCUMENT_PREFIX, Ingested
from dormouse.model.errors import InputError
from dormouse.model.ids import new_id
from dormouse.model.journal import Event, Session
from dormouse.model.memory import Change, Memory
from dormouse.store.sessions import session_id
from dormouse.text.dates import anchored
from dormouse.workspace import Workspace

AGENT = "ingest"
_WITH_CONTEXT = "context"  # What an earlier release read without it is read again.


@dataclass(frozen=True, slots=True)
class Written:
    path: str
    seqs: frozenset[int]  # Of its passages.
    links: int
    changes: list[Change]
    unread_date: str


class Writer:
    """After the LLM's first failure, it asks no more."""

    def __init__(self, space: Workspace) -> None:
        self._space, self._readers = space, Readers(space)
        self._llm: llm.Llm | None = None
        self.trouble = ""
        try:
            self._llm = llm.configured(space.settings)
        except InputError as error:
            self.trouble = str(error)

    @property
    def aids(self) -> frozenset[str]:
        return aids(self._space.settings, with_llm=self._llm is not None) | {_WITH_CONTEXT}

    def write(self, path: str, text: str, changed_at: float, record: Ingested) -> Written:
        """All the reading is done before the one transaction. What is not in force makes no links and no memories."""
        space, store, session = self._space, self._space.store, self._session(record)
        with space.sleep_lock():  # Nothing is forgotten between the look at the tombstones and the write.
            document = cleaned(text, path, space.place, space.settings, space.project, store.audit.tombstones())
            lapse = records.SUPERSEDED if record.retired else records.lapse(document)
            reading = without_links(self._read(session, document)) if lapse else self._read(session, document)
            stated = [] if lapse else statements(document, self._readers.embedder())
            with open_batch(store, AGENT) as batch, store.set_aside.replacing(session.id):
                store.projects.enrol(space.place)
                before = {event.id for event in store.journal.of_session(session.id)}
                at = min(self._space.now(), _time_of(document, changed_at))
                homes = replace_passages(store, session, document, excerpts(document, lapse), at)
                types = {_memory(it, session, document, homes[it.passage][0]): it.type for it in stated}
                held = restate(batch, space.meaning(), session.project, before, list(types))
                enter(store, session, reading, homes, [(held[m.id], types[m]) for m in types if m.id in held])
                store.entities.documents.put(session.project, self._described(record, session, document))
        seqs = frozenset(event.seq for events in homes.values() for event in events)
        links = {(link.subject, link.type, link.object) for link in reading.found.relations}
        return Written(document.path, seqs, len(links), batch.changes, document.unread_date)

    def remove(self, record: Ingested) -> list[Change]:
        space, store = self._space, self._space.store
        with space.sleep_lock(), open_batch(store, AGENT) as batch:
            events = store.journal.of_session(record.session)
            restate(batch, None, space.project, {event.id for event in events}, [])
            store.entities.traces.drop(event.seq for event in events)
            store.journal.delete(events)
            store.set_aside.delete(record.session)
            store.sessions.delete(record.session)
            store.entities.documents.delete(record.session)
        return batch.changes

    def _session(self, record: Ingested) -> Session:
        """It stays with the document through a rename. Its name has no path, which `forget` might have to erase."""
        space, sessions = self._space, self._space.store.sessions
        if held := sessions.get([record.session]).get(record.session):
            return replace(held, place=space.place)
        session = Session(DOCUMENT_PREFIX + record.key, AGENT, space.place, project=space.project)
        if sessions.get([session_id(space.project, session)]):  # A document that has since moved began at this path.
            session = replace(session, name=DOCUMENT_PREFIX + new_id())
        return replace(session, id=session_id(space.project, session))

    def _read(self, session: Session, document: Document) -> Reading:
        """The names that only its own last reading found are judged afresh."""
        space = self._space
        reader = replace(
            self._readers.at(space.place, space.project),
            doubted=space.store.entities.traces.only_in(session.id),
            llm=self._llm and Capped(space.store, self._llm, space.settings),
        )
        try:
            reading = reader.read(document.passages)
        except llm.LlmError as error:
            self._llm, self.trouble = None, str(error)
            return self._read(session, document)
        return replace(reading, found=with_meeting(document, reading.found))

    def _described(self, record: Ingested, session: Session, document: Document) -> Ingested:
        number, retires = records.number(document), records.retires(document)
        return replace(record, session=session.id, path=document.path, aids=self.aids, number=number, retires=retires)


def _memory(statement: DocumentClaim, session: Session, document: Document, event: Event) -> Memory:
    text = anchored(statement.text, event.at) if document.date else statement.text
    memory, anchors = memory_of(replace(statement, text=text), session, event), anchors_on_disk(text, session.place)
    situations = (*memory.cues.situations, *[statement.situation] * bool(statement.situation))
    return replace(memory, cues=replace(memory.cues, situations=situations, files=anchors, anchors=anchors))


def _time_of(document: Document, changed_at: float) -> float:
    """Noon of its own date, or else when the file was last changed. Neither is later than now."""
    day = document.date
    try:
        return datetime(day.year, day.month, day.day, 12).timestamp() if day else changed_at
    except OSError:  # Windows has no local time before 1970.
        return changed_at
