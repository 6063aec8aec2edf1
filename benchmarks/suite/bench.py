"""What every part is given: the outside data, the work folder and the sizes."""

import hashlib
import json
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

from filelock import FileLock

from . import corpus
from .sandbox import Sandbox


@dataclass(frozen=True)
class Bench:
    data: Path  # The outside data, laid out as in benchmarks/README.md.
    work: Path
    sizes: tuple[int, ...]
    beside: Path | None = None  # Another checkout, to compare with.
    history: Path | None = None  # Transcripts to import, in place of those in `data`.

    def results(self, part: str) -> Path:
        return self.work / "results" / f"{part}.json"

    def kept(self, name: str, make: Callable[[Path], object]) -> Path:
        """A file or folder that is made once, by whichever part asks first. It takes its name only when it is whole."""
        path = self.work / "kept" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(f".{path.name}.lock")):
            if not path.exists():
                partial, started = path.with_name(f"partial-{path.name}"), time.monotonic()
                remove(partial)
                make(partial)
                partial.rename(path)
                print(f"Made {name} in {time.monotonic() - started:.0f} s.", file=sys.stderr)
        return path

    def chat(self, size: int) -> Path:
        def write(path: Path) -> None:
            with path.open("w", encoding="utf-8") as file:
                file.writelines(f"{json.dumps(message)}\n" for message in islice(corpus.events(), size))

        return self.kept(f"{corpus_name()}/chat-{size}.jsonl", write)

    def sandbox(self, user: Path) -> Sandbox:
        """All have the same project, so that a copy of a store still belongs to it."""
        user.mkdir(parents=True, exist_ok=True)
        project = self.kept("project", lambda path: subprocess.run(["git", "init", "--quiet", path], check=True))
        return Sandbox(user, project.resolve())

    @contextmanager
    def scratch(self, original: Sandbox | None = None) -> Iterator[Sandbox]:
        """An empty sandbox, or a copy of one. Afterwards its worker is stopped, and it is deleted."""
        user = self.work / "scratch" / secrets.token_hex(4)
        sandbox = original.copy(user) if original else self.sandbox(user)
        try:
            yield sandbox
            sandbox.check_no_faults()
        finally:
            sandbox.dormouse("worker", "stop")
            remove(user)


@cache
def corpus_name() -> str:
    """It changes when the generator's output does."""
    sample = [*islice(corpus.events(), 2000), *islice(corpus.memories(), 200)]
    return f"corpus-{digest(json.dumps(sample).encode())}"


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:8]


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
