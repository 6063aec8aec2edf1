"""What search needs to know of every event without reading it, in arrays by seq."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dormouse.search.arrays import Mask
from dormouse.search.query import Filters
from dormouse.store import Store

_PAGE = 8192
_COLUMNS = {"at": "f8", "size": "u2", "facet": "i4", "thread": "i4", "before": "i4", "after": "i4"}
_ROOM = 4096  # Arrays grow in steps, so that most new events copy nothing.


class Facet(NamedTuple):
    """All that a filter asks about but the time. Many events share each, so a filter is decided once for them all."""

    project: str
    agent: str
    branch: str
    type: str
    file: str

    def passes(self, project: str, filters: Filters) -> bool:
        return (
            (filters.all_projects or self.project == project)
            and (not filters.kinds or "event" in filters.kinds or self.type in filters.kinds)
            and (not filters.agents or self.agent.lower() in filters.agents)
            and filters.branch in ("", self.branch)
            and (not filters.file or f"{self.file}/".startswith(f"{filters.file.rstrip('/')}/"))
        )


@dataclass(slots=True)
class Catalogue:
    """A thread is what was said in one conversation, in order; tool calls lie in none. In every column, 0 is none."""

    columns: dict[str, NDArray[Any]] = field(
        default_factory=lambda: {name: np.zeros(_ROOM, kind) for name, kind in _COLUMNS.items()}
    )
    facets: dict[Facet, int] = field(default_factory=dict)
    threads: dict[str, int] = field(default_factory=dict)
    years: set[int] = field(default_factory=set)  # In which anything happened.
    last: int = 0

    def catch_up(self, store: Store, last: int) -> None:
        if last <= self.last:
            return
        if last >= len(self.columns["at"]):
            for name, column in self.columns.items():
                self.columns[name] = np.pad(column, (0, last + _ROOM - len(column)))
        for after in range(self.last, last, _PAGE):
            self._read(store, after, min(after + _PAGE, last))
        self._link(self.columns["thread"][self.last + 1 : last + 1])
        self.last = last

    def passing(self, project: str, filters: Filters) -> Mask:
        passes = np.array([False, *(facet.passes(project, filters) for facet in self.facets)])
        return passes.take(self.columns["facet"])

    def _read(self, store: Store, after: int, last: int) -> None:
        if not (rows := store.searching.events(after, last)):
            return
        seqs, times, sizes, *kinds = zip(*rows, strict=True)
        sessions = store.sessions.get(list(set(kinds[0])))
        each = list(zip(*kinds, strict=True))
        numbers = dict.fromkeys(each, (0, 0))
        for id, type, file, is_speech in numbers:
            if session := sessions.get(id):
                facet = Facet(session.project, session.agent, session.place.branch, type, file)
                thread = self.threads.setdefault(id, len(self.threads) + 1) if is_speech and session.name else 0
                numbers[id, type, file, is_speech] = self.facets.setdefault(facet, len(self.facets) + 1), thread
        at = np.array(seqs)
        self.columns["at"][at] = times
        self.years.update((np.unique(np.array(times).astype("M8[s]").astype("M8[Y]")).astype(int) + 1970).tolist())
        self.columns["size"][at] = np.minimum(sizes, 0xFFFF)
        self.columns["facet"][at], self.columns["thread"][at] = np.array([numbers[key] for key in each]).T

    def _link(self, grown: NDArray[np.int32]) -> None:
        """A transcript fills in what hooks missed, so a new event may belong anywhere in its thread."""
        is_grown = np.zeros(len(self.threads) + 1, np.bool_)
        is_grown[grown[grown > 0]] = True
        thread = self.columns["thread"]
        seqs = np.flatnonzero(is_grown.take(thread)).astype(np.int32)
        seqs = seqs[np.lexsort((self.columns["at"][seqs], thread[seqs]))]
        follows = thread[seqs[1:]] == thread[seqs[:-1]]
        self.columns["before"][seqs] = self.columns["after"][seqs] = 0
        self.columns["before"][seqs[1:]] = seqs[:-1] * follows
        self.columns["after"][seqs[:-1]] = seqs[1:] * follows
