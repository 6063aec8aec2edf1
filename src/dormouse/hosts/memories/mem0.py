"""mem0: the history database of its Python or Node.js library, or the JSON of `get_all`."""

import time
from collections.abc import Iterator

from dormouse.hosts.contract import Record, parts_of, text_of
from dormouse.hosts.memories.note import ForeignNote, when
from dormouse.hosts.tables import Tables
from dormouse.model.memory import Kind

_HISTORIES = {"history": ("new_memory", "event"), "memory_history": ("new_value", "action")}
_DAY = 86_400


def in_database(database: Tables) -> Iterator[ForeignNote] | None:
    """The last change of each memory is what it says now."""
    table = next((name for name, columns in _HISTORIES.items() if database.has(name, "memory_id", *columns)), None)
    if not table:
        return None
    latest = {row["memory_id"]: row for row in database.rows(table)}.values()
    return (_note(row) for row in latest if text_of(row, "event", "action") != "DELETE" and not row.get("is_deleted"))


def in_json(document: Record) -> Iterator[ForeignNote] | None:
    rows = parts_of(document, "results") or parts_of(document, "memories") or parts_of(document, "items")
    return map(_note, rows) if any("memory" in row for row in rows) else None


def _note(row: Record) -> ForeignNote:
    at = when(text_of(row, "updated_at", "updatedAt", "created_at", "createdAt"))
    has_expired = 0 < when(text_of(row, "expiration_date", "expirationDate")) < time.time() - _DAY
    text = text_of(row, "new_memory", "new_value", "memory")
    return ForeignNote("mem0", text_of(row, "memory_id", "id"), text, None if has_expired else Kind.FACT, at)
