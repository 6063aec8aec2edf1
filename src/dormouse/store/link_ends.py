"""When links stopped holding: when the user said so, or when someone is said to have left.

The links themselves are drawn from events, and stay.
"""

from dataclasses import astuple

from dormouse.model.edits import LinkEnd
from dormouse.model.entities import LEFT, MEMBER_OF, WORKS_AT
from dormouse.store.database import Database

_SAME = "x.source = l.source AND x.type = l.type AND x.target = l.target"
# Of the row `l` of `entity_links`.
UNTIL = f"""(SELECT min(until) FROM (
    SELECT until FROM link_ends x WHERE {_SAME} AND withdrawn = 0 AND until >= l.at
    UNION ALL SELECT x.at FROM entity_links x
    WHERE l.type IN ('{WORKS_AT}', '{MEMBER_OF}') AND x.source = l.source AND x.target = l.target AND x.type = '{LEFT}'
    AND x.at >= l.at AND (x.event != l.event OR x.start >= l.start)) AS ends)"""
STANDS = f"NOT EXISTS (SELECT 1 FROM link_ends x WHERE {_SAME} AND withdrawn = 1 AND until = l.at)"


class LinkEnds:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, end: LinkEnd) -> None:
        self._db.write("INSERT INTO link_ends VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", _row(end))

    def delete(self, end: LinkEnd) -> None:
        sql = "DELETE FROM link_ends WHERE source = ? AND type = ? AND target = ? AND until = ? AND withdrawn = ?"
        self._db.write(sql, _row(end))

    def all(self) -> set[LinkEnd]:
        rows = self._db.rows("SELECT * FROM link_ends")
        return {LinkEnd(source, type, target, until, bool(flag)) for source, type, target, until, flag in rows}

    def open_targets(self, source: str, type: str) -> list[str]:
        sql = (
            f"SELECT DISTINCT target FROM entity_links l WHERE source = ? AND type = ? AND {STANDS} AND {UNTIL} IS NULL"
        )
        return self._db.column(sql, (source, type))

    def statements(self) -> list[tuple[str, str, str, float, float | None]]:
        """Each time that a link was said: its source, type and target, when that was, and when it ended."""
        sql = (
            f"SELECT DISTINCT source, type, target, at, {UNTIL} FROM entity_links l WHERE {STANDS} ORDER BY 1, 2, 3, 4"
        )
        return [(row[0], row[1], row[2], row[3], row[4]) for row in self._db.rows(sql)]


def _row(end: LinkEnd) -> tuple[object, ...]:
    return (*astuple(end)[:4], int(end.withdrawn))
