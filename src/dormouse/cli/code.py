"""The command that indexes the project's code."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from dormouse.cli import terminal
from dormouse.cli.terminal import counted, dim, json_option, print_json, printable, shown_address, tally, workspace

_MOVES_SHOWN = 10


@click.command()
@json_option
def index(as_json: bool) -> None:
    """Index this project's files, symbols and imports.

    Only what has changed is read again. Sleep does this by itself.
    """
    from dormouse.code import indexer

    done = indexer.index(workspace(), _progress)
    if as_json:
        return print_json(done)
    changes = {"read": done["read"], "removed": done["removed"]}
    said = " and ".join(f"{verb} {counted(count, 'file')}" for verb, count in changes.items() if count)
    click.echo(f"{said.capitalize() or 'Nothing has changed'} in {printable(done['root'])}.")
    for move in done["moved"][:_MOVES_SHOWN]:
        click.echo(f"  {shown_address(move['from'])} {dim('is now')} {shown_address(move['to'])}")
    if hidden := done["moved"][_MOVES_SHOWN:]:
        click.echo(dim(f"  and {counted(len(hidden), 'more move')}"))
    skipped = {"skipped": tally(done["skipped"])} if done["skipped"] else {}
    terminal.fields({"entities": tally(done["entities"]), "dependencies": f"{done['dependencies']:,}"} | skipped)


@contextmanager
def _progress(files: int) -> Iterator[Callable[[int], None]]:
    is_hidden = not sys.stderr.isatty()
    with click.progressbar(length=files, label="Indexing", file=sys.stderr, hidden=is_hidden) as bar:
        yield bar.update
