"""The words around two names, and how alike two such phrases are in wording."""

import re
from dataclasses import dataclass
from functools import lru_cache

from dormouse.language.entities.lexicon import word_list
from dormouse.language.words import FUNCTION_WORDS, terms

_IRREGULAR = {"led": "lead", "ran": "run", "took": "take", "taken": "take", "chose": "choos", "chosen": "choos"}
_TURNING = {"by", "from"}  # These turn a link round.
_ADDED_WORD = 0.12


@dataclass(frozen=True, slots=True)
class Phrase:
    lead: str
    between: str
    tail: str

    @property
    def masked(self) -> str:
        return f"{self.lead} X{self.between}Y{self.tail}".strip()

    @property
    def says_something(self) -> bool:
        return _has_content(_words(self.between))

    def masked_like(self, other: "Phrase") -> str:
        """With only those ends that the other has."""
        lead = " ".join(self.lead.split()[-3:])
        return Phrase(lead if other.lead else "", self.between, self.tail if other.tail else "").masked

    def wording_like(self, other: "Phrase") -> float:
        """1 for the other's own words, less for each word added between the names, and 0 if one is missing."""
        ends = ((self.lead, other.lead), (self.between, other.between), (self.tail, other.tail))
        if not all(_holds(_words(own), _words(wanted)) for own, wanted in ends):
            return 0
        added = len(_words(self.between)) - len(_words(other.between))
        return max(0, 1 - added * (_ADDED_WORD if other.says_something else 0.5))

    def is_built_like(self, other: "Phrase") -> bool:
        """Embeddings hardly tell "replaced" from "replaced by", so the prepositions must agree."""
        if (other.lead and not self.lead) or (other.tail and not self.tail):
            return False
        if not _holds(_words(self.lead), tuple(word for word in _words(other.lead) if _is_preposition(word))):
            return False
        ends = {word if _is_preposition(word) else "" for p in (self, other) for word in ("", *_words(p.between))[-1:]}
        return len(ends) == 1 or (other.says_something and not ends & {"", *_TURNING})


def _is_preposition(word: str) -> bool:
    return word in word_list("prepositions")


def _has_content(words: tuple[str, ...]) -> bool:
    return any(word.isalpha() and (word == "own" or word not in FUNCTION_WORDS) for word in words)


def _holds(words: tuple[str, ...], wanted: tuple[str, ...]) -> bool:
    rest = iter(words)
    return all(word in rest for word in wanted)


@lru_cache(maxsize=2000)
def _words(text: str) -> tuple[str, ...]:
    words = (word for word in re.findall(r"\w+|[(,;:]", text.lower()) if word not in word_list("idle"))
    return tuple(_IRREGULAR.get(stem, stem) for word in words for stem in terms(word)[:1] or [word])
