"""What every finder works with: a text, and patterns that are compiled on first use."""

from __future__ import annotations

from dormouse.lean.patterns import pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Iterable

Span = tuple[int, int]

REDACTED = "[redacted]"
PRIVATE = "[private]"


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def any_of(sources: list[str]) -> str:
    """Patterns that each open with a plain character. Grouped by it, they take a third of the time of a flat list."""
    rests: dict[str, list[str]] = {}
    for source in sources:
        rests.setdefault(source[0], []).append(source[1:])
    return "|".join(f"[{first}](?:{'|'.join(rest)})" for first, rest in rests.items())


class Text:
    """A text beside its lower-case twin. An offset in one is the same offset in the other."""

    def __init__(self, raw: str) -> None:
        self.raw = raw
        self.lower = raw.replace("İ", "i").lower()  # The one letter whose lower case is two characters.

    def before(self, position: int, reach: int = 80) -> str:
        """What leads up to a position on its line, in lower case."""
        return self.lower[max(0, position - reach) : position].rpartition("\n")[2]


class Pattern:
    """A regular expression, with literals of which a text must hold one for a search to be worth while."""

    def __init__(self, source: str, *literals: str) -> None:
        self.compiled = pattern(source)
        self.literals = literals or ("",)

    def matches(self, text: str) -> Iterable[re.Match[str]]:
        for literal in self.literals:  # `any` would double the cost.
            if literal in text:
                return self.compiled.finditer(text)
        return ()

    def at(self, text: str, position: int = 0) -> re.Match[str] | None:
        return self.compiled.match(text, position)

    def within(self, text: str) -> re.Match[str] | None:
        return self.compiled.search(text)

    def fits(self, text: str) -> bool:
        return self.compiled.fullmatch(text) is not None
