"""Names that are known before a text is read."""

import re
from collections.abc import Iterator, Mapping

WORD = re.compile(r"\w+")


class Known:
    """Names and aliases with their types. The cost of finding them grows with the text, not with their number."""

    def __init__(self, types: Mapping[str, str] | None = None) -> None:
        self.types = dict(types or {})
        self._by_first_word: dict[str, list[tuple[str, int]]] = {}
        for name in sorted(self.types, key=len, reverse=True):
            if first := WORD.search(name):
                self._by_first_word.setdefault(first[0].lower(), []).append((name, first.start()))

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """The start, end and name of each whole-word match in any letter case. The longest wins."""
        end = 0
        for word in WORD.finditer(text):
            for name, lead in self._by_first_word.get(word[0].lower(), ()):
                start, stop = word.start() - lead, word.start() - lead + len(name)
                if start >= end and text[start:stop].lower() == name.lower() and not WORD.match(text, stop):
                    yield start, (end := stop), name
                    break
