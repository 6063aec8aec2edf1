"""Importing files now, each in the way of its format."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from dormouse.backups import retention
from dormouse.capture.intake import ImportReport
from dormouse.export import archives
from dormouse.hosts import instructions, logs, memories
from dormouse.hosts.memories import reference
from dormouse.hosts.opencode import transcript as opencode
from dormouse.importers import formats
from dormouse.importers.formats import find_files, past_transcripts
from dormouse.importers.logs import import_log
from dormouse.importers.transcripts import Importer
from dormouse.lean.garbage import seldom_collecting
from dormouse.librarian.batch import open_batch, series
from dormouse.model.errors import InputError
from dormouse.model.memory import Memory
from dormouse.model.steps import Step, StepKind, new_step_id
from dormouse.store import copies, foreign
from dormouse.workspace import Workspace

if TYPE_CHECKING:
    from dormouse.importers.notes import Adopter

__all__ = ["ImportReport", "find_files", "past_transcripts"]

Progress = Callable[[int], None]


def import_files(
    space: Workspace, paths: Iterable[Path], *, git: bool, progress: Progress, step: Step | None = None
) -> ImportReport:
    """One file that cannot be read does not stop the others. `progress` is given counts of bytes."""
    run = _Run(space, progress)
    retention.reopen_sources(space)
    if space.store.file:
        space.store.file.expect_many()
    with seldom_collecting(), as_step(space, step or new_import(space, is_own=False)) as revived:
        for path in paths:
            run.take(path)
        if git:
            run.importer.git()
    run.importer.finish()
    if "adopter" in vars(run):
        run.adopter.finish()
    run.importer.report.memories += len(revived)
    return run.importer.report


def new_import(space: Workspace, *, is_own: bool = True) -> Step:
    return Step(new_step_id(), StepKind.IMPORT, space.project, is_own=is_own)


@contextmanager
def as_step(space: Workspace, step: Step) -> Iterator[list[Memory]]:
    """All that is stored inside is undone together. The list gains the memories that came back from an undo."""
    revived: list[Memory] = []
    with series(step.id), space.store.journal.adding_for(step):
        yield revived
        revived += _revived(space)
    if step.is_own and _has_changed_anything(space, step):
        space.store.audit.steps.add(step)


def _has_changed_anything(space: Workspace, step: Step) -> bool:
    store = space.store
    return bool(store.audit.of_step(step.id) or store.edits.of_step(step.id) or store.set_aside.count(step.id))


def name_of(space: Workspace, step: Step) -> str | None:
    """The id by which it is undone, if it stored anything."""
    return step.id if step.id in space.store.audit.steps.everywhere() else None


def _revived(space: Workspace) -> list[Memory]:
    store = space.store
    if not store.set_aside.has_returned():
        return []
    from dormouse.librarian.revival import revive
    from dormouse.memories.edits import make_findable

    steps, meaning = store.audit.steps.everywhere(), space.meaning()
    with open_batch(store, "import") as batch:
        returned = store.set_aside.release_returned()
        undos = [steps[id] for id in returned if id in steps and steps[id].kind is StepKind.UNDO]
        back = [memory for undo in undos for memory in revive(batch, meaning, undo, returned[undo.id])]
    make_findable(space)
    return back


class _Run:
    def __init__(self, space: Workspace, progress: Progress) -> None:
        self._space, self._progress = space, progress
        self.importer = Importer(space.store, space.place, space.settings_for)

    @cached_property
    def adopter(self) -> "Adopter":
        from dormouse.importers.notes import Adopter  # It loads the models, which no transcript needs.

        return Adopter(self._space, self.importer.intake, self.importer.report)

    def take(self, path: Path) -> None:
        try:
            with path.open("rb") as file:
                is_database = file.read(len(foreign.MAGIC)) == foreign.MAGIC
                if not is_database:
                    self._text(file, path)
            if is_database and copies.is_backup(path):
                archives.merge_backup(self._space, path, self.importer.report)
            elif is_database:
                self._database(path)
            self.importer.report.files += 1
        except OSError as error:
            self.importer.report.refused.append(f"{path} cannot be read: {error.strerror}.")
        except InputError as error:
            self.importer.report.refused.append(str(error))

    def _database(self, path: Path) -> None:
        with foreign.reading(path) as database:
            if rows := opencode.rows_in(database):
                self.importer.records(rows, path, opencode.TranscriptReader)
            elif notes := memories.in_database(database):
                self.adopter.notes(notes, path)
            else:
                raise InputError(
                    f"{path} is a database, but not OpenCode's, claude-mem's, mem0's, memelord's or Myelin's."
                )
        self._progress(path.stat().st_size)

    def _text(self, file: BinaryIO, path: Path) -> None:
        first = next(opening := formats.first_records(file), {})
        if (line := formats.first_line(file)).upper() == "BEGIN:VCALENDAR":
            from dormouse.records.entries import import_calendar

            import_calendar(self._space, file, path, self.importer.report)
        elif read := logs.reader_for(line):
            import_log(self.importer, file, path, read)
        elif instructions.agent_of(path.absolute()):
            from dormouse.importers.instructions import Instructor

            self.importer.report.left_out += Instructor(self._space, self.adopter).read(Path(os.path.abspath(path)))
        elif archives.recognises(first):
            archives.merge_export(self._space, file, path, self.importer.report)
        elif kind := formats.reader_for(chain([first], opening)):
            return self.importer.lines(file, path, kind, self._progress)
        elif reference.recognises(first):
            records, bad_lines = formats.all_records(file)
            self.importer.note(path, bad_lines)
            self.adopter.notes(reference.in_json({"items": records}) or (), path)
        elif not formats.is_empty(file):
            self._document(file, path)
        self._progress(path.stat().st_size)

    def _document(self, file: BinaryIO, path: Path) -> None:
        document = formats.document_in(file, path)
        if kind := formats.reader_for([document]):
            self.importer.records([document], path, kind)
        elif notes := memories.in_json(document):
            self.adopter.notes(notes, path)
        elif "items" in document:
            raise InputError(f"{path} is a JSON array; put one object on each line, as `jq -c '.[]'` does.")
        elif path.suffix.lower() in (".md", ".rst", ".txt"):
            raise InputError(f"{path} is no instruction file or plain chat. `dormouse ingest` reads documents.")
        else:
            raise InputError(
                f"{path} is neither a host's transcript, a known tool's export nor plain chat, "
                'which has one {"session", "role", "text"} object on each line.'
            )
