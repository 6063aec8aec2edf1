"""The CPU that the first import and sleep of real transcripts take, beside another checkout's if one is given."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from dormouse.importers.formats import past_transcripts

from .bench import Bench
from .figures import Figure
from .material import REPOSITORY

TABLE = "The first import and sleep"
MOST_RATIO = 1 / 3
_ROUNDS = 5
_ONE_PROMPT = '{"session": "a", "role": "user", "text": "Always run the tests before you commit."}\n'


def run(bench: Bench) -> Iterator[Figure]:
    """Start-up is the cost of a history of one prompt. Only what lies beyond it grows with the history."""
    real = bench.history or bench.data / "data" / "transcripts"
    if not real.is_dir():
        raise SystemExit(f"{real} is missing.")
    tiny = bench.kept("one-prompt.jsonl", lambda path: path.write_text(_ONE_PROMPT, "utf-8"))
    checkouts = {"This checkout": REPOSITORY} | ({bench.beside.name: bench.beside} if bench.beside else {})
    megabytes = sum(file.stat().st_size for file in past_transcripts([real])) / 1e6
    cases = [(name, history) for name in checkouts for history in (real, tiny)]
    rounds = [[_cpu(bench, checkouts[name], history) for name, history in cases] for _ in range(_ROUNDS)]
    took = dict(zip(cases, map(median, zip(*rounds, strict=True)), strict=True))
    for name in checkouts:
        yield Figure(TABLE, "Start-up", name, f"{took[name, tiny]:.2f} s of CPU", raw={"seconds": took[name, tiny]})
    for row, start_up in ((f"For each of {megabytes:.1f} MB", 0), ("For each MB, without start-up", 1)):
        costs = {name: (took[name, real] - start_up * took[name, tiny]) / megabytes for name in checkouts}
        for name, cost in costs.items():
            yield Figure(TABLE, row, name, f"{cost:.2f} s of CPU", raw={"seconds": cost})
        if bench.beside:
            ours, theirs = costs.values()
            ratio = ours / theirs
            yield Figure(
                TABLE, row, "Ratio", f"{ratio:.2f}", f"{MOST_RATIO:.2f}", ratio <= MOST_RATIO, {"ratio": ratio}
            )


def _cpu(bench: Bench, checkout: Path, history: Path) -> float:
    """Of all its processes, in a new home."""
    dormouse = ("env", f"PYTHONPATH={checkout / 'src'}", sys.executable, "-m", "dormouse")
    with bench.scratch() as sandbox:
        before = os.times()
        sandbox.run(*dormouse, "import", history)
        sandbox.run(*dormouse, "consolidate")
        after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system
