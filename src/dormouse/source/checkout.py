"""Which files of a checkout are its own source, and reading them safely."""

import os
import stat
import time

from dormouse.lean.hints import Iterator, Sequence
from dormouse.lean.records import frozen
from dormouse.redact import is_excluded, may_hold_excluded
from dormouse.source.text import LARGEST_FILE, source_text

ABSENT = "absent"
_NEVER = frozenset({".git", ".hg", ".jj", ".svn", "node_modules", "site-packages", "__pycache__"})
# A folder that holds one of these is another checkout, a Python environment or a tool's cache.
_FOREIGN = frozenset({".git", "pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"})
_TICK_NS = 50_000_000  # File times move in ticks of up to 16 ms, so a second write in one may leave them the same.


@frozen
class FoundFile:
    path: str  # From the root, with forward slashes.
    stamp: str
    touched: float  # When it was last written, made or renamed.


def walk(root: str, ignore_files: Sequence[str], excludes: Sequence[str], avoid: str) -> Iterator[FoundFile]:
    """Regular files only: a link's target is either found under its own name, or not the project's.

    `ignore_files` hold for the whole tree, strongest first. `avoid` is a folder to stay out of.
    """
    from dormouse.source.gitignore import (
        is_ignored,
        rules_in,  # Hooks read files, and seldom walk.
    )

    waiting = [("", [rule for file in ignore_files for rule in rules_in(read_text(os.path.realpath(file)), "")])]
    while waiting:
        folder, rules = waiting.pop()
        entries = _entries(os.path.join(root, folder))
        if folder and not _FOREIGN.isdisjoint(entries):
            continue
        if ".gitignore" in entries:
            rules = rules_in(read_text(entries[".gitignore"].path), folder) + rules
        suspects = excludes if may_hold_excluded(os.path.join(root, folder), entries, excludes) else ()
        for name, entry in entries.items():
            path = folder + name
            if (status := _status(entry)) is None:
                continue
            kind = stat.S_IFMT(status.st_mode)
            if name in _NEVER or (rules and is_ignored(rules, path, name, is_folder=kind == stat.S_IFDIR)):
                continue
            if kind == stat.S_IFDIR and entry.path != avoid and not (suspects and _is_wholly_excluded(entry, suspects)):
                waiting.append((f"{path}/", rules))
            elif kind == stat.S_IFREG and not (suspects and is_excluded(entry.path, suspects)):
                yield FoundFile(path, _stamp(status), max(status.st_mtime, status.st_ctime))


def holds_home(root: str) -> bool:
    """Such a folder is no project, and is never walked unasked."""
    return os.path.join(os.path.realpath(os.path.expanduser("~")), "").startswith(os.path.join(root, ""))


def stamp_of(path: str) -> str:
    """It differs once the file has changed, come or gone. An empty one vouches for nothing."""
    try:
        return _stamp(os.stat(path))
    except (OSError, ValueError):
        return ABSENT


def read(path: str) -> bytes:
    """Enough of a regular file to know whether it is huge. Anything else, such as a pipe, is an `OSError`."""
    flags = sum(getattr(os, name, 0) for name in ("O_RDONLY", "O_NONBLOCK", "O_NOFOLLOW", "O_BINARY"))
    with open(path, "rb", opener=lambda name, _: os.open(name, flags)) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise OSError(f"{path} is not a regular file")
        return file.read(min(status.st_size, 2 * LARGEST_FILE) + 4)


def read_text(path: str) -> str:
    """Empty if it cannot be read."""
    try:
        return source_text(read(path))
    except (OSError, ValueError):
        return ""


def _entries(folder: str) -> dict[str, os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return {entry.name: entry for entry in entries}
    except OSError:
        return {}


def _is_wholly_excluded(folder: os.DirEntry[str], excludes: Sequence[str]) -> bool:
    return is_excluded(folder.path, excludes) and not any(each[:1] == "!" and folder.name in each for each in excludes)


def _status(entry: os.DirEntry[str]) -> os.stat_result | None:
    try:
        return entry.stat(follow_symlinks=False)
    except OSError:
        return None


def _stamp(status: os.stat_result) -> str:
    """A file that has only just been written gets none, so that it is read again."""
    is_settled = abs(time.time_ns() - status.st_mtime_ns) > _TICK_NS
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}" * is_settled
