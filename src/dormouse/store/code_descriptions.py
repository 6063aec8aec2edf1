"""What symbols say of themselves, and the vectors of that."""

from collections.abc import Iterable, Mapping, Sequence

from dormouse.model.code import Description, Standing
from dormouse.store.database import Database, Row, listed

Key = tuple[int, str]  # A symbol's file and its key there.

MOST_EMBEDDED = 10_000  # For each project. The others are found by their keywords.
_WHOLE = """SELECT d.file, d.key, f.path, s.name, s.type, first, last, signature, summary, terms, standing
    FROM {} code_descriptions d CROSS JOIN code_symbols s CROSS JOIN code_files f
    WHERE s.file = d.file AND s.key = d.key AND f.seq = d.file"""
_LISTED = "d.file = CAST(json_extract(value, '$[0]') AS bigint) AND d.key = json_extract(value, '$[1]')"
_OF_PROJECT = "FROM code_files CROSS JOIN {} d WHERE d.file = seq AND project = ?"
_HAS_VECTOR = "EXISTS (SELECT 1 FROM code_vectors v WHERE v.file = d.file AND v.key = d.key)"


class Descriptions:
    def __init__(self, database: Database) -> None:
        self._db = database

    def replace(self, file: int, described: Mapping[str, Description]) -> None:
        """All of a file's, by key. One that has not changed keeps its vector."""
        rows = self._db.rows("SELECT key, signature, summary FROM code_descriptions WHERE file = ?", (file,))
        texts = {key: (each.signature, each.summary) for key, each in described.items()}
        if rows:
            stale = [(file, key) for key, *old in rows if texts.get(key) != tuple(old)]
            self._db.write_each("DELETE FROM code_vectors WHERE file = ? AND key = ?", stale)
            self._db.write("DELETE FROM code_descriptions WHERE file = ?", (file,))
        self._db.write_each(
            "INSERT INTO code_descriptions VALUES (?, ?, ?, ?, ?, ?)",
            [(file, key, *texts[key], _spaced(each), int(each.standing)) for key, each in described.items()],
        )

    def rewrite(self, key: Key, new: Description) -> None:
        sql = "UPDATE code_descriptions SET (signature, summary, terms) = (?, ?, ?) WHERE file = ? AND key = ?"
        self._db.write(sql, (new.signature, new.summary, _spaced(new), *key))
        self._db.write("DELETE FROM code_vectors WHERE file = ? AND key = ?", key)

    def get(self, keys: Iterable[Key]) -> dict[Key, Description]:
        sql = f"{_WHOLE.format('json_each(?) CROSS JOIN')} AND {_LISTED}"
        return _by_key(self._db.rows(sql, (listed(keys),)))

    def of_project(self, project: str) -> dict[Key, Description]:
        return _by_key(self._db.rows(f"{_WHOLE.format('')} AND project = ?", (project,)))

    def count(self, project: str) -> int:
        return int(self._db.value(f"SELECT count(*) {_OF_PROJECT.format('code_descriptions')}", (project,)))

    def having(self, project: str, terms: Sequence[str]) -> list[Row]:
        """Rows of file, key, standing and terms, for those that have any of these terms."""
        any_of = " OR ".join(["instr(terms, ?) > 0"] * len(terms)) or "false"
        sql = f"SELECT file, key, standing, terms {_OF_PROJECT.format('code_descriptions')} AND ({any_of})"
        return self._db.rows(sql, (project, *(f" {term} " for term in terms)))

    def waiting(self, project: str) -> list[Key]:
        """Those without a vector among those that are likeliest to be asked about, which tests never are."""
        waiting, room = list[Key](), MOST_EMBEDDED
        for standing in (Standing.MAIN, Standing.DETAIL):  # Each is read in the table's order, which needs no sort.
            rows = self._db.rows(
                f"""SELECT file, key, {_HAS_VECTOR} FROM code_descriptions d WHERE standing = ?
                    AND file IN (SELECT seq FROM code_files WHERE project = ?) ORDER BY file, key LIMIT ?""",
                (int(standing), project, room),
            )
            waiting += [(file, key) for file, key, has_vector in rows if not has_vector]
            if not (room := room - len(rows)):
                break
        return waiting

    def put_vectors(self, made: Mapping[Key, tuple[bytes, bytes]]) -> None:
        rows = [(*key, *each) for key, each in made.items()]
        self._db.write_each("INSERT INTO code_vectors VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", rows)

    def vectors(self, project: str) -> dict[Key, tuple[bytes, bytes]]:
        """Each one's vector, and the signs of its words' vectors."""
        rows = self._db.rows(f"SELECT file, key, vector, signs {_OF_PROJECT.format('code_vectors')}", (project,))
        return {(file, key): (vector, signs) for file, key, vector, signs in rows}


def _spaced(description: Description) -> str:
    return f" {description.terms} "


def _by_key(rows: list[Row]) -> dict[Key, Description]:
    return {
        (file, key): Description(path, name, type, (first, last), signature, summary, terms.strip(), Standing(standing))
        for file, key, path, name, type, first, last, signature, summary, terms, standing in rows
    }
