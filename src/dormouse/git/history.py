"""Questions that only git itself can answer. Hooks never ask them."""

import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass

from dormouse.git.places import common_folder_of
from dormouse.git.program import git_program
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
    if git(place, "rev-parse", "--git-dir") is None:
        raise InputError(refusal(place) or f"{place.root} is not a git repository.")
    skip = 0
    layout = ("--no-merges", "--no-show-signature", "--format=%x00%H%x00%at%x00%an%x00%B")
    while log := git(place, "log", *layout, f"--skip={skip}", f"-{_PAGE}"):
        fields = log.split("\0")[1:]
        for sha, at, author, message in zip(*[iter(fields)] * 4, strict=True):
            yield Commit(sha, float(at or 0), author, message.strip())
        skip += _PAGE


def authors(place: Place) -> set[str]:
    """Those of the latest commits, as `.mailmap` names them."""
    return set((git(place, "log", "--no-show-signature", "--format=%aN", f"-{_PAGE}") or "").splitlines())


def is_merged(place: Place, branch: str, since: float) -> bool:
    """Whether the default branch holds what `branch` gained at `since` or later."""
    trunks = (f"refs/heads/{place.trunk}", f"refs/remotes/origin/{place.trunk}") if place.trunk else ()
    tip = f"refs/heads/{branch}"
    if made := git(place, "log", "-1", "--no-show-signature", "--format=%ct", tip, "--"):
        is_held = any(git(place, "merge-base", "--is-ancestor", tip, trunk) is not None for trunk in trunks)
        return is_held and float(made) >= int(since)
    # The branch is deleted, so only a merge that names it tells. One that was squashed elsewhere stays unknown.
    named = re.compile(rf"^merge\b.*(?<![\w-]){re.escape(branch)}(?![\w/-])", re.IGNORECASE | re.MULTILINE)
    logs = (("--merges", "--format=%s"), ("--walk-reflogs", "--format=%gs"))
    return any(named.search(git(place, "log", "-200", *log, trunk, "--") or "") for trunk in trunks for log in logs)


def was_tracked(place: Place, path: str) -> bool:
    return bool(git(place, "--literal-pathspecs", "log", "-1", "--no-show-signature", "--format=%H", "--", path))


def renames(place: Place, folder: str) -> list[tuple[str, str]]:
    """The old and new paths of a folder's files: in what is staged, or else in the last commit that took any away."""
    last = ("--literal-pathspecs", "log", "-1", "--no-show-signature", "--no-renames", "--diff-filter=D", "--format=%H")
    commit = (git(place, *last, "--", folder) or "").strip()
    for span in (("--cached",), *[(f"{commit}^", commit)] * bool(commit)):
        fields = (git(place, "diff", "-M", "--name-status", "--diff-filter=R", "-z", *span, "--") or "").split("\0")
        pairs = zip(fields[1::3], fields[2::3], strict=True)
        if found := [(old, new) for old, new in pairs if old.startswith(f"{folder}/")]:
            return found
    return []


def files_matching(place: Place, pattern: str) -> list[str]:
    """The files that hold an extended regular expression, and that git does not ignore."""
    return (git(place, "grep", "--untracked", "-I", "-l", "-z", "-E", "-e", pattern) or "").split("\0")[:-1]


def is_ignored(place: Place, path: str) -> bool:
    return git(place, "check-ignore", "--quiet", "--", path) is not None


def ignore_files(place: Place) -> list[str]:
    """The files besides `.gitignore` whose rules git obeys here, strongest first."""
    if not (common := common_folder_of(place)):
        return []
    local = os.path.join(common, "info", "exclude")  # Found without git, since it holds where git refuses to read.
    usual = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", "ignore")
    chosen = git(place, "config", "--path", "core.excludesFile")
    return [os.path.join(place.root, file.removesuffix("\n")) for file in (local, chosen or usual)]


def refusal(place: Place) -> str:
    """Why git does not read this repository, if it does not.

    One that belongs to another user stays unread, since its settings can make git run any program.
    """
    if not common_folder_of(place):
        return ""
    if not (done := _run(place, "rev-parse", "--git-dir")):
        return "Git cannot be run, so Dormouse cannot read this project's commits."
    if not done.returncode:
        return ""
    said = done.stderr.decode("utf-8", "replace")
    if remedy := re.search(r"git config --global --add safe\.directory .*", said):
        return f"Git does not read {place.root}, which another user owns. If you trust it, run `{remedy[0].strip()}`."
    cause = said.strip().partition("\n")[0].removeprefix("fatal: ").rstrip(".:")
    return f"Git does not read {place.root}: {cause}."


def git(place: Place, *arguments: str) -> str | None:
    """Its output, or None if it fails."""
    output = git_bytes(place, *arguments)
    return None if output is None else output.decode("utf-8", "replace")


def git_bytes(place: Place, *arguments: str) -> bytes | None:
    done = _run(place, *arguments)
    return done.stdout if done and not done.returncode else None


def _run(place: Place, *arguments: str) -> subprocess.CompletedProcess[bytes] | None:
    # The worker may have been started from inside a git hook, whose variables name another repository.
    env = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        command = [git_program(), "-C", place.root, "-c", "core.fsmonitor=false", *arguments]
        return subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, env=env, timeout=120)
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
