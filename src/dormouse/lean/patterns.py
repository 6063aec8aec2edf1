"""Regular expressions that cost nothing until they are used. Flags go inside the source, as in `(?i)`.

`re` is only a compiler: `_sre`, which is built in, does the matching. A hook keeps the compiler's output on disk, as
Python does with bytecode, and so need not import it again.
"""

from __future__ import annotations

import _sre  # type: ignore[import-not-found]
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from typing import Any

_INTERPRETER = (sys.version, sys.maxsize, _sre.MAGIC)
_PRIME, _CHECKSUM_BYTES = 1_000_000_007, 4  # A remainder needs no import, unlike a CRC.


def pattern(source: str) -> re.Pattern[str]:
    """The source may be written to disk, so it must be a constant, and hold none of the user's text."""
    return _Lazy(source)  # type: ignore[return-value]


def keep_programs(folder: str) -> None:
    """From now on, look for compiled patterns in this folder, and add new ones for as long as it exists."""
    _Lazy.programs = _Programs(os.path.join(folder, f"patterns.{sys.implementation.cache_tag}"))


class _Programs:
    """One interpreter's programs, by source. Whatever is wrong with their file, `re` compiles them instead."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._kept: dict[str, bytes] | None = None

    def compile(self, source: str) -> re.Pattern[str]:
        if self._kept is None:
            self._kept = self._read()
        if compiled := _loaded(source, self._kept.get(source, b"")):
            return compiled
        compiled, program = _compiled(source), _program(source)
        if _loaded(source, program) == compiled:  # Patterns are equal when their programs are.
            self._kept[source] = program
            self._write()
        return compiled

    def _read(self) -> dict[str, bytes]:
        try:
            with open(self._path, "rb", buffering=0) as file:
                interpreter, kept = marshal.loads(file.read())
            return kept if interpreter == _INTERPRETER and set(map(type, kept.values())) == {bytes} else {}
        except (OSError, EOFError, ValueError, TypeError, AttributeError, MemoryError):
            return {}

    def _write(self) -> None:
        from contextlib import suppress

        partial = f"{self._path}.{os.urandom(4).hex()}.part"
        with suppress(OSError):
            try:
                with open(partial, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                    file.write(marshal.dumps((_INTERPRETER, self._kept)))
                os.replace(partial, self._path)
            except OSError:
                os.unlink(partial)


class _Lazy:
    programs: _Programs | None = None

    def __init__(self, source: str) -> None:
        self.pattern = source
        self._compiled: re.Pattern[str] | None = None

    def __getattr__(self, name: str) -> Any:
        """Each method is fetched once. After that, calling it costs what it does on a compiled pattern."""
        if name.startswith("_"):
            raise AttributeError(name)
        if self._compiled is None:
            self._compiled = self.programs.compile(self.pattern) if self.programs else _compiled(self.pattern)
        found = vars(self)[name] = getattr(self._compiled, name)
        return found


def _compiled(source: str) -> re.Pattern[str]:
    import re

    return re.compile(source)


def _program(source: str) -> bytes:
    """Empty if this Python's compiler has other private parts than those known here."""
    try:
        from re import _compiler, _parser  # type: ignore[attr-defined]

        tree = _parser.parse(source, 0)
        code = tuple(map(int, _compiler._code(tree, 0)))
        program = marshal.dumps((int(tree.state.flags), code, tree.state.groups - 1, tree.state.groupdict))
        return _checksum(program) + program
    except (ImportError, AttributeError, TypeError, ValueError):
        return b""


def _loaded(source: str, program: bytes) -> re.Pattern[str] | None:
    """None for a damaged program, which might otherwise match less and let a secret through."""
    if program[:_CHECKSUM_BYTES] != _checksum(program[_CHECKSUM_BYTES:]):
        return None
    flags, code, groups, named = marshal.loads(program[_CHECKSUM_BYTES:])
    names = tuple(map({number: name for name, number in named.items()}.get, range(groups + 1)))
    try:
        compiled: re.Pattern[str] = _sre.compile(source, flags, list(code), groups, named, names)
    except (TypeError, RuntimeError):
        return None
    return compiled


def _checksum(data: bytes) -> bytes:
    return (int.from_bytes(data) % _PRIME).to_bytes(_CHECKSUM_BYTES)
