"""What a function gave for the words that it has seen."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")

_MOST_WORDS = 1 << 16
_LONGEST_WORD = 100


def by_word(function: Callable[[str], T]) -> Callable[[str], T]:
    """Unlike `lru_cache`, this bounds the bytes that it holds, and a known word costs only a look in a dict."""
    return _Memo(function).__getitem__  # type: ignore[return-value]


class _Memo(dict[str, object]):
    __slots__ = ("_function",)

    def __init__(self, function: Callable[[str], object]) -> None:
        self._function = function

    def __missing__(self, word: str) -> object:
        found = self._function(word)
        if len(word) <= _LONGEST_WORD:
            if len(self) >= _MOST_WORDS:
                self.clear()
            self[word] = found
        return found
