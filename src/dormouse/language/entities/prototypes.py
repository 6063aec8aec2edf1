"""Typing the words between two names by their likeness to prototype sentences, with the names masked."""

import re
from dataclasses import dataclass
from functools import cache

from dormouse.language.embedder import Embedder, Vectors
from dormouse.language.entities.contract import Relation
from dormouse.language.entities.lexicon import sentences
from dormouse.language.entities.phrases import Phrase
from dormouse.language.entities.types import BUILT_IN
from dormouse.language.entities.vectors import kept, sentence_vectors

_NONE = "none"
_LEAST_WORDING = 0.75
_LEAST_MEANING = 0.75
_SUREST = 0.95


@dataclass(frozen=True, slots=True)
class _Prototype:
    type: str
    phrase: Phrase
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

    def relation(self, first: str, second: str, sentence: str, passage: int) -> Relation:
        subject, object = (second, first) if self.is_reversed else (first, second)
        return Relation(subject, self.type, object, sentence, passage, self.score)


def match(phrase: Phrase, first: str, second: str, embedder: Embedder | None) -> Match | None:
    """The nearest prototype that allows names of these types, unless it is too far or any other is nearer."""
    alike = {at: prototype for at, prototype in enumerate(_prototypes()) if phrase.is_built_like(prototype.phrase)}
    allowed = [at for at, p in alike.items() if p.allows(*((second, first) if p.is_reversed else (first, second)))]
    if not allowed:
        return None
    scores = {at: phrase.wording_like(prototype.phrase) for at, prototype in alike.items()}
    least = _LEAST_WORDING
    if embedder and phrase.says_something and max(scores.values()) < least:
        texts = {at: phrase.masked_like(prototype.phrase) for at, prototype in alike.items()}
        vectors = {text: embedder.embed(text).vector for text in set(texts.values())}
        scores = {at: float(vectors[text] @ _embedded(embedder)[at]) + scores[at] / 8 for at, text in texts.items()}
        least = _LEAST_MEANING
    best = max(allowed, key=lambda at: (scores[at], len(alike[at].phrase.masked)))
    if scores[best] < max(least, *scores.values()):
        return None
    return Match(alike[best].type, alike[best].is_reversed, round(min(scores[best], _SUREST), 2))


def link_types() -> list[str]:
    return [type for type in dict.fromkeys(prototype.type for prototype in _prototypes()) if type != _NONE]


def allows(subject: str, link: str, object: str) -> bool:
    """Whether a link of this type may join names of these types."""
    return any(prototype.type == link and prototype.allows(subject, object) for prototype in _prototypes())


def _embedded(embedder: Embedder) -> Vectors:
    return kept(embedder, "links", lambda: sentence_vectors([p.phrase.masked for p in _prototypes()], embedder))


@cache
def _prototypes() -> list[_Prototype]:
    found = []
    for heading, texts in sentences("links.txt").items():
        type, subjects, objects = (part.split() for part in re.split(":|->", heading))
        for text in texts:
            lead, first, between, _, tail = re.split(r"\b([SO])\b", text)
            phrase = Phrase(lead.strip(), between, tail)
            found.append(_Prototype(type[0], phrase, first == "O", frozenset(subjects), frozenset(objects)))
    return found
