"""What the parts measure, as markdown tables and as JSON."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

VERBATIM = "Output"  # The column of a figure whose text is all that a program printed.


@dataclass(frozen=True)
class Figure:
    """One cell of a table."""

    table: str
    row: str
    column: str
    text: str
    target: str = ""
    is_met: bool | None = None
    raw: dict[str, float | list[float]] = field(default_factory=dict)


def size_column(size: int) -> str:
    return f"{size:,} events"


def tables(figures: Sequence[Figure]) -> str:
    titles = dict.fromkeys(figure.table for figure in figures)
    return "\n".join(_table(title, [figure for figure in figures if figure.table == title]) for title in titles)


def save(path: Path, figures: Iterable[Figure]) -> None:
    """What an earlier run measured at other sizes is kept."""
    figures = list(figures)
    columns = {figure.column for figure in figures}
    kept = [figure for figure in load(path) if size_of(figure.column) and figure.column not in columns]
    ordered = sorted([*figures, *kept], key=lambda figure: size_of(figure.column))
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps([asdict(figure) for figure in ordered], indent=1), "utf-8")


def load(path: Path) -> list[Figure]:
    return [Figure(**fields) for fields in json.loads(path.read_text("utf-8"))] if path.exists() else []


def size_of(column: str) -> int:
    digits = column.removesuffix(" events").replace(",", "")
    return int(digits) if digits.isdecimal() else 0


def _table(title: str, figures: list[Figure]) -> str:
    if (first := figures[0]).column == VERBATIM:
        return f"### {title}\n\n```\n{first.text}\n```\n\nIts targets are {'' if first.is_met else '**not** '}met.\n"
    columns = list(dict.fromkeys(figure.column for figure in figures))
    has_targets = any(figure.target for figure in figures)
    heads = ["", *columns, *(["Target", "Met"] if has_targets else [])]
    lines = [heads, ["---"] * len(heads)]
    for row in dict.fromkeys(figure.row for figure in figures):
        cells = {figure.column: figure for figure in figures if figure.row == row}
        texts = [cells[column].text if column in cells else "" for column in columns]
        lines.append([row, *texts, *(_verdict(list(cells.values())) if has_targets else [])])
    return f"### {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _verdict(cells: list[Figure]) -> list[str]:
    judged = [cell for cell in cells if cell.target]
    missed = [cell.column for cell in judged if not cell.is_met]
    verdict = f"**No**: {'; '.join(missed)}" if missed else "Yes" if judged else ""
    return ["; ".join(dict.fromkeys(cell.target for cell in judged)), verdict]
