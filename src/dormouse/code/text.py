"""A file's bytes as source text, and whether they are worth reading."""

import codecs

LARGEST_FILE = 1 << 20  # Larger source is generated, as a rule. The largest in Python's own library is 0.75 MB.
_MINIFIED_LINE = 500  # The mean length of a line. In that library it is at most 200, and bundlers exceed thousands.


def as_utf8(data: bytes) -> bytes:
    """With no byte order mark, and `\\n` at the ends of lines."""
    if data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        data = data.decode("utf-16", "replace").encode()
    data = data.removeprefix(codecs.BOM_UTF8)
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def why_skipped(path: str, source: bytes) -> str:
    """`binary`, `minified`, `huge`, or nothing. `source` comes from `as_utf8`."""
    if len(source) > LARGEST_FILE:
        return "huge"
    if b"\0" in source[:8000]:  # As git decides.
        return "binary"
    is_dense = len(source) > 2 * _MINIFIED_LINE and len(source) > _MINIFIED_LINE * (source.count(b"\n") + 1)
    return "minified" if is_dense or ".min." in path.rpartition("/")[2] else ""
