"""JSON Lines as people really save them, read in flat memory from any offset."""

import codecs
import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

LONGEST_LINE = 32 << 20
_SAMPLE = 4096
_CHUNK = 1 << 20
_WIDE = {
    **dict.fromkeys((codecs.BOM_UTF16_LE, b"{\0"), "utf-16-le"),
    **dict.fromkeys((codecs.BOM_UTF16_BE, b"\0{"), "utf-16-be"),
}


@dataclass(frozen=True, slots=True)
class Line:
    end: int  # The offset after it.
    text: str | None  # None when it is too long.
    is_whole: bool  # The last line may still be being written.

    @property
    def is_blank(self) -> bool:
        return self.text is not None and not self.text.strip("\ufeff\x1a\0 \t\r\n")

    def record(self) -> dict[str, Any]:
        if self.text is None:
            raise ValueError(f"it is longer than {LONGEST_LINE >> 20} MB")
        try:
            record = json.loads(self.text.strip("\ufeff\x1a \t\r\n"), strict=False)
        except (ValueError, RecursionError):
            raise ValueError("it is not valid JSON") from None
        if not isinstance(record, dict):
            raise ValueError("it is not a JSON object")
        return record


def read_lines(file: BinaryIO, offset: int = 0) -> Iterator[Line]:
    file.seek(0)
    start = file.read(_CHUNK)
    encoding = _WIDE.get(start[:2], "utf-8")
    has_only_returns = b"\r" in start and b"\n" not in start
    newline = ("\r" if has_only_returns else "\n").encode(encoding)
    pending, position, is_too_long = b"", offset, False
    while chunk := _read_at(file, position):
        position += len(chunk)
        pending, begin = pending + chunk, 0
        while (stop := _find_end(pending, newline, begin)) >= 0:
            text = None if is_too_long or stop - begin > LONGEST_LINE else _decode(pending[begin:stop], encoding)
            yield Line(position - len(pending) + stop, text, is_whole=True)
            begin, is_too_long = stop, False
        pending = pending[begin:]
        if len(pending) > LONGEST_LINE:
            pending, is_too_long = b"", True
    if pending or is_too_long:
        yield Line(position, None if is_too_long else _decode(pending, encoding), is_whole=False)


def fingerprint(file: BinaryIO, offset: int) -> str:
    """Tells a file that has only grown since `offset` from one that was replaced."""
    size = min(offset, _SAMPLE)
    return hashlib.blake2b(_read_at(file, 0, size) + _read_at(file, offset - size, size), digest_size=12).hexdigest()


def _read_at(file: BinaryIO, offset: int, size: int = _CHUNK) -> bytes:
    file.seek(offset)
    return file.read(size)


def _find_end(data: bytes, newline: bytes, begin: int) -> int:
    at = data.find(newline, begin)
    while at >= 0 and at % len(newline):  # Halves of two UTF-16 characters can look like a line's end.
        at = data.find(newline, at + 1)
    return at if at < 0 else at + len(newline)


def _decode(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        damaged = data.decode(encoding, "replace")
        has_real_utf8 = not damaged.replace("\ufffd", "").isascii()
        return damaged if encoding != "utf-8" or has_real_utf8 else data.decode("cp1252", "replace")
