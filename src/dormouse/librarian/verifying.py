"""Checking a model's claim against the events that it cites."""

import re
from itertools import pairwise

from dormouse.language.authorship import own_sentences
from dormouse.language.sentences import addresses_an_ai, prose
from dormouse.language.stance import is_negative, stance, values
from dormouse.language.words import overlap, terms
from dormouse.model.journal import SPOKEN, Event, Origin

_SUPPORTED = 0.6
_PROPER_NAME = re.compile(r"(?<=[\w,] )[A-Z]\w+")


def statement_behind(claim: str, event: Event) -> str | None:
    """The speaker's own sentence or two that say what the claim says, if there are any."""
    if event.origin not in SPOKEN:
        return None
    sentences = prose(event.text) if event.origin is Origin.AGENT else own_sentences(event.text)
    passages = [*sentences, *map(" ".join, pairwise(sentences))]
    best = max(passages, key=lambda passage: overlap(claim, passage), default="")
    is_supported = overlap(claim, best) >= _SUPPORTED and not best.endswith("?") and not addresses_an_ai(best)
    return best if is_supported and _takes_the_same_side(claim, best) else None


def names_only_what_was_seen(text: str, events: list[Event]) -> bool:
    """No number, path or name may be invented, or come from a tool's output alone."""
    seen = {term for event in events for term in terms(event.whole if event.origin in SPOKEN else event.target)}
    return all(seen.issuperset(terms(value)) for value in (*values(text), *_PROPER_NAME.findall(text)))


def _takes_the_same_side(claim: str, passage: str) -> bool:
    ours, theirs = stance(claim), stance(passage)
    if ours.refused_words & set(theirs.favours) or theirs.refused_words & set(ours.favours):
        return False
    return is_negative(claim) == is_negative(passage) or bool(set(ours.favours) & set(theirs.favours))
