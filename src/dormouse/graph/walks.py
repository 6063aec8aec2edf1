"""Bounded walks: around some entities, and from some to others. A link is walked in either direction."""

from collections.abc import Callable, Iterable

from dormouse.model.graph import Link

Links = Callable[[Iterable[str], int], list[Link]]  # Up to so many links from or to these entities.
Path = tuple[Link, ...]

LONGEST_PATH = 6
_WIDEST, _LINKS_EACH = 2000, 500  # Of one step in the search for a path.


def around(links: Links, centres: list[str], depth: int, limit: int) -> list[Link]:
    """Nearer links first."""
    found: dict[Link, None] = {}
    seen, edge = set(centres), centres
    for _ in range(depth):
        found |= dict.fromkeys(links(edge, limit + len(found)))
        edge = list(dict.fromkeys(end for link in found for end in (link.source, link.target) if end not in seen))
        seen.update(edge)
        if len(found) >= limit:
            break
    return list(found)[:limit]


def between(links: Links, starts: list[str], ends: list[str], limit: int) -> list[Path]:
    """The shortest paths. They are sought from both ends, and the side with fewer ways to go takes the next step."""
    reached: list[dict[str, list[Path]]] = [{id: [()] for id in side} for side in (starts, ends)]
    edges = [starts, ends]
    for _ in range(LONGEST_PATH):
        if reached[0].keys() & reached[1].keys():
            break
        side = int(len(edges[1]) < len(edges[0]))
        further = _step(links, edges[side][:_WIDEST], reached[side], limit)
        reached[side] |= further
        edges[side] = list(further)
    forth, back = reached
    return [first + last[::-1] for id in forth if id in back for first in forth[id] for last in back[id]][:limit]


def _step(links: Links, edge: list[str], reached: dict[str, list[Path]], limit: int) -> dict[str, list[Path]]:
    further: dict[str, list[Path]] = {}
    for id in edge:
        for link in links([id], _LINKS_EACH):
            if (other := link.other(id)) not in reached and len(paths := further.setdefault(other, [])) < limit:
                paths += [(*path, link) for path in reached[id]]
    return further
