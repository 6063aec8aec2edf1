"""Runs the parts, and prints their tables. It exits with 1 if a target is missed."""

import argparse
import os
import platform
import sqlite3
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock, Timeout

from dormouse.language import models

from . import figures, quality
from .bench import Bench
from .figures import Figure

PARTS: dict[str, Callable[[Bench], Iterable[Figure]]] = {
    "quality": quality.run,
}


def main() -> int:
    bench, parts = _arguments()
    models.download()
    print(f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, {os.cpu_count()} cores.\n")
    try:
        with FileLock(bench.work / "lock", timeout=0):
            measured = [figure for name in parts for figure in _run(bench, name)]
    except Timeout:
        sys.exit(f"Another run is using {bench.work}. Give this one its own --work.")
    saved = [figure for name in PARTS for figure in figures.load(bench.results(name))]
    (bench.work / "report.md").write_text(figures.tables(saved), "utf-8")
    missed = [figure for figure in measured if figure.target and not figure.is_met]
    print(f"Targets missed: {len(missed)}. The latest figures of every part are in {bench.work / 'report.md'}.")
    return int(bool(missed))


def _run(bench: Bench, name: str) -> list[Figure]:
    started = time.monotonic()
    measured = list(PARTS[name](bench))
    figures.save(bench.results(name), measured)
    print(figures.tables(measured))
    print(f"`{name}` took {time.monotonic() - started:.0f} s, at a load of {os.getloadavg()[0]:.1f}.\n", flush=True)
    return measured


def _arguments() -> tuple[Bench, list[str]]:
    parser = argparse.ArgumentParser("scripts/benchmark", description=__doc__, allow_abbrev=False)
    parser.add_argument("data", type=Path, metavar="DATA", help="the folder that holds `data` and `stories`")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; all by default")
    parser.add_argument("--sizes", type=sizes, default="10000,100000,1000000", help="in events; %(default)s")
    parser.add_argument("--work", type=Path, required=True, help="where installs, stores and results are kept")
    options = parser.parse_intermixed_args()
    if unknown := [name for name in options.parts if name not in PARTS]:
        parser.error(f"{unknown[0]} is not a part. The parts are {', '.join(PARTS)}.")
    data = options.data.resolve()
    data = data.parent if (data / "locomo").is_dir() else data
    if not (data / "data" / "locomo").is_dir():
        parser.error(f"{options.data} has no data/locomo.")
    return Bench(data, options.work.resolve(), options.sizes), options.parts or list(PARTS)


def sizes(text: str) -> tuple[int, ...]:
    chosen = tuple(sorted(set(map(int, text.split(",")))))
    if chosen[0] < 1000:
        raise argparse.ArgumentTypeError("a size is at least 1000 events")
    return chosen


if __name__ == "__main__":
    sys.exit(main())
