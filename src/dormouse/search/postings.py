"""Which texts have a term. Common terms are the slow ones to read, and the ones that recur, so they are kept."""

from collections.abc import Callable

import numpy as np

from dormouse.search.arrays import NO_SEQS, Seqs

Reader = Callable[[str, int, int], str]  # The seqs that have a term, between two, with commas.

_KEPT = 3_000_000  # At four bytes each.
_KEPT_ANYWAY = 200  # What keeping a term costs beside its postings.


class Postings:
    def __init__(self) -> None:
        self._lists: dict[str, tuple[Seqs, int]] = {}  # Each with how far it was read. The last used is last.
        self._kept = 0

    def having(self, read: Reader, last: int, term: str) -> Seqs:
        seqs, known = self._lists.get(term, (NO_SEQS, 0))
        if known < last and (newer := read(term, known, last)):
            seqs = np.concatenate([seqs, np.fromstring(newer, np.int32, sep=",")])
        self._drop(term)
        while self._lists and self._kept + len(seqs) > _KEPT:
            self._drop(next(iter(self._lists)))
        self._lists[term] = seqs, last
        self._kept += len(seqs) + _KEPT_ANYWAY
        return seqs

    def _drop(self, term: str) -> None:
        if kept := self._lists.pop(term, None):
            self._kept -= len(kept[0]) + _KEPT_ANYWAY
