"""The audit log of the profile, links and records. A row that is pending has yet to reach its file."""

from dataclasses import asdict

from dormouse.model.edits import Edit, Layer
from dormouse.model.plain import Plain
from dormouse.store.database import Database, Parameters, Row

_STORED = "position batch project memory at actor reason layer key before after pending".split()  # noqa: SIM905


class Edits:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, edit: Edit, position: int) -> None:
        self._db.write(
            f"INSERT INTO edits ({', '.join(_STORED)}) VALUES ({', '.join(f':{name}' for name in _STORED)})",
            asdict(edit) | {"position": position, "pending": int(edit.layer is Layer.PROFILE)},
        )

    def of_batch(self, prefix: str) -> list[Edit]:
        return self._select("WHERE batch >= ? AND batch < ?", (prefix, prefix + "\x7f"))

    def of_memory(self, id: str) -> list[Edit]:
        return self._select("WHERE memory = ? AND memory != ''", (id,))

    def of_record(self, id: str) -> list[Edit]:
        return self._select("WHERE layer = 'record' AND key = ?", (id,))

    def everywhere(self) -> list[Edit]:
        return self._select("", ())

    def pending(self) -> list[Edit]:
        return self._select("WHERE pending = 1", ())

    def mark_applied(self, edit: Edit) -> None:
        self._db.write("UPDATE edits SET pending = 0 WHERE seq = ?", (edit.seq,))

    def mark_undone(self, batch: str) -> None:
        self._db.write("UPDATE edits SET undone = true WHERE batch = ?", (batch,))

    def delete(self, edit: Edit) -> None:
        self._db.write("DELETE FROM edits WHERE seq = ?", (edit.seq,))

    def _select(self, clauses: str, parameters: Parameters) -> list[Edit]:
        sql = f"""SELECT layer, key, before, after, reason, project, memory, batch, at, actor, undone, seq
                  FROM edits {clauses} ORDER BY seq"""
        return list(map(_edit, self._db.rows(sql, parameters)))


def _edit(row: Row) -> Edit:
    typed: Plain = {"layer": Layer(row["layer"]), "undone": bool(row["undone"])}
    return Edit(**dict(row) | typed)
