"""Commands that agents and the system run."""

import gc
import os

import click

from dormouse.api import workers
from dormouse.cli.terminal import json_option, print_json, workspace
from dormouse.wire import launch


@click.group()
def worker() -> None:
    """Control the background worker.

    It otherwise starts and stops by itself.
    """


@worker.command()
def start() -> None:
    """Start it, and return when it is warm."""
    space = workspace()
    if workers.is_possible(space.settings):
        click.echo(f"The worker is running, as process {workers.start(space.home)}.")
    else:
        click.echo("The worker is off.")


@worker.command()
def stop() -> None:
    """Stop it, and return when it and its child have ended."""
    click.echo("The worker has stopped." if workers.stop(workspace().home) else "The worker was not running.")


@worker.command()
@json_option
def status(as_json: bool) -> None:
    """Say whether it is running."""
    pid = workers.pid(workspace().home)
    if as_json:
        return print_json({"running": pid is not None, "pid": pid})
    click.echo(f"The worker is running, as process {pid}." if pid else "The worker is not running.")


@worker.command()
def run() -> None:
    """Run it in the foreground."""
    from dormouse.worker.life import Worker

    home = workspace().home
    lock = launch.claim_worker_lock(str(home.path)) if launch.has_worker_support() else None
    if lock is None:
        raise click.ClickException("A worker is running already, or this system cannot run one.")
    launch.sign_lock(lock, os.getpid())
    Worker(home, lock).run()


@click.command()
def mcp() -> None:
    """Serve the MCP tools over stdio."""
    gc.disable()  # The SDK's import makes many lasting objects and no garbage, and the host waits for it.
    from dormouse.mcp.server import build

    server = build(workspace())
    gc.freeze()
    gc.enable()
    server.run()


@click.command()
@click.argument("host")
@click.argument("event", required=False)
def hook(host: str, event: str | None) -> None:
    """Take one event from an agent on stdin, and print the reply."""
    from dormouse.hook import serve

    serve([host, event] if event else [host])
