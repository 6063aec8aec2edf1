"""The embedder, with each project's stored vectors held in memory and kept up to date."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from dormouse.language.embedder import Embedder, Embedding, Vectors, unpack
from dormouse.store import Store

_PAGE = 20_000


@dataclass(slots=True)
class _EventVectors:
    """Kept as the bytes that the store holds, which is a quarter of their size as floats."""

    last: int = 0
    pages: list[tuple[NDArray[np.int64], NDArray[np.int8], Vectors]] = field(default_factory=list)


@dataclass(slots=True)
class _MemoryVectors:
    """One row for each facet of a memory: first its claim, then each of its situations."""

    rows: Vectors
    owners: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    is_claim: NDArray[np.bool_] = field(default_factory=lambda: np.zeros(0, np.bool_))
    is_live: NDArray[np.bool_] = field(default_factory=lambda: np.zeros(0, np.bool_))
    last: int = 0
    position: int = -1


@dataclass(frozen=True, slots=True)
class Nearness:
    """Cosines between a text and one memory."""

    claim: float = 0.0
    situation: float = 0.0


class Meaning:
    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder
        self._events: dict[str, _EventVectors] = {}
        self._memories: dict[str, _MemoryVectors] = {}

    def near_events(self, store: Store, project: str, text: str, limit: int, also: Iterable[int]) -> dict[int, float]:
        """Cosines by seq, for the nearest events and for those of `also` that have a vector."""
        query = self.embedder.embed(text).vector
        pages = self._event_vectors(store, project, len(query)).pages if self._fits(store) else []
        if not pages:
            return {}
        seqs = np.concatenate([owners for owners, _, _ in pages])
        cosines = np.concatenate([(rows @ query) / lengths for _, rows, lengths in pages])
        chosen = np.union1d(_top(cosines, limit), np.flatnonzero(np.isin(seqs, list(also))))
        return dict(zip(seqs[chosen].tolist(), cosines[chosen].tolist(), strict=True))

    def near_memories(
        self, store: Store, project: str, texts: list[str], limit: int, also: Iterable[int], *, only_live: bool = True
    ) -> dict[int, Nearness]:
        """For the memories nearest to any of the texts, and for those of `also` that have vectors."""
        if not self._fits(store):
            return {}
        queries = np.stack([self.embedder.embed(text).vector for text in texts])
        held = self._memory_vectors(store, project, queries.shape[1])
        cosines = np.max([held.rows @ query for query in queries], axis=0)
        ranked = np.where(held.is_live | (not only_live), cosines, -1)
        nearest = [row for row in _top(ranked, limit) if ranked[row] > -1]
        found: dict[int, Nearness] = {}
        for row in np.flatnonzero(np.isin(held.owners, [*held.owners[nearest], *also])):
            seq, cosine = int(held.owners[row]), float(cosines[row])
            so_far = found.get(seq, Nearness())
            is_claim = held.is_claim[row]
            found[seq] = Nearness(cosine) if is_claim else Nearness(so_far.claim, max(so_far.situation, cosine))
        return found

    def _fits(self, store: Store) -> bool:
        """Another model's vectors would give nonsense. Keywords serve until they are rebuilt."""
        return store.vectors.model == self.embedder.name

    def _event_vectors(self, store: Store, project: str, width: int) -> _EventVectors:
        held = self._events.setdefault(project, _EventVectors())
        while found := store.vectors.of_events(project, held.last, _PAGE):
            owners = np.array([row["event"] for row in found], np.int64)
            rows = np.frombuffer(b"".join(row["vector"] for row in found), np.int8).reshape(-1, width)
            if held.pages and len(held.pages[-1][0]) + len(owners) <= _PAGE:
                earlier = held.pages.pop()
                owners, rows = np.concatenate([earlier[0], owners]), np.concatenate([earlier[1], rows])
            held.pages.append((owners, rows, np.linalg.norm(rows.astype(np.float32), axis=1)))
            held.last = found[-1]["seq"]
        return held

    def _memory_vectors(self, store: Store, project: str, width: int) -> _MemoryVectors:
        held = self._memories.setdefault(project, _MemoryVectors(np.zeros((0, width), np.float32)))
        if found := store.vectors.of_memories(project, held.last):
            counts = [len(row["facets"]) // width for row in found]
            owners = np.repeat([row["memory"] for row in found], counts)
            kept = ~np.isin(held.owners, owners)
            held.rows = np.concatenate([held.rows[kept], unpack(b"".join(row["facets"] for row in found), width)])
            held.owners = np.concatenate([held.owners[kept], owners])
            held.is_claim = np.concatenate([held.is_claim[kept], *(np.arange(count) == 0 for count in counts)])
            held.last = found[-1]["seq"]
        position = store.audit.position()
        if found or position != held.position:
            held.is_live = np.isin(held.owners, store.vectors.live_memories(project))
            held.position = position
        return held


def pack_tokens(embeddings: list[Embedding]) -> bytes:
    """One bit a dimension, which is enough to tell which word is nearest."""
    return np.packbits(np.concatenate([embedding.tokens for embedding in embeddings]) > 0).tobytes()


def _top(scores: Vectors, limit: int) -> NDArray[np.intp]:
    return np.argpartition(-scores, limit)[:limit] if len(scores) > limit else np.arange(len(scores))
