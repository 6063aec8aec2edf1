"""Which finders a text is worth. Each needs some telling word, and most texts have none."""

from dormouse.lean.caching import cache
from dormouse.lean.hints import Any, Callable, Iterator, Sequence
from dormouse.lean.memo import by_word
from dormouse.lean.patterns import pattern
from dormouse.redact._scan import Span, Text, any_of
from dormouse.redact._triggers import FINDERS, RANDOM, SHORTEST_TOKEN, TRIGGERS, VENDORS, openings

_OPENINGS = openings()
_PATTERNS = {name: pattern(any_of(triggers.split())) for name, triggers in TRIGGERS.items()}
_SHAPE = bytes(ord(" " if chr(code).isspace() else "x") for code in range(256))
_LONG_WORD = b"x" * SHORTEST_TOKEN
_LONGEST_SCREENED = 300  # Some triggers take time by the square of a word's length.


def suspects(text: str) -> set[str]:
    """The names of the finders that might find something in the text."""
    return {name for _, names in _telling_words(text) for name in names}


def suspects_of_each(texts: Sequence[str]) -> dict[str, set[str]]:
    """The same, by text, for those that have any. One pass over all of them is far quicker than one over each."""
    from bisect import bisect
    from itertools import accumulate

    ends = list(accumulate([len(text) + 1 for text in texts]))
    found: dict[str, set[str]] = {}
    for position, names in _telling_words("\n".join(texts)):
        found.setdefault(texts[bisect(ends, position)], set()).update(names)
    return found


@cache
def finder(name: str) -> Callable[[Text], list[Span]]:
    module, _, function = name.partition(".")
    found: Callable[[Text], list[Span]] = getattr(_module(module), function)
    return found


@cache
def _module(name: str) -> Any:
    return __import__(f"dormouse.redact.{name}", fromlist=["find"])


def _telling_words(text: str) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Where each starts, and the finders that it calls for."""
    narrow = text.encode("ascii", "replace")  # One byte a character.
    lower, shape = narrow.lower().decode(), narrow.translate(_SHAPE) + b" "
    for opening in [opening for opening in _OPENINGS if opening in lower]:
        at = lower.find(opening)
        while at >= 0:
            start, end = shape.rfind(32, 0, at) + 1, shape.find(32, at)
            if names := _by_spelling(text[start:end]):
                yield start, names
            at = lower.find(opening, end)
    start = shape.find(_LONG_WORD)
    while start >= 0:
        end = shape.find(32, start)
        if names := _by_looks(text[start:end]):
            yield start, names
        start = shape.find(_LONG_WORD, end)


@by_word
def _by_spelling(word: str) -> tuple[str, ...]:
    if len(word) > _LONGEST_SCREENED or "İ" in word or "\u212a" in word:  # These two have ASCII lower cases.
        return FINDERS
    parts = word.lower().split()  # Not every space is ASCII.
    return tuple([name for part in parts for name, trigger in _PATTERNS.items() if trigger.search(part)])


@by_word
def _by_looks(word: str) -> tuple[str, ...]:
    if len(word) > _LONGEST_SCREENED:
        return VENDORS, RANDOM
    found = (VENDORS,) if _module("_vendors").may_hold_token(word) else ()
    return (*found, RANDOM) if not word.islower() and _module("_random").may_be_random(word) else found
