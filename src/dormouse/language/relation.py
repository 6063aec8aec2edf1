"""How a new statement bears on an older one.

Similarity cannot tell: "pnpm, not npm" is nearer to its opposite than to a rewording. Plain cases are decided by their
subjects, values and stances. The rest go to small networks, trained on the model-labelled pairs in `training/`. In a
large store nearly all look-alikes are both true, so what the networks say counts only where the words bear it out.
"""

import re
from enum import Enum, auto
from itertools import pairwise

import numpy as np

from dormouse.language.comparing import compare, differences, is_opposed, share, subject
from dormouse.language.embedder import Embedder, Vectors
from dormouse.language.sentences import clauses
from dormouse.language.speech import wording
from dormouse.language.stance import are_rivals, is_negative, is_tool, is_value, numbers, stance
from dormouse.language.weights import Weights, bagged, committee_for, dense, softmax
from dormouse.language.words import content_terms, terms

LABELS = ("same", "replaces", "apart")
SURE_SAME = 0.7
# By how many plain signs agree: a change is announced, the old value is refused, the subject is shared.
SURE_REPLACES = (0.87, 0.68, 0.5)
MAYBE_REPLACES = (0.77, 0.5, 0.35)

_CHANGE = re.compile(
    r"\b(?:now|moved|moving|switch(?:ed|ing)|migrated|changed|any ?more|no longer|these days|as of|scratch that"
    r"|(?:is|are|was|being|been) (?:dead|gone|out|retired|replaced|renamed)|(?:down|up|back) to|we dropped|done with"
    r"|took over|has to (?:shift|move)|(?:since|from) \d{4})\b",
    re.IGNORECASE,
)
_ORDER = re.compile(r"\b(?:before|after|over|than|then|from|into)\b", re.IGNORECASE)
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
_LABEL = re.compile(r"(?<=\w )[A-HJ-Z]\b")  # The A of "service A".
# Words that frame a statement without saying what it is about.
_FILLER = frozenset(
    content_terms(
        """use always never prefer like want run repo repository project codebase team move switch migrate change
        instead longer anymore actually going forward future remember rather stop avoid everywhere everything
        told tell said say already remind time times earlier fine allowed need touch edit modify"""
    )
)


class Relation(Enum):
    SAME = auto()
    REPLACES = auto()
    UNCLEAR = auto()
    APART = auto()


def relate(old: str, new: str, embedder: Embedder | None) -> Relation:
    before, after = set(_about(old)), set(_about(new))
    if _restates(old, new):
        return Relation.SAME
    if _contradicts(old, new):
        return Relation.REPLACES
    shared = len(before & after)
    closeness = shared / max(1, min(len(before), len(after)))
    is_dropped = bool(stance(new).refused_words & set(stance(old).favours))
    is_announced = announces_change(new)
    if not (shared or is_dropped or not before or not after):
        return Relation.APART
    if closeness < 0.2 and not (is_announced or is_dropped) and before and after:
        return Relation.APART
    same, replaces = _chances(old, new, embedder)
    if same >= SURE_SAME and could_be_same(old, new):
        return Relation.SAME
    if _is_about_a_sibling(old, new) and not is_announced:
        return Relation.APART
    if _is_another_job(old, new) and not is_dropped:
        return Relation.APART
    signs = is_announced + is_dropped + (closeness >= 0.5)
    # Two rules can name two things side by side. Only numbers, rivals and opposites plainly exclude each other.
    is_exclusive = is_announced or is_dropped or _has_new_number(old, new) or is_negative(old) != is_negative(new)
    if replaces >= SURE_REPLACES[min(signs, 2)] and is_exclusive:
        return Relation.REPLACES
    is_added = is_negative(old) and is_negative(new) and not is_exclusive
    return Relation.UNCLEAR if replaces >= MAYBE_REPLACES[min(signs, 2)] and not is_added else Relation.APART


def announces_change(text: str) -> bool:
    return bool(_CHANGE.search(text))


def could_be_same(old: str, new: str) -> bool:
    """Statements are never one if the newer brings something of its own, or if they take opposite sides."""
    known, about = set(terms(old)), _about(new)
    brought = [value for value in stance(new).favours if not known.issuperset(terms(value))]
    gained, lost = set(about) - known, set(_about(old)) - set(terms(new))
    is_swapped = bool(gained and lost) and (len(gained) > 0.4 * len(about) or max(len(gained), len(lost)) == 1)
    has_new_name = any(not known.issuperset(terms(name)) for name in _NAME.findall(new))
    is_fresh = len(gained) > max(2, 0.4 * len(about)) or is_swapped or has_new_name or _is_about_a_sibling(old, new)
    is_negated = is_negative(old) != is_negative(new) and not (stance(old).favours and stance(new).favours)
    is_reordered = set(_about(old)) == set(about) and _about(old) != about and bool(_ORDER.search(new))
    has_other_lead = bool(about) and about[0] not in known and not set(_about(old)[:1]) <= set(about)
    is_fresh = is_fresh or (has_other_lead and not set(stance(old).favours) & set(stance(new).favours))
    is_crossed = is_opposed(old, new) or is_opposed(new, old)
    return not (brought or numbers(new) - numbers(old) or is_fresh or is_negated or is_reordered or is_crossed)


