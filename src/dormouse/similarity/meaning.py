"""The embedder, with the vectors of each project's memories held in memory and kept up to date."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import log
from string import punctuation

import numpy as np
from numpy.typing import NDArray

from dormouse.embeddings.embedder import Embedder, Embedding, Vectors, pack, unit, unpack
from dormouse.store import Store
from dormouse.text.words import FUNCTION_WORDS

_CLAIM, _CUE = 0, 1
_SITUATION_WEIGHT = 0.7
_MOST_TOKENS = 256
_MOST_QUOTABLE = 4
_SIGN_COSINE = 0.8  # Between a vector and its own signs.
_WITHOUT_TOKENS = 2.0  # An endpoint gives none. Their score is usually about as large as the cosine.
_LEAST_WEIGHT = 12.0  # About two rare words. One word alone, however well it matches, is weak evidence.


@dataclass(slots=True)
class _MemoryVectors:
    """One facet of each memory: its claim, or its claim together with its situations. Hooks need only the second."""

    columns: Vectors  # One for each memory. They are scanned in half the time that rows would take.
    owners: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    is_live: NDArray[np.bool_] = field(default_factory=lambda: np.zeros(0, np.bool_))
    is_quotable: NDArray[np.bool_] = field(default_factory=lambda: np.zeros(0, np.bool_))
    last: int = 0
    position: int = -1


class Meaning:
    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder
        self._memories: dict[tuple[str, int], _MemoryVectors] = {}
        self._rarity: dict[int, float] = {}

    def near_memories(
        self, store: Store, project: str, text: str, limit: int, also: Iterable[int], *, only_live: bool = True
    ) -> dict[int, float]:
        """Cosines with their claims, by seq, for the nearest memories and for those of `also` that have a vector."""
        return self._nearest(store, project, text, _CLAIM, limit, also, only_live=only_live) if self.fits(store) else {}

    def cue_scores(
        self, store: Store, project: str, prompt: str, limit: int, also: Iterable[int], ordinary: list[str]
    ) -> dict[int, float]:
        """The cosine with claim and situations, plus the weighted mean of each word's nearest match."""
        cosines = self._nearest(store, project, prompt, _CUE, limit, also, only_live=True)
        query, weights = self.embedder.embed_query(prompt).tokens, self._rarities(prompt, ordinary)
        if not len(query):
            return {seq: _WITHOUT_TOKENS * cosine for seq, cosine in cosines.items()}
        query, weights = query[weights > 0], weights[weights > 0] / max(float(weights.sum()), _LEAST_WEIGHT)
        tokens = store.vectors.memory_tokens(cosines)
        nearness = _nearest_words(query, list(tokens.values())) @ weights
        return {seq: cosines[seq] + near for seq, near in zip(tokens, nearness.tolist(), strict=True)}

    def fits(self, store: Store) -> bool:
        """Another model's vectors would give nonsense. Keywords serve until they are rebuilt."""
        return store.vectors.model == self.embedder.name

    def _nearest(
        self, store: Store, project: str, text: str, facet: int, limit: int, also: Iterable[int], *, only_live: bool
    ) -> dict[int, float]:
        query = self.embedder.embed_query(text).vector
        held = self._memory_vectors(store, project, facet, len(query))
        cosines = query @ held.columns
        rows = np.flatnonzero(held.is_live | (not only_live))
        quotable = np.flatnonzero(held.is_quotable & (facet == _CUE))  # Apart, so that they crowd out no live one.
        best = np.union1d(rows[_top(cosines[rows], limit)], quotable[_top(cosines[quotable], _MOST_QUOTABLE)])
        chosen = np.union1d(best, np.flatnonzero(np.isin(held.owners, list(also))))
        return dict(zip(held.owners[chosen].tolist(), cosines[chosen].tolist(), strict=True))

    def _rarities(self, text: str, ordinary: list[str]) -> Vectors:
        """A token counts by how rare it is in ordinary prompts. Grammar, digits and punctuation do not count."""
        pieces = self.embedder.pieces
        if not self._rarity:
            counts = Counter(piece for prompt in ordinary for piece in set(pieces(prompt)))
            self._rarity = {piece: log(len(ordinary) / (count + 1)) for piece, count in counts.items()}
            grammar = map(pieces, (*FUNCTION_WORDS, *punctuation, *map(str, range(100))))
            self._rarity |= {spelling[0]: 0.0 for spelling in grammar if len(spelling) == 1}
        return np.array([self._rarity.get(piece, log(len(ordinary))) for piece in pieces(text)], np.float32)

    def _memory_vectors(self, store: Store, project: str, facet: int, width: int) -> _MemoryVectors:
        key = f"{project} {store.database.fact('regrouped')}", facet  # A merge or a split moves memories.
        held = self._memories.setdefault(key, _MemoryVectors(np.zeros((width, 0), np.float32)))
        if found := store.vectors.of_memories(project, held.last):
            owners = np.array([row["memory"] for row in found], np.int64)
            new = unpack(b"".join(row["facets"][facet * width :][:width] for row in found), width)
            kept = ~np.isin(held.owners, owners)
            held.columns = np.ascontiguousarray(np.hstack([held.columns.compress(kept, axis=1), new.T]))
            held.owners = np.concatenate([held.owners[kept], owners])
            held.last = found[-1]["seq"]
        position = store.audit.position()
        if found or position != held.position:
            held.is_live = np.isin(held.owners, store.vectors.live_memories(project))
            held.is_quotable = np.isin(held.owners, store.vectors.quotable_memories(project))
            held.position = position
        return held


def pack_memory(claim: Embedding, situations: list[Embedding]) -> tuple[bytes, bytes]:
    """Its two vectors, and its tokens at one bit a dimension, which is enough to tell which word is nearest."""
    cue = unit(claim.vector + _SITUATION_WEIGHT * sum(situation.vector for situation in situations))
    tokens = np.concatenate([claim.tokens, *(situation.tokens for situation in situations)])[:_MOST_TOKENS]
    return pack(np.stack([claim.vector, cue])), np.packbits(tokens > 0).tobytes()


def _nearest_words(query: Vectors, memories: list[bytes]) -> Vectors:
    """For each memory's packed tokens, how near the nearest is to each of the query's."""
    width = query.shape[1]
    bits = np.unpackbits(np.frombuffer(b"".join(memories), np.uint8)).reshape(-1, width).astype(np.float32)
    counts = np.array([len(packed) * 8 // width for packed in memories], np.intp)
    sums = np.full((len(memories), len(query)), -np.inf, np.float32)
    sums[counts > 0] = np.maximum.reduceat(bits @ query.T, (counts.cumsum() - counts)[counts > 0])
    nearness: Vectors = np.maximum((2 * sums - query.sum(axis=1)) / (_SIGN_COSINE * width**0.5), 0)
    return nearness


def _top(scores: Vectors, limit: int) -> NDArray[np.intp]:
    return np.argpartition(-scores, limit)[:limit] if len(scores) > limit else np.arange(len(scores))
