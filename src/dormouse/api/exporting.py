"""The whole store as JSON Lines, and back into an empty home. docs/export.md has the format."""

import json
from collections import Counter
from pathlib import Path
from typing import Any, BinaryIO

from dormouse.api.workspace import Workspace
from dormouse.capture.intake import Report
from dormouse.capture.lines import is_blank, read_lines, record_in
from dormouse.hosts.contract import Record, part_of, text_of
from dormouse.model.errors import InputError
from dormouse.settings.drafts import replacing
from dormouse.store import dumping
from dormouse.store.failures import blames_the_data

FORMAT, VERSION = "dormouse-export", 1


def export(space: Workspace, file: BinaryIO) -> int:
    """How many rows it wrote. The last line has their count, so that a file which was cut off is known."""
    count = 0
    _write(file, {"format": FORMAT, "version": VERSION})
    for count, (table, row) in enumerate(dumping.rows(space.store), 1):  # noqa: B007
        _write(file, {"table": table, "row": row})
    _write(file, {"rows": count})
    return count


def export_to(space: Workspace, path: Path) -> int:
    """Only its owner can read it, and an earlier export is replaced only by a whole one."""
    target = path.resolve()
    if target.exists() and not target.is_file():
        with target.open("wb") as stream:
            return export(space, stream)
    if target.parent == space.home.path.resolve() and target.suffix != ".jsonl":
        raise InputError(f"{path} could be one of Dormouse's own files. Choose another folder, or end it in .jsonl.")
    if not target.parent.is_dir():
        raise InputError(f"{path.parent} is not a folder.")
    with replacing(target) as (file, _):
        return export(space, file)


def recognises(record: Record) -> bool:
    return record.get("format") == FORMAT


def restore(space: Workspace, file: BinaryIO, path: Path, report: Report) -> None:
    """All of it, or nothing."""
    store, number, tables, last = space.store, 0, Counter[str](), dict[str, Any]()
    try:
        with store.transaction():
            if not dumping.is_empty(store):
                raise InputError(
                    f"{path} is an export, and {space.home.path} is not empty. Set DORMOUSE_HOME to a new folder."
                )
            restorer = dumping.Restorer(store)
            for number, (_, text, _) in enumerate(read_lines(file), 1):  # noqa: B007
                if is_blank(text):
                    continue
                if recognises(last := record_in(text)) and last.get("version") != VERSION:
                    raise InputError(f"{path} is an export of a newer Dormouse. Upgrade Dormouse.")
                if table := text_of(last, "table"):
                    restorer.add(table, part_of(last, "row"))
                    tables[table] += 1
            if last.get("rows") != tables.total():
                raise InputError(f"{path} was cut off, or has lost or gained lines. Nothing was restored.")
            restorer.finish()
    except InputError:
        raise
    except Exception as error:
        if not blames_the_data(error):
            raise
        cause = str(error.__cause__ or error).rstrip(".")
        raise InputError(f"{path} is damaged, at line {number} or before: {cause}. Nothing was restored.") from error
    report.events += tables["events"]
    report.memories += tables["memories"]


def _write(file: BinaryIO, record: Record) -> None:
    file.write(json.dumps(record, ensure_ascii=False).encode("utf-8", "replace") + b"\n")
