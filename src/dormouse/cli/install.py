"""Commands that connect Dormouse to agents and shells."""

import shlex
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path

import click
from click.shell_completion import get_completion_class

from dormouse import install
from dormouse.cli import terminal
from dormouse.cli.terminal import chosen_home, confirm, counted, unopened_workspace, yes_option
from dormouse.importers import history, sources
from dormouse.model.errors import HostError
from dormouse.resources import workers
from dormouse.workspace import Workspace

hosts_argument = click.argument("hosts", nargs=-1, type=click.Choice(install.HOSTS), metavar="[HOST]...")
dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
project_option = click.option("--project", "is_local", is_flag=True, help="For this project, and not for the user.")


@click.command()
@hosts_argument
@yes_option
@dry_run_option
@project_option
@click.option("--history/--no-history", default=None, help="Import past transcripts, in the background.")
@click.option("--allow-reads/--no-allow-reads", default=None, help="Let agents use the read-only tools without asking.")
def init(
    hosts: tuple[str, ...], yes: bool, dry_run: bool, is_local: bool, history: bool | None, allow_reads: bool | None
) -> None:
    """Connect Dormouse to your coding agents.

    A HOST is claude-code, codex, copilot, cursor, gemini, opencode or vscode. With none, it takes those that are
    installed.
    """
    space, hosts = unopened_workspace(), tuple(dict.fromkeys(hosts)) or install.installed() or install.HOSTS[:1]
    home, project = chosen_home(space), _project(space) if is_local else None
    planned = [change for host in hosts for change in install.connect(host, home, project, dry_run=True)]
    add_skill = partial(install.add_skill, project=project, beside=hosts)
    allow = partial(install.allow_reads, project=project)
    skills = _where_possible(hosts, partial(add_skill, dry_run=True))
    reads = {} if allow_reads is False else _where_possible(hosts, partial(allow, dry_run=True))
    is_allowed = yes or bool(allow_reads)
    shown = list(chain(planned, *skills.values(), *(reads.values() if is_allowed or dry_run else ())))
    if not _agreed(shown, "Nothing to change: it is connected already.", yes=yes, dry_run=dry_run):
        return
    space.catch_up()  # Shows now, not in a hook, that the settings can be read and the store written.
    for host in hosts:
        install.connect(host, home, project)
        for problem in install.inspect(host, project).problems:
            terminal.warn(problem)
    _where_possible(skills, add_skill)
    terminal.fetch_model(space)
    if history or (history is None and not is_local):  # A host's history is that of all projects.
        _offer_history(space, hosts, is_wanted=yes or bool(history))
    if reads and (is_allowed or _wants_reads(reads)):
        _where_possible(reads, allow)
    click.echo(f"Connected to {', '.join(hosts)}. New sessions will be remembered.")
    if skills:
        in_codex = " (in Codex, $dormouse)" * ("codex" in hosts)
        click.echo(f"In a session, /dormouse{in_codex} shows what it knows. Add `recap` or `review` for more.")
    if project and planned:
        click.echo("These files name paths on this machine, so keep them and their backups out of git.")
    for setup in (install.setup_of(host, home, project) for host in hosts):
        if setup.step and (setup.lacks_step is None or setup.lacks_step()):
            click.echo(setup.step)
    click.echo("`dormouse doctor` checks that it works.")


@click.command()
@hosts_argument
@yes_option
@dry_run_option
@project_option
def uninstall(hosts: tuple[str, ...], yes: bool, dry_run: bool, is_local: bool) -> None:
    """Disconnect Dormouse from your agents. Memories are kept."""
    space, hosts = unopened_workspace(), tuple(dict.fromkeys(hosts)) or install.HOSTS
    project = _project(space) if is_local else None
    planned = [change for host in hosts for change in install.disconnect(host, project, beside=hosts, dry_run=True)]
    kept = [words for host in hosts for words in _kept(host, hosts, project, planned)]
    for words in kept:
        click.echo(words)
    if not _agreed(
        planned, "Nothing to change." if kept else "Nothing to change: it is not connected.", yes=yes, dry_run=dry_run
    ):
        return
    for host in hosts:
        install.disconnect(host, project, beside=hosts)
    workers.stop(space.home)
    if planned and not kept:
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


def _project(space: Workspace) -> Path:
    if (root := Path(space.place.root)) == Path.home().resolve():
        raise click.UsageError("Your home folder is no project. Leave --project out, or run it in one.")
    return root


def _kept(host: str, hosts: tuple[str, ...], project: Path | None, planned: list[install.FileChange]) -> Iterator[str]:
    """What to say of files that stay for another host."""
    for other in install.staying(host, hosts):
        if set(install.disconnect(host, project, beside=(other,), dry_run=True)) - set(planned):
            both = f"dormouse uninstall{' --project' * bool(project)} {host} {other}"
            yield f"{other} reads the same hooks as {host}, so they stay. `{both}` disconnects both."


def _agreed(planned: list[install.FileChange], otherwise: str, *, yes: bool, dry_run: bool) -> bool:
    for change in dict.fromkeys(planned):  # Two hosts may share a file.
        click.echo(f"{change.path}: {change.summary}")
    if not planned:
        click.echo(otherwise)
    return not dry_run and (yes or not planned or confirm("Make these changes?", default=True))


def _where_possible(
    hosts: Iterable[str], step: Callable[[str], list[install.FileChange]]
) -> dict[str, list[install.FileChange]]:
    """Each host's changes, if it has any. The hooks work without this step, so what stops it is only a warning."""
    changes = {}
    for host in hosts:
        try:
            changes[host] = step(host)
        except HostError as error:
            terminal.warn(str(error))
    return {host: made for host, made in changes.items() if made}


def _wants_reads(hosts: Iterable[str]) -> bool:
    with suppress(click.ClickException):  # No answer is a no, and not a failure to connect.
        return confirm(f"Let {', '.join(hosts)} use Dormouse's read-only tools without asking?", default=True)
    return False


def _offer_history(space: Workspace, hosts: tuple[str, ...], *, is_wanted: bool) -> None:
    folders = [folder for host in hosts for folder in install.history(host)]
    found = counted(len(files := sources.past_transcripts(folders)), "past transcript")
    if not files or not (is_wanted or confirm(f"Import {found} in the background?", default=True)):
        return
    if space.settings.worker:
        history.import_later(space, folders)
        workers.wake(space.home, space.settings)
        click.echo(f"Importing {found} in the background; `dormouse status` shows how far it is.")
    else:
        click.echo(f"The worker is off, so import {found} yourself: dormouse import {shlex.join(map(str, folders))}")
