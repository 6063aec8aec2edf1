"""All of Dormouse's SQL."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from dormouse.store.audit import Audit
from dormouse.store.database import Database
from dormouse.store.journal import Journal
from dormouse.store.memories import Memories
from dormouse.store.projects import Projects
from dormouse.store.sessions import Sessions
from dormouse.store.showings import Showings
from dormouse.store.vectors import Vectors


@dataclass(frozen=True, slots=True)
class Splitter:
    """How text becomes index terms. That is decided above the store, so that it is the same on any engine."""

    terms: Callable[[str], list[str]]
    version: int


class Store:
    def __init__(self, path: Path, splitter: Splitter, *, writable: bool) -> None:
        self.database = Database(path, writable=writable)
        self.projects = Projects(self.database)
        self.sessions = Sessions(self.database)
        self.journal = Journal(self.database, splitter.terms)
        self.showings = Showings(self.database)
        self.memories = Memories(self.database, splitter.terms)
        self.audit = Audit(self.database)
        self.vectors = Vectors(self.database)
        if writable and self.database.fact("splitter") != str(splitter.version):
            with self.transaction():
                self.journal.reindex()
                self.memories.reindex()
                self.database.set_fact("splitter", splitter.version)

    def transaction(self) -> AbstractContextManager[None]:
        return self.database.transaction()

    def close(self) -> None:
        self.database.close()
