"""The command that shows what happened to a file or a symbol."""

import click

from dormouse.cli import terminal
from dormouse.cli.terminal import (
    day,
    dim,
    heading,
    json_option,
    print_json,
    printable,
    row,
    shown_address,
    warn,
    workspace,
)
from dormouse.model.plain import Plain


@click.command()
@click.argument("name", metavar="FILE|SYMBOL")
@click.option("--limit", "-n", type=click.IntRange(1, 1000), default=10, show_default=True, help="Of each kind.")
@json_option
def history(name: str, limit: int, as_json: bool) -> None:
    """Show who changed a file or symbol, why, and the memories about it.

    Renames are followed. A symbol is named as in `total`, `Cart.total` or `shop/cart.py#total`.
    """
    from dormouse.git.history import refusal
    from dormouse.history.timeline import file_history

    space = workspace()
    if refused := refusal(space.place):
        warn(refused)
    found = file_history(space, name, limit)
    if as_json:
        return print_json(found)
    heading(shown_address({"path": found["path"], "name": found["symbol"]}))
    for label, addresses in (("formerly", found["formerly"]), ("not", found["namesakes"])):
        if addresses:
            click.echo(dim(f"{label} {', '.join(map(shown_address, addresses))}"))
    if not (found["sessions"] or found["commits"] or found["memories"]):
        click.echo("No session, commit or memory here is about it.")
    for title, show in (("sessions", _session_rows), ("commits", _commit_row), ("memories", _memory_row)):
        if found[title]:
            heading(f"\n{title.capitalize()}")
        for each in found[title]:
            show(each)


def _session_rows(session: Plain) -> None:
    row(printable(session["session"] or ""), day(session["time"]), session["asked"])
    if session["said"]:
        row("", "", f"→ {session['said']}")


def _memory_row(memory: Plain) -> None:
    terminal.memory_row(memory, memory["caveat"] or "")


def _commit_row(commit: Plain) -> None:
    row(commit["commit"], day(commit["time"]), commit["message"], printable(commit["author"]), most_lines=3)
