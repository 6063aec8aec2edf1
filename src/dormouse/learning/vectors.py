"""Sleep's dealings with the embedding model. One that cannot be had stops nothing: its texts stay in their queues."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial

from dormouse.embeddings import embedders
from dormouse.embeddings.embedder import Embedder, built_in
from dormouse.model.errors import ModelError
from dormouse.settings import faults
from dormouse.similarity.gate import calibrate
from dormouse.similarity.meaning import Meaning
from dormouse.similarity.vectors import embed_events, embed_memories, embed_symbols
from dormouse.store import Store
from dormouse.workspace import Workspace

_CALIBRATED = "calibrated"
_SYMBOLS_AT_ONCE = 64


class VectorQueue:
    """After the model's first failure, one sleep gives it no more work."""

    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._failed: str | None = None
        self.trouble = ""
        self.embedded = 0

    def meaning(self) -> Meaning | None:
        """To learn with. Until a chosen model is ready, the classifiers still get the built-in one."""
        return self._space.meaning() or (self._stand_in if self._space.settings.embeddings else None)

    def prepare(self) -> None:
        with self._caught():
            embedders.prepare(self._space.settings)

    def memories(self) -> int:
        return self._embed(embed_memories)

    def events(self) -> int:
        """One batch."""
        return self._embed(embed_events)

    def symbols(self, projects: Iterable[str]) -> Iterator[int]:
        """One batch for each step, with the likeliest to be asked about first. That is known once all are indexed."""
        code = self._space.store.code
        partial_ones = [project for project, left in code.files.unindexed().items() if not left.is_too_many]
        for project in (project for project in projects if project not in partial_ones):
            waiting = code.descriptions.waiting(project)
            for at in range(0, len(waiting), _SYMBOLS_AT_ONCE):
                if not (done := self._embed(partial(embed_symbols, keys=waiting[at : at + _SYMBOLS_AT_ONCE]))):
                    return
                yield done

    def calibrate(self, projects: set[str]) -> None:
        """These projects' gates, and all the others' too if the store's model is new."""
        store = self._space.store
        is_new = store.vectors.model not in (None, store.database.fact(_CALIBRATED))
        with self._caught():
            for project in store.projects.roots() if is_new else projects:
                calibrate(store, self._space.meaning(), project)
            if is_new and not store.vectors.waiting_memories(1):
                store.database.set_fact(_CALIBRATED, store.vectors.model)

    @cached_property
    def _stand_in(self) -> Meaning | None:
        model = built_in()
        return Meaning(model) if model else None

    def _embed(self, work: Callable[[Store, Embedder], int]) -> int:
        store, meaning, done = self._space.store, self._space.meaning(), 0
        if meaning is None or meaning.embedder.name == self._failed:
            return 0
        with self._caught(meaning.embedder.name):
            done = work(store, meaning.embedder)
        self.embedded += done
        return done

    @contextmanager
    def _caught(self, model: str | None = None) -> Iterator[None]:
        try:
            yield
        except ModelError as error:
            self._failed = model or embedders.ready(self._space.settings)
            self.trouble = self.trouble or faults.report(self._space.home, "embedding", error).cause
