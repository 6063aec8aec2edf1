"""The suite's parts. Each runs in a process of its own, so that one that fails or grows leaves the others whole."""

import multiprocessing
import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from . import background, figures, hooks, importing, quality, scripts, search, sleeping, stores, vectors, worker
from .bench import Bench
from .figures import Figure


@dataclass(frozen=True)
class Part:
    measure: Callable[[Bench], Iterable[Figure]]
    is_timed: bool = False  # It then has the machine to itself. The others run first, one on each core.


# In the order that they start: the longest of the untimed first, and `import` before the stores that it leaves.
PARTS = {
    "prepare": Part(stores.prepare),
    "peer-quality": Part(quality.run_peers),
    "stories": Part(scripts.run_stories),
    "quality": Part(quality.run),
    "crowd": Part(partial(scripts.run, "crowd")),
    "feedback": Part(partial(scripts.run, "feedback")),
    "vectors": Part(vectors.run),
    "import": Part(importing.run, is_timed=True),
    "disk": Part(sleeping.run_disk, is_timed=True),
    "hooks": Part(hooks.run, is_timed=True),
    "search": Part(search.run, is_timed=True),
    "peer-search": Part(search.run_peers, is_timed=True),
    "worker": Part(worker.run, is_timed=True),
    "sleep": Part(sleeping.run, is_timed=True),
    "embedding": Part(background.run, is_timed=True),
    "peer-import": Part(background.run_peers, is_timed=True),
}


def run(bench: Bench, names: Sequence[str]) -> list[str]:
    """The names of those that failed."""
    untimed = [name for name in PARTS if name in names and not PARTS[name].is_timed]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        ended = dict(zip(untimed, pool.map(partial(_apart, bench), untimed), strict=True))
    ended |= {name: _apart(bench, name) for name in PARTS if name in names and PARTS[name].is_timed}
    return [name for name, is_whole in ended.items() if not is_whole]


def saved(bench: Bench, names: Iterable[str] = PARTS) -> list[Figure]:
    """The latest figures of these parts."""
    return [figure for name in PARTS if name in names for figure in figures.load(bench.results(name))]


def _apart(bench: Bench, name: str) -> bool:
    started = time.monotonic()
    process = multiprocessing.get_context("spawn").Process(target=_measure, args=(bench, name), name=name)
    process.start()
    process.join()
    if process.exitcode:
        bench.results(name).unlink(missing_ok=True)  # An earlier run's figures must not pass for this one's.
    outcome, seconds = "failed after" if process.exitcode else "took", time.monotonic() - started
    print(f"{name} {outcome} {seconds:.0f} s, at a load of {os.getloadavg()[0]:.1f}.", file=sys.stderr)
    return not process.exitcode


def _measure(bench: Bench, name: str) -> None:
    figures.save(bench.results(name), PARTS[name].measure(bench))
