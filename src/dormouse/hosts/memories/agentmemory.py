"""agentmemory: its export, or the `standalone.json` of its MCP server."""

import time
from collections.abc import Iterator

from dormouse.hosts.contract import Record, part_of, parts_of, text_of
from dormouse.hosts.memories.note import ForeignNote, sentences, texts_in, when
from dormouse.model.memory import Kind

TOOL = "agentmemory"
_KINDS = {"architecture": Kind.DECISION, "bug": Kind.DISCOVERY}


def in_json(document: Record) -> Iterator[ForeignNote] | None:
    if "mem:memories" in document:
        return _notes({"memories": list(part_of(document, "mem:memories").values())})
    return _notes(document) if {"version", "memories", "sessions"} <= document.keys() else None


def _notes(export: Record) -> Iterator[ForeignNote]:
    folders = {text_of(row, "id"): text_of(row, "cwd", "project") for row in parts_of(export, "sessions")}

    def note(row: Record, text: str, kind: Kind | None, detail: str = "") -> ForeignNote:
        session = text_of(row, "sessionId") or next(iter(texts_in(row, "sessionIds")), "")
        project, at = folders.get(session) or text_of(row, "project"), when(text_of(row, "createdAt", "timestamp"))
        return ForeignNote(
            TOOL, text_of(row, "id", "sessionId"), text, kind, at, project, detail, texts_in(row, "files")
        )

    for row in (*parts_of(export, "memories"), *parts_of(export, "lessons"), *parts_of(export, "semanticMemories")):
        has_expired = 0 < when(row.get("forgetAfter")) < time.time()
        if row.get("isLatest") is not False and not row.get("deleted") and not has_expired:
            kind = _KINDS.get(text_of(row, "type"), Kind.FACT)
            yield note(row, text_of(row, "content", "fact"), kind, text_of(row, "context"))
    for row in (*parts_of(export, "proceduralMemories"), *parts_of(export, "insights")):
        if not row.get("deleted"):
            said = sentences(text_of(row, "name", "title"), text_of(row, "triggerCondition", "content"))
            yield note(row, said, None, "\n".join(texts_in(row, "steps")))
    observations = part_of(export, "observations")
    for row in (*parts_of(export, "summaries"), *(row for id in observations for row in parts_of(observations, id))):
        detail = "\n".join(texts_in(row, "facts", "keyDecisions"))
        yield note(row, sentences(text_of(row, "title"), text_of(row, "narrative")), None, detail)
