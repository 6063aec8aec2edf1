"""Sleep's part in the graph: the names and links in what users and agents said, and the memories about them."""

from dataclasses import replace

from dormouse.api.readers import Readers
from dormouse.api.workspace import Workspace
from dormouse.graph.attaching import NODE_TYPES, attach
from dormouse.graph.reading import Reading
from dormouse.graph.talk import spoken, worth_keeping
from dormouse.graph.weaving import weave
from dormouse.model.errors import InputError, ModelError
from dormouse.model.journal import Event, Origin, Session
from dormouse.model.memory import EPISODES
from dormouse.settings import faults
from dormouse.store.failures import blames_the_data

_BATCH = 32  # Messages, or changes to memories.


class Extracting:
    """A wrong setting or a damaged model ends it for this sleep, and what is unread waits for the next."""

    def __init__(self, space: Workspace) -> None:
        self._space, self._readers = space, Readers(space)
        self.trouble = ""

    def step(self) -> bool:
        """One batch, so that the caller can do more urgent work between two. False when nothing waited.

        The caller holds the sleep lock. Memories come after the messages, whose names they are attached to.
        """
        try:
            return not self.trouble and (self._read_messages() or self._attach_memories())
        except (InputError, ModelError) as error:
            self.trouble = faults.report(self._space.home, "finding names", error).cause
            return False

    def _read_messages(self) -> bool:
        store, queue = self._space.store, self._space.store.entities.queue
        if (waiting := queue.messages(_BATCH)) is None:
            return False
        seqs, end = waiting
        events = sorted(store.journal.at(seqs), key=lambda event: event.seq)
        sessions = store.sessions.get([event.session for event in events])
        for event in events:
            try:
                self._enter(sessions[event.session], event)
            except Exception as error:  # One message must not stall the rest.
                if isinstance(error, InputError | ModelError) or not blames_the_data(error):
                    raise
                faults.report(self._space.home, "finding the names in a message", error)
        queue.pass_messages(end)
        return True

    def _enter(self, session: Session, event: Event) -> None:
        """A message is read with the names of those before it stored, so each that has any is a transaction."""
        store = self._space.store
        if reading := self._read(session, event):
            with store.transaction():
                weave(store, session, reading, [[event]])
                store.entities.queue.pass_messages(event.seq)

    def _read(self, session: Session, event: Event) -> Reading | None:
        """The recogniser takes a hundred times as long as the rest, so it reads only what a user has just typed."""
        if not (passage := spoken(event)).text:
            return None
        reader = self._readers.at(session.place, session.project)
        if event.origin is not Origin.USER or not session.transcript:
            reader = replace(reader, recogniser=None)
        reading = reader.read([passage])
        found = worth_keeping(reading, event.origin)
        return replace(reading, found=found) if found.mentions else None

    def _attach_memories(self) -> bool:
        """A document's own are attached when it is read."""
        store, queue = self._space.store, self._space.store.entities.queue
        if (waiting := queue.memories(_BATCH)) is None:
            return False
        ids, end = waiting
        with store.transaction():
            for memory in filter(None, map(store.memories.get, ids)):
                if memory.kind not in EPISODES and memory.origin is not Origin.DOCUMENT:
                    attach(store, memory.project or "", memory, NODE_TYPES.get(memory.kind, ""))
            queue.pass_memories(end)
        return True
