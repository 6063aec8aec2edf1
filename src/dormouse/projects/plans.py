"""Listing, merging, splitting and removing projects. Each change is first a plan, which the user can be shown."""

import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from dormouse.backups import files
from dormouse.code import indexer
from dormouse.git.places import address, locate
from dormouse.librarian import projects as librarian
from dormouse.model.errors import ConflictError, InputError, NotFoundError
from dormouse.model.ids import short
from dormouse.model.journal import Place
from dormouse.model.memory import EPISODES, Memory
from dormouse.model.plain import Plain
from dormouse.model.records import StoredRecord
from dormouse.model.steps import Step, StepKind, new_step_id
from dormouse.settings import ties, values
from dormouse.store.project_rows import Counts, ProjectRows
from dormouse.teams import remote
from dormouse.workspace import Workspace

_SHORTEST_ID = 4


@dataclass(frozen=True, slots=True)
class Split:
    place: Place
    project: str  # The checkout's, before the split.
    is_apart: bool  # It is that project's only checkout already.
    sessions: int
    events: int
    moving: list[Memory | StoredRecord]
    chosen: list[Memory | StoredRecord]  # Those of them that the user named.
    unplaced: list[Memory | StoredRecord]  # Nothing tells which checkout they came from, so they stay where they are.


def listing(space: Workspace) -> list[Plain]:
    """This folder's first, then the largest. A paused one is listed even if nothing of it was ever stored."""
    space.need_local("The list of projects")
    projects, counts = space.store.projects, ProjectRows(space.store).counts()
    places = {
        id: projects.checkouts(id) or [Place(root, root, projects.remote(id))] for id, root in projects.roots().items()
    }
    tables = values.parse(space.home)["projects"]
    for tie in ties.read(space.home):
        if tie.holds and tie.key in tables and os.path.isdir(tie.main):
            known = places.setdefault(projects.find(place := locate(tie.main)), [])
            known += [] if any(place.main == each.main for each in known) else [place]
    views = [_view(space, id, found, counts.get(id, Counts())) for id, found in places.items()]
    return sorted(views, key=lambda view: (not view["is_current"], -view["events"], view["root"]))


def named(space: Workspace, name: str | None) -> Plain:
    """By a path, the start of its id, a remote, or its folder's name. With no name, the one that we are in."""
    views, name = listing(space), space.folder if name is None else name
    at_path = space.store.projects.find(_place_at(name)) if _is_path(name) else None
    tests: list[Callable[[Plain], bool]] = [
        lambda view: view["id"] == at_path,
        lambda view: len(name) >= _SHORTEST_ID and view["id"].startswith(name),
        lambda view: (address(name) or name.lower()) in view["remotes"],
        lambda view: name in (view["root"], *map(os.path.basename, view["roots"])),
    ]
    found = next((chosen for test in tests if (chosen := list(filter(test, views)))), [])
    if len(found) > 1:
        raise InputError(f"{name!r} may mean {' or '.join(short(view['id']) for view in found)}. Name one by its id.")
    if not found:
        raise NotFoundError(f"No project is known as {name!r}. `dormouse projects` lists them.")
    return found[0]


def plan_merge(space: Workspace, names: Sequence[str], into: str | None) -> tuple[list[Plain], Plain]:
    """The folder to merge into need not have had a session."""
    sources, into = {view["id"]: view for view in (named(space, name) for name in names)}, into or space.folder
    if _is_path(into) and os.path.isdir((place := _place_at(into)).root):
        librarian.follow(space.store, place)
        space.store.projects.enrol(place)
    target = named(space, into)
    if target["id"] in sources:
        raise InputError(f"{target['root']} is the project to merge into. Name the other, or give --into.")
    for source in sources.values():
        _refuse_member(space, source)
    return list(sources.values()), target


def merge(space: Workspace, sources: list[Plain], target: Plain) -> Path | None:
    """Returns the backup."""
    backup = _back_up(space, "merge")
    with space.sleep_lock(), space.store.transaction():
        for view in (*sources, target):
            _need_stored(space, view)
        for source in sources:
            librarian.merge(space.store, source["id"], target["id"])
        _stop_undo(space, backup, target["id"])
    return backup


def plan_split(space: Workspace, folder: str | None, ids: Sequence[str]) -> Split:
    """`ids` name more memories and records to take, from its project or from one that it was split from."""
    space.need_local("Splitting a project")
    store, rows, place = space.store, ProjectRows(space.store), _place_at(folder or space.folder)
    librarian.follow(store, place)
    if not store.projects.root(own := store.projects.find(place)):
        raise NotFoundError(f"Nothing is stored of {place.main}. `dormouse projects` lists the projects.")
    sessions, family = rows.sessions(own), [own, *store.projects.kin(own)]
    places = (*(session.place for session in sessions), *store.projects.checkouts(own))
    is_apart = all(each.is_checkout_of(place) for each in places)
    share = librarian.Portion([], []) if is_apart else librarian.share_of(store, own, place)
    chosen = [_item(space, id, family) for id in ids]
    moving = {each.id: each for each in (*_items(space, share.memories), *chosen)}
    left = [id for each in family[is_apart:] for id in (*librarian.unplaced(store, each), *rows.unplaced_records(each))]
    count = sum(session.id in share.sessions and bool(session.name) for session in sessions)
    unplaced = [each for each in _items(space, left) if each.id not in moving]
    return Split(place, own, is_apart, count, rows.count_events(share.sessions), [*moving.values()], chosen, unplaced)


