"""Myelin: `graph.db`. Its nodes of code are left out, since `dormouse index` finds those."""

from collections.abc import Iterator

from dormouse.hosts.contract import text_of
from dormouse.hosts.memories.note import ForeignNote, when
from dormouse.hosts.tables import Tables
from dormouse.model.memory import Kind

TOOL = "myelin"
_KINDS = {
    "decision": Kind.DECISION,
    "bug": Kind.DISCOVERY,
    **dict.fromkeys(("rule", "pattern", "convention"), Kind.FACT),
}
_OLDER_END = {"supersedes": "target_id", "evolved_into": "source_id"}


def in_database(database: Tables) -> Iterator[ForeignNote] | None:
    return _notes(database) if database.has("nodes", "salience", "source_agent", "last_reinforced") else None


def _notes(database: Tables) -> Iterator[ForeignNote]:
    names, replaced = {}, {row.get(_OLDER_END.get(text_of(row, "relationship"), "")) for row in database.rows("edges")}
    for row in database.rows("nodes"):
        if row.get("category") != "code":
            name, said = text_of(row, "name"), text_of(row, "description")
            text = said if name.lower() in said.lower() else ": ".join(filter(None, (name, said)))
            kind = _KINDS.get(text_of(row, "type"), Kind.FACT if row.get("pinned") else None)
            is_kept_back = row.get("sensitivity") or (row["id"] in replaced and not row.get("pinned"))
            yield ForeignNote(
                TOOL, text_of(row, "id"), text, None if is_kept_back else kind, when(row.get("created_at"))
            )
            names[row["id"]] = name
    for row in database.rows("edges"):
        if (source := names.get(row.get("source_id"))) and (target := names.get(row.get("target_id"))):
            text = f"{source} {text_of(row, 'relationship').replace('_', ' ')} {target}. {text_of(row, 'description')}"
            yield ForeignNote(TOOL, "edge", text, None, when(row.get("created_at")))
