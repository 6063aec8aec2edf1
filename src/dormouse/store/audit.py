"""The ordered log of changes to memories, and the tombstones of forgotten text."""

import time

from dormouse.lean import json
from dormouse.lean.hints import Callable, Iterable
from dormouse.model.memory import Change, Memory
from dormouse.model.plain import memory_from
from dormouse.store.database import Database, Parameters, Row, listed


class Audit:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, change: Change) -> None:
        after = change.after
        row = (change.batch, after.project, after.id, change.at, change.actor, change.reason)
        self._db.write(
            "INSERT INTO changes (batch, project, memory, at, actor, reason, before, after) VALUES (?,?,?,?,?,?,?,?)",
            (*row, _dump(change.before), _dump(after)),
        )

    def position(self) -> int:
        """Grows with every change."""
        return int(self._db.value("SELECT seq FROM sqlite_sequence WHERE name = 'changes'") or 0)

    def of_memory(self, id: str) -> list[Change]:
        return self._select("WHERE memory = ? ORDER BY seq", (id,))

    def of_batch(self, prefix: str) -> list[Change]:
        return self._select("WHERE batch >= ? AND batch < ? ORDER BY seq", (prefix, prefix + "\x7f"))

    def last_batch(self, project: str, passing_over: Iterable[str]) -> str | None:
        """The newest batch that is not undone, and is not by one of these actors."""
        wanted = """(project = :project OR project IS NULL) AND NOT undone
                    AND actor NOT IN (SELECT value FROM json_each(:actors)) ORDER BY seq DESC LIMIT 1"""
        found: str | None = self._db.value(
            f"""SELECT * FROM (SELECT batch, seq AS position, 0 AS later FROM changes WHERE {wanted}) AS c UNION ALL
                SELECT * FROM (SELECT batch, position, 1 FROM edits WHERE {wanted}) AS e ORDER BY 2 DESC, 3 DESC""",
            {"project": project, "actors": listed(passing_over)},
        )
        return found

    def touched(self, project: str, after: int) -> list[str]:
        """The ids of the project's memories that changed after a position."""
        return self._db.column("SELECT DISTINCT memory FROM changes WHERE seq > ? AND project = ?", (after, project))

    def made_since(self, project: str, time: float) -> list[str]:
        """The ids of memories made since a time, among the latest changes."""
        return self._db.column(
            """SELECT memory FROM (SELECT * FROM changes ORDER BY seq DESC LIMIT 200)
               WHERE at > ? AND before IS NULL AND (project = ? OR project IS NULL)""",
            (time, project),
        )

    def has_pending_edits(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM edits WHERE pending = 1 LIMIT 1"))

    def profile_line(self, memory: str) -> tuple[str, str] | None:
        """The page and the line in which the librarian last wrote this memory into the profile."""
        rows = self._db.rows(
            """SELECT key, after FROM edits WHERE memory = ? AND memory != '' AND layer = 'profile'
               AND after IS NOT NULL ORDER BY seq DESC LIMIT 1""",
            (memory,),
        )
        return (rows[0][0], rows[0][1]) if rows else None

    def mark_undone(self, batch: str) -> None:
        self._db.write("UPDATE changes SET undone = true WHERE batch = ?", (batch,))

    def erase(self, id: str) -> None:
        self._db.write("DELETE FROM changes WHERE memory = ?", (id,))

    def rewrite(self, project: str | None, scrub: Callable[[Memory], Memory]) -> None:
        """Pass every recorded version of a project's memories through `scrub`."""
        for row in self._db.rows("SELECT * FROM changes WHERE ?1 IS NULL OR project = ?1", (project,)):
            change = _change(row)
            versions = (change.before and scrub(change.before), scrub(change.after))
            if versions != (change.before, change.after):
                sql = "UPDATE changes SET before = ?, after = ? WHERE seq = ?"
                self._db.write(sql, (*map(_dump, versions), row["seq"]))

    def bury(self, hashes: Iterable[str]) -> None:
        self._db.write_each("INSERT INTO tombstones VALUES (?) ON CONFLICT DO NOTHING", [(hash,) for hash in hashes])
        self._db.set_fact("last_burial", time.time())

    def last_burial(self) -> float:
        return float(self._db.fact("last_burial") or 0)

    def tombstones(self) -> frozenset[str]:
        return frozenset(self._db.column("SELECT hash FROM tombstones"))

    def _select(self, clauses: str, parameters: Parameters) -> list[Change]:
        return [_change(row) for row in self._db.rows(f"SELECT * FROM changes {clauses}", parameters)]


def _dump(memory: Memory | None) -> str | None:
    return json.dumps(memory) if memory else None


def _change(row: Row) -> Change:
    before = memory_from(json.loads(row["before"])) if row["before"] else None
    after = memory_from(json.loads(row["after"]))
    return Change(row["batch"], row["at"], row["actor"], row["reason"], before, after, bool(row["undone"]))
