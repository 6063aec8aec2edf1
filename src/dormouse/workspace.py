"""One home, seen from one project."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeVar

from dormouse.git.places import locate
from dormouse.model.clock import Clock, system_clock
from dormouse.model.errors import ConflictError, ForbiddenError, InputError, ReadOnlyError, unnameable
from dormouse.model.journal import Place
from dormouse.resources.opener import Opener, is_read_only, load_meaning, open_store
from dormouse.settings import values
from dormouse.settings.home import Home
from dormouse.store import Store
from dormouse.wire import overrides

if TYPE_CHECKING:
    from dormouse.embeddings.embedder import Embedder
    from dormouse.similarity.meaning import Meaning

T = TypeVar("T")


class Workspace:
    """It touches no store until `open` or `catch_up`, which then run its `steps`. `startup` has the usual ones."""

    is_local = True  # Its home and its project's files are on this machine.

    def __init__(
        self,
        folder: str | os.PathLike[str] | None,
        home: Home,
        steps: Sequence[Callable[["Workspace"], None]],
        *,
        open_store: Opener = open_store,
        clock: Clock = system_clock,
    ) -> None:
        if folder is not None and not os.path.isdir(folder):
            raise InputError(f"The project {os.fspath(folder)} is not a folder.")
        try:
            self.folder = os.path.abspath(os.getcwd() if folder is None else folder)
        except FileNotFoundError:
            raise InputError("The working folder no longer exists.") from None
        self.home, self.now, self._steps, self._open_store = home, clock, steps, open_store
        self.overrides: Mapping[str, str] | None = None  # In place of this process's `DORMOUSE_*` variables.
        self.make_embedder: Callable[[], Embedder] | None = None  # In place of the one that the settings name.
        self.agent = ""  # The host or subagent that is asking, where that is known.
        self.is_read_only = False  # Its home cannot be written, as in an agent's sandbox. Known once it is open.
        self._lock = threading.Lock()
        self._store: Store | None = None
        self._meaning: Meaning | None = None
        self._model: str | None = None
        self._kept: dict[type, Any] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def place(self) -> Place:
        place = locate(self.folder)
        try:
            f"{place.root}\n{place.main}".encode()
        except UnicodeEncodeError as error:
            raise unnameable(error) from None
        return place

    @cached_property
    def settings(self) -> values.Settings:
        return self.settings_for(self.place)

    @property
    def store(self) -> Store:
        if self._store is None:
            raise RuntimeError("The workspace has not been opened.")
        return self._store

    @property
    def project(self) -> str:
        return self.store.projects.find(self.place)

    @property
    def wakes_worker(self) -> bool:
        """A worker would embed with the settings' model, and would not find a home that is not the usual one."""
        is_usual = self.home.at() == Home.default().at()
        return self.is_local and not self.is_read_only and not self.make_embedder and is_usual

    def open(self) -> Self:
        """Nothing is done if it is open already."""
        if self._store is None:
            self.catch_up()
        return self

    def catch_up(self) -> None:
        """Look again at the branch, the settings and the store's file, and take in whatever waits."""
        vars(self).pop("place", None)
        vars(self).pop("settings", None)
        if self._store and (self._store.database.is_replaced or (self.is_read_only and not is_read_only(self.home))):
            self._drop_store()
        if not self._store:
            self.is_read_only = self.is_local and is_read_only(self.home)
            self._store = self._open_store(self.home, writable=not self.is_read_only, clock=self.now)
        for step in self._steps:
            step(self)

    def close(self) -> None:
        with self._lock:
            self._drop_store()

    @contextmanager
    def turn(self) -> Iterator[Self]:
        """One call to a server or a client that stays open, and that several threads may share."""
        with self._lock:
            known = self._store
            self.catch_up()
            if self.store is not known and self.store.file:
                self.store.file.map_into_memory()
            yield self

    def beside(self, folder: str | os.PathLike[str]) -> "Workspace":
        """The same home, seen from another folder."""
        return Workspace(folder, self.home, self._steps, open_store=self._open_store, clock=self.now)

    def settings_for(self, place: Place | None) -> values.Settings:
        return values.load(self.home, overrides() if self.overrides is None else self.overrides, place)

    def meaning(self) -> "Meaning | None":
        """The model that the settings name now, which is loaded if need be."""
        from dormouse.embeddings import embedders

        if self.make_embedder:
            from dormouse.similarity.meaning import Meaning

            self._meaning = self._meaning or Meaning(self.make_embedder())
        elif (model := embedders.ready(self.settings)) != self._model:
            self._meaning = None  # Freed before the next is loaded.
            self._model, self._meaning = model, load_meaning(self.home, self.settings)
        return self._meaning

    def kept(self, kind: type[T]) -> T:
        """A feature's own cache of the store, which is made once and lasts for as long as that is open."""
        if kind not in self._kept:
            self._kept[kind] = kind()
        found: T = self._kept[kind]
        return found

    def need_local(self, what: str) -> None:
        if not self.is_local:
            raise ForbiddenError(f"{what} is not offered by a team's server.")

    @contextmanager
    def sleep_lock(self, *, waits: bool = True) -> Iterator[None]:
        """One sleep at a time, and none during a `forget`, which it could otherwise undo."""
        from filelock import FileLock, Timeout

        if self.is_read_only:
            raise ReadOnlyError(self.home.path)
        try:
            held = FileLock(self.home.make() / "sleep.lock", mode=0o600).acquire(timeout=-1 if waits else 0)
        except Timeout:
            raise ConflictError("Another process is sleeping.") from None
        with held:
            yield

    def _drop_store(self) -> None:
        if self._store:
            self._store.close()
            self._store = self._meaning = self._model = None  # It holds the old store's vectors.
            self._kept.clear()
