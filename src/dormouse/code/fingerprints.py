"""Hashes of code that outlast reformatting, moving and renaming."""

import hashlib
import struct
import zlib
from collections.abc import Iterable

_QUOTES = bytes.maketrans(b"'", b'"')
_LAYOUT = b" \t\f\v"
_SAMPLED_LINES = 48
_SELVES = (b"self.", b"this.", b"cls.")


def blanked(source: bytes, spans: Iterable[tuple[int, int]]) -> bytes:
    """With spaces in place of these spans, so that all else keeps its position."""
    kept = bytearray(source)
    for start, end in spans:
        kept[start:end] = b" " * (end - start)
    return bytes(kept)


def fingerprint(before: bytes, name: bytes, after: bytes, *, is_type: bool) -> str:
    """Of a definition's text on either side of its name. What formatters change is left out."""
    if name in after:
        after = _without(name, after, is_type=is_type)
    text = (before + after).translate(_QUOTES, _LAYOUT + b"\n")
    text = text.replace(b",)", b")").replace(b",]", b"]").replace(b",}", b"}")
    return hashlib.blake2b(text, digest_size=8).hexdigest()


def sketch(source: bytes) -> bytes:
    """The lowest hashes of a file's lines. Alike files share most of theirs."""
    lines = [line for line in set(source.translate(_QUOTES, _LAYOUT).split(b"\n")) if len(line) > 3]  # No lone bracket.
    lowest = sorted(map(zlib.crc32, lines))[:_SAMPLED_LINES]
    return struct.pack(f"<{len(lowest)}I", *lowest)


def sampled(sketch: bytes) -> set[int]:
    return set(struct.unpack(f"<{len(sketch) // 4}I", sketch))


def likeness(one: bytes, other: bytes) -> float:
    """From two sketches, the share of the longer file's lines that the other has too."""
    samples = sampled(one), sampled(other)
    reach = min((max(each) for each in samples if len(each) == _SAMPLED_LINES), default=1 << 32)
    ours, theirs = ({line for line in each if line <= reach} for each in samples)
    return len(ours & theirs) / max(len(ours), len(theirs), 1)


def _without(name: bytes, body: bytes, *, is_type: bool) -> bytes:
    """A rename also changes a type's mentions of itself and a function's calls of itself, but no namesake."""
    before, *rest = body.split(name)
    kept = [before]
    for after in rest:
        is_word = not _is_letter(before[-1:]) and not _is_letter(after[:1])
        is_recursion = after.startswith(b"(") and (not before.endswith(b".") or before.endswith(_SELVES))
        kept += [after] if is_word and (is_type or is_recursion) else [name, after]
        before = after
    return b"".join(kept)


def _is_letter(byte: bytes) -> bool:
    return byte.isalnum() or byte == b"_"
