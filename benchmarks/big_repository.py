"""What does a very large repository cost?

    python -m benchmarks.big_repository [TREE] [--files N]

A repository of N files, 50,000 by default, is made of copies of TREE, which is this Python's site-packages unless one
is given. The real commands and the real worker run on it, with a temporary home. It exits with 1 if a target is missed.

- The first `dormouse ask`, which must say that the index is partial.
- The worker, which must index the rest by itself, and meanwhile learn from a session that ends.
- `dormouse consolidate` once all is done, against the same with `index_code` off.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable
from itertools import count, islice
from pathlib import Path

from dormouse.source.checkout import walk

from .suite import processes
from .suite.sandbox import DORMOUSE, Sandbox

MOST_SECONDS_TO_ASK, MOST_SECONDS_TO_LEARN, MOST_SECONDS_UNCHANGED = 6, 10, 1.5
ROUNDS = 3
QUESTION = "Where is the function that parses a version number?"


def make_repository(tree: Path, files: int, root: Path) -> None:
    if not (paths := sorted(file.path for file in walk(str(tree), (), (), ""))):
        raise SystemExit(f"{tree} has no files.")
    for copy, path in islice(((copy, path) for copy in count() for path in paths), files):
        (target := root / f"part{copy}" / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(tree / path, target)
    subprocess.run(["git", "init", "--quiet", root], check=True)


def first_question(sandbox: Sandbox) -> float:
    began, before = time.monotonic(), os.times()
    answer, after = sandbox.dormouse("ask", QUESTION), os.times()
    seconds, cpu = time.monotonic() - began, sum(after[2:4]) - sum(before[2:4])
    print(f"First `ask`: {seconds:.1f} s ({cpu:.1f} s of CPU). It ends: {answer.splitlines()[-1]}")
    return seconds


def teach(sandbox: Sandbox) -> None:
    for name, fields in (("UserPromptSubmit", {"prompt": "Always use pnpm here, never npm."}), ("SessionEnd", {})):
        payload = json.dumps({"hook_event_name": name, "session_id": "lesson", "cwd": str(sandbox.project), **fields})
        subprocess.run([DORMOUSE, "hook", "claude-code"], input=payload.encode(), env=sandbox.env, capture_output=True)


def in_the_background(sandbox: Sandbox) -> float:
    """The seconds from a session's end until its lesson is learned."""
    began, worker, peak = time.monotonic(), processes.start_worker(sandbox), 0.0

    def wait_until(condition: Callable[[], object]) -> float:
        nonlocal peak
        while not condition():
            peak = max([peak, *(processes.megabytes(child, "VmHWM") for child in processes.family(worker)[1:])])
            time.sleep(0.2)
        return time.monotonic()

    with sandbox.having(worker="off").workspace() as space:
        store, project = space.store, space.project
        first = store.code.files.unindexed().get(project)
        wait_until(lambda: not first or store.code.files.unindexed().get(project) != first)
        teach(sandbox)
        taught = time.monotonic()
        learning = wait_until(lambda: store.memories.counts(project)) - taught
        indexed = wait_until(lambda: not store.code.files.unindexed())
        processes.wait_until_calm(worker)
        counts, embedded = store.code.counts(project), len(store.code.descriptions.vectors(project))
    size = sum(path.stat().st_size for path in sandbox.home.glob("store.db*")) / 1e6
    print(f"A session that ended meanwhile was learned from in {learning:.1f} s")
    print(
        f"The worker indexed {counts['File']:,} files with {sum(counts.values()) - counts['File']:,} symbols", end=" "
    )
    print(f"in {indexed - began:.0f} s, in at most {peak:.0f} MB of memory. The store has {size:,.0f} MB")
    print(f"It embedded {embedded:,} symbols in {time.monotonic() - indexed:.0f} s more, and went idle")
    return learning


def unchanged(sandbox: Sandbox) -> float:
    sandbox.dormouse("consolidate")
    on, off = (
        min(processes.cost_of(each, DORMOUSE, "consolidate").cpu_seconds for _ in range(ROUNDS))
        for each in (sandbox, sandbox.having(index_code="off"))
    )
    print(f"`consolidate` with nothing changed: {on:.2f} s of CPU, of which {on - off:.2f} s is for the index")
    return on - off


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", nargs="?", type=Path, default=sysconfig.get_path("purelib"))
    parser.add_argument("--files", type=int, default=50_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sandbox = Sandbox(Path(folder, "user"), Path(folder, "repository").resolve())
        sandbox.user.mkdir()
        make_repository(options.tree, options.files, sandbox.project)
        asking = first_question(sandbox)
        try:
            learning = in_the_background(sandbox.having(worker="on"))
        finally:
            sandbox.dormouse("worker", "stop")
        idle = unchanged(sandbox)
        sandbox.check_no_faults()
    return int(asking > MOST_SECONDS_TO_ASK or learning > MOST_SECONDS_TO_LEARN or idle > MOST_SECONDS_UNCHANGED)


if __name__ == "__main__":
    sys.exit(main())
