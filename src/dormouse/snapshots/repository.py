"""A bare git repository that Dormouse alone writes. None of the user's git settings reach it."""

import os
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from dormouse.files.folders import make_private, remove_tree
from dormouse.git.program import git_program
from dormouse.model.errors import InputError

_BRANCH = "refs/heads/main"


@dataclass(frozen=True, slots=True)
class Snapshot:
    id: str
    at: int
    message: str


class SnapshotRepository:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._next = path.with_name(f"{path.name}.new")
        if not path.exists() and self._next.with_suffix(".ready").exists():  # A rewrite died between its two steps.
            self._next.with_suffix(".ready").rename(path)

    def commits(self) -> list[Snapshot]:
        """Newest first."""
        if not self.path.exists() or not self._git("for-each-ref", _BRANCH):
            return []
        lines = self._git("log", "--format=%H %ct %s", _BRANCH).decode("utf-8", "replace").split("\n")
        return [Snapshot(id, int(at), message) for id, at, message in (line.split(" ", 2) for line in lines if line)]

    def blobs(self, commit: Snapshot) -> dict[str, str]:
        """The id of each file's content, by its path."""
        rows = (row.split("\t") for row in self._git("ls-tree", "-rz", commit.id).decode().split("\0") if row)
        return {path: about.split()[2] for about, path in rows}

    def text(self, blob: str) -> str:
        return self._git("cat-file", "blob", blob).decode("utf-8", "replace")

    def files(self, commit: Snapshot) -> dict[str, str]:
        return {path: self.text(blob) for path, blob in self.blobs(commit).items()}

    def add(self, files: Mapping[str, str], at: int, message: str) -> Snapshot:
        if not (self.path / "HEAD").exists():
            make_private(self.path)
            self._git("init", "--quiet", "--bare", "--template=", "--shared=0600")
            self._git("symbolic-ref", "HEAD", _BRANCH)
        parent = f"from {_BRANCH}^0\n" * bool(self.commits())
        stream = [f"commit {_BRANCH}\ncommitter Dormouse <> {at} +0000\n".encode(), _data(message), parent.encode()]
        stream += [b"deleteall\n", *(f"M 644 inline {path}\n".encode() + _data(text) for path, text in files.items())]
        self._git("fast-import", "--quiet", given=b"".join(stream))
        return self.commits()[0]

    def rewrite(self, commits: Iterable[tuple[Snapshot, Mapping[str, str]]]) -> None:
        """These, oldest first, in a new repository that takes this one's place. No old object is left."""
        ready = self._next.with_suffix(".ready")
        for leftover in (self._next, ready):
            remove_tree(leftover, ignore_errors=True)
        fresh = SnapshotRepository(self._next.with_suffix(".draft"))
        remove_tree(fresh.path, ignore_errors=True)
        for commit, files in commits:
            fresh.add(files, commit.at, commit.message)
        fresh.path.rename(ready)
        self.path.rename(self._next)
        ready.rename(self.path)
        remove_tree(self._next)

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        env |= {"GIT_DIR": str(self.path), "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        try:
            done = subprocess.run([git_program(), *arguments], input=given, capture_output=True, env=env)
        except FileNotFoundError:
            raise InputError("Snapshots need git, and it is not on the PATH.") from None
        if done.returncode:
            cause = done.stderr.decode("utf-8", "replace").strip().partition("\n")[0]
            raise InputError(f"The snapshots in {self.path} cannot be used: {cause}")
        return done.stdout


def _data(text: str) -> bytes:
    data = text.encode("utf-8", "replace")
    return b"data %d\n%b\n" % (len(data), data)
