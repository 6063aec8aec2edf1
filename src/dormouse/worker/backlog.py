"""What the worker does between hooks: move the spool into the store, and see whether chores are due."""

import time
from contextlib import closing, suppress
from dataclasses import dataclass

from dormouse.capture import spool
from dormouse.code.progress import is_being_indexed
from dormouse.embeddings import embedders
from dormouse.librarian import layers
from dormouse.model.errors import StoreError
from dormouse.resources.opener import open_store
from dormouse.settings.home import Home
from dormouse.settings.values import Settings
from dormouse.store import Store
from dormouse.store.overwrites import OverwriteWatch
from dormouse.store.schema import REDACTED_BY, UPGRADED
from dormouse.teams.backlog import sharing_work

_SESSIONS_SEEN = 200  # An import may leave tens of thousands waiting, and this look comes every second.
_SYMBOLS_SECONDS = 30  # Symbols have no queue, and to find those that wait reads them all.


@dataclass(frozen=True, slots=True)
class Due:
    work: frozenset[object] = frozenset()  # Equal from one look to the next if nothing was achieved between them.
    has_open_sessions: bool = False
    is_store_replaced: bool = False


class Backlog:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._store: Store | None = None
        self._replaced: Store | None = None
        self._watch: OverwriteWatch | None = None
        self._symbols: set[object] = set()
        self._next_symbols = 0.0
        self._indexing: set[str] = set()

    def look(self, settings: Settings) -> Due:
        if self._store and self._watch:
            self._watch.part_from_log()
        if self._store and self._store.database.is_replaced:
            self._replaced, self._store = self._store, None
            return Due(
                is_store_replaced=True
            )  # A new store waits for the next look, since the whole home may be going.
        store = self._store = self._store or self._open()
        spool.drain(self._home, store)
        layers.finish(store)
        backlog = store.sessions.backlog(quiet_since=store.now() - settings.quiet_seconds, limit=_SESSIONS_SEEN)
        work: set[object] = {stretch for stretch, is_due in backlog.items() if is_due}
        has_open_sessions = not all(backlog.values())
        if self._home.imports.exists():
            work.add("history")
        behind = [fact for fact in UPGRADED if store.database.fact(fact) != "1"]
        behind += [REDACTED_BY] * store.needs_rescan
        work |= set(behind if behind and store.memories.size() else ())
        work |= sharing_work(self._home, store) | self._unindexed(store)
        model = embedders.ready(settings)
        if model and store.vectors.model not in (None, model):
            work.add(model)
        elif not model and (choice := embedders.measurable(settings)):
            work.add(choice)
        # A child for each prompt would cost far more than its one vector, so an open session's wait for its sleep.
        if model and not has_open_sessions:
            work |= {
                *store.vectors.waiting_events(1),
                *store.vectors.waiting_memories(1),
                *self._waiting_symbols(store),
            }
        return Due(frozenset(work), has_open_sessions)

    def close(self) -> None:
        if self._store and self._watch:
            with suppress(StoreError, OSError):
                self._watch.part_from_log()  # Or closing would write the log into the newcomer.
        stores, self._store, self._replaced = (self._store, self._replaced), None, None
        for store in filter(None, stores):
            store.close()

    def _unindexed(self, store: Store) -> set[object]:
        """Not while the command that began it is at it. It stays the same work until it is done, as it may fail."""
        behind = (project for project, left in store.code.files.unindexed().items() if not left.is_too_many)
        self._indexing = {each for each in behind if each in self._indexing or not is_being_indexed(self._home, each)}
        return {("index", project) for project in self._indexing}

    def _waiting_symbols(self, store: Store) -> set[object]:
        """The next of each project."""
        if time.monotonic() >= self._next_symbols:
            waiting = map(store.code.descriptions.waiting, store.projects.roots())
            self._symbols = {keys[0] for keys in waiting if keys}
            self._next_symbols = time.monotonic() + _SYMBOLS_SECONDS
        return self._symbols

    def _open(self) -> Store:
        store = self._store = open_store(self._home, writable=True)
        self._watch = OverwriteWatch(store.database)
        replaced, self._replaced = self._replaced, None
        if replaced:
            from dormouse.doctor.recovery import rescue

            with closing(replaced):
                rescue(self._home, replaced)
        return store
