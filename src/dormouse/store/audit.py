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
        found: str | None = self._db.value(
            """SELECT batch FROM changes WHERE (project = ? OR project IS NULL) AND NOT undone
               AND actor NOT IN (SELECT value FROM json_each(?)) ORDER BY seq DESC LIMIT 1""",
            (project, listed(passing_over)),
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

    def mark_undone(self, batch: str) -> None:
        self._db.write("UPDATE changes SET undone = 1 WHERE batch = ?", (batch,))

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
