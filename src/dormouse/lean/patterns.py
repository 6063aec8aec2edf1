"""Regular expressions that cost nothing, not even the import of `re`, until they are used.

Importing `re` and compiling take a third of the time of a hook that finds no worker. So one process can hand the next
what it has compiled, as Python does with modules: `programs` gives it out, and `adopt` takes it in.
"""

from __future__ import annotations

import _sre  # type: ignore[import-not-found]
import marshal

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from typing import Any

_adopted: dict[str, bytes] = {}
_compiled_here: set[str] = set()


def pattern(source: str) -> re.Pattern[str]:
    """Flags go inside the source, as in `(?i)`. It may be saved, so it must hold none of a user's text."""
    return _Lazy(source)  # type: ignore[return-value]


def adopt(saved: dict[str, bytes]) -> None:
    """What `programs` gave, under this very Python."""
    _adopted.update(saved)


def programs() -> dict[str, bytes]:
    """By their sources, those that were adopted or used. Empty if this process has none to add."""
    new = {source: program for source in _compiled_here if (program := _program(source))}
    return new and _adopted | new


class _Lazy:
    def __init__(self, source: str) -> None:
        self.pattern = source

    def __getattr__(self, name: str) -> Any:
        """Each method is fetched once. After that, calling it costs what it does on a compiled pattern."""
        if name.startswith("_"):
            raise AttributeError(name)
        found = vars(self)[name] = getattr(_compile(self.pattern), name)
        return found


def _compile(source: str) -> re.Pattern[str]:
    if source in _adopted and (compiled := _loaded(source, _adopted[source])):
        return compiled
    import re

    _compiled_here.add(source)
    return re.compile(source)


def _loaded(source: str, program: bytes) -> re.Pattern[str] | None:
    try:
        compiled: re.Pattern[str] = _sre.compile(source, *marshal.loads(program))
    except (EOFError, OverflowError, RuntimeError, TypeError, ValueError):
        return None
    return compiled


def _program(source: str) -> bytes:
    """What `re` gives its engine. That is no public interface, so it counts only if it makes an equal pattern."""
    import re

    try:
        tree = re._parser.parse(source)  # type: ignore[attr-defined]
        code, state = list(map(int, re._compiler._code(tree, 0))), tree.state  # type: ignore[attr-defined]
        names = {number: name for name, number in state.groupdict.items()}
        groups = state.groups - 1, state.groupdict, tuple(map(names.get, range(state.groups)))
        program = marshal.dumps((int(state.flags), code, *groups))
    except (AttributeError, TypeError, ValueError):
        return b""
    return program if _loaded(source, program) == re.compile(source) else b""
