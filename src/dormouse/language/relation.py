"""How a new statement bears on an older one.

Similarity cannot tell: "pnpm, not npm" is nearer to its opposite than to a rewording. So a small network, trained on
the model-labelled pairs in `training/`, weighs their subjects, values and stances, and plain checks bound what it says.
"""

import re
from enum import Enum, auto

import numpy as np

from dormouse.language import models
from dormouse.language.embedder import Embedder, Vectors
from dormouse.language.sentences import clauses
from dormouse.language.speech import wording
from dormouse.language.stance import are_rivals, is_negative, numbers, stance, values, without_values
from dormouse.language.weights import Weights, bagged, dense, load_committee, softmax
from dormouse.language.words import content_terms, terms

LABELS = ("same", "replaces", "apart")
SURE_SAME = 0.8
SURE_REPLACES = 0.8
MAYBE_REPLACES = 0.55

_CHANGE = re.compile(
    r"\b(?:now|moved|switched|migrated|changed|instead|any ?more|no longer|these days)\b", re.IGNORECASE
)
# Words that frame a statement without saying what it is about.
_FILLER = frozenset(
    content_terms(
        """use always never prefer like want run repo repository project codebase team move switch migrate change
        instead longer anymore actually going forward future remember rather stop avoid everywhere everything"""
    )
)


class Relation(Enum):
    SAME = auto()
    REPLACES = auto()
    UNCLEAR = auto()
    APART = auto()


def relate(old: str, new: str, embedder: Embedder | None) -> Relation:
    if terms(old) == terms(new):
        return Relation.SAME
    if _contradicts(old, new):
        return Relation.REPLACES
    if embedder and embedder.name != models.NAME:
        embedder = None
    committee = load_committee(f"pair-{'model' if embedder else 'words'}")
    features, sides = compare(old, new, embedder), differences(old, new, embedder) if embedder else ()
    same, replaces, _ = np.mean([_weigh(features, wording(new), sides, weights) for weights in committee], axis=0)
    if same >= SURE_SAME and could_be_same(old, new):
        return Relation.SAME
    if replaces >= MAYBE_REPLACES and _share(_subject(new), _subject(old)):
        return Relation.REPLACES if replaces >= SURE_REPLACES else Relation.UNCLEAR
    return Relation.APART


def _weigh(features: Vectors, said: list[int], sides: tuple[Vectors, ...], weights: Weights) -> Vectors:
    peaks = (
        dense(tokens, weights, side).max(axis=0, initial=0) for tokens, side in zip(sides, ("old", "new"), strict=False)
    )
    hidden = np.maximum(dense(np.concatenate([features, bagged(said, weights), *peaks]), weights, "hidden"), 0)
    return softmax(dense(hidden, weights, "labels"))


def _contradicts(old: str, new: str) -> bool:
    """The plain cases, which need no judgement: on one subject, the opposite, or another value."""
    before, after = stance(old), stance(new)
    about_old, about_new = (set(_subject(text)) - _FILLER for text in (old, new))
    is_same_subject = about_new <= about_old or about_old <= about_new
    is_announced = bool(_CHANGE.search(new))
    if is_negative(old) != is_negative(new) and set(content_terms(old)) - _FILLER == set(content_terms(new)) - _FILLER:
        return True
    if after.refused_words & set(before.favours) or are_rivals(set(before.favours), set(after.favours)):
        return about_old == about_new or (is_same_subject and is_announced) or (not about_new and bool(after.rejects))
    has_new_number = bool(numbers(old) - numbers(new) and numbers(new) - numbers(old))
    return (
        has_new_number and len(about_new) > 1 and (about_old == about_new or (about_new < about_old and is_announced))
    )


def could_be_same(old: str, new: str) -> bool:
    """Statements are never one if the newer brings a value of its own, or if they take opposite sides."""
    known = set(terms(old))
    brought = [value for value in stance(new).favours if not known.issuperset(terms(value))]
    is_negated = is_negative(old) != is_negative(new) and set(content_terms(old)) == set(content_terms(new))
    return not (brought or numbers(new) - numbers(old) or is_negated or _opposed(old, new) or _opposed(new, old))


def remainder(old: str, new: str) -> str:
    """Where the older gives numbers for several things and the newer changes one: the older, with that one struck."""
    stated = [clause for clause in clauses(old) if numbers(clause) - numbers(new) and _subject(clause)]
    struck = [clause for clause in clauses(old) if numbers(clause) and numbers(clause) <= numbers(new)]
    changes = [clause for clause in clauses(new) if numbers(clause) - numbers(old)]
    if not struck and len(stated) > len(changes) == 1:
        shares = sorted((_share(_subject(clause), _subject(changes[0])), clause) for clause in stated)
        struck = [shares[-1][1]] if shares[-1][0] > shares[-2][0] else []
    if len(struck) != 1 or len(changes) != 1 or not set(stated) - set(struck):
        return ""
    return old.replace(struck[0], re.sub(r"\d(?:[\w.:]*\w)?", "[since changed]", struck[0]))


def compare(old: str, new: str, embedder: Embedder | None) -> Vectors:
    """The network's features: of the whole statements, and of their two nearest clauses."""
    pairs = [(a, b) for a in clauses(old)[:6] or [old] for b in clauses(new)[:6] or [new]]
    nearest = max(pairs, key=lambda pair: _share(_subject(pair[0]), _subject(pair[1])))
    features = [*_by_words(old, new), *_by_words(*nearest), float(_opposed(old, new)), float(_opposed(new, old))]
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
    about_old, about_new = _subject(old), _subject(new)
    values_old, values_new = set(values(old)), set(values(new))
    lost, gained = numbers(old) - numbers(new), numbers(new) - numbers(old)
    return [
        _share(about_old, about_new),
        _share(about_new, about_old),
        min(len(set(about_old) & set(about_new)), 5) / 5,
        min(len(set(about_old) - set(about_new)), 8) / 8,
        min(len(set(about_new) - set(about_old)), 8) / 8,
        _share(about_old[:2], about_new),
        _share(about_new[:2], about_old),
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


def _subject(text: str) -> list[str]:
    return content_terms(without_values(text))


def _share(ours: list[str], theirs: list[str]) -> float:
    return len(set(ours) & set(theirs)) / len(ours) if ours else 0.0


def _opposed(old: str, new: str) -> bool:
    """Whether the newer rejects something that the older names and does not reject."""
    held = set(content_terms(old)) - {term for phrase in stance(old).rejects for term in terms(phrase)}
    return any(held.issuperset(named) for phrase in stance(new).rejects if (named := content_terms(phrase)))
