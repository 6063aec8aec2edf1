"""Questions that only git itself can answer. Hooks never ask them."""

import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass

from dormouse.model.errors import InputError
from dormouse.model.journal import Place

_PAGE = 2000


@dataclass(frozen=True, slots=True)
class Commit:
    sha: str
    at: float
    author: str
    message: str


def commits(place: Place) -> Iterator[Commit]:
    """The commits of the current branch, newest first, without merges."""
    if _git(place, "rev-parse", "--git-dir") is None:
        raise InputError(f"{place.root} is not a git repository that git can read.")
    skip = 0
    layout = ("--no-merges", "--no-show-signature", "--format=%x00%H%x00%at%x00%an%x00%B")
    while log := _git(place, "log", *layout, f"--skip={skip}", f"-{_PAGE}"):
        fields = log.split("\0")[1:]
        for sha, at, author, message in zip(*[iter(fields)] * 4, strict=True):
            yield Commit(sha, float(at or 0), author, message.strip())
        skip += _PAGE


def authors(place: Place) -> set[str]:
    """Those of the latest commits, as `.mailmap` names them."""
    return set((_git(place, "log", "--no-show-signature", "--format=%aN", f"-{_PAGE}") or "").splitlines())


def is_merged(place: Place, branch: str, since: float) -> bool:
    """Whether the default branch holds what `branch` gained at `since` or later."""
    trunks = (f"refs/heads/{place.trunk}", f"refs/remotes/origin/{place.trunk}") if place.trunk else ()
    tip = f"refs/heads/{branch}"
    if made := _git(place, "log", "-1", "--no-show-signature", "--format=%ct", tip, "--"):
        is_held = any(_git(place, "merge-base", "--is-ancestor", tip, trunk) is not None for trunk in trunks)
        return is_held and float(made) >= int(since)
    # The branch is deleted, so only a merge that names it tells. One that was squashed elsewhere stays unknown.
    named = re.compile(rf"^merge\b.*(?<![\w-]){re.escape(branch)}(?![\w/-])", re.IGNORECASE | re.MULTILINE)
    logs = (("--merges", "--format=%s"), ("--walk-reflogs", "--format=%gs"))
    return any(named.search(_git(place, "log", "-200", *log, trunk, "--") or "") for trunk in trunks for log in logs)


def was_tracked(place: Place, path: str) -> bool:
    return bool(_git(place, "--literal-pathspecs", "log", "-1", "--no-show-signature", "--format=%H", "--", path))


def files_matching(place: Place, pattern: str) -> list[str]:
    """The tracked files that hold an extended regular expression."""
    return (_git(place, "grep", "-I", "-l", "-z", "-E", "-e", pattern) or "").split("\0")[:-1]


def is_ignored(place: Place, path: str) -> bool:
    return _git(place, "check-ignore", "--quiet", "--", path) is not None


def _git(place: Place, *arguments: str) -> str | None:
    # The worker may have been started from inside a git hook, whose variables name another repository.
    env = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    command = ["git", "-C", place.root, "-c", "core.fsmonitor=false", *arguments]
    try:
        done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, env=env, timeout=120)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else done.stdout.decode("utf-8", "replace")
