"""How things stand: what is stored, and what memory has done for the user."""

from dormouse.code.progress import shortfall
from dormouse.embeddings import embedders
from dormouse.importers import history
from dormouse.model.memory import LIVE, RULES, Kind, State
from dormouse.model.plain import Plain
from dormouse.resources import losses, sizes, workers
from dormouse.workspace import Workspace

_TOP = 5


def status(space: Workspace) -> Plain:
    store, project, settings = space.store, space.project, space.settings
    unslept = sum(session.is_conversation for session in store.sessions.unslept())
    left = store.code.files.unindexed().get(project)
    return {
        "home": str(space.home.path),
        "project": space.place.main,
        "capture": settings.capture,
        "inject": settings.inject,
        "sessions": store.sessions.count(project),
        "events": store.journal.counts(project),
        "memories": store.memories.counts(project),
        "candidates": sum(store.memories.counts(project, [State.CANDIDATE]).values()),
        "unslept_sessions": unslept,
        "importing_history": space.home.imports.exists(),
        "history": _history(space, unslept),
        "unindexed_files": left.files if left and left.of and not left.is_too_many else 0,
        **embedding(space),
        "worker": workers.pid(space.home),
        "store_bytes": sizes.store_bytes(space.home),
        "warnings": [*filter(None, [loss(space), shortfall(store, project)]), *size_warnings(space)],
    }


def _history(space: Workspace, unslept: int) -> Plain | None:
    """How far the import that `init` started has come, in all projects."""
    if not (now := history.progress(space)):
        return None
    sessions = sum(map(space.store.sessions.count, space.store.projects.roots()))
    read = {name: getattr(now, name) for name in ("files", "files_read", "bytes", "bytes_read")}
    return read | {"sessions": sessions, "sessions_learned": max(0, sessions - unslept)}


def loss(space: Workspace) -> str:
    """What to say if a store was lost, and that is not settled."""
    return losses.warning(space.home, losses.as_it_stands(space.home, space.store.database, was_gone=False))


def size_warnings(space: Workspace) -> list[str]:
    database, limit = space.store.database, space.settings_for(None).max_store_mb
    over = f"The store is over its {limit:,} MB. Sleep drops old events, but never evidence or what it has not read."
    size = space.store.file.size() if space.store.file else 0
    found = (sizes.warning(space.home, limit), over * (0 < limit << 20 < size), sizes.dropped(database))
    return [str(each) for each in found if each]


def embedding(space: Workspace) -> Plain:
    """The model, and how far it has come with all projects' texts. Another model's vectors count as waiting."""
    vectors, settings = space.store.vectors, space.settings
    model, made = embedders.ready(settings), vectors.count()
    stale = made if model and vectors.model != model else 0
    return {
        "model": "off" if not settings.embeddings else "ready" if model else "missing",
        "model_name": embedders.label(settings),
        "embedded": made - stale,
        "unembedded": vectors.backlog() + stale,
    }


def stats(space: Workspace) -> Plain:
    """Counts of what happened. What would have happened without Dormouse is not known, so no saving is claimed."""
    store, project = space.store, space.project
    shown = store.showings.most_shown(project, _TOP)
    helpful, _ = store.pages.memories(project, LIVE, Kind, (0, _TOP), only="helped")
    return {
        "sessions": store.sessions.count(project),
        "memories": store.memories.counts(project),
        "recalled": store.showings.by_trigger(project),
        **store.showings.totals(project),
        "breaches": store.showings.breaches(project),
        "repeated_corrections": store.memories.repeats(project, RULES),
        "most_recalled": [
            {"id": id, "text": memory.text, "times": times}
            for id, times in shown.items()
            if (memory := store.memories.get(id))
        ],
        "most_helpful": [{"id": memory.id, "text": memory.text, "times": memory.helped} for memory in helpful],
    }
