"""claude-mem: `claude-mem.db`, or what its `export-memories` script writes."""

from collections.abc import Iterable, Iterator

from dormouse.hosts.contract import Record, parts_of, text_of
from dormouse.hosts.memories.note import ForeignNote, sentences, texts_in, when
from dormouse.hosts.tables import Tables
from dormouse.model.memory import Kind
from dormouse.model.paths import is_absolute

TOOL = "claude-mem"
# It also notes each change and feature. Those are history, and are kept for search.
_KINDS = {"decision": Kind.DECISION, "bugfix": Kind.DISCOVERY, "discovery": Kind.DISCOVERY}
_SUMMARY = ("request", "investigated", "learned", "completed", "next_steps", "notes")


def in_database(database: Tables) -> Iterator[ForeignNote] | None:
    if not (database.has("observations", "project", "created_at_epoch") and database.has("sdk_sessions")):
        return None
    return _notes(*map(database.rows, ("observations", "session_summaries", "user_prompts", "sdk_sessions")))


def in_json(document: Record) -> Iterator[ForeignNote] | None:
    if "totalObservations" not in document:
        return None
    return _notes(*(parts_of(document, name) for name in ("observations", "summaries", "prompts", "sessions")))


def _notes(
    observations: Iterable[Record], summaries: Iterable[Record], prompts: Iterable[Record], sessions: Iterable[Record]
) -> Iterator[ForeignNote]:
    projects = {text_of(row, "content_session_id"): text_of(row, "project") for row in sessions}

    def note(sort: str, row: Record, text: str, kind: Kind | None = None, detail: str = "") -> ForeignNote:
        project = text_of(row, "merged_into_project", "project") or projects.get(text_of(row, "content_session_id"), "")
        project = project if is_absolute(project) else project.partition("/")[0]  # A worktree is `project/name`.
        at, files = when(row.get("created_at_epoch")), texts_in(row, "files_modified")
        return ForeignNote(TOOL, f"{sort} {row.get('id')}", text, kind, at, project, detail, files)

    for row in observations:
        if (sort := text_of(row, "type")) != "sensitive":
            text = sentences(text_of(row, "title"), text_of(row, "subtitle", "narrative", "text"))
            detail = "\n".join((text_of(row, "narrative"), *texts_in(row, "facts")))
            yield note("observation", row, text, _KINDS.get(sort), detail)
    yield from (note("summary", row, "\n".join(filter(None, (text_of(row, n) for n in _SUMMARY)))) for row in summaries)
    yield from (note("prompt", row, text_of(row, "prompt_text")) for row in prompts)
