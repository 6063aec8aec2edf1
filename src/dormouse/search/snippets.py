"""The stretch of a text that best shows why it was found, and where in it the query's words are."""

import re
from collections import Counter
from collections.abc import Iterator, Set
from dataclasses import dataclass

from dormouse.language.words import UNSPACED, content_terms, terms

# A word as the index sees it, but with its accents still on, and parted where an unspaced script begins or ends.
_WORD = re.compile(f"[{UNSPACED}]+|[^\\W_{UNSPACED}](?:[^\\W_{UNSPACED}]|[\u0300-\u036f])*(?:(?:\\+\\+|#)(?!\\w))?")
_UNSPACED = re.compile(f"[{UNSPACED}]")
# What could drive a terminal, or reorder what it shows.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LONGEST_QUERY = 2000
_LONGEST_WORD = 24  # A cut moves this far at most to fall between words.
_LEAD = 1 / 3  # Of the room that the matches leave, this much goes before them.

Match = tuple[int, int, Set[str]]  # Its start, its end, and the query's terms that it has.


@dataclass(frozen=True, slots=True)
class Snippet:
    text: str  # On one line, with `…` where it was cut.
    matches: tuple[tuple[int, int], ...]  # Slices of `text`, in order and apart.


def sought(query: str) -> frozenset[str]:
    """The terms to mark. Grammar counts only when there is nothing else."""
    return frozenset(content_terms(query[:_LONGEST_QUERY]) or terms(query[:_LONGEST_QUERY]))


def snippet(text: str, wanted: Set[str], length: int) -> Snippet:
    """At most `length` characters. A text with none of the terms gives its start."""
    line = " ".join(text.split())
    line = line if line.isprintable() else " ".join(_CONTROL.sub(" ", line).split())
    matches = list(_matches(line, wanted))
    start, end = (0, len(line)) if len(line) <= length else _stretch(line, matches, length - 2)
    before, after = "…" * (start > 0), "…" * (end < len(line))
    shift = len(before) - start
    slices: list[tuple[int, int]] = []
    for first, last in ((max(a, start) + shift, min(b, end) + shift) for a, b, _ in matches if a < end and b > start):
        if slices and first <= slices[-1][1]:
            slices[-1] = (slices[-1][0], max(last, slices[-1][1]))
        else:
            slices.append((first, last))
    return Snippet(before + line[start:end] + after, tuple(slices))


def _matches(line: str, wanted: Set[str]) -> Iterator[Match]:
    """In order. One character of a longer word counts only in a text that lacks the word."""
    paired = {char for term in wanted if len(term) == 2 and _UNSPACED.match(term) and term in line for char in term}
    for word in _suspects(line, wanted):
        if not (shared := wanted & set(terms(word[0]))):
            continue
        if _UNSPACED.match(word[0]):
            telling = shared - paired
            pieces = ((at, word[0][at : at + size]) for at in range(len(word[0])) for size in (1, 2))
            yield from ((word.start() + at, word.start() + at + len(p), {p}) for at, p in pieces if p in telling)
        else:
            yield word.start(), word.end(), shared


def _suspects(line: str, wanted: Set[str]) -> Iterator[re.Match[str]]:
    """The words that may have a wanted term. Stemming each one would cost more than the search did."""
    if not wanted:
        return
    # A stem differs from its word in its last two letters at most, and `C++` and `C#` are spelled out.
    starts = {stem[: max(len(stem) - 2, 1)] for term in wanted for stem in [re.sub("plusplus$|sharp$", "", term)]}
    # A letter outside ASCII may fold to anything, so its word is always a suspect.
    marked = line.encode("ascii", "replace").decode().lower()
    places = {at for start in {*starts, "?"} if start.isascii() for at in _places(marked, start)}
    end = 0
    for at in sorted(places):
        if at >= end:
            first, end = line.rfind(" ", 0, at) + 1, line.find(" ", at) % (len(line) + 1)
            yield from _WORD.finditer(line, first, end)


def _places(text: str, part: str) -> Iterator[int]:
    at = -1
    while (at := text.find(part, at + 1)) >= 0:
        yield at


def _stretch(line: str, matches: list[Match], room: int) -> tuple[int, int]:
    first, last = _densest(matches, room)
    last = min(last, first + room)
    start = max(0, min(first - int((room - (last - first)) * _LEAD), len(line) - room))
    if start and (space := line.find(" ", start - 1, min(first, start + _LONGEST_WORD))) >= 0:
        start = space + 1
    end = min(start + room, len(line))
    if end < len(line) and (space := line.rfind(" ", max(last, end - _LONGEST_WORD), end + 1)) >= 0:
        end = space
    return start, end


def _densest(matches: list[Match], room: int) -> tuple[int, int]:
    """The span that fits and has the most of the terms; then those rarest in this text; then the shortest."""
    counts = Counter(term for _, _, shared in matches for term in shared)
    inside: Counter[str] = Counter()
    best, span, left = (0, 0.0, 0), (0, 0), 0
    for right, (_, end, shared) in enumerate(matches):
        inside.update(shared)
        while left < right and (end - matches[left][0] > room or all(inside[term] > 1 for term in matches[left][2])):
            inside.subtract(matches[left][2])
            left += 1
        present = sorted(+inside)
        merit = (len(present), sum(1 / counts[term] for term in present), matches[left][0] - end)
        if merit > best:
            best, span = merit, (matches[left][0], end)
    return span
