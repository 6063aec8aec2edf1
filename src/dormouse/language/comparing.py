"""What two statements have in common, and what sets them apart: the features that `relation` weighs."""

import numpy as np

from dormouse.language.embedder import Embedder, Vectors
from dormouse.language.sentences import clauses
from dormouse.language.stance import are_rivals, is_negative, numbers, stance, values, without_values
from dormouse.language.words import content_terms, terms


def compare(old: str, new: str, embedder: Embedder | None) -> Vectors:
    """The network's features: of the whole statements, and of their two nearest clauses."""
    pairs = [(a, b) for a in clauses(old)[:6] or [old] for b in clauses(new)[:6] or [new]]
    nearest = max(pairs, key=lambda pair: share(subject(pair[0]), subject(pair[1])))
    features = [*_by_words(old, new), *_by_words(*nearest), float(is_opposed(old, new)), float(is_opposed(new, old))]
    if embedder:
        features += _by_meaning(old, new, embedder)
        features += _by_meaning(without_values(nearest[0]), without_values(nearest[1]), embedder)
    return np.array(features, dtype=np.float32)


def differences(old: str, new: str, embedder: Embedder) -> tuple[Vectors, Vectors]:
    """Each side's token vectors, weighted by how little the other side has anything like them."""
    ours, theirs = embedder.embed(old).phrasing, embedder.embed(new).phrasing
    alike = ours @ theirs.T
    return (
        10 * ours * (1 - alike.max(axis=1, initial=0))[:, None],
        10 * theirs * (1 - alike.max(axis=0, initial=0))[:, None],
    )


def _by_words(old: str, new: str) -> list[float]:
    about_old, about_new = subject(old), subject(new)
    values_old, values_new = set(values(old)), set(values(new))
    lost, gained = numbers(old) - numbers(new), numbers(new) - numbers(old)
    return [
        share(about_old, about_new),
        share(about_new, about_old),
        min(len(set(about_old) & set(about_new)), 5) / 5,
        min(len(set(about_old) - set(about_new)), 8) / 8,
        min(len(set(about_new) - set(about_old)), 8) / 8,
        share(about_old[:2], about_new),
        share(about_new[:2], about_old),
        float(bool(values_old & values_new)),
        float(bool(values_old - values_new)),
        float(bool(values_new - values_old)),
        float(bool(lost and gained)),
        float(bool(numbers(old) & numbers(new))),
        float(are_rivals(set(stance(old).favours), set(stance(new).favours))),
        float(is_negative(old)),
        float(is_negative(new)),
    ]


def _by_meaning(old: str, new: str, embedder: Embedder) -> list[float]:
    a, b = embedder.embed(old), embedder.embed(new)
    if not len(a.tokens) or not len(b.tokens):
        return [0.0] * 5
    alike = a.tokens @ b.tokens.T
    ours, theirs = alike.max(axis=1), alike.max(axis=0)
    return [
        float(a.vector @ b.vector),
        float(ours.mean()),
        float(theirs.mean()),
        float(ours.min()),
        float(theirs.min()),
    ]


def subject(text: str) -> list[str]:
    return content_terms(without_values(text))


def share(ours: list[str], theirs: list[str]) -> float:
    return len(set(ours) & set(theirs)) / len(ours) if ours else 0.0


def is_opposed(old: str, new: str) -> bool:
    """Whether the newer rejects something that the older names and does not reject."""
    held = set(content_terms(old)) - {term for phrase in stance(old).rejects for term in terms(phrase)}
    return any(held.issuperset(named) for phrase in stance(new).rejects if (named := content_terms(phrase)))
