"""Import until all is searchable by keyword, against a bare loop that parses the same lines into FTS5."""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from statistics import median

from . import stores
from .bench import Bench
from .figures import Figure, size_column
from .peers import fts5
from .processes import Cost, cost_of

TABLE = "Import"
OURS, BARE = "`dormouse import`", "The bare loop into FTS5"
MOST_RATIO = 4
MOST_GROWTH = 1.5  # What "flat" is taken to mean, against the smallest size.
_EVENTS_A_SIZE = 300_000  # Smaller sizes are timed three times.


def run(bench: Bench) -> Iterator[Figure]:
    peaks = []
    for size in bench.sizes:
        rounds = [
            (_bare(bench, size), stores.import_anew(bench, size)) for _ in range(min(3, 1 + _EVENTS_A_SIZE // size))
        ]
        bare, ours = (
            sorted(costs, key=lambda cost: cost.seconds)[len(costs) // 2] for costs in zip(*rounds, strict=True)
        )
        column = size_column(size)
        for row, cost in ((BARE, bare), (OURS, ours)):
            text = f"{cost.seconds:.2f} s ({cost.cpu_seconds:.2f} s of CPU)"
            yield Figure(TABLE, row, column, text, raw=asdict(cost))
        ratio = median(ours.seconds / bare.seconds for bare, ours in rounds)
        yield Figure(TABLE, "Ratio", column, f"{ratio:.1f}x", f"{MOST_RATIO}x", ratio <= MOST_RATIO, {"ratio": ratio})
        peaks.append(peak := ours.peak_megabytes)
        target = f"flat: {MOST_GROWTH}x the smallest size's" if len(peaks) > 1 else ""
        is_flat = peak <= MOST_GROWTH * peaks[0] if target else None
        yield Figure(TABLE, "Dormouse's peak memory", column, f"{peak:.0f} MB", target, is_flat, {"megabytes": peak})


def _bare(bench: Bench, size: int) -> Cost:
    chat = bench.chat(size)
    with bench.scratch() as sandbox:
        return cost_of(sandbox, sys.executable, "-I", fts5.__file__, chat, sandbox.user / "fts5.db")
