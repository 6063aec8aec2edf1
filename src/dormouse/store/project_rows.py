"""Moving rows from one project to another, and deleting them. Events, sessions and memories keep their ids."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from dormouse.lean import json
from dormouse.model.entities import fold
from dormouse.model.ids import derive_id, new_id
from dormouse.model.journal import Place, Session
from dormouse.model.project_aliases import aliases
from dormouse.store import Store
from dormouse.store.database import listed

_IN = "IN (SELECT value FROM json_each(?))"
_OF_SESSIONS = f"IN (SELECT seq FROM events WHERE session {_IN})"
_FACTS = (
    "settled:",
    "trusted:",
    "team cursor:",
    "gate:meaning:",
    "gate:keywords:",
    "commit:",
    "widened:",
    "restated:",
    "unindexed:",
)
_COPY = "copy:"
_OF_STEPS = ("steps", "step_parts", "set_aside_events")


@dataclass(frozen=True, slots=True)
class Counts:
    sessions: int = 0
    events: int = 0
    memories: int = 0  # In any state.
    records: int = 0


class ProjectRows:
    """The caller holds a transaction."""

    def __init__(self, store: Store) -> None:
        self._store, self._db = store, store.database

    def counts(self) -> dict[str, Counts]:
        tables = ("sessions WHERE name != '' AND name NOT LIKE 'document:%'", "events", "memories", "records")
        found = [dict(map(tuple, self._db.rows(f"SELECT project, count(*) FROM {t} GROUP BY 1"))) for t in tables]
        return {id: Counts(*(each.get(id, 0) for each in found)) for id in self._store.projects.roots()}

    def count_events(self, sessions: Iterable[str]) -> int:
        return int(self._db.value(f"SELECT count(*) FROM events WHERE session {_IN}", (listed(sessions),)))

    def sources(self, project: str) -> dict[str, str]:
        """For each of the project's memories, the session of its first evidence, or an empty text."""
        rows = self._db.rows(
            """SELECT m.id, e.session FROM memories m LEFT JOIN events e ON e.id = json_extract(m.evidence, '$[0]')
               WHERE m.project = ? ORDER BY m.seq""",
            (project,),
        )
        found = {row[0]: row[1] or "" for row in rows}
        rest = self._store.memories.with_ids(id for id in found if not found[id]).values()
        firsts = {memory.id: first for memory in rest for first in memory.evidence[:1]}
        aside = {event.id: event.session for event in self._store.set_aside.get(firsts.values())}
        return found | {id: aside[first] for id, first in firsts.items() if first in aside}

    def sessions(self, project: str) -> list[Session]:
        """With those that an undo has set aside, which may come back."""
        contexts = self._db.column(
            """SELECT min(context) FROM set_aside_events
               WHERE project = ? AND session NOT IN (SELECT id FROM sessions) GROUP BY session""",
            (project,),
        )
        names = self._db.columns("sessions") if contexts else ()
        rows = (dict(zip(names, row, strict=False)) for each in contexts for row in json.loads(each)["sessions"])
        aside = (
            Session(r["name"], r["agent"], Place(**json.loads(r["place"])), id=r["id"], project=project) for r in rows
        )
        return [*aside, *self._store.sessions.of_project(project)]

    def has_team(self, project: str) -> bool:
        return bool(
            self._store.shares.is_trusted(project) or self._db.fact(f"team cursor:{project}") or self.published(project)
        )

    def unplaced_records(self, project: str) -> list[str]:
        """Those that have no event, and so no checkout."""
        sql = "SELECT id FROM records WHERE project = ? AND id NOT IN (SELECT id FROM events) ORDER BY at"
        return self._db.column(sql, (project,))

    def move_records(self, source: str, target: str, records: Collection[str]) -> None:
        """The versions in a record's history name its project too."""
        given = (target, source, listed(records))
        self._db.write(f"UPDATE records SET project = ? WHERE project = ? AND id {_IN}", given)
        self._db.write(
            """UPDATE edits SET project = ?1, before = replace(before, ?2, ?1), after = replace(after, ?2, ?1)
               WHERE layer = 'record' AND project = ?2 AND key IN (SELECT value FROM json_each(?3))""",
            given,
        )

    def published(self, project: str) -> set[str]:
        """The memories that the project's team has."""
        return set(self._db.column("SELECT memory FROM shares WHERE project = ?", (project,)))

    def split(self, source: str, target: str, sessions: Collection[str], memories: Collection[str]) -> None:
        self._relate(source, target)
        self._level_clocks(source, target, moved=memories)
        self._move(source, target, sessions, memories)
        self._divide_graph(source, target, sessions, memories)
        self._move_set_aside(source, target, sessions)

    def merge(self, source: str, target: str) -> None:
        """The target keeps its own trust and team, since what was agreed for one repository is not for another."""
        sessions, memories = self._ids("sessions", source), self._ids("memories", source)
        self._relate(source, target)
        self._level_clocks(source, target, moved=memories)
        self.move_records(source, target, self._db.column("SELECT key FROM edits WHERE project = ?", (source,)))
        self._move(source, target, sessions, memories)
        self._merge_code(source, target)
        self._merge_entities(source, target)
        self._move_set_aside(source, target, None)
        self._db.write(
            """DELETE FROM shares WHERE project = ?1 AND (channel, id) IN
               (SELECT channel, id FROM shares WHERE project = ?2)""",
            (source, target),
        )
        for table in ("changes", "records", "edits", "shares", "project_clues", *_OF_STEPS):
            self._db.write(f"UPDATE {table} SET project = ? WHERE project = ?", (target, source))
        self._db.write("UPDATE facts SET value = ? WHERE value = ? AND name LIKE 'folder:%'", (target, source))
        for clue in self._db.column("SELECT clue FROM project_clues WHERE clue LIKE ?", (f"left:{source}:%",)):
            self._db.write(
                "INSERT INTO project_clues VALUES (?, ?) ON CONFLICT DO NOTHING", (clue.replace(source, target), target)
            )
        self._db.write("INSERT INTO project_clues VALUES (?, ?)", (f"merged:{source}", target))
        self._drop_project(source)

    def delete(self, project: str) -> None:
        """Tombstones stay, so that what was forgotten is not imported again. So do memories for all projects."""
        store, sessions = self._store, (listed(self._ids("sessions", project)),)
        for memory in self._ids("memories", project):
            store.memories.delete(memory)
        for page in store.journal.pages(project):
            store.entities.traces.drop(event.seq for event in page)
            store.journal.delete(page)
        for table in ("showings", "tellings", "tasks", "note_requests"):
            self._db.write(f"DELETE FROM {table} WHERE session {_IN}", sessions)
        for table in ("memory_nodes", "memory_entities"):
            self._db.write(f"DELETE FROM {table} WHERE memory NOT IN (SELECT id FROM memories)")
        for folder in (folder for folder, owner in store.folders.owners().items() if owner == project):
            store.folders.keep(folder, ())
        store.code.files.delete(project, list(store.code.files.states(project)))
        self._db.write("DELETE FROM facts WHERE value = ? AND name LIKE 'folder:%'", (project,))
        self._db.write("DELETE FROM sources WHERE path LIKE 'whole:%'")  # Or its transcripts would pass for imported.
        rest = ("entity_names", "entities", "documents", "changes", "records", "edits", "shares", "code_moves")
        for table in (*rest, *_OF_STEPS, "sessions", "project_clues"):
            self._db.write(f"DELETE FROM {table} WHERE project = ?", (project,))
        # A memory that was widened had the project's prompts and files among its cues before.
        self._db.write("DELETE FROM changes WHERE project IS NULL AND instr(before, ?) > 0", (project,))
        self._drop_project(project)

    def copies(self) -> dict[str, str]:
        """The original of each memory that was copied when two checkouts parted."""
        rows = self._db.rows("SELECT name, value FROM facts WHERE name LIKE ?", (f"{_COPY}%",))
        return {name.removeprefix(_COPY): original for name, original in rows}

    def note_copy(self, copy: str, original: str) -> None:
        self._db.set_fact(_COPY + copy, original)

    def drop_copy(self, copy: str, original: str) -> None:
        """What was told of it is now told of the original."""
        self._store.memories.delete(copy)
        self._db.write("UPDATE showings SET memory = ? WHERE memory = ?", (original, copy))
        self._db.write("UPDATE memories SET rival = ? WHERE rival = ?", (original, copy))
        self._db.write("DELETE FROM facts WHERE name = ?", (_COPY + copy,))

    def _ids(self, table: str, project: str) -> list[str]:
        return self._db.column(f"SELECT id FROM {table} WHERE project = ?", (project,))

    def _move_set_aside(self, source: str, target: str, sessions: Collection[str] | None) -> None:
        """Each holds the rows that come back with it, which name their project."""
        sql = "UPDATE set_aside_events SET project = ?, context = replace(context, ?, ?) WHERE project = ?"
        chosen = [] if sessions is None else [listed(sessions)]
        self._db.write(sql + f" AND session {_IN}" * len(chosen), (target, source, target, source, *chosen))

    def _relate(self, one: str, other: str) -> None:
        """Ids and tombstones hold a project's id inside a hash, so each side goes on honouring the other's."""
        projects = self._store.projects
        for project, giver in ((one, other), (other, one)):
            projects.relate(project, [giver, *projects.kin(giver)])
        self._db.write_each("INSERT INTO tombstones VALUES (?) ON CONFLICT DO NOTHING", zip(aliases([(one, other)])))

    def _level_clocks(self, source: str, target: str, moved: Collection[str]) -> None:
        """A memory's age is counted in its project's sessions, and must not jump."""
        behind = self._store.projects.clock(source) - self._store.projects.clock(target)
        if behind > 0:
            self._db.write("UPDATE projects SET sessions = sessions + ? WHERE id = ?", (behind, target))
            self._rewrite(self._ids("memories", target), target, behind)
        self._rewrite(moved, target, max(0, -behind))

    def _rewrite(self, memories: Collection[str], project: str, later: int) -> None:
        """Every version in their history too, so that undoing a change does not take a memory back."""

        def moved(version: str | None) -> str | None:
            if not version or not (memory := json.loads(version)).get("project"):
                return version
            return json.dumps(memory | {"project": project, "refreshed": memory.get("refreshed", 0) + later})

        ids = listed(memories)
        sql = f"UPDATE memories SET project = ?, refreshed = refreshed + ? WHERE id {_IN}"
        self._db.write(sql, (project, later, ids))
        rows = self._db.rows(f"SELECT seq, before, after FROM changes WHERE memory {_IN}", (ids,))
        self._db.write_each(
            "UPDATE changes SET before = ?, after = ? WHERE seq = ?", [(moved(r[1]), moved(r[2]), r[0]) for r in rows]
        )

    def _move(self, source: str, target: str, sessions: Collection[str], memories: Collection[str]) -> None:
        records = self._db.column(
            f"SELECT r.id FROM records r JOIN events e ON e.id = r.id WHERE session {_IN}", (listed(sessions),)
        )
        self.move_records(source, target, records)
        for table, chosen, ids in (
            ("sessions", f"id {_IN}", sessions),
            ("events", f"session {_IN}", sessions),
            ("event_vectors", f"event {_OF_SESSIONS}", sessions),
            ("documents", f"session {_IN}", sessions),
            *((table, f"memory {_IN}", memories) for table in ("changes", "code_anchors", "edits")),
        ):
            sql = f"UPDATE {table} SET project = ? WHERE project = ? AND {chosen}"
            self._db.write(sql, (target, source, listed(ids)))
        self._db.write(
            """INSERT INTO code_moves SELECT ?, path, name, new_path, new_name, at FROM code_moves WHERE project = ?
               ON CONFLICT DO NOTHING""",
            (target, source),
        )
        self._db.write("DELETE FROM search_pages")
        self._renew()

    def _code_ids(self, source: str, target: str) -> dict[str, str]:
        """A file's id holds its project's, and a symbol's starts with its file's."""
        paths = self._store.code.files.states(source)
        files = {f"code:{derive_id(source, path)}": f"code:{derive_id(target, path)}" for path in paths}
        named = self._db.column(
            """SELECT entity FROM entity_mentions WHERE entity LIKE 'code:%'
               UNION SELECT entity FROM memory_entities WHERE entity LIKE 'code:%'"""
        )
        parts = (id.partition(".") for id in named)
        return {file + dot + key: files[file] + dot + key for file, dot, key in parts if file in files}

    def _merge_code(self, source: str, target: str) -> None:
        files = self._store.code.files
        self._rename(self._code_ids(source, target))
        files.delete(source, list(files.states(source).keys() & files.states(target).keys()))
        self._db.write_each(
            "UPDATE code_files SET id = ?, project = ? WHERE project = ? AND path = ?",
            [(f"code:{derive_id(target, path)}", target, source, path) for path in files.states(source)],
        )
        files.unlink(target)
        self._db.write("DELETE FROM code_moves WHERE project = ?", (source,))

    def _merge_entities(self, source: str, target: str) -> None:
        ids = self._ids("entities", source)
        same = self._counterparts(ids, target, copies=False)
        self._rename(same)
        for table, column in (("entities", "id"), ("entity_names", "entity")):
            self._db.write(f"DELETE FROM {table} WHERE {column} {_IN}", (listed(same),))
            self._db.write(f"UPDATE {table} SET project = ? WHERE project = ?", (target, source))

    def _divide_graph(self, source: str, target: str, sessions: Collection[str], memories: Collection[str]) -> None:
        """Each side keeps the entities and aliases that its own events use."""
        named = self._db.column(
            f"""SELECT id FROM entities WHERE project = ? AND id IN
                (SELECT entity FROM entity_mentions WHERE event {_OF_SESSIONS}
                 UNION SELECT entity FROM memory_entities WHERE memory {_IN})""",
            (source, listed(sessions), listed(memories)),
        )
        twins = self._counterparts(named, target, copies=True)
        self._rename(twins | self._code_ids(source, target), (listed(sessions), listed(memories)))
        rows = self._db.rows(
            f"SELECT entity, folded FROM entity_names WHERE entity {_IN}", (listed([*twins, *twins.values()]),)
        )
        self._store.entities.traces.sweep({(entity, folded) for entity, folded in rows})

    def _counterparts(self, ids: list[str], target: str, *, copies: bool) -> dict[str, str]:
        """The target's entities of the same names and types, which take these ones' aliases. `copies` adds the rest."""
        rows = self._db.rows("SELECT * FROM entities WHERE project = ?", (target,))
        there, found = {(row["type"], fold(row["name"])): row["id"] for row in rows}, {}
        for row in self._db.rows(f"SELECT * FROM entities WHERE id {_IN}", (listed(ids),)):
            if (twin := there.get((row["type"], fold(row["name"])))) or copies:
                found[row["id"]] = twin = twin or new_id()
                self._db.write(
                    "INSERT INTO entities VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", (twin, target, *row[2:])
                )
                self._db.write(
                    """INSERT INTO entity_names SELECT ?, folded, ?, name FROM entity_names WHERE entity = ?
                       ON CONFLICT DO NOTHING""",
                    (target, twin, row["id"]),
                )
        return found

    def _rename(self, new: Mapping[str, str], only: tuple[str, str] | None = None) -> None:
        """Point the graph's rows at other entities: all, or `only` those of some sessions and memories."""
        for table, columns, scope, ids in (
            ("entity_mentions", ("entity",), f"event {_OF_SESSIONS}", only and only[0]),
            ("entity_links", ("source", "target"), f"event {_OF_SESSIONS}", only and only[0]),
            ("memory_entities", ("entity",), f"memory {_IN}", only and only[1]),
            ("link_ends", ("source", "target"), "", None),
        ):
            chosen = f"({' OR '.join(f'{column} {_IN}' for column in columns)})" + (f" AND {scope}" if ids else "")
            given = [listed(new)] * len(columns) + ([ids] if ids else [])
            rows = self._db.rows(f"SELECT * FROM {table} WHERE {chosen}", given)
            if scope or not only:  # That a link has ended holds on both sides of a split.
                self._db.write(f"DELETE FROM {table} WHERE {chosen}", given)
            marks = ", ".join("?" * len(rows[0])) if rows else ""
            for row in rows:
                values = [new.get(value, value) if name in columns else value for name, value in dict(row).items()]
                self._db.write(f"INSERT INTO {table} VALUES ({marks}) ON CONFLICT DO NOTHING", values)
        if not only:
            self._db.write_each(
                """UPDATE edits SET key = replace(key, ?1, ?2), before = replace(before, ?1, ?2),
                   after = replace(after, ?1, ?2) WHERE layer = 'link' AND instr(key, ?1) > 0""",
                list(new.items()),
            )

    def _drop_project(self, project: str) -> None:
        self._db.write(f"DELETE FROM facts WHERE name {_IN}", (listed(name + project for name in _FACTS),))
        self._db.write("DELETE FROM sources WHERE path LIKE ?", (f"{project}:%",))
        self._db.write("DELETE FROM projects WHERE id = ?", (project,))
        self._renew()

    def _renew(self) -> None:
        """Processes that keep a project's rows in memory read them again."""
        for fact in ("revision", "regrouped"):
            self._db.set_fact(fact, new_id())
