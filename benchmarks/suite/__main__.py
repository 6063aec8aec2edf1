"""Runs the parts, and prints their tables. It exits with 1 if a target is missed or a part fails."""

import argparse
import os
import platform
import sqlite3
import sys
import time
from pathlib import Path

from dormouse.embeddings import models

from . import figures, parts, plot
from .bench import Bench, remove
from .embeddings import REAL_EVENTS

PLOT = "plot"


def main() -> int:
    started, (bench, names) = time.monotonic(), _arguments()
    models.download()
    remove(bench.work / "scratch")  # Left by a run that was cut off.
    failed = parts.run(bench, names)
    (bench.work / "report.md").write_text(f"{_conditions()}\n\n{figures.tables(parts.saved(bench))}", "utf-8")
    if PLOT in names:
        plot.draw(parts.saved(bench))
    measured = parts.saved(bench, names)
    missed = sum(not figure.is_met for figure in measured if figure.target)
    print(f"{_conditions()}\n\n{figures.tables(measured)}")
    print(f"Targets missed: {missed}. Parts that failed: {', '.join(failed) or 'none'}.")
    print(f"It took {(time.monotonic() - started) / 60:.1f} minutes. Every table is in {bench.work / 'report.md'}.")
    return int(bool(missed or failed))


def _conditions() -> str:
    return (
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, {os.cpu_count()} cores. "
        f"Vectors are real for the memories and the first {REAL_EVENTS:,} events, and synthetic for the rest."
    )


def _arguments() -> tuple[Bench, list[str]]:
    known = [*parts.PARTS, PLOT]
    parser = argparse.ArgumentParser("scripts/benchmark", description=__doc__, allow_abbrev=False)
    parser.add_argument("data", type=Path, metavar="DATA", help="outside data, laid out as in benchmarks/README.md")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(known)}; all by default")
    parser.add_argument("--sizes", type=sizes, default="10000,100000,1000000", help="in events; %(default)s")
    parser.add_argument("--work", type=Path, required=True, help="where installs, stores and results are kept")
    parser.add_argument("--beside", type=checkout, help="another checkout, which `history` measures in turns")
    parser.add_argument("--history", type=Path, help="a folder of transcripts for `history`, in place of DATA's")
    options = parser.parse_intermixed_args()
    if unknown := [name for name in options.parts if name not in known]:
        parser.error(f"{unknown[0]} is not a part. The parts are {', '.join(known)}.")
    data = options.data.resolve()
    if not data.is_dir():
        parser.error(f"{options.data} is not a folder. For the parts that need no outside data, an empty one will do.")
    data = data.parent if (data / "locomo").is_dir() else data
    history = options.history and options.history.resolve()
    return Bench(data, options.work.resolve(), options.sizes, options.beside, history), options.parts or known


def sizes(text: str) -> tuple[int, ...]:
    chosen = tuple(sorted(set(map(int, text.split(",")))))
    if chosen[0] < 1000:
        raise argparse.ArgumentTypeError("a size is at least 1000 events")
    return chosen


def checkout(text: str) -> Path:
    if not Path(text, "src", "dormouse").is_dir():
        raise argparse.ArgumentTypeError(f"{text} has no src/dormouse")
    return Path(text).resolve()


if __name__ == "__main__":
    sys.exit(main())
