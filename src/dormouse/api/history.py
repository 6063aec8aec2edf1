"""What happened to a file, and why."""

import os

from dormouse.api.reading import audience, session_names, viewed
from dormouse.api.views import iso
from dormouse.api.workspace import Workspace
from dormouse.language.words import shorten, storable
from dormouse.model.journal import Event, Origin
from dormouse.model.plain import Plain
from dormouse.project.places import relative
from dormouse.store.memories import file_cue


def file_history(space: Workspace, path: str, limit: int = 10) -> Plain:
    """The latest sessions that changed a file, what each was asked to do, and the memories about the file."""
    store, path = space.store, storable(path)
    is_from_root = not os.path.exists(os.path.join(space.folder, path))
    known = relative(path, space.place.root if is_from_root else space.folder, space.place)
    latest: dict[str, Event] = {}
    for change in store.journal.changing(space.project, known, 50 * limit):
        latest.setdefault(change.session, change)
    changes = list(latest.values())[:limit]
    names = session_names(space, changes)
    sessions = [{"session": names[c.session], "time": iso(c.at), "asked": _asked_before(space, c)} for c in changes]
    about = filter(audience(space).may_hear, store.memories.cued(space.project, [file_cue(known)], limit))
    return {"path": known, "sessions": sessions, "memories": viewed(space, about)}


def _asked_before(space: Workspace, event: Event) -> str:
    events = space.store.journal.of_session(event.session)
    prompts = [earlier.text for earlier in events if earlier.origin is Origin.USER and earlier.at <= event.at]
    return shorten(next((text for text in reversed(prompts) if len(text.split()) > 3), "".join(prompts[-1:])), 300)
