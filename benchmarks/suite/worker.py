"""Search from the shell through a warm worker, the memory that the worker then holds, and that it leaves when idle."""

import json
import time
from collections.abc import Iterator
from itertools import islice

from . import corpus, hooks, processes, stores
from .bench import Bench
from .figures import Figure, size_column
from .sandbox import DORMOUSE, Sandbox
from .timing import Stopwatch

TABLE = "Search from the shell, with a warm worker: median, p95"
MEMORY_TABLE = "The worker's resident memory"
SEARCH = "`dormouse search`"
SEARCHES, SESSIONS = 60, 40
MOST_RATIO = {100_000: 10}
MOST_MEGABYTES = {100_000: 200, 1_000_000: 400}
_PATIENCE_SECONDS = 120


def run(bench: Bench) -> Iterator[Figure]:
    for size in bench.sizes:
        with bench.scratch(stores.ready(bench, size)) as copy:
            sandbox, column = copy.having(worker="on"), size_column(size)
            _configure(sandbox, quiet_seconds=86400)
            launchers = hooks.connect(copy)
            processes.wait_until_calm(worker := processes.start_worker(sandbox))
            hooks.play(sandbox, Stopwatch(sandbox, "", size), launchers, islice(hooks.played(sandbox), SESSIONS))
            yield from _searches(sandbox, size)

            held, peak = (processes.megabytes(worker, measure) for measure in ("VmRSS", "VmHWM"))
            most = MOST_MEGABYTES.get(size)
            target, is_met = (f"{most} MB at {size:,}", 0 < held <= most) if most else ("", None)
            text, row = f"{held:.0f} MB (peak {peak:.0f})", "After hooks and searches"
            yield Figure(MEMORY_TABLE, row, column, text, target, is_met, {"megabytes": held, "peak": peak})
            left = _left_once_idle(sandbox, worker)
            yield Figure(MEMORY_TABLE, "Once idle", column, f"{left:.0f} MB", "nothing", not left, {"megabytes": left})


def _searches(sandbox: Sandbox, size: int) -> Iterator[Figure]:
    watch, (first, *questions) = Stopwatch(sandbox, TABLE, size), islice(corpus.questions(size), SEARCHES + 1)
    sandbox.dormouse("search", first)  # The worker loads the vectors.
    for question in questions:
        if not json.loads(watch.command(SEARCH, [DORMOUSE, "search", question, "--json"])):
            raise SystemExit(f"Nothing was found for: {question}")
    yield watch.baseline()
    yield watch.figure(SEARCH, MOST_RATIO.get(size))


def _left_once_idle(sandbox: Sandbox, worker: int) -> float:
    """The megabytes that it and its children still hold, once it has been told to wait only a second for work."""
    _configure(sandbox, quiet_seconds=0, idle_seconds=1)
    seen, deadline = {worker}, time.monotonic() + _PATIENCE_SECONDS
    while (left := sum(map(processes.megabytes, seen))) and time.monotonic() < deadline:
        seen.update(processes.family(worker))
        time.sleep(0.05)
    return left


def _configure(sandbox: Sandbox, **settings: int) -> None:
    for name, value in settings.items():
        sandbox.having(worker="off").dormouse("config", name, str(value))
