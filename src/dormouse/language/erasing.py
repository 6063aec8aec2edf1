"""Taking forgotten sentences out of text: by their words at first, and later by their tombstones alone."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache

from dormouse.language.sentences import split
from dormouse.model.ids import derive_id
from dormouse.model.journal import Event

FORGOTTEN = "[forgotten]"
_WORD = re.compile(r"\w+")
_SHORTEST_PHRASE = 8  # Anything shorter, such as "No." or "pnpm", stands in too much that is unrelated.


def phrases(texts: Iterable[str]) -> set[str]:
    """The sentences that are worth erasing, as lower-case words."""
    found = (_spelled(sentence) for text in texts for sentence in split(text))
    return {phrase for phrase in found if len(phrase) >= _SHORTEST_PHRASE}


def eraser(erased: Iterable[str]) -> Callable[[str], str]:
    """Finds the phrases whatever their letter case, spacing and punctuation."""
    spellings = [r"\W+".join(map(re.escape, phrase.split())) for phrase in sorted(erased, key=len, reverse=True)]
    pattern = re.compile("|".join(spellings) or "(?!)", re.IGNORECASE)
    return lambda text: pattern.sub(FORGOTTEN, text)


def tombstone(project: str | None, phrase: str) -> str:
    """A hash, after the phrase's length in words and one byte of its first word's hash, which say where to look."""
    words = phrase.split()
    return f"{len(words)}:{_first_byte(words[0])}:{derive_id(project or '', phrase)}"


def without_buried(event: Event, project: str, tombstones: frozenset[str]) -> Event:
    shapes = _shapes(tombstones)
    words = _WORD.findall(f"{event.target} {event.text} {event.replaced}".lower())
    runs = (
        " ".join(words[at : at + length])
        for at, word in enumerate(words)
        for length in shapes.get(_first_byte(word), ())
    )
    buried = {run for run in runs if not tombstones.isdisjoint((tombstone(project, run), tombstone(None, run)))}
    return erased_from(event, eraser(buried)) if buried else event


def erased_from(event: Event, erase: Callable[[str], str]) -> Event:
    return replace(event, target=erase(event.target), text=erase(event.text), replaced=erase(event.replaced))


@lru_cache(maxsize=1)
def _shapes(tombstones: frozenset[str]) -> dict[str, set[int]]:
    shapes: dict[str, set[int]] = {}
    for length, first, _ in (stone.split(":") for stone in tombstones):
        shapes.setdefault(first, set()).add(int(length))
    return shapes


@lru_cache(maxsize=20_000)
def _first_byte(word: str) -> str:
    return derive_id(word)[:2]


def _spelled(text: str) -> str:
    return " ".join(_WORD.findall(text.lower()))