def split(space: Workspace, plan: Split) -> tuple[str, Path | None]:
    """Returns the checkout's project, and the backup."""
    store, rows, target, backup = space.store, ProjectRows(space.store), plan.project, _back_up(space, "split")
    with space.sleep_lock(), store.transaction():
        if store.projects.find(plan.place) != plan.project:
            raise ConflictError("The project has changed meanwhile. Run the command again.")
        if not plan.is_apart:
            target = librarian.split(
                store, plan.project, plan.place, librarian.share_of(store, plan.project, plan.place)
            )
        for source in {each.project or target for each in plan.chosen} - {target}:
            ids = [each.id for each in plan.chosen if each.project == source]
            rows.split(source, target, (), ids)
            rows.move_records(source, target, ids)
        _stop_undo(space, backup, plan.project, target)
    if store.code.files.has_any(plan.project):
        indexer.refresh(space, [*store.projects.checkouts(plan.project)[:1], plan.place])
    return target, backup


def plan_removal(space: Workspace, name: str) -> Plain:
    _refuse_member(space, view := named(space, name))
    return view


def remove(space: Workspace, view: Plain) -> Path | None:
    """Returns the backup. Its settings stay, so that a paused project is still paused."""
    backup = _back_up(space, "remove")
    with space.sleep_lock():
        with space.store.transaction():
            _need_stored(space, view)
            ProjectRows(space.store).delete(view["id"])
            _stop_undo(space, backup)
        if space.store.file:
            space.store.file.compact()
    return backup


def _stop_undo(space: Workspace, backup: Path | None, *projects: str) -> None:
    """Here and in these projects, an `undo` that names nothing must not reach past this to some other command."""
    for project in {space.project, *projects}:
        step = Step(new_step_id(), StepKind.PROJECTS, project, is_own=True, target=backup.name if backup else "")
        space.store.audit.steps.add(step)


def _is_path(name: str) -> bool:
    return os.sep in name or "/" in name or name in (".", "..", "~")


def _place_at(folder: str) -> Place:
    """A folder that is gone is not taken for the checkout above it."""
    path = os.path.realpath(os.path.expanduser(folder))
    return locate(path) if os.path.isdir(path) else Place(path, path)


def _item(space: Workspace, id: str, projects: list[str]) -> Memory | StoredRecord:
    store, start = space.store, id.strip().lower()
    found: list[Memory | StoredRecord] = [*store.memories.starting(start)]
    found += [record for project in projects for record in store.records.starting(project, start)]
    if len(found := [each for each in found if each.project in projects]) != 1 or len(start) < _SHORTEST_ID:
        raise InputError(f"{id!r} names no one memory or record of this project, or of one that it was split from.")
    return found[0]


def _items(space: Workspace, ids: list[str]) -> list[Memory | StoredRecord]:
    """Without episodes, which only sum their sessions up."""
    memories = [memory for memory in space.store.memories.with_ids(ids).values() if memory.kind not in EPISODES]
    return [*memories, *filter(None, map(space.store.records.get, ids))]


def _view(space: Workspace, id: str, places: list[Place], counts: Counts) -> Plain:
    projects, settings = space.store.projects, [space.settings_for(place) for place in places]
    roots = list(dict.fromkeys([*(place.main for place in places), *projects.paths(id)]))
    return {
        "id": id,
        "root": roots[0],
        "roots": roots,
        "missing": [each for each in roots if not os.path.isdir(each) or projects.find(locate(each)) != id],
        "remotes": list(dict.fromkeys(filter(None, [*(place.remote for place in places), projects.remote(id)]))),
        **asdict(counts),
        "paused": [
            word
            for word, name in (("capture", "capture"), ("injection", "inject"))
            if not all(getattr(each, name) for each in settings)
        ],
        "exclude": list(dict.fromkeys(rule for each in settings for rule in each.exclude)),
        "is_current": id == space.project,
    }


def _need_stored(space: Workspace, view: Plain) -> None:
    if not space.store.projects.root(view["id"]):
        raise NotFoundError(f"Nothing is stored of {view['root']}.")


def _refuse_member(space: Workspace, view: Plain) -> None:
    _need_stored(space, view)
    if view["id"] in remote.memberships(space.home):
        raise ConflictError(f"{view['root']} has joined a team. Run `dormouse team leave` there first.")


def _back_up(space: Workspace, act: str) -> Path | None:
    """Backing a PostgreSQL store up is its administrator's job."""
    return files.back_up(space, label=f"before-{act}") if space.store.file else None
