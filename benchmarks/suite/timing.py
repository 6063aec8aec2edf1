"""Timing things in turns with an interpreter that does nothing, so that both meet the same machine."""

import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median, quantiles
from typing import TypeVar

from .figures import Figure, size_column
from .sandbox import Sandbox

T = TypeVar("T")
BASELINE = "`python -I -S -c pass`"


class Stopwatch:
    def __init__(self, sandbox: Sandbox, table: str, size: int) -> None:
        self._env, self._project = sandbox.env, sandbox.project
        self._table, self._column = table, size_column(size)
        self._seconds: dict[str, list[float]] = defaultdict(list)

    def call(self, row: str, work: Callable[..., T], *arguments: object) -> T:
        """The baseline is run once before each call."""
        self._timed(BASELINE, self._output, [sys.executable, "-I", "-S", "-c", "pass"], b"")
        return self._timed(row, work, *arguments)

    def command(self, row: str, command: Sequence[str | Path], stdin: bytes = b"") -> bytes:
        return self.call(row, self._output, command, stdin)

    def spent(self, row: str) -> float:
        return sum(self._seconds[row])

    def baseline(self) -> Figure:
        seconds = self._seconds[BASELINE]
        return Figure(self._table, BASELINE, self._column, f"{median(seconds) * 1000:.1f} ms", raw={"seconds": seconds})

    def figure(self, row: str, most: float | None = None, most_at_p95: float | None = None) -> Figure:
        """The median and p95, each over the baseline's median."""
        seconds, baseline = self._seconds[row], median(self._seconds[BASELINE])
        middle, high = median(seconds), quantiles(seconds, n=20, method="inclusive")[-1]
        text = f"{middle / baseline:.1f}x, {high / baseline:.1f}x ({middle * 1000:,.1f}, {high * 1000:,.1f} ms)"
        limits = [(middle, most, ""), (high, most_at_p95, " at p95")]
        target = ", ".join(f"{limit:g}x{where}" for _, limit, where in limits if limit)
        is_met = all(took <= limit * baseline for took, limit, _ in limits if limit) if target else None
        raw: dict[str, float | list[float]] = {"median": middle, "p95": high, "baseline": baseline, "seconds": seconds}
        return Figure(self._table, row, self._column, text, target, is_met, raw)

    def _timed(self, row: str, work: Callable[..., T], *arguments: object) -> T:
        started = time.perf_counter()
        result = work(*arguments)
        self._seconds[row].append(time.perf_counter() - started)
        return result

    def _output(self, command: Sequence[str | Path], stdin: bytes) -> bytes:
        done = subprocess.run(command, input=stdin, env=self._env, cwd=self._project, capture_output=True)
        if done.returncode:
            raise SystemExit(f"{command} failed:\n{done.stderr.decode()}")
        return done.stdout
