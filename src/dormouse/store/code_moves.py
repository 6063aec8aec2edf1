"""Where files and symbols went when they were moved or renamed."""

from collections.abc import Mapping

from dormouse.model.code import Address
from dormouse.store.database import Database

_FORWARD = "SELECT name, new_path, new_name FROM code_moves WHERE project = ? AND path = ? ORDER BY at DESC"
_BACKWARD = "SELECT new_name, path, name FROM code_moves WHERE project = ? AND new_path = ? ORDER BY at DESC"
_LONGEST_CHAIN = 50


class CodeMoves:
    def __init__(self, database: Database) -> None:
        self._db = database

    def record(self, project: str, moves: Mapping[Address, Address], at: float) -> None:
        self._db.write_each(
            "INSERT INTO code_moves VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (project, path, name, new_path, new_name) "
            "DO UPDATE SET at = excluded.at",
            [(project, old.path, old.name, new.path, new.name, at) for old, new in moves.items()],
        )

    def after(self, project: str, address: Address) -> list[Address]:
        """Every address that the code went on to have, nearest first. A checkout may hold it at any one of them."""
        return self._follow(_FORWARD, project, address)

    def before(self, project: str, address: Address) -> list[Address]:
        """Every address that it had earlier, nearest first."""
        return self._follow(_BACKWARD, project, address)

    def named(self, project: str, name: str) -> list[Address]:
        """The addresses, given up since, of symbols that had this bare or qualified name. The newest come first."""
        rows = self._db.rows(
            """SELECT path, name FROM code_moves WHERE project = ?1
               AND (substr('.' || name, length(name) - length(?2) + 1) = '.' || ?2 OR path || '#' || name = ?2)
               ORDER BY at DESC""",
            (project, name),
        )
        return [Address(*row) for row in rows]

    def left_at(self, project: str, address: Address) -> float:
        """When the index last saw code leave this address."""
        sql = (
            "SELECT max(at) FROM code_moves WHERE project = ? AND path = ? AND (name = '' OR instr(?, name || '.') = 1)"
        )
        return float(self._db.value(sql, (project, address.path, f"{address.name}.")) or 0)

    def _follow(self, sql: str, project: str, start: Address) -> list[Address]:
        """A symbol goes with its file or its class, unless it has a move of its own. Branches make cycles."""
        chain = [start]
        for here in chain:
            rows = self._db.rows(sql, (project, here.path))
            holding = [row for row in rows if not row[0] or f"{here.name}.".startswith(f"{row[0]}.")]
            for name, path, other in sorted(holding, key=lambda row: -len(row[0])):
                there = Address(path, other + here.name[len(name) :])
                if there not in chain and len(chain) <= _LONGEST_CHAIN:
                    chain.append(there)
        return chain[1:]
