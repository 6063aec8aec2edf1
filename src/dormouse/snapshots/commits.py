"""Snapshots of memories, graph and profile, in a git repository of their own in the home."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cache

from filelock import FileLock

from dormouse.librarian.batch import open_batch
from dormouse.memories.views import batch_view, iso
from dormouse.model.errors import NotFoundError
from dormouse.model.plain import Plain
from dormouse.redact import redact
from dormouse.snapshots import contents
from dormouse.snapshots.repository import Snapshot, SnapshotRepository
from dormouse.text.words import shorten, storable
from dormouse.workspace import Workspace

_FOLDER = "snapshots"


def take(space: Workspace, message: str = "") -> Plain:
    """If nothing has changed since the last, that is the one."""
    with _history(space) as history:
        return _take(space, history, message)


def listed(space: Workspace) -> list[Plain]:
    with _history(space, only_reads=True) as history:
        return list(map(_view, history.commits()))


def diff(space: Workspace, old: str | None, new: str | None) -> list[Plain]:
    """From a snapshot, or the latest, to another or to now."""
    with _history(space, only_reads=True) as history:
        later = history.files(_named(history, new)) if new else contents.contents(space.store)
        return list(contents.differences(history.files(_named(history, old)), later))


def restore(space: Workspace, id: str) -> Plain:
    """The present is snapshotted first, and the whole restore is one change that `undo` takes back."""
    from dormouse.memories.edits import make_findable  # It is slow to load, and a new home's first command comes here.

    with _history(space) as history:
        files = history.files(commit := _named(history, id))
        _take(space, history, f"Before restoring {commit.id[:8]}")
        with open_batch(space.store, "snapshot") as batch:
            left_out = contents.restore(batch, files)
    make_findable(space)
    return {"changes": batch_view(space.store, batch.changes, batch.edits), "forgotten": left_out}


def holding_forgotten(space: Workspace) -> int:
    with _history(space) as history:
        return _holding(history, contents.without_forgotten(space.store))


def purge(space: Workspace) -> int:
    """Take all that was forgotten out of every snapshot, which gives them new ids. Says how many held any."""
    return rewrite(space, contents.without_forgotten(space.store))


def rewrite(space: Workspace, clean: Callable[[str, str], str]) -> int:
    """Pass each file of each snapshot, with its path, through a function. Says how many snapshots it changed."""
    if not (space.home.path / _FOLDER).exists():
        return 0
    with _history(space) as history:
        if count := _holding(history, clean):
            history.rewrite(
                (
                    replace(commit, message=clean("", commit.message) or "Snapshot"),
                    {path: clean(path, text) for path, text in history.files(commit).items()},
                )
                for commit in reversed(history.commits())
            )
        return count


@contextmanager
def _history(space: Workspace, *, only_reads: bool = False) -> Iterator[SnapshotRepository]:
    lock = FileLock(space.home.make() / "snapshots.lock", mode=0o600)
    with nullcontext() if only_reads and space.is_read_only else lock:
        yield SnapshotRepository(space.home.path / _FOLDER)


def _take(space: Workspace, history: SnapshotRepository, message: str) -> Plain:
    files, latest = contents.contents(space.store), history.commits()[:1]
    if latest and history.files(latest[0]) == files:
        return _view(latest[0]) | {"is_new": False}
    label = shorten(redact(storable(message)), 200) or "Snapshot"
    return _view(history.add(files, int(space.now()), label)) | {"is_new": True}


def _holding(history: SnapshotRepository, clean: Callable[[str, str], str]) -> int:
    @cache
    def holds(path: str, blob: str) -> bool:
        return clean(path, text := history.text(blob)) != text

    return sum(
        clean("", commit.message) != commit.message or any(holds(*each) for each in history.blobs(commit).items())
        for commit in history.commits()
    )


def _named(history: SnapshotRepository, id: str | None) -> Snapshot:
    prefix, commits = (id or "").strip().lower(), history.commits()
    found = [commit for commit in commits if commit.id.startswith(prefix)]
    if not commits:
        raise NotFoundError("There are no snapshots yet. `dormouse snapshot` makes one.")
    if not found or (id is not None and (len(found) > 1 or len(prefix) < 4)):
        raise NotFoundError(f"No single snapshot has the id {shorten(storable(prefix), 40)!r}.")
    return found[0]


def _view(commit: Snapshot) -> Plain:
    return {"id": commit.id, "time": iso(commit.at), "message": commit.message}
