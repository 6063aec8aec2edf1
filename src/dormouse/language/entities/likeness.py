"""Votes for a name's type from what it is like: other names, their sentences, and the user's descriptions."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from dormouse.language.embedder import Embedder
from dormouse.language.entities import features
from dormouse.language.entities.cues import Vote
from dormouse.language.entities.spotting import Spot
from dormouse.language.entities.types import BUILT_IN, PROJECT, TOOL
from dormouse.language.entities.vectors import kept, sentence_vectors
from dormouse.language.weights import committee_for, dense, softmax

_CONTEXTS = 4
_CONTEXT_WEIGHT = 3.5
_SPELLING_WEIGHT = 3.5
_TOPIC_WEIGHT = 25.0
_NOUN_SHARE = 0.5


def by_context(spots: Sequence[Spot], is_surely_a_name: bool, embedder: Embedder | None) -> Iterator[Vote]:
    """By the part that the name plays in its sentences."""
    windows = dict.fromkeys((found.before, found.after) for found in spots if (found.before + found.after).strip(" ."))
    (weights,), built_in = committee_for("names", embedder)
    if rows := [features.of_context(*window, built_in) for window in list(windows)[:_CONTEXTS]]:
        odds = softmax(dense(np.array(rows), weights, "context"))
        above_chance = np.maximum(odds.mean(axis=0) - 1 / len(features.CONTEXT_LABELS), 0)
        scale = _CONTEXT_WEIGHT * math.sqrt(len(rows))
        votes = zip(features.CONTEXT_LABELS, (scale * above_chance).tolist(), strict=True)
        yield from (vote for vote in votes if vote[0] != features.WORD or not is_surely_a_name)


def by_spelling(name: str, is_sure: bool, embedder: Embedder | None) -> Iterator[Vote]:
    """An ordinary word that is surely a name is most often that of software."""
    (weights,), built_in = committee_for("names", embedder)
    odds = softmax(dense(features.of_spelling(name, built_in), weights, "spelling"))
    for label, weight in zip(features.SPELLING_LABELS, (_SPELLING_WEIGHT * odds).tolist(), strict=True):
        if label == features.WORD and is_sure and " " not in name:
            label, weight = features.SOFTWARE, weight * _NOUN_SHARE
        yield from ((type, weight) for type in ((TOOL, PROJECT) if label == features.SOFTWARE else (label,)))


def by_topic(spots: Sequence[Spot], types: Mapping[str, str], embedder: Embedder) -> Iterator[Vote]:
    """For a type that has only the user's description: by how much nearer that is than any other."""
    if not (described := [type for type in types if types[type] != BUILT_IN.get(type)]):
        return
    texts = [f"{type}: {description}" for type, description in types.items()]
    descriptions = kept(embedder, "\n".join(texts), lambda: sentence_vectors(texts, embedder))
    contexts = sentence_vectors([found.before + found.text + found.after for found in spots[:_CONTEXTS]], embedder)
    likeness = dict(zip(types, (contexts @ descriptions.T).mean(axis=0).tolist(), strict=True))
    best, second = sorted(likeness, key=likeness.__getitem__, reverse=True)[:2]
    if best in described:
        yield best, min(4, _TOPIC_WEIGHT * (likeness[best] - likeness[second]))
