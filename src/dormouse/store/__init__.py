"""All of Dormouse's SQL."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from dormouse.store.audit import Audit
from dormouse.store.database import Database
from dormouse.store.journal import Journal
from dormouse.store.memories import Memories
from dormouse.store.projects import Projects
from dormouse.store.sessions import Sessions
from dormouse.store.showings import Showings
from dormouse.store.vectors import Vectors

if TYPE_CHECKING:
    from dormouse.store.code import Code
    from dormouse.store.entities import Entities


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

    @cached_property
    def code(self) -> "Code":
        from dormouse.store.code import Code  # The graph's two halves load late, since few hooks need them.

        return Code(self.database)

    @cached_property
    def entities(self) -> "Entities":
        from dormouse.store.entities import Entities

        return Entities(self.database)

    def transaction(self) -> AbstractContextManager[None]:
        return self.database.transaction()

    def close(self) -> None:
        self.database.close()
