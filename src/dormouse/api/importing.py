"""Importing files now, or a host's history in the background."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from dormouse.api.bulk import seldom_collecting
from dormouse.api.workspace import Workspace
from dormouse.capture.files import find_files
from dormouse.capture.importing import Importer
from dormouse.capture.intake import Report
from dormouse.model.errors import InputError
from dormouse.settings.faults import report
from dormouse.settings.home import write_whole

__all__ = ["Report", "find_files", "import_files", "import_later", "waiting_history"]


def import_files(space: Workspace, files: list[Path], *, git: bool, progress: Callable[[int], None]) -> Report:
    """One file that cannot be read does not stop the others. `progress` is given counts of bytes."""
    importer = Importer(space.store, space.place, space.settings_for)
    with _in_bulk(space):
        for path in files:
            try:
                importer.file(path, progress)
            except InputError as error:
                importer.report.refused.append(str(error))
        if git:
            importer.git()
    return importer.report


@contextmanager
def _in_bulk(space: Workspace) -> Iterator[None]:
    space.store.journal.expect_many()
    with seldom_collecting():
        yield


def import_later(space: Workspace, folders: list[Path]) -> None:
    space.home.make()
    write_whole(space.home.imports, json.dumps([str(folder) for folder in folders]).encode())


def waiting_history(space: Workspace) -> Iterator[bool]:
    """Import the waiting folders, oldest file first, and pause after each file. Cursors make a restart cheap."""
    if not space.home.imports.exists():
        return
    try:
        folders = [Path(folder) for folder in json.loads(space.home.imports.read_bytes())]
        files = sorted(find_files(folder for folder in folders if folder.exists()), key=lambda f: f.stat().st_mtime)
    except (ValueError, TypeError, OSError) as error:
        report(space.home, "listing past transcripts", error)
        files = []
    for path in files:
        import_files(space, [path], git=False, progress=lambda _: None)  # A host keeps other files there too.
        yield True
    space.home.imports.unlink(missing_ok=True)
