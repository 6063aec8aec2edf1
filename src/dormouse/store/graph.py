"""One graph of what was said and what is in the code."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import TypeVar

from dormouse.model.graph import Entity, Link
from dormouse.store.code import Code
from dormouse.store.database import Database
from dormouse.store.entities import Entities

T = TypeVar("T", str, Link)


class Graph:
    def __init__(self, database: Database) -> None:
        self._db = database
        self._halves = Entities(database), Code(database)

    def named(self, project: str, name: str) -> list[Entity]:
        return [entity for half in self._halves for entity in half.named(project, name)]

    def get(self, ids: Iterable[str]) -> dict[str, Entity]:
        """In the order asked for, without those that are gone."""
        wanted = list(ids)
        found = {entity.id: entity for half in self._halves for entity in half.get(wanted)}
        return {id: found[id] for id in wanted if id in found}

    def links(self, ids: Iterable[str], limit: int) -> list[Link]:
        """Up to `limit` links from or to these entities, which take turns."""
        wanted = list(ids)
        return _in_turns(half.links(wanted, limit) for half in self._halves)[:limit]

    def counts(self, project: str) -> dict[str, int]:
        return {type: count for half in self._halves for type, count in half.counts(project).items()}

    def prominent(self, project: str, limit: int) -> list[str]:
        """The entities that are named most, and the files that most others depend on."""
        queries = (
            """SELECT id FROM entities WHERE project = ?
               ORDER BY (SELECT count(*) FROM entity_mentions WHERE entity = id) DESC, name LIMIT ?""",
            """SELECT id FROM code_files f WHERE project = ? AND skipped = ''
               ORDER BY (SELECT count(*) FROM code_depends d WHERE d.target = f.seq) DESC, path LIMIT ?""",
        )
        return _in_turns(self._db.column(sql, (project, limit)) for sql in queries)[:limit]


def _in_turns(lists: Iterable[list[T]]) -> list[T]:
    return [each for turn in zip_longest(*lists) for each in turn if each]
