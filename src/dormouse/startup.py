"""What is done before any command, call or request uses a store. A step loads its code only when it has work."""

import os
from collections.abc import Callable

from dormouse.capture import spool
from dormouse.model.clock import Clock, system_clock
from dormouse.model.errors import ReadOnlyError
from dormouse.projects.checkouts import follow_checkout
from dormouse.resources.opener import Opener, open_store
from dormouse.settings.home import Home
from dormouse.store.schema import ARRIVING, UPGRADED
from dormouse.workspace import Workspace


def new_workspace(
    folder: str | os.PathLike[str] | None = None,
    *,
    home: Home | None = None,
    open_store: Opener = open_store,
    clock: Clock = system_clock,
) -> Workspace:
    """By default, the usual home as seen from the working folder. It is not open yet."""
    return Workspace(folder, home or Home.default(), STEPS, open_store=open_store, clock=clock)


def _unless_read_only(step: Callable[[Workspace], None]) -> Callable[[Workspace], None]:
    """For a step without which what is read is true, if not the very latest."""
    return lambda space: None if space.is_read_only else step(space)


def _refuse_unmigrated(space: Workspace) -> None:
    if space.is_read_only and not space.store.is_current:
        raise ReadOnlyError(space.home.path)


def _drain_spool(space: Workspace) -> None:
    spool.drain(space.home, space.store)


def _follow_checkout(space: Workspace) -> None:
    if space.is_local:
        follow_checkout(space.home, space.store, space.place)


def _finish_files(space: Workspace) -> None:
    """Those that were to follow a commit, when a process died."""
    if space.store.audit.has_pending_edits():
        from dormouse.librarian import layers

        layers.finish(space.store)
    if space.store.database.fact(ARRIVING) is not None:
        from dormouse.backups import merges

        merges.finish(space.home, space.store)


def _rescan(space: Workspace) -> None:
    if space.store.needs_rescan:
        from dormouse.rescan import rescan_home

        rescan_home(space)


def _upgrade_memories(space: Workspace) -> None:
    database = space.store.database
    for fact in (fact for fact in UPGRADED if database.fact(fact) != "1"):
        if space.store.memories.size():
            from dormouse.upgrade import UPGRADES

            UPGRADES[fact](space)
        elif not space.is_read_only:
            database.set_fact(fact, 1)


def _read_shared_files(space: Workspace) -> None:
    if space.is_local and space.store.shares.is_trusted(space.project):
        from dormouse.teams import repository

        repository.pull_if_changed(space)


STEPS = (
    _refuse_unmigrated,
    *map(_unless_read_only, (_drain_spool, _follow_checkout, _finish_files)),
    _rescan,
    _upgrade_memories,
    _unless_read_only(_read_shared_files),
)
