"""Finding the files to import, and telling their formats."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from dormouse.files.json_lines import is_blank, read_lines, record_in
from dormouse.files.text import Saved
from dormouse.hosts import HOSTS, host_named, instructions, logs, memories
from dormouse.hosts.chat import ChatReader
from dormouse.hosts.contract import Record, TranscriptFormat, part_of
from dormouse.hosts.vscode.chats import CHAT_FOLDERS, StoredChatReader
from dormouse.model.errors import InputError

LARGEST_DOCUMENT = 256 << 20  # It is read whole.
_LINES_TO_DETECT = 200
_TRANSCRIPT = re.compile(r".*\.(?:jsonl|ndjson)|session-.*\.json|opencode\.db", re.IGNORECASE)
_STORES = (*memories.DATABASES, "standalone.json")
_PASSED_OVER = ("node_modules", ".git", "GitHub.copilot-chat")  # The last only repeats VS Code's chats.
# Deeper down, an instruction file may be a plugin's or a dependency's, and not the user's word.
_OWN_INSTRUCTIONS = re.compile(
    r"(?:\.(?:claude|cursor|github)/)?(?:[^/]+|(?:rules|instructions)/.+|(?:projects/)?(?:[^/]+/)?memory/[^/]+)"
)


def find_files(paths: Iterable[Path]) -> list[Path]:
    """The files themselves, and under each folder, those with the names of what can be imported."""
    found: list[Path] = []
    for path in paths:
        if path.is_dir():
            found += sorted(file for file in _files_under(path) if _is_importable(file, path))
        elif path.is_file():
            found.append(path)
        else:
            raise InputError(f"{path} is not a file or a folder.")
    return list(dict.fromkeys(found))


def past_transcripts(paths: Iterable[Path]) -> list[Path]:
    return [file for file in find_files(paths) if _is_transcript(file)]


def first_records(file: BinaryIO) -> Iterator[Record]:
    """Those of the first lines that are whole objects."""
    for text in islice((text for _, text, _ in read_lines(file) if not is_blank(text)), _LINES_TO_DETECT):
        with suppress(ValueError):
            yield record_in(text)


def first_line(file: BinaryIO) -> str:
    """That is not blank."""
    return str(next((text for _, text, _ in read_lines(file) if not is_blank(text)), "")).strip("\ufeff \t\r")


def is_empty(file: BinaryIO) -> bool:
    return all(is_blank(text) for _, text, _ in read_lines(file))


def reader_for(records: Iterable[Record]) -> type[TranscriptFormat] | None:
    return next((kind for record in records for kind in _readers() if kind.recognises(record)), None)


def document_in(file: BinaryIO, path: Path) -> Record:
    """The file as one JSON object, or an empty one. An array is its `items`."""
    if os.fstat(file.fileno()).st_size > LARGEST_DOCUMENT:
        raise InputError(f"{path} is not JSON Lines of a known format, and is larger than {LARGEST_DOCUMENT >> 20} MB.")
    file.seek(0)
    text = Saved.of(file.read(), path).text
    try:
        value = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        if isinstance(error, json.JSONDecodeError) and path.suffix.lower() == ".json" and error.msg != "Extra data":
            raise InputError(f"{path} is not valid JSON, at line {error.lineno}: {error.msg}.") from None
        return {}
    return {"items": value} if isinstance(value, list) else part_of(value)


def all_records(file: BinaryIO) -> tuple[list[Record], list[str]]:
    """And what is wrong with the other lines."""
    records: list[Record] = []
    bad_lines = []
    for number, (_, text, _) in enumerate(read_lines(file), 1):
        try:
            records.append(record_in(text))
        except ValueError as error:
            bad_lines += [] if is_blank(text) else [f"line {number}: {error}."]
    return records, bad_lines


def _readers() -> Iterator[type[TranscriptFormat]]:
    yield from (ChatReader, StoredChatReader)
    yield from (host_named(name).reader for name in HOSTS)


def _files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in _PASSED_OVER]
        yield from (Path(parent, name) for name in names)


def _is_transcript(file: Path) -> bool:
    return bool(_TRANSCRIPT.fullmatch(file.name)) or (file.suffix == ".json" and file.parent.name in CHAT_FOLDERS)


def _is_importable(file: Path, folder: Path) -> bool:
    is_own = folder.absolute().name in ("rules", "instructions") or _OWN_INSTRUCTIONS.fullmatch(
        file.relative_to(folder).as_posix()
    )
    is_named = _is_transcript(file) or file.name in _STORES or file.suffix.lower() == ".ics"
    is_log = logs.is_asked_for(file.absolute(), folder.absolute())
    return bool(is_named or is_log or (is_own and instructions.agent_of(file.absolute()))) and file.is_file()
