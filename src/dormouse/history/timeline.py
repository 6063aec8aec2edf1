"""What happened to a file or a symbol, and why."""

import os
from dataclasses import asdict
from itertools import islice

from dormouse.code import indexer
from dormouse.code.progress import shortfall
from dormouse.git.history import Commit
from dormouse.git.places import relative
from dormouse.git.revisions import renamed_to
from dormouse.history.changes import about, edits
from dormouse.history.lineage import Lineage, trace
from dormouse.memories.lookup import session_names, viewed
from dormouse.memories.views import iso
from dormouse.model.code import FILE, Address
from dormouse.model.errors import InputError, NotFoundError
from dormouse.model.journal import Event, EventType, Origin
from dormouse.model.memory import LIVE
from dormouse.model.plain import Plain
from dormouse.recall.preview import audience_of
from dormouse.redact import excerpt
from dormouse.text.words import shorten, storable
from dormouse.workspace import Workspace

_LONGEST_NAME = 4096
_MOST_RENAMES = 20
_WORDS_SHOWN = 300


def file_history(space: Workspace, name: str, limit: int = 10) -> Plain:
    """The latest sessions and commits that changed a file or symbol, why they did, and the memories about it."""
    space.need_local("A file's history")
    if len(name) > _LONGEST_NAME:
        raise InputError(f"A path or a symbol's name has at most {_LONGEST_NAME:,} characters.")
    store, project = space.store, space.project
    subject, *others = _subjects(space, storable(name))
    is_folder = os.path.isdir(os.path.join(space.place.root, subject.path))
    lineage = Lineage() if is_folder else trace(store.code, project, space.place, subject)
    latest: dict[str, Event] = {}
    for change in edits(store, project, space.place.root, lineage):
        latest.setdefault(change.session, change)
    changes = list(latest.values())[:limit]
    names = session_names(space, changes)
    commits = sorted(lineage.commits.values(), key=lambda commit: -commit.at)[:limit]
    is_unknown = not (changes or commits or os.path.exists(os.path.join(space.place.root, subject.path)))
    if is_unknown and (caveat := shortfall(store, project)):
        raise NotFoundError(f"Nothing that is indexed is called {shorten(storable(name), 80)!r}. {caveat}")
    return {
        "path": subject.path,
        "symbol": subject.name or None,
        "formerly": [asdict(address) for address in lineage.left if address != subject],
        "namesakes": [asdict(address) for address in others[:limit]],
        "sessions": [{"session": names[c.session], "time": iso(c.at), **_why(space, c)} for c in changes],
        "commits": [_commit_view(commit) for commit in commits],
        "memories": _memories(space, lineage, limit),
    }


def _subjects(space: Workspace, name: str) -> list[Address]:
    """What a name may mean, likeliest first: a file here, something indexed, or what one of those used to be called."""
    place, code = space.place, space.store.code
    is_from_root = not os.path.exists(os.path.join(space.folder, name))
    path = relative(name, place.root if is_from_root else space.folder, place)
    is_file = os.path.isfile(os.path.join(place.root, path))
    if not is_file or indexer.is_indexed(space, place):
        indexer.refresh(space, [place], name)
    if is_file:
        return [Address(path)]
    if found := code.named(space.project, name):
        return list(dict.fromkeys(Address(each.path, "" if each.type == FILE else each.name) for each in found))
    for old in (Address(path), *code.moves.named(space.project, name)):
        for new in code.moves.after(space.project, old):
            if code.named(space.project, f"{new.path}#{new.name}".removesuffix("#")):
                return [new]
    for _ in range(_MOST_RENAMES):
        if os.path.exists(os.path.join(place.root, path)) or not (new_path := renamed_to(place, path)):
            break
        path = new_path
    return [Address(path)]


def _memories(space: Workspace, lineage: Lineage, limit: int) -> list[Plain]:
    """Those that a session could be told."""
    store, project, listener = space.store, space.project, audience_of(space)
    anchored = (each for at in lineage.left for each in store.anchors.memories(project, at.path, at.name))
    found = {each.id: each for each in (*anchored, *about(store.memories.of_project(project, LIVE), lineage.left))}
    told = list(islice(filter(listener.may_hear, sorted(found.values(), key=lambda each: -each.since)), limit))
    caveats = (listener.checkout.verdict(memory).caveat or None for memory in told)
    return [view | {"caveat": caveat} for view, caveat in zip(viewed(space, told), caveats, strict=True)]


def _why(space: Workspace, change: Event) -> Plain:
    """What the user had asked for, and what the agent said when it had done it."""
    events = space.store.journal.of_session(change.session)
    prompts = [event.text for event in events if event.origin is Origin.USER and event.at <= change.at]
    asked = next((text for text in reversed(prompts) if len(text.split()) > 3), "".join(prompts[-1:]))
    said = ""
    for event in (event for event in events if event.at > change.at and event.act is EventType.CONVERSATION):
        if event.origin is Origin.USER:
            break
        said = event.text if event.origin is Origin.AGENT else said
    return {"asked": shorten(asked, _WORDS_SHOWN), "said": shorten(said, _WORDS_SHOWN)}


def _commit_view(commit: Commit) -> Plain:
    message = shorten(excerpt(commit.message, 4 * _WORDS_SHOWN).replace("\n\n", " — ", 1), _WORDS_SHOWN)
    return {"commit": commit.sha, "time": iso(commit.at), "author": commit.author, "message": message}
