"""The store as rows, and back. What can be derived is left out, and is derived again."""

from collections.abc import Iterator, Mapping
from typing import Any

from dormouse.lean import json
from dormouse.store import Store
from dormouse.store.schema import ARRIVING, RECEIPTS, STORE_ID

# In the order of their references, each with the columns that hold JSON. An export names these tables and their
# columns, so a migration that renames or drops one must go on accepting the old name here. A table that holds
# seqs also needs a line in `merge.RULES`.
TABLES: dict[str, tuple[str, ...]] = {
    "projects": (),
    "project_clues": (),
    "sessions": ("place",),
    "events": (),
    "memories": ("evidence", "cues", "favours", "rejects", "guards"),
    "changes": ("before", "after"),
    **dict.fromkeys(("showings", "tasks", "tombstones", "documents", "sources", "facts"), ()),
    **dict.fromkeys(("entities", "entity_names", "entity_mentions", "entity_links"), ()),
    **dict.fromkeys(("memory_nodes", "memory_entities", "code_moves", "code_anchors", "code_anchor_lines"), ()),
    "records": ("fields",),
    **dict.fromkeys(("edits", "link_ends", "folder_lines", "tellings", "shares", "note_requests"), ()),
    **dict.fromkeys(("steps", "step_parts", "heard_events", "set_aside_events"), ()),
    "sqlite_sequence": (),
}
_BATCH = 1000
_NAMED = {"sqlite_sequence": "counters"}
ONLY = {
    "facts": f"""WHERE name NOT IN ('splitter', 'model', 'revision', 'calibrated', 'repositories known')
                 AND name NOT IN ('{STORE_ID}', '{ARRIVING}', '{RECEIPTS}')
                 AND name NOT LIKE 'gate:meaning:%' AND name NOT LIKE 'widened:%' AND name NOT LIKE 'unindexed:%'""",
    "sqlite_sequence": "WHERE name IN ('events', 'memories', 'changes')",
}


def rows(store: Store) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each with its table's name, all from one moment."""
    with store.database.snapshot():
        for table, nested in TABLES.items():
            order = "ORDER BY name" * (table in ONLY)
            for row in store.database.stream(f"SELECT * FROM {table} {ONLY.get(table, '')} {order}"):
                values = {name: json.loads(row[name]) for name in nested if row[name] is not None}
                yield _NAMED.get(table, table), dict(row) | values


def count(store: Store, table: str) -> int:
    return int(store.database.value(f"SELECT count(*) FROM {table}"))


def is_empty(store: Store) -> bool:
    tables = ("events", "set_aside_events", "memories", "tombstones", "records WHERE kind != 'run'")
    return not any(store.database.value(f"SELECT EXISTS (SELECT 1 FROM {table})") for table in tables)


class Restorer:
    """For an empty store, inside one transaction."""

    def __init__(self, store: Store) -> None:
        self._store, self._db = store, store.database
        self._tables = {_NAMED.get(table, table): table for table in TABLES}
        self._columns = {table: set(self._db.columns(table)) for table in TABLES}
        self._sql, self._waiting = "", list[list[Any]]()
        for table in reversed(TABLES):
            self._db.write(f"DELETE FROM {table} {ONLY.get(table, '')}")

    def add(self, name: str, row: Mapping[str, Any]) -> None:
        """Raises ValueError for a table or a column that this version does not have."""
        if (table := self._tables.get(name)) is None or not row or not self._columns[table].issuperset(row):
            raise ValueError("it has a table or a field that this version does not know")
        values = [json.dumps(v) if column in TABLES[table] and v is not None else v for column, v in row.items()]
        sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        if sql != self._sql or len(self._waiting) == _BATCH:
            self._flush()
        if table == "sqlite_sequence":
            self._db.write("DELETE FROM sqlite_sequence WHERE name = ?", (row.get("name"),))
        self._sql = sql
        self._waiting.append(values)

    def finish(self) -> None:
        self.check()
        self._store.reindex()
        self._store.vectors.queue_all()

    def check(self) -> None:
        """Reading the rows back proves that they are whole. Nothing is indexed."""
        self._flush()
        for page in self._store.journal.pages(None):
            "".join(event.whole for event in page)
        self._store.memories.everywhere()
        self._store.audit.rewrite(None, lambda memory: memory)
        self._store.sessions.get(self._db.column("SELECT id FROM sessions"))
        self._store.records.everywhere()
        self._store.edits.everywhere()

    def _flush(self) -> None:
        if self._waiting:
            self._db.write_each(self._sql, self._waiting)
        self._waiting = []
