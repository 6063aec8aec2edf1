"""Commands that search. A worker that is running does `search`, and its caller prints what that printed."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any

import click

from dormouse.cli.terminal import (
    TAKES_ANY_TEXT,
    aside,
    day,
    heading,
    json_option,
    print_json,
    printable,
    projects_option,
    row,
    workspace,
)
from dormouse.memories.views import hit_view
from dormouse.model.errors import InputError
from dormouse.resources import workers
from dormouse.search import results
from dormouse.text.periods import read_period


def _moment(*, is_last: bool) -> Callable[[click.Context, click.Parameter, str | None], float | None]:
    """Reads a date as the first or the last moment of what it names."""

    def read(_: click.Context, __: click.Parameter, value: str | None) -> float | None:
        if value is None:
            return None
        try:
            return read_period(value, time.time())[is_last]
        except InputError as error:
            raise click.BadParameter(str(error)) from None

    return read


@click.command(context_settings=TAKES_ANY_TEXT)
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=int, default=10, show_default=True, help="The most hits to print.")
@click.option("--kind", multiple=True, metavar="KIND", help="Only memory, event, or a kind of either, such as fix.")
@click.option("--agent", multiple=True, metavar="NAME", help="Only from this agent, such as claude-code.")
@click.option("--file", metavar="PATH", help="Only about this file or folder.")
@click.option("--branch", metavar="NAME", help="Only from this branch.")
@click.option("--since", metavar="DATE", callback=_moment(is_last=False), help="From 2026-03-14, yesterday, 3d...")
@click.option("--until", metavar="DATE", callback=_moment(is_last=True), help="Up to the end of that date.")
@click.option("--as-of", metavar="DATE", callback=_moment(is_last=True), help="Search what was held true then.")
@projects_option
@click.option("--tokens", type=int, metavar="N", help="Fit this budget, with varied sessions and no repeats.")
@click.option("--explain", is_flag=True, help="Show what each signal gave to each score.")
@json_option
def search(query: tuple[str, ...], limit: int, as_json: bool, **options: Any) -> None:
    """Search memories and past sessions."""
    space = workspace()
    found = results.search(space, " ".join(query), limit, form="whole" if as_json else "row", **options)
    if space.wakes_worker:
        with suppress(OSError):  # It would only have made the next search quicker.
            workers.wake(space.home, space.settings)
    hits = list(map(hit_view, found))
    if as_json:
        return print_json(hits)
    for hit in hits:
        remark = day(hit["time"]) + (f", in {printable(hit['project'])}" if hit["project"] else "")
        row(hit["id"], _label(hit), hit["snippet"], remark, marks=hit["matches"])
        if hit["caveat"]:
            aside(hit["caveat"])
        if hit["signals"] is not None:
            aside(_sum(hit["score"], hit["signals"]))
    if not hits:
        budget = "" if options["tokens"] is None else f" within {options['tokens']:,} tokens"
        click.echo(f"Nothing matches{budget}.", err=True)


@click.command()
@click.argument("id")
@click.option("--around", type=int, default=5, show_default=True, metavar="N", help="How many events on either side.")
@projects_option
@json_option
def timeline(id: str, around: int, all_projects: bool, as_json: bool) -> None:
    """Show what happened around a hit, or around a memory's evidence."""
    events = list(map(hit_view, results.timeline(workspace(), id, around, all_projects=all_projects)))
    if as_json:
        return print_json(events)
    title = ""
    for event in events:
        if title != (occasion := _occasion(event)):
            heading("\n" * bool(title) + occasion)
            title = occasion
        text, clock = event["snippet"] or "[forgotten]", f"{datetime.fromisoformat(event['time']).astimezone():%H:%M}"
        row(event["id"], _label(event), text, clock + " <-" * bool(event["score"]))
    if not events:
        click.echo("That memory's evidence is no longer stored.", err=True)


def _label(hit: dict[str, Any]) -> str:
    is_said = hit["type"] == "event" and hit["kind"] == "conversation"
    return str(f"{hit['origin']} said" if is_said else hit["kind"])[:11]


def _sum(score: float, signals: dict[str, float]) -> str:
    parts = sorted(signals.items(), key=lambda signal: -signal[1])
    added = " ".join(f"{'-' if part < 0 else '+'} {name} {abs(part):.2f}" for name, part in parts if part)
    return f"score {score:.2f} = {added.removeprefix('+ ')}".removesuffix(" = ")


def _occasion(event: dict[str, Any]) -> str:
    session = f"session {event['session']}" if event["session"] else "given directly"
    where = f", in {event['project']}" if event["project"] else ""
    return " ".join(printable(f"{day(event['time'])}, {session}{where}").split())
