"""Commands that search."""

import re
from dataclasses import asdict

import click

from dormouse.api import searching
from dormouse.cli.terminal import TAKES_ANY_TEXT, day, json_option, print_json, row, workspace
from dormouse.hosts.times import read_time


def _moment(_: click.Context, __: click.Parameter, value: str | None) -> float | None:
    """A bare day means its end."""
    if value is None:
        return None
    try:
        return read_time(value) + (0 if re.search(r":|^\d{9}", value) else 86399.999)
    except ValueError:
        raise click.BadParameter(f"{value!r} is not an unambiguous date; write it as 2026-03-14.") from None


@click.command(context_settings=TAKES_ANY_TEXT)
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=int, default=10, show_default=True, help="The most hits to print.")
@click.option("--as-of", metavar="DATE", callback=_moment, help="Search what was held true then.")
@json_option
def search(query: tuple[str, ...], limit: int, as_of: float | None, as_json: bool) -> None:
    """Search memories and past sessions."""
    hits = searching.search(workspace(), " ".join(query), limit, as_of)
    if as_json:
        return print_json([asdict(hit) for hit in hits])
    for hit in hits:
        is_said = hit.type == "event" and hit.kind == "conversation"
        label = hit.kind if not is_said else f"{hit.origin} said"
        row(hit.id, label[:11], hit.text, day(hit.time), None if hit.type == "memory" else 3)
    if not hits:
        click.echo("Nothing matches.", err=True)


@click.command()
def timeline() -> None:
    """To be built."""
