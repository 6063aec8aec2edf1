"""Search over memories and events, by their words, their meaning, their time and the graph."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from dormouse.embeddings.embedder import Embedder
from dormouse.model.journal import Event, EventType
from dormouse.model.memory import EPISODES, Memory
from dormouse.model.scores import standing
from dormouse.search.candidates import gather
from dormouse.search.collections import Events, MemoryIndex
from dormouse.search.leads import leads
from dormouse.search.query import Filters, Scored
from dormouse.search.question import read
from dormouse.search.scores import Ranked, Weights, rank
from dormouse.similarity.arrays import Scores
from dormouse.store import Store

if TYPE_CHECKING:
    from dormouse.similarity.meaning import Meaning

# A memory is the distilled form of its evidence, so it goes before an event that matches as well.
MEMORY_BONUS = 0.5
_SPARE = 10  # For those that feedback moves, and for echoes.
_GIVEN = (EventType.DECISION, EventType.DISCOVERY)


class Finder:
    """Holds what makes a second search quick. It notices changes to the store by itself. Threads take turns."""

    def __init__(self, weights: Weights = Weights()) -> None:  # noqa: B008
        self.weights = weights
        self._beside = ThreadPoolExecutor(1)  # Its thread ends when this is collected.
        self._turn = Lock()
        self._edition = ""
        self._events, self._memories = Events(), MemoryIndex()

    def search(
        self, store: Store, meaning: "Meaning | None", project: str, query: str, limit: int, filters: Filters
    ) -> list[Scored]:
        with self._turn:
            return self._search(store, meaning, project, query, limit, filters)

    @np.errstate(invalid="ignore")  # BLAS now and then raises this flag for a product of finite numbers.
    def _search(
        self, store: Store, meaning: "Meaning | None", project: str, query: str, limit: int, filters: Filters
    ) -> list[Scored]:
        embedder = self._catch_up(store, meaning.embedder if meaning else None)
        question = read(query, store.now() if filters.as_of is None else filters.as_of, self._events.catalogue.years)
        if not question.spellings or not limit:
            return []
        collections = [each.collection(store, project, filters) for each in (self._events, self._memories)]
        led = leads(store, project, question, filters.as_of) if self.weights.graph else []
        sense, pools = gather(question, embedder, collections, led, self.weights.window, limit, self._beside)
        events, memories = rank(pools, sense, question.periods, limit, self.weights)
        found = _without_echoes(_best(store, events, memories, limit + _SPARE))
        return sorted(found, key=lambda hit: -hit.score)[:limit]

    def _catch_up(self, store: Store, embedder: Embedder | None) -> Embedder | None:
        """The embedder, if the store's vectors are its own. Another model's would give nonsense."""
        stamp = store.search.stamp()
        if stamp.edition != self._edition or stamp.events < self._events.catalogue.last:
            self._edition, self._events, self._memories = stamp.edition, Events(), MemoryIndex()
        fits = embedder is not None and embedder.name == stamp.model
        for each in (self._events, self._memories):
            each.catch_up(store, stamp, with_vectors=fits)
        return embedder if fits else None


def _best(store: Store, events: Ranked, memories: Ranked, limit: int) -> list[Scored]:
    """Only these are read from the store. Of two that score the same, the newer is first."""
    scores = np.concatenate([events.scores, memories.scores + _bonuses(memories)])
    best = np.argsort(scores, kind="stable")[::-1][:limit]
    of_events, of_memories = best[best < len(events.seqs)], best[best >= len(events.seqs)] - len(events.seqs)
    return [*_memories(store, memories, of_memories), *_events(store, events, of_events)]


def _events(store: Store, ranked: Ranked, best: NDArray[np.intp]) -> Iterator[Scored]:
    events = {event.seq: event for event in store.journal.at(ranked.seqs[best].tolist()) if event.whole}
    return (_found(events[seq], _signals(ranked, at)) for at in best if (seq := int(ranked.seqs[at])) in events)


def _memories(store: Store, ranked: Ranked, best: NDArray[np.intp]) -> Iterator[Scored]:
    memories, bonuses = store.memories.at(ranked.seqs[best].tolist()), _bonuses(ranked)
    for at in best:
        if memory := memories.get(int(ranked.seqs[at])):
            signals = _signals(ranked, at)
            signals["memory"] = 0.0 if memory.kind in EPISODES else float(bonuses[at])
            signals["feedback"] = (standing(memory) - 1) * sum(signals.values())
            yield _found(memory, signals)


def _bonuses(memories: Ranked) -> Scores:
    """One that has only part of the question gets little."""
    bonuses: Scores = MEMORY_BONUS * memories.share**3
    return bonuses


def _signals(ranked: Ranked, at: int) -> dict[str, float]:
    return {name: float(scores[at]) for name, scores in ranked.signals.items()}


def _found(item: Memory | Event, signals: dict[str, float]) -> Scored:
    return Scored(item, sum(signals.values()), {name: part for name, part in signals.items() if part})


def _without_echoes(found: list[Scored]) -> list[Scored]:
    """Words given directly are both an event and a memory. The memory stands for the two."""
    said = {(id, hit.item.text) for hit in found if isinstance(hit.item, Memory) for id in hit.item.evidence}
    return [
        hit
        for hit in found
        if not (isinstance(hit.item, Event) and hit.item.act in _GIVEN and (hit.item.id, hit.item.text) in said)
    ]
