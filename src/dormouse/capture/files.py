"""Finding the files to import, and telling their formats."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from dormouse.capture.lines import is_blank, read_lines, record_in
from dormouse.hosts import HOSTS
from dormouse.hosts.chat import ChatReader
from dormouse.hosts.contract import Reader
from dormouse.model.errors import InputError

_READERS: tuple[type[Reader], ...] = (ChatReader, *(host.reader for host in HOSTS.values()))
_LINES_TO_DETECT = 200


def find_files(paths: Iterable[Path]) -> list[Path]:
    """The files themselves, and the JSON Lines files under each folder."""
    found: list[Path] = []
    for path in paths:
        if path.is_dir():
            found += sorted(f for f in path.rglob("*") if f.suffix.lower() in (".jsonl", ".ndjson") and f.is_file())
        elif path.is_file():
            found.append(path)
        else:
            raise InputError(f"{path} is not a file or a folder.")
    return list(dict.fromkeys(found))


def detect(file: BinaryIO, path: Path) -> type[Reader] | None:
    """None for an empty file."""
    first = None
    for text in islice((text for _, text, _ in read_lines(file) if not is_blank(text)), _LINES_TO_DETECT):
        first = (text or "") if first is None else first
        try:
            found = record_in(text)
        except ValueError:
            continue
        if kind := next((kind for kind in _READERS if kind.recognises(found)), None):
            return kind
    if first is None:
        return None
    if first.lstrip("\ufeff \t").startswith("["):
        raise InputError(f"{path} is a JSON array; put one object on each line, as `jq -c '.[]'` does.")
    raise InputError(
        f"{path} is neither a Claude Code transcript nor plain chat, "
        'which has one {"session", "role", "text"} object on each line.'
    )
