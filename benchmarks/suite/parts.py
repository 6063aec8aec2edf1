"""The suite's parts. Each runs in a process of its own, so that one that fails or grows leaves the others whole."""

import multiprocessing
import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from . import (
    ablation,
    background,
    figures,
    history,
    hooks,
    importing,
    quality,
    scripts,
    search,
    sleeping,
    stores,
    vectors,
    worker,
)
from .bench import Bench
from .figures import Figure


@dataclass(frozen=True)
class Part:
    measure: Callable[[Bench], Iterable[Figure]]
    is_timed: bool = False  # It then has the machine to itself. All else runs first, one job on each core.
    prepare: Callable[[Bench], None] | None = None  # Makes ahead what `measure` would otherwise make when it needs it.


def _on_stores(measure: Callable[[Bench], Iterable[Figure]]) -> Part:
    return Part(measure, is_timed=True, prepare=stores.prepare)


# In the order that they start: the longest of the untimed first, and `import` before the stores that it leaves.
PARTS = {
    "conversations": Part(scripts.run_conversations),
    "stories": Part(scripts.run_stories),
    "peer-quality": Part(quality.run_peers),
    "quality": Part(quality.run),
    "ablation": Part(ablation.run),
    "crowd": Part(partial(scripts.run, "crowd")),
    "entities": Part(partial(scripts.run, "entities", arguments=("--set", "held"))),
    "feedback": Part(partial(scripts.run, "feedback")),
    "vectors": Part(vectors.run),
    "code": Part(partial(scripts.run, "code_index")),  # It goes by CPU time.
    "import": _on_stores(importing.run),
    "history": Part(history.run, is_timed=True),
    "disk": _on_stores(sleeping.run_disk),
    "hooks": _on_stores(hooks.run),
    "search": _on_stores(search.run),
    "peer-search": Part(search.run_peers, is_timed=True, prepare=search.prepare_peers),
    "worker": _on_stores(worker.run),
    "sleep": _on_stores(sleeping.run),
    "embedding": Part(background.run, is_timed=True),
    "peer-import": Part(background.run_peers, is_timed=True),
}


def run(bench: Bench, names: Sequence[str]) -> list[str]:
    """The names of those that failed."""
    chosen = {name: part for name, part in PARTS.items() if name in names}
    preparations = dict.fromkeys(part.prepare for part in chosen.values() if part.prepare)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        pool.submit(lambda: [_apart("Preparing", prepare, bench) for prepare in preparations])
        untimed = {name: pool.submit(_measure, bench, name) for name, part in chosen.items() if not part.is_timed}
    return [name for name in chosen if not (untimed[name].result() if name in untimed else _measure(bench, name))]


def saved(bench: Bench, names: Iterable[str] = PARTS) -> list[Figure]:
    """The latest figures of these parts."""
    return [figure for name in PARTS if name in names for figure in figures.load(bench.results(name))]


def _measure(bench: Bench, name: str) -> bool:
    if not (is_whole := _apart(name, _save, bench, name)):
        bench.results(name).unlink(missing_ok=True)  # An earlier run's figures must not pass for this one's.
    return is_whole


def _save(bench: Bench, name: str) -> None:
    figures.save(bench.results(name), PARTS[name].measure(bench))


def _apart(label: str, work: Callable[..., None], *arguments: object) -> bool:
    """False if it failed."""
    started = time.monotonic()
    process = multiprocessing.get_context("spawn").Process(target=work, args=arguments, name=label)
    process.start()
    process.join()
    outcome, seconds = "failed after" if process.exitcode else "took", time.monotonic() - started
    print(f"{label} {outcome} {seconds:.0f} s, at a load of {os.getloadavg()[0]:.1f}.", file=sys.stderr)
    return not process.exitcode
