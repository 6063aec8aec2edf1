"""Draws docs/time-against-size.svg from the latest saved figures."""

from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import FuncFormatter, NullFormatter

from . import hooks, search, worker
from .figures import Figure, size_of
from .material import REPOSITORY
from .peers.palace import VERSION

PATH = REPOSITORY / "docs" / "time-against-size.svg"
# Each line's label, with the table and the row that it draws.
PANELS = {
    "Search": {
        "Dormouse": (search.TABLE, search.OURS),
        "Dormouse, from the shell": (worker.TABLE, worker.SEARCH),
        "Plain FTS5": (search.TABLE, "Plain FTS5"),
        "Plain MiniLM": (search.TABLE, "Plain MiniLM"),
        "MemPalace": (search.TABLE, f"MemPalace {VERSION}"),
    },
    "Hooks, with a warm worker": {hook: (hooks.WARM_TABLE, hook) for hook in hooks.WARM_TARGETS},
}
# Text stays text, which keeps the file small, and the same figures give the same file.
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "dormouse",
    "font.size": 9,
    "font.family": "sans-serif",
}


def draw(figures: Sequence[Figure]) -> None:
    with mpl.rc_context(STYLE):
        canvas = Canvas(figsize=(8, 3.4), layout="constrained")
        panels = canvas.subplots(1, len(PANELS), sharey=True)
        for axes, (title, lines) in zip(panels, PANELS.items(), strict=True):
            for label, place in lines.items():
                points = [figure for figure in figures if (figure.table, figure.row) == place]
                times = [1000 * seconds for point in points if isinstance(seconds := point.raw["median"], float)]
                style = "o--" if label.startswith(("Plain", "MemPalace")) else "o-"
                axes.loglog([size_of(point.column) for point in points], times, style, label=label, markersize=4)
            axes.set(title=title, xlabel="Events")
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
                axis.set_minor_formatter(NullFormatter())
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(alpha=0.3)
            axes.legend(frameon=False, loc="upper left")
        panels[0].set_ylabel("Median, ms")
        canvas.savefig(PATH, metadata={"Date": None, "Creator": None})