def remainder(old: str, new: str) -> str:
    """Where the older gives numbers for several things and the newer changes one: the older, with that one struck."""
    stated = [clause for clause in clauses(old) if numbers(clause) - numbers(new) and subject(clause)]
    struck = [clause for clause in clauses(old) if numbers(clause) and numbers(clause) <= numbers(new)]
    changes = [clause for clause in clauses(new) if numbers(clause) - numbers(old)]
    if not struck and len(stated) > len(changes) == 1:
        shares = sorted((share(subject(clause), subject(changes[0])), clause) for clause in stated)
        struck = [shares[-1][1]] if shares[-1][0] > shares[-2][0] else []
    if len(struck) != 1 or len(changes) != 1 or not set(stated) - set(struck):
        return ""
    return old.replace(struck[0], re.sub(r"\d(?:[\w.:]*\w)?", "[since changed]", struck[0]))


def _about(text: str) -> list[str]:
    return [*(term for term in subject(text) if term not in _FILLER), *_LABEL.findall(text)]


def _is_about_a_sibling(old: str, new: str) -> bool:
    """Whether each puts a word of its own before the same word, as "unit tests" and "integration tests" do."""
    before, after = _about(old), _about(new)

    def qualified(own: list[str], other: list[str]) -> set[str]:
        return {noun for word, noun in pairwise(own) if word not in other and noun in other}

    is_minimal = len(set(before) - set(after)) == len(set(after) - set(before)) == 1
    has_other_label = set(_LABEL.findall(old)) != set(_LABEL.findall(new))
    return has_other_label or (is_minimal and bool(qualified(before, after) & qualified(after, before)))


def _restates(old: str, new: str) -> bool:
    """The plain cases: the same words, or the same choice about the same thing."""
    before, after = stance(old), stance(new)
    if terms(old) == terms(new):
        return True
    if not could_be_same(old, new):
        return False
    is_same_choice = any(map(is_value, before.refused_words & after.refused_words))
    if not is_same_choice and set(before.favours) != set(after.favours):
        return False
    about_old, about_new = set(_about(old)), set(_about(new))
    return (about_old == about_new and bool(about_old or after.favours)) or (
        is_same_choice and (about_new <= about_old or not about_old)
    )


def _contradicts(old: str, new: str) -> bool:
    """The plain cases, which need no judgement: on one subject, the opposite, or another value."""
    before, after = stance(old), stance(new)
    about_old, about_new = set(_about(old)), set(_about(new))
    is_same_subject = about_new <= about_old or about_old <= about_new
    is_announced = announces_change(new)
    if is_negative(old) != is_negative(new) and set(content_terms(old)) - _FILLER == set(content_terms(new)) - _FILLER:
        return True
    if after.refused_words & set(before.favours) or are_rivals(set(before.favours), set(after.favours)):
        return about_old == about_new or (is_same_subject and is_announced) or (not about_new and bool(after.rejects))
    if is_announced and is_negative(old) != is_negative(new) and len(about_new) > 1 and about_new <= about_old:
        return True
    is_same_thing = about_old == about_new or (about_new < about_old and is_announced)
    return _has_new_number(old, new) and len(about_new) > 1 and is_same_thing


def _has_new_number(old: str, new: str) -> bool:
    return bool(numbers(old) - numbers(new) and numbers(new) - numbers(old))


def _is_another_job(old: str, new: str) -> bool:
    """Whether each names a well-known tool, and the two are no rivals, as a linter and a type checker are not."""
    ours, theirs = (set(filter(is_tool, stance(text).favours)) for text in (old, new))
    return bool(ours and theirs) and ours.isdisjoint(theirs) and not are_rivals(ours, theirs)


def _chances(old: str, new: str, embedder: Embedder | None) -> tuple[float, float]:
    """That the newer says the same, and that it replaces the older."""
    committee, embedder = committee_for("pair", embedder)
    features, sides = compare(old, new, embedder), differences(old, new, embedder) if embedder else ()
    same, replaces, _ = np.mean([_weigh(features, wording(new), sides, weights) for weights in committee], axis=0)
    return same, replaces


def _weigh(features: Vectors, said: list[int], sides: tuple[Vectors, ...], weights: Weights) -> Vectors:
    peaks = (
        dense(tokens, weights, side).max(axis=0, initial=0) for tokens, side in zip(sides, ("old", "new"), strict=False)
    )
    hidden = np.maximum(dense(np.concatenate([features, bagged(said, weights), *peaks]), weights, "hidden"), 0)
    return softmax(dense(hidden, weights, "labels"))
