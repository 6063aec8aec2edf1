"""Comparing texts word by word: each word's vector is kept at one bit a dimension."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from dormouse.language.embedder import Embedding, Vectors, unit
from dormouse.language.words import content_terms
from dormouse.search.arrays import Scores

WordSigns = NDArray[np.uint8]  # A row for each word.

_DIMENSIONS = 192  # All 384 ranked no better, and 128 ranked worse.
_MOST_WORDS = 64
_SIGN_COSINE = 0.8  # Between a vector and its own signs.
# Each word's vector also holds its sentence's topic. Taking half of that from the question's words lets each look for
# itself.
_TOPIC = 0.5


def pack_words(embedding: Embedding, words: list[str]) -> bytes:
    """Grammar is left out, and a word's pieces and repeats share one vector: 15 rows for a turn of 39 tokens."""
    vectors = _pooled(embedding.tokens, words)[1][:_MOST_WORDS]
    return np.packbits(vectors[:, : _kept(len(embedding.vector))] > 0).tobytes()


def unpack_words(data: bytes, width: int, *, is_whole: bool = False) -> WordSigns:
    """A memory's are stored whole, for recall."""
    kept = _kept(width) // 8
    return np.frombuffer(data, np.uint8).reshape(-1, width // 8 if is_whole else kept)[:, :kept]


def term_vectors(embedding: Embedding, words: list[str], terms: list[str]) -> Vectors:
    """A row for each of a question's terms; of zeros if the model had no word for it."""
    own, vectors = _pooled(embedding.tokens, words)
    vectors -= _TOPIC * np.outer(vectors @ embedding.vector, embedding.vector)
    kept = _kept(len(embedding.vector))
    rows = dict(zip(own, unit(vectors[:, :kept]), strict=True))
    return np.array([rows.get(term, np.zeros(kept)) for term in terms], np.float32).reshape(-1, kept)


def nearest_words(terms: Vectors, texts: list[WordSigns]) -> Scores:
    """For each text, which has words, and each term: the cosine with the text's nearest word."""
    ones = np.unpackbits(np.concatenate(texts), axis=1).astype(np.float32)
    starts = np.cumsum([0, *map(len, texts[:-1])])
    best: Scores = 2 * np.maximum.reduceat(ones @ terms.T, starts) - terms.sum(axis=1)
    return best / np.float32(_SIGN_COSINE * np.sqrt(terms.shape[1]))


def _pooled(tokens: Vectors, words: list[str]) -> tuple[list[str], Vectors]:
    terms = list(map(_term, words))
    rows = {term: row for row, term in enumerate(dict.fromkeys(filter(None, terms)))}
    if not rows:
        return [], tokens[:0]
    belongs = np.arange(len(rows))[:, None] == np.array([rows.get(term, -1) for term in terms])
    return list(rows), belongs.astype(np.float32) @ tokens


@lru_cache(maxsize=8192)
def _term(word: str) -> str:
    return "" if word == "[unk]" else next(iter(content_terms(word)), "")


def _kept(width: int) -> int:
    return min(_DIMENSIONS, width // 8 * 8)
