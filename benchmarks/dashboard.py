"""How long each view of the dashboard takes to load, in Chromium.

python -m benchmarks.dashboard [--events 100000] [--work DIR]
"""

import argparse
import shutil
import sys
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from .suite import stores
from .suite.bench import Bench
from .suite.processes import serving

VIEWS = ("memories", "review", "sessions", "graph", "profile", "overview")
ROUNDS, TARGET_MS = 15, 300
# From the click until a frame is drawn in which nothing is loading.
VISIT = """async view => {
    const frame = () => new Promise(requestAnimationFrame), link = document.querySelector(`nav a[href='#/${view}']`);
    const started = performance.now();
    link.click();
    do await frame(); while (!link.getAttribute("aria-current") || document.querySelector("[aria-busy=true]"));
    await frame();
    return performance.now() - started;
}"""


def measure(address: str) -> dict[str, list[float]]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        failed: list[str] = []
        page.on("response", lambda response: None if response.status < 400 else failed.append(response.url))
        page.goto(address, wait_until="networkidle")
        rounds = [[page.evaluate(VISIT, view) for view in VIEWS] for _ in range(ROUNDS)]
    if failed:
        raise SystemExit(f"{failed[0]} failed.")
    return {view: [each[place] for each in rounds] for place, view in enumerate(VIEWS)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=100_000)
    parser.add_argument("--work", type=Path, default=Path.home() / ".cache" / "dormouse-benchmark")
    given = parser.parse_args()
    bench = Bench(Path(), given.work.resolve(), (given.events,))
    with bench.scratch(stores.ready(bench, given.events)) as sandbox, serving(sandbox) as address:
        times = measure(address)
    for view, each in times.items():
        print(f"{view:10} first {each[0]:4.0f} ms, median {median(each):4.0f}, slowest {max(each):4.0f}")
    sys.exit(max(map(max, times.values())) > TARGET_MS)


if __name__ == "__main__":
    main()
