"""Commands that start, stop and show the worker."""

import os

import click

from dormouse.cli.terminal import json_option, print_json, unopened_workspace
from dormouse.resources import workers
from dormouse.wire import launch


@click.group()
def worker() -> None:
    """Control the background worker.

    It otherwise starts and stops by itself.
    """


@worker.command()
def start() -> None:
    """Start it, and return when it is warm."""
    space = unopened_workspace()
    if space.settings.worker:
        click.echo(f"The worker is running, as process {workers.start(space.home)}.")
    else:
        click.echo("The worker is off.")


@worker.command()
def stop() -> None:
    """Stop it, and return when it and its child have ended."""
    click.echo("The worker has stopped." if workers.stop(unopened_workspace().home) else "The worker was not running.")


@worker.command()
@json_option
def status(as_json: bool) -> None:
    """Say whether it is running."""
    pid = workers.pid(unopened_workspace().home)
    if as_json:
        return print_json({"running": pid is not None, "pid": pid})
    click.echo(f"The worker is running, as process {pid}." if pid else "The worker is not running.")


@worker.command()
def run() -> None:
    """Run it in the foreground."""
    from dormouse.worker.process import Worker

    home = unopened_workspace().home
    lock = launch.claim_worker_lock(home.made())
    if lock is None:
        raise click.ClickException("A worker is running already.")
    launch.sign_lock(lock, os.getpid())
    Worker(home, lock).run()
