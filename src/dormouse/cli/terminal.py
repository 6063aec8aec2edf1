"""What the commands share: their common options, and how things look in a terminal."""

import json
import os
import re
import sys
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeVar

import click

from dormouse.lean.terminal import columns
from dormouse.model.counts import counted as counted
from dormouse.model.errors import ModelError
from dormouse.model.ids import short
from dormouse.model.plain import Plain

if TYPE_CHECKING:
    from dormouse.workspace import Workspace

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
projects_option = click.option("--all-projects", is_flag=True, help="Look in your other projects too.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Ask nothing.")
# Text that begins with a dash, such as `--force`, is text.
TAKES_ANY_TEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_INDENT = 22
F = TypeVar("F", bound=Callable[..., Any])


def database_option(*, required: bool) -> Callable[[F], F]:
    help = "A PostgreSQL URL. DORMOUSE_DATABASE_URL keeps its password off the command line."
    return click.option("--database", envvar="DORMOUSE_DATABASE_URL", required=required, metavar="URL", help=help)


def workspace() -> "Workspace":
    return unopened_workspace().open()


def unopened_workspace(folder: str | None = None) -> "Workspace":
    """For a command that must work though the store is missing or broken. A caller's `obj` may make it instead."""
    from dormouse.startup import new_workspace

    context = click.get_current_context()
    space: Workspace = context.with_resource((context.obj or new_workspace)(folder))
    return space


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def printable(text: str) -> str:
    """Stored text must not drive the terminal."""
    return _CONTROL.sub(" ", text)


def dim(text: str) -> str:
    return click.style(text, dim=True)


def heading(text: str) -> None:
    click.secho(text, bold=True)


def warn(text: str) -> None:
    click.secho(hanging(text, 0), fg="yellow", err=True)


def day(time: str) -> str:
    return f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d}"


def tally(counts: Mapping[str, int]) -> str:
    detail = ", ".join(f"{count:,} {name}" for name, count in counts.items())
    return f"{sum(counts.values()):,}" + (f" ({detail})" if detail else "")


def row(
    id: str, label: str, text: str, remark: str = "", most_lines: int | None = None, marks: Sequence[Sequence[int]] = ()
) -> None:
    """An id and a label, with the text wrapped beside them. `marks` are slices to highlight, in a text of one line."""
    width, text = _width(_INDENT), " ".join(printable(text).split())
    lines = [text] if len(text) <= width else textwrap.wrap(text, width, max_lines=most_lines, placeholder="…")
    fits = len(lines[-1]) + len(remark) + 2 <= width
    lines = list(_highlighted(text, lines, marks)) if marks else lines
    if remark:
        lines = [*lines[:-1], f"{lines[-1]}  {dim(remark)}"] if fits else [*lines, dim(remark)]
    start = click.style(f"{short(id):8}", fg="yellow") + "  " + click.style(f"{label:11}", fg="cyan") + " "
    click.echo(start + ("\n" + " " * _INDENT).join(lines))


def aside(text: str) -> None:
    """A remark under a row."""
    click.echo(" " * _INDENT + dim(hanging(text, _INDENT)))


def _highlighted(text: str, lines: list[str], marks: Sequence[Sequence[int]]) -> Iterable[str]:
    end = 0
    for line in lines:
        at = text.index(line, end)
        end, shown = at + len(line), ""
        for first, last in ((max(a, at), min(b, end)) for a, b in marks if a < end and b > at):
            shown += text[at:first] + click.style(text[first:last], fg="red", bold=True)
            at = last
        yield shown + text[at:end]


def hanging(text: str, indent: int) -> str:
    """Wrapped for a place this far from the margin. Paths stay whole, so that they can be copied."""
    lines = textwrap.wrap(printable(text), _width(indent), break_long_words=False, break_on_hyphens=False)
    return ("\n" + " " * indent).join(lines)


def _width(indent: int) -> int:
    """The worker, which has no terminal, is told of its caller's."""
    context = click.get_current_context(silent=True)
    across = (context and context.terminal_width) or columns()
    return max(30, min(across, 120) - indent - 1) if across else 1000


def memory_row(memory: "Plain", remark: str = "") -> None:
    marks = {
        memory["state"]: memory["state"] != "active",
        "pinned": memory["pinned"],
        "guarded": memory["guards"],
        f"by {memory['author']}": memory["origin"] == "teammate",
        f"shared: {memory['sensitivity']}": memory["sensitivity"] != "private" and memory["origin"] != "teammate",
        "all projects": memory["scope"] == "user",
        f"in {memory['folder']}/": memory["folder"],
        f"branch {memory['branch']}": memory["branch"],
        remark: remark,
    }
    row(memory["id"], memory["kind"], memory["text"], ", ".join(printable(mark) for mark in marks if marks[mark]))


def change_rows(changes: Iterable["Plain"]) -> None:
    for change in changes:
        row(change["memory"], change["action"], change["text"], f"{change['kind']}: {change['reason']}")


def way_back(id: str | None) -> None:
    """After a sleep or an import that changed anything."""
    if id:
        click.echo(dim(f"`dormouse undo {short(id)}` takes it back."), err=True)


def fields(pairs: Mapping[str, object]) -> None:
    width = max(map(len, pairs))
    for name, value in pairs.items():
        click.echo(f"{dim(name.ljust(width))}  {printable(str(value))}")


def confirm(question: str, *, default: bool = False) -> bool:
    try:
        return click.confirm(question, default=default, err=True)
    except click.Abort:
        if sys.stdin.isatty():
            raise
        raise click.ClickException("There was no answer; pass --yes to go ahead without asking.") from None


def fetch_model(space: "Workspace") -> None:
    from dormouse.embeddings import embedders, models

    for repository in embedders.missing(space.settings):
        size = "24 MB, " * (repository == models.REPOSITORY)
        click.echo(f"Downloading {repository} ({size}once).", err=True)
        try:
            embedders.download(space.settings, repository, show_progress=sys.stderr.isatty())
        except ModelError as error:
            warn(f"{error} Search uses keywords until `dormouse consolidate` fetches it.")


def chosen_home(space: "Workspace") -> str | None:
    """The home to write into a host's settings, unless it is the usual one."""
    return str(space.home.path) if os.environ.get("DORMOUSE_HOME") else None


def shown_address(address: Plain) -> str:
    return printable("#".join(filter(None, (address["path"], address["name"])))).replace("\n", " ")
