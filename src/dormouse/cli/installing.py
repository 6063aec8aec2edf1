"""Commands that connect Dormouse to agents and shells."""

import os
import shlex

import click
from click.shell_completion import get_completion_class

from dormouse import connect
from dormouse.api import importing, workers
from dormouse.api.workspace import Workspace
from dormouse.cli import terminal
from dormouse.cli.terminal import confirm, counted, workspace, yes_option

hosts_argument = click.argument("hosts", nargs=-1, type=click.Choice(connect.HOSTS), metavar="[HOST]...")
dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")


@click.command()
@hosts_argument
@yes_option
@dry_run_option
@click.option("--history/--no-history", default=None, help="Import past transcripts, in the background.")
def init(hosts: tuple[str, ...], yes: bool, dry_run: bool, history: bool | None) -> None:
    """Connect Dormouse to your coding agents."""
    space, hosts = workspace(), hosts or connect.HOSTS
    home = str(space.home.path) if os.environ.get("DORMOUSE_HOME") else None
    planned = [change for host in hosts for change in connect.connect(host, home, dry_run=True)]
    if not _agreed(planned, "Nothing to change: it is connected already.", yes=yes, dry_run=dry_run):
        return
    space.catch_up()  # Shows now, not in a hook, that the settings can be read and the store written.
    for host in hosts:
        connect.connect(host, home)
        for problem in connect.inspect(host).problems:
            terminal.warn(problem)
    terminal.fetch_model(space)
    if history is not False:
        _offer_history(space, hosts, is_wanted=yes or bool(history))
    click.echo(
        f"Connected to {', '.join(hosts)}. New sessions will be remembered.\n`dormouse doctor` checks that it works."
    )


@click.command()
@hosts_argument
@yes_option
@dry_run_option
def uninstall(hosts: tuple[str, ...], yes: bool, dry_run: bool) -> None:
    """Disconnect Dormouse from your agents. Memories are kept."""
    space, hosts = workspace(), hosts or connect.HOSTS
    planned = [change for host in hosts for change in connect.disconnect(host, dry_run=True)]
    if not _agreed(planned, "Nothing to change: it is not connected.", yes=yes, dry_run=dry_run):
        return
    for host in hosts:
        connect.disconnect(host)
    workers.stop(space.home)
    if planned:
        click.echo(f"Disconnected. Your memories are still in {space.home.path}.")


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that completes commands in your shell.

    For bash, put this in ~/.bashrc: eval "$(dormouse completion bash)"
    """
    if script := get_completion_class(shell):
        click.echo(
            script(click.get_current_context().find_root().command, {}, "dormouse", "_DORMOUSE_COMPLETE").source()
        )


def _agreed(planned: list[connect.FileChange], otherwise: str, *, yes: bool, dry_run: bool) -> bool:
    for change in planned:
        click.echo(f"{change.path}: {change.summary}")
    if not planned:
        click.echo(otherwise)
    return not dry_run and (yes or not planned or confirm("Make these changes?", default=True))


def _offer_history(space: Workspace, hosts: tuple[str, ...], *, is_wanted: bool) -> None:
    folders = [folder for host in hosts for folder in connect.history(host)]
    found = counted(len(files := importing.find_files(folders)), "past transcript")
    if not files or not (is_wanted or confirm(f"Import {found} in the background?", default=True)):
        return
    if space.settings.worker:
        importing.import_later(space, folders)
        workers.wake(space.home, space.settings)
        click.echo(f"Importing {found} in the background; `dormouse status` shows how far it is.")
    else:
        click.echo(f"The worker is off, so import {found} yourself: dormouse import {shlex.join(map(str, folders))}")
