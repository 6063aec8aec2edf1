"""Searching."""

from dormouse.api.reading import session_names
from dormouse.api.views import Hit, event_view, iso
from dormouse.api.workspace import Workspace
from dormouse.model.errors import InputError
from dormouse.model.journal import Event
from dormouse.model.memory import Memory
from dormouse.search.query import Filters
from dormouse.settings.home import Home

MOST_HITS = 10_000


def search(space: Workspace, query: str, limit: int, as_of: float | None = None) -> list[Hit]:
    if not 0 <= limit <= MOST_HITS:
        raise InputError(f"The limit must be from 0 to {MOST_HITS:,}, not {limit}.")
    store = space.store
    found = space.finder.search(store, space.meaning, space.project, query, limit, Filters(as_of=as_of))
    firsts = store.journal.get(hit.item.evidence[0] for hit in found if isinstance(hit.item, Memory))
    events = {event.id: event for event in (*firsts, *(hit.item for hit in found)) if isinstance(event, Event)}
    names = session_names(space, events.values())
    hits = []
    for item, score in ((hit.item, round(hit.score, 4)) for hit in found):
        source = events.get(item.evidence[0] if isinstance(item, Memory) else item.id)
        fields = event_view(source, names[source.session]) if source else {"session": None, "source_id": None}
        if isinstance(item, Memory):
            fields |= {"id": item.id, "text": item.text, "kind": item.kind.value, "origin": item.origin.value}
            fields |= {"time": iso(item.since)}
        hits.append(Hit(type="memory" if isinstance(item, Memory) else "event", score=score, **fields))
    return hits


class Searches:
    """Searches that the worker answers for other processes."""

    def __init__(self, home: Home) -> None:
        self._home = home

    def answer(self, meaning: object, *arguments: object) -> object:
        return None
