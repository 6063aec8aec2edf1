"""All of Dormouse's SQL."""

from dormouse import redact
from dormouse.lean.caches import cached_property
from dormouse.lean.hints import TYPE_CHECKING, Callable
from dormouse.lean.records import frozen
from dormouse.model.clock import Clock, system_clock
from dormouse.model.errors import InputError
from dormouse.model.ids import new_id
from dormouse.store.audit import Audit
from dormouse.store.database import Database
from dormouse.store.memories import Memories
from dormouse.store.projects import Projects
from dormouse.store.schema import REDACTED_BY
from dormouse.store.sqlite.connection import MIGRATIONS, SQLite

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from dormouse.store.code import Code
    from dormouse.store.code_anchors import Anchors
    from dormouse.store.edits import Edits
    from dormouse.store.entities import Entities
    from dormouse.store.folders import Folders
    from dormouse.store.graph import Graph
    from dormouse.store.journal import Journal
    from dormouse.store.pages import Pages
    from dormouse.store.prompts import Prompts
    from dormouse.store.records import Records
    from dormouse.store.reviews import Reviews
    from dormouse.store.search import Search
    from dormouse.store.sessions import Sessions
    from dormouse.store.set_aside import SetAside
    from dormouse.store.shares import Shares
    from dormouse.store.showings import Showings
    from dormouse.store.vectors import Vectors

_PAGE = 5000


@frozen
class Splitter:
    """How text becomes index terms. That is decided above the store, so that it is the same on any engine."""

    terms: Callable[[str], list[str]]
    spaced_terms: Callable[[str], str]
    version: int


class Store:
    """The parts that few hooks need load on first use."""

    def __init__(self, database: Database, splitter: Splitter, *, writable: bool, clock: Clock = system_clock) -> None:
        self.database = database
        # Backups, retention and compaction are Dormouse's job only for a file. A server has an operator for them.
        self.file = database if isinstance(database, SQLite) else None
        self.projects = Projects(self.database)
        self.memories = Memories(self.database, splitter.terms)
        self.audit = Audit(self.database, clock)
        self.splitter, self.now = splitter, clock
        if writable and not self._has_current_terms:
            with self.transaction():
                self.reindex()
                self.database.set_fact("splitter", splitter.version)

    @cached_property
    def sessions(self) -> "Sessions":
        from dormouse.store.sessions import Sessions

        return Sessions(self.database)

    @cached_property
    def journal(self) -> "Journal":
        from dormouse.store.journal import Journal

        return Journal(self.database, self.splitter.spaced_terms, self.now)

    @cached_property
    def set_aside(self) -> "SetAside":
        from dormouse.store.set_aside import SetAside

        return SetAside(self.database, self.journal)

    @cached_property
    def prompts(self) -> "Prompts":
        from dormouse.store.prompts import Prompts

        return Prompts(self.database)

    @cached_property
    def reviews(self) -> "Reviews":
        from dormouse.store.reviews import Reviews

        return Reviews(self.database)

    @cached_property
    def showings(self) -> "Showings":
        from dormouse.store.showings import Showings

        return Showings(self.database)

    @cached_property
    def vectors(self) -> "Vectors":
        from dormouse.store.vectors import Vectors

        return Vectors(self.database)

    @cached_property
    def search(self) -> "Search":
        from dormouse.store.search import Search

        return Search(self.database)

    @cached_property
    def code(self) -> "Code":
        from dormouse.store.code import Code

        return Code(self.database)

    @cached_property
    def anchors(self) -> "Anchors":
        from dormouse.store.code_anchors import Anchors

        return Anchors(self.database)

    @cached_property
    def entities(self) -> "Entities":
        from dormouse.store.entities import Entities

        return Entities(self.database)

    @cached_property
    def graph(self) -> "Graph":
        from dormouse.store.graph import Graph

        return Graph(self.database)

    @cached_property
    def records(self) -> "Records":
        from dormouse.store.records import Records

        return Records(self.database)

    @cached_property
    def edits(self) -> "Edits":
        from dormouse.store.edits import Edits

        return Edits(self.database)

    @cached_property
    def folders(self) -> "Folders":
        from dormouse.store.folders import Folders

        return Folders(self.database)

    @cached_property
    def pages(self) -> "Pages":
        from dormouse.store.pages import Pages

        return Pages(self.database)

    @cached_property
    def shares(self) -> "Shares":
        from dormouse.store.shares import Shares

        return Shares(self.database)

    @property
    def is_current(self) -> bool:
        """Whether a writer would have nothing to migrate or to index anew."""
        return self.database.version == len(MIGRATIONS) and self._has_current_terms

    @property
    def _has_current_terms(self) -> bool:
        return self.database.fact("splitter") == str(self.splitter.version)

    @property
    def needs_rescan(self) -> bool:
        """Whether it may hold secrets that earlier rules let through."""
        return int(self.database.fact(REDACTED_BY) or 0) < redact.VERSION

    def need_file(self) -> SQLite:
        if not self.file:
            raise InputError("This store is in PostgreSQL, so its backups and its upkeep are the operator's job.")
        return self.file

    def reindex(self) -> None:
        """Build the keyword indexes and the cues anew. Search notices, and reads them again."""
        with self.transaction():
            for table in ("memory_words", "memory_cues", "search_pages"):
                self.database.write(f"DELETE FROM {table}")
            self.journal.reindex()
            self.memories.reindex()
            self.database.set_fact("revision", new_id())

    def index_after(self, seq: int) -> None:
        """Index rows that were added as they are: the events past a seq, and any memories."""
        with self.transaction():
            while page := self.journal.after(seq, _PAGE):
                self.journal.index_words([(event.seq, event) for event in page])
                seq = page[-1].seq
            self.memories.reindex()
            self.vectors.queue_missing()

    def transaction(self) -> "AbstractContextManager[None]":
        return self.database.transaction()

    def close(self) -> None:
        self.database.close()
