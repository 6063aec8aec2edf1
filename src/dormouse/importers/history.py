"""The past transcripts that `init` leaves to the worker: which wait, the order to read them in, and how far it is."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from dormouse.importers.formats import past_transcripts
from dormouse.model.ids import derive_id
from dormouse.model.steps import step_of
from dormouse.settings.faults import report
from dormouse.settings.home import Home, write_whole
from dormouse.workspace import Workspace

_PROGRESS = "imports-progress.json"
# The first round, which takes a few seconds to read, learn and embed. Each later one is twice as large.
_FIRST_FILES, _FIRST_BYTES = 20, 16 << 20

Round = dict[Path, int]  # Files with their sizes.


@dataclass(frozen=True, slots=True)
class HistoryProgress:
    step: str  # By which it is undone.
    began: float
    after: int  # The seq of the last event that was stored before it.
    files: int = 0
    bytes: int = 0
    files_read: int = 0
    bytes_read: int = 0
    is_read: bool = False  # Only learning is left.


def import_later(space: Workspace, folders: list[Path]) -> None:
    """Those that are waiting already stay."""
    home = space.home
    home.make()
    if not home.imports.exists():  # An import that was undone may have left it.
        (home.path / _PROGRESS).unlink(missing_ok=True)
    write_whole(home.imports, json.dumps(list(dict.fromkeys(map(str, [*_folders(home), *folders])))).encode())


def progress(space: Workspace) -> HistoryProgress | None:
    """None if no history waits. More folders make a new step, which still began when the unfinished one did."""
    if not (step := waiting_step(space.home)):
        return None
    with suppress(OSError, ValueError, TypeError):
        saved = HistoryProgress(**json.loads((space.home.path / _PROGRESS).read_bytes()))
        return saved if saved.step == step else HistoryProgress(step, saved.began, saved.after)
    return HistoryProgress(step, space.now(), space.store.sessions.last_seq())


def save(home: Home, now: HistoryProgress) -> HistoryProgress:
    write_whole(home.path / _PROGRESS, json.dumps(asdict(now)).encode())
    return now


def waiting_step(home: Home) -> str | None:
    """It is the same for a worker that takes the import up again."""
    try:
        return step_of(derive_id(home.imports.stat().st_mtime_ns))
    except OSError:
        return None


def end(space: Workspace, step: str) -> None:
    """If this step is the import of history, it goes no further."""
    if space.is_local and waiting_step(space.home) == step:
        (space.home.path / _PROGRESS).unlink(missing_ok=True)
        space.home.imports.unlink(missing_ok=True)


def rounds(home: Home) -> Iterator[Round]:
    """The newest files first. Within a round the oldest are, so that a session is stored before its forks."""
    waiting, scale = sorted(_files(home), key=lambda file: (file[1].st_mtime, file[0])), 1
    while waiting:
        taken: Round = {}
        size = 0
        while waiting and len(taken) < scale * _FIRST_FILES and size < scale * _FIRST_BYTES:
            path, found = waiting.pop()
            taken[path], size = found.st_size, size + found.st_size
        yield dict(reversed(taken.items()))
        scale *= 2


def _files(home: Home) -> Iterator[tuple[Path, os.stat_result]]:
    try:
        for path in past_transcripts(filter(Path.exists, _folders(home))):
            with suppress(FileNotFoundError):  # Hosts delete old transcripts.
                yield path, path.stat()
    except OSError as error:
        report(home, "listing past transcripts", error)


def _folders(home: Home) -> list[Path]:
    try:
        return [Path(folder) for folder in json.loads(home.imports.read_bytes())]
    except FileNotFoundError:
        return []
    except (ValueError, TypeError, OSError) as error:
        report(home, "listing past transcripts", error)
        return []
