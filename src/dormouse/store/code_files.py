"""What the index keeps of each file, and how it is replaced."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple
from itertools import groupby

from dormouse.model.code import CONFIG, Address, Definition, Description, Import, Outline, SourceFile, Unindexed
from dormouse.model.ids import derive_id
from dormouse.store.code_descriptions import Descriptions
from dormouse.store.database import IN_NUMBERS, Database, Row, listed

_AT_PATHS = "FROM code_files WHERE project = ? AND path IN (SELECT value FROM json_each(?))"
_KEY_LENGTH = 12
_UNLINKED_AT_ONCE = 2000
_UNINDEXED = "unindexed:"

Described = Mapping[str, Mapping[Definition, Description]]  # By path.


class CodeFiles:
    def __init__(self, database: Database) -> None:
        self._db = database

    def states(self, project: str) -> dict[str, tuple[str, str, str]]:
        """By path, each file's stamp, its digest and why it was skipped."""
        rows = self._db.rows("SELECT path, stamp, digest, skipped FROM code_files WHERE project = ?", (project,))
        return {path: (stamp, digest, skipped) for path, stamp, digest, skipped in rows}

    def get(self, project: str, paths: Iterable[str], *, top_level: bool = False) -> list[SourceFile]:
        """With `top_level`, without the definitions that lie within others."""
        at = (project, listed(paths))
        symbols = self._db.rows(
            f"""SELECT file, type, name, first, last, fingerprint, parent FROM code_symbols
                WHERE file IN (SELECT seq {_AT_PATHS}) AND (parent = '' OR NOT ?)
                ORDER BY file, first, last DESC, name""",
            (*at, top_level),
        )
        definitions = {
            file: tuple(Definition(row[1], row[2], (row[3], row[4]), row[5], row[6]) for row in rows)
            for file, rows in groupby(symbols, lambda row: row[0])
        }
        return [_file(row, definitions.get(row["seq"], ())) for row in self._db.rows(f"SELECT * {_AT_PATHS}", at)]

    def has_any(self, project: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM code_files WHERE project = ? LIMIT 1", (project,)))

    def unindexed(self) -> dict[str, Unindexed]:
        """For each project whose index is not whole."""
        rows = self._db.rows("SELECT name, value FROM facts WHERE name LIKE ?", (f"{_UNINDEXED}%",))
        return {name.removeprefix(_UNINDEXED): Unindexed(*json.loads(value)) for name, value in rows}

    def note_unindexed(self, project: str, left: Unindexed | None) -> None:
        if left:
            self._db.set_fact(_UNINDEXED + project, json.dumps(astuple(left)))
        else:
            self._db.drop_fact(_UNINDEXED + project)

    def alike(self, project: str, name: str, fingerprint: str) -> list[Address]:
        """The symbols with this bare name or this body."""
        rows = self._db.rows(
            """SELECT path, name FROM code_symbols CROSS JOIN code_files
               WHERE seq = file AND (bare = ?2 OR fingerprint = ?3 AND fingerprint != '') AND project = ?1 LIMIT 500""",
            (project, name.rpartition(".")[2], fingerprint),
        )
        return [Address(*row) for row in rows]

    def older(self, project: str, at: float) -> set[str]:
        """The paths that have held a file since before this time."""
        return set(self._db.column("SELECT path FROM code_files WHERE project = ? AND since < ?", (project, at)))

    def put(self, project: str, files: Sequence[SourceFile], described: Described, at: float) -> None:
        """Replace what is known of these files. Their imports then wait to be resolved."""
        with self._db.transaction():
            for file in files:
                found = file.outline
                imports = [(each.source, each.member, each.within) for each in found.imports]
                seq = self._db.value(
                    f"""INSERT INTO code_files
                       VALUES ({self._db.dialect.new_seq}, ?, ?, ?, ?, ?, ?, ?, ?, false, ?, ?, ?, ?, ?, ?)
                       ON CONFLICT (id) DO UPDATE SET (stamp, digest, skipped, lines, linked, tally, sketch, packages,
                       imports, uses) = (?5, ?6, ?7, ?8, false, ?9, ?10, ?11, ?12, ?13) RETURNING seq""",
                    (
                        *(f"code:{derive_id(project, file.path)}", project, file.path, file.path.rpartition("/")[2]),
                        *(file.stamp, file.digest, file.skipped, file.lines),
                        json.dumps(Counter(each.type for each in found.definitions)),
                        *map(listed, (file.sketch, found.packages, imports, found.uses)),
                        at,
                    ),
                )
                self._put_symbols(seq, dict(_keyed(found.definitions)), described[file.path])

    def restamp(self, project: str, stamps: Mapping[str, str]) -> None:
        rows = [(stamp, project, path) for path, stamp in stamps.items()]
        self._db.write_each("UPDATE code_files SET stamp = ? WHERE project = ? AND path = ?", rows)

    def delete(self, project: str, paths: Sequence[str]) -> None:
        at = (project, listed(paths))
        with self._db.transaction():
            of_symbols = ((f"code_{name}", "file") for name in ("symbols", "bases", "descriptions", "vectors"))
            for table, column in (*of_symbols, ("code_depends", "source"), ("code_depends", "target")):
                self._db.write(f"DELETE FROM {table} WHERE {column} IN (SELECT seq {_AT_PATHS})", at)
            self._db.write(f"DELETE {_AT_PATHS}", at)

    def unlink(self, project: str, names: Collection[str] | None = None) -> None:
        """Have every file's imports resolved again, or theirs whose imports, uses or path hold one of these names."""
        holds = " OR ".join(["instr(lower(path || imports || uses), ?) > 0"] * len(names or ())) or "true"
        seqs = self._db.column(
            f"""SELECT seq FROM code_files WHERE project = ? AND linked AND (imports != '[]' OR uses != '[]')
                AND ({holds})""",
            (project, *(names or ())),
        )
        for at in range(0, len(seqs), _UNLINKED_AT_ONCE):
            batch = listed(seqs[at : at + _UNLINKED_AT_ONCE])
            self._db.write(f"UPDATE code_files SET linked = false WHERE seq {IN_NUMBERS}", (batch,))

    def unlinked(self, project: str) -> list[str]:
        return self._db.column("SELECT path FROM code_files WHERE project = ? AND NOT linked", (project,))

    def link(self, project: str, dependencies: Mapping[str, Iterable[str]]) -> None:
        """Replace what these files depend on."""
        at = (project, listed(dependencies))
        with self._db.transaction():
            self._db.write(f"DELETE FROM code_depends WHERE source IN (SELECT seq {_AT_PATHS})", at)
            self._db.write_each(
                """INSERT INTO code_depends SELECT s.seq, t.seq FROM code_files s, code_files t
                   WHERE s.project = ?1 AND s.path = ?2 AND t.project = ?1 AND t.path = ?3""",
                [(project, source, target) for source, targets in dependencies.items() for target in targets],
            )
            self._db.write(f"UPDATE code_files SET linked = true WHERE seq IN (SELECT seq {_AT_PATHS})", at)

    def count_skipped(self, project: str) -> dict[str, int]:
        sql = "SELECT skipped, count(*) FROM code_files WHERE project = ? AND skipped != '' GROUP BY 1"
        return {row[0]: row[1] for row in self._db.rows(sql, (project,))}

    def count_links(self, project: str) -> int:
        sql = "SELECT count(*) FROM code_files JOIN code_depends ON source = seq WHERE project = ?"
        return int(self._db.value(sql, (project,)))

    def _put_symbols(self, file: int, keyed: Mapping[str, Definition], said: Mapping[Definition, Description]) -> None:
        bases = {(key, *base.rpartition(".")[::-2]) for key, each in keyed.items() for base in each.bases}
        for table in ("code_symbols", "code_bases"):
            self._db.write(f"DELETE FROM {table} WHERE file = ?", (file,))
        self._db.write_each("INSERT INTO code_symbols VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", _symbols(file, keyed))
        self._db.write_each("INSERT INTO code_bases VALUES (?, ?, ?, ?)", [(file, *base) for base in sorted(bases)])
        Descriptions(self._db).replace(file, {key: said[each] for key, each in keyed.items() if each in said})


def _file(row: Row, definitions: tuple[Definition, ...]) -> SourceFile:
    imports = tuple(Import(*each) for each in json.loads(row["imports"]))
    sketch, packages, uses = (tuple(json.loads(row[column])) for column in ("sketch", "packages", "uses"))
    outline = Outline(definitions, imports, packages, uses)
    return SourceFile(row["path"], row["stamp"], row["digest"], row["skipped"], row["lines"], sketch, outline)


def _keyed(definitions: Sequence[Definition]) -> Iterator[tuple[str, Definition]]:
    seen: Counter[str] = Counter()
    for each in definitions:
        yield derive_id(each.name, seen[each.name])[:_KEY_LENGTH], each
        seen[each.name] += 1


def _symbols(file: int, keyed: Mapping[str, Definition]) -> Iterator[Sequence[object]]:
    """A key's fingerprint is not kept, since a short value could be guessed from it."""
    names = {"", *(each.name for each in keyed.values())}
    for key, each in keyed.items():
        body = "" if each.type == CONFIG else each.fingerprint
        yield file, key, each.type, each.name, each.bare, each.parent, each.parent not in names, *each.lines, body
