"""Forgetting, in the store and in the files that were made from it."""

from contextlib import suppress
from dataclasses import replace

from dormouse.api import keeping, snapshots, watching
from dormouse.api.anchoring import forget_sightings
from dormouse.api.reading import find, record_called
from dormouse.api.team import sharing
from dormouse.api.workspace import Workspace
from dormouse.capture import spool
from dormouse.language.erasing import is_buried
from dormouse.librarian import forgetting
from dormouse.librarian.forgetting import Forgotten
from dormouse.settings import profile


def forget(space: Workspace, id: str, *, purge_snapshots: bool = False) -> Forgotten:
    with space.sleep_lock():
        space.catch_up()
        for unreadable in spool.set_aside(space.home):
            unreadable.unlink(missing_ok=True)  # There is no telling what it holds.
        forget_sightings(space.home)
        record = record_called(space, id)
        store = space.store
        gone = forgetting.forget_record(store, record) if record else forgetting.forget(store, find(space, id))
    if not space.is_local:
        return replace(gone, elsewhere=0)
    unreached = [
        *watching.take_out_of_folders(space),
        *sharing.pass_on_forgetting(space),
        *keeping.set_aside(space.home),
    ]
    if purge_snapshots:
        snapshots.purge(space)
    return replace(gone, files=(*_pages_holding(space), *unreached), snapshots=snapshots.holding_forgotten(space))


def _pages_holding(space: Workspace) -> list[str]:
    stones, pages = space.store.audit.tombstones(), []
    for page in profile.PAGES:
        with suppress(OSError):
            if is_buried(profile.text_of(space.home, page), space.project, stones):
                pages.append(space.home.at(profile.FOLDER, page))
    return pages
