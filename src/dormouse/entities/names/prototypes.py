"""Typing the words between two names by their likeness to prototype sentences, with the names masked."""

import re
from dataclasses import dataclass, replace
from functools import cache

from dormouse.embeddings.embedder import Embedder, Vectors
from dormouse.entities.names.contract import NameLink
from dormouse.entities.names.lexicon import sections
from dormouse.entities.names.phrases import LinkPhrase
from dormouse.entities.names.vectors import kept
from dormouse.model.entity_types import BUILT_IN

_NONE = "none"
_LEAST_LIKENESS = 0.7  # Below this, unrelated verbs are about as common as paraphrases.
_SAME_WORDS = 0.95  # The confidence of a match in a prototype's own words.


@dataclass(frozen=True, slots=True)
class _Prototype:
    type: str
    phrase: LinkPhrase
    is_reversed: bool  # The object comes first.
    subjects: frozenset[str]
    objects: frozenset[str]

    def allows(self, subject: str, object: str) -> bool:
        ends = ((subject, self.subjects), (object, self.objects))
        return all(type in allowed or ("*" in allowed and type not in BUILT_IN) for type, allowed in ends)


@dataclass(frozen=True, slots=True)
class Match:
    type: str
    is_reversed: bool
    score: float

    def relation(self, first: str, second: str, sentence: str, passage: int) -> NameLink:
        subject, object = (second, first) if self.is_reversed else (first, second)
        return NameLink(subject, self.type, object, sentence, passage, self.score)


def match(phrase: LinkPhrase, first: str, second: str, embedder: Embedder | None) -> Match | None:
    """The link that a phrase states between names of these types: by a prototype's words, or else by its meaning."""
    if active := phrase.active():
        found = match(active, second, first, embedder)
        return found and replace(found, is_reversed=not found.is_reversed)

    def fits(prototype: _Prototype) -> bool:
        return prototype.allows(*((second, first) if prototype.is_reversed else (first, second)))

    if worded := [prototype for prototype in _prototypes() if phrase.is_worded_like(prototype.phrase)]:
        best, score = max(worded, key=lambda p: (fits(p) or p.type == _NONE, len(p.phrase.masked))), _SAME_WORDS
    elif embedder and phrase.is_simple and any(map(fits, _prototypes())):
        vector = embedder.embed(f"X{phrase.between}Y").vector
        bare = (p for p in _prototypes() if not (p.phrase.lead or p.phrase.tail))
        alike = ((p, float(_embedded(p.phrase, embedder) @ vector)) for p in bare if phrase.ends_like(p.phrase))
        best, score = max(alike, key=lambda pair: (round(pair[1], 4), fits(pair[0])), default=(_prototypes()[0], 0))
    else:
        return None
    is_near = score >= _LEAST_LIKENESS and fits(best)
    return Match(best.type, best.is_reversed, round(min(score, _SAME_WORDS), 2)) if is_near else None


def link_types() -> list[str]:
    return [type for type in dict.fromkeys(prototype.type for prototype in _prototypes()) if type != _NONE]


def allows(subject: str, link: str, object: str) -> bool:
    """Whether a link of this type may join names of these types."""
    return any(prototype.type == link and prototype.allows(subject, object) for prototype in _prototypes())


def _embedded(phrase: LinkPhrase, embedder: Embedder) -> Vectors:
    return kept(embedder, phrase.masked, lambda: embedder.embed(phrase.masked).vector)


@cache
def _prototypes() -> list[_Prototype]:
    found = []
    for heading, lines in sections("links.txt").items():
        type, subjects, objects = (part.split() for part in re.split(":|->", heading))
        for text in "; ".join(lines).split("; "):
            lead, first, between, _, tail = re.split(r"\b([SO])\b", text)
            phrase = LinkPhrase(lead.strip(), between, tail)
            found.append(_Prototype(type[0], phrase, first == "O", frozenset(subjects), frozenset(objects)))
    return found
