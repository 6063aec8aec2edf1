"""Looking at the graph: what lies around a name, or between two."""

from dataclasses import asdict

from dormouse.code import indexer
from dormouse.code.progress import shortfall
from dormouse.graph import walks
from dormouse.history.changes import about
from dormouse.memories.lookup import viewed
from dormouse.memories.views import iso
from dormouse.model.code import FILE, Address
from dormouse.model.entities import ABOUT, fold
from dormouse.model.errors import InputError, NotFoundError
from dormouse.model.graph import Entity, Link
from dormouse.model.ids import short
from dormouse.model.memory import Memory
from dormouse.model.plain import Plain
from dormouse.text.words import shorten, storable
from dormouse.workspace import Workspace

_LONGEST_NAME = 4096
_MOST_NAMESAKES = 5
_MOST_PATHS = 3
_MOST_MEMORIES = 20


def explore(space: Workspace, name: str, *, to: str | None = None, depth: int = 1, limit: int = 50) -> Plain:
    """The links around all that a name may mean, or its shortest paths to another, and the memories about them."""
    indexer.refresh(space, [space.place], name)
    graph, named = space.store.graph, _named(space, name)
    centres = named[:_MOST_NAMESAKES]
    starts = [entity.id for entity in centres]
    if to is None:
        paths, links = [], walks.around(graph.links, starts, depth, limit + 1)
    else:
        ends = [entity.id for entity in _named(space, to)[:_MOST_NAMESAKES]]
        paths = walks.between(graph.links, starts, ends, _MOST_PATHS)
        links = list(dict.fromkeys(link for path in paths for link in path))
        limit = len(links)
    shown = _part(space, starts, links, limit)
    return shown | {
        "namesakes": len(named) - len(centres),
        "paths": [views for path in paths if all(map(shown["links"].count, views := list(map(_link_view, path))))],
        "memories": viewed(space, _memories(space, centres)),
    }


def survey(space: Workspace, depth: int = 1, limit: int = 50) -> Plain:
    """The most prominent entities with their links, and how many there are of each type."""
    indexer.refresh(space, [space.place])
    graph = space.store.graph
    centres = graph.prominent(space.project, limit)
    links = walks.around(graph.links, centres, depth, limit + 1)
    return _part(space, centres, links, limit) | {"counts": graph.counts(space.project)}


def around(space: Workspace, id: str, depth: int, limit: int) -> Plain:
    """The links around an entity, or with no id around the few best-known. The code is as it was last indexed."""
    store = space.store
    if id and not {None, space.project}.intersection(store.pages.project_of_entity(id)):
        raise NotFoundError("This project has no entity with that id.")
    centres = [id] if id else _best_linked(space)
    shown = _part(space, centres, walks.around(store.graph.links, centres, depth, limit + 1), limit)
    memories = _memories(space, list(store.graph.get(centres[:1]).values()))
    return shown | {"memories": viewed(space, memories)}


def _best_linked(space: Workspace) -> list[str]:
    graph = space.store.graph
    links = {id: len(graph.links([id], _MOST_MEMORIES)) for id in graph.prominent(space.project, _MOST_MEMORIES)}
    return sorted(links, key=lambda id: -links[id])[:_MOST_PATHS]


def terse(found: Plain) -> Plain:
    """For an agent, which pays for each word: names stand for ids, and a memory is not also a link."""
    entities = {entity["id"]: entity for entity in found["entities"]}

    def link(view: Plain) -> Plain:
        source, target = (_called(entities[view[end]]) for end in ("source", "target"))
        days = {"date": (view["time"] or "")[:10], "ended": (view["until"] or "")[:10]}
        return _without_blanks({"link": f"{source} {view['type']} {target}", **days, "said": view["sentence"]})

    links = [] if found["paths"] else [view for view in found["links"] if not is_attachment(found, view)]
    return _without_blanks(
        {
            "entities": [
                _without_blanks({name: entities[id][name] for name in ("name", "type", "aliases", "path", "lines")})
                for id in found["centres"]
            ],
            "links": list(map(link, links)),
            "paths": [list(map(link, path)) for path in found["paths"]],
            "has_more": found["has_more"],
            "memories": [
                {"id": short(memory["id"]), **{name: memory[name] for name in ("text", "kind", "origin")}}
                for memory in found["memories"]
            ],
        }
    )


def is_attachment(found: Plain, link: Plain) -> bool:
    """Whether this link says only what the list of memories does."""
    return link["type"] == ABOUT and link["target"] in found["centres"]


def _named(space: Workspace, name: str) -> list[Entity]:
    if len(name) > _LONGEST_NAME:
        raise InputError(f"A name has at most {_LONGEST_NAME:,} characters.")
    store, name = space.store, storable(name).strip()
    if found := store.graph.named(space.project, name):
        return found
    words, missing = fold(name).split(), f"Nothing here is called {shorten(name, 80)!r}."
    opening = store.entities.opening(space.project, words[:1])[:_MOST_NAMESAKES]
    close = opening or store.entities.closing(space.project, " ".join(words), _MOST_NAMESAKES)
    if len(close) == len(words) == 1:  # A first or last word that only one has.
        return close
    missing = f"{missing} {shortfall(store, space.project)}".rstrip()
    if close:
        raise NotFoundError(f"{missing} Did you mean {' or '.join(repr(entity.name) for entity in close)}?")
    if store.graph.counts(space.project):
        raise NotFoundError(f"{missing} `dormouse graph` lists the best-known names.")
    raise NotFoundError(f"{missing} The graph is empty until `dormouse index`, `dormouse ingest` or sleep fills it.")


def _part(space: Workspace, centres: list[str], links: list[Link], limit: int) -> Plain:
    """A link to code that is gone is left out."""
    ends = (end for link in links[:limit] for end in (link.source, link.target))
    entities = space.store.graph.get([*centres, *ends])
    return {
        "centres": centres,
        "entities": list(map(_entity_view, entities.values())),
        "links": [_link_view(link) for link in links[:limit] if link.source in entities and link.target in entities],
        "has_more": len(links) > limit,
    }


def _memories(space: Workspace, centres: list[Entity]) -> list[Memory]:
    store = space.store
    found = store.entities.memories((entity.id for entity in centres), _MOST_MEMORIES)
    if code := [Address(each.path, "" if each.type == FILE else each.name) for each in centres if each.path]:
        names = (name for each in code for name in (each.path, each.name.rpartition(".")[2]) if name)
        found += about(store.pages.mentioning(space.project, names), code)
    return list({memory.id: memory for memory in found}.values())[:_MOST_MEMORIES]


def _entity_view(entity: Entity) -> Plain:
    return asdict(entity) | {"aliases": list(entity.aliases), "lines": entity.lines and list(entity.lines)}


def _link_view(link: Link) -> Plain:
    return {
        "source": link.source,
        "type": link.type,
        "target": link.target,
        "time": iso(link.at) if link.at else None,
        "until": iso(link.until) if link.until else None,
        "sentence": link.sentence,
        "event": link.event or None,
        "confidence": round(link.confidence, 3),
    }


def _called(entity: Plain) -> str:
    is_symbol = entity["path"] and entity["type"] != FILE
    return f"{entity['path']}#{entity['name']}" if is_symbol else shorten(entity["name"], 200)


def _without_blanks(fields: Plain) -> Plain:
    return {name: value for name, value in fields.items() if value}
