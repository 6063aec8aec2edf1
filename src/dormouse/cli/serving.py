"""Commands that agents and the system run."""

import gc
import os

import click

from dormouse.api import workers
from dormouse.api.workspace import Workspace
from dormouse.capture.cleaning import agent_name
from dormouse.cli.terminal import chosen_home, json_option, print_json, workspace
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
@click.option("--agent", default="", metavar="NAME", help="The client's name, which its memories record.")
@click.option("--port", type=click.IntRange(1, 65535), help="Serve streamable HTTP on this port of 127.0.0.1.")
@click.option("--config", "prints_config", is_flag=True, help="Print the entry for a client's settings, and exit.")
def mcp(agent: str, port: int | None, prints_config: bool) -> None:
    """Serve the MCP tools, over stdio or HTTP."""
    space = workspace()
    space.agent = agent_name(agent) if agent else ""
    if prints_config:
        return _print_config(space, port)
    gc.disable()  # The SDK's import makes many lasting objects and no garbage, and the host waits for it.
    from dormouse.mcp.server import build

    server = build(space)
    gc.freeze()
    gc.enable()
    if port is None:
        return server.run()
    from dormouse.mcp import http

    with http.listening(port) as listener:
        click.echo(f"Serving {space.place.root} at {http.address(port)}.", err=True)
        click.echo(f"`dormouse mcp --port {port} --config` prints a client's entry, with the token.", err=True)
        http.serve(server, listener, http.token(space.home))


def _print_config(space: Workspace, port: int | None) -> None:
    from dormouse import connect
    from dormouse.mcp import http

    print_json(http.snippet(space.home, port) if port else connect.snippet(chosen_home(space), space.agent))


@click.command()
@click.argument("host")
@click.argument("event", required=False)
def hook(host: str, event: str | None) -> None:
    """Take one event from an agent on stdin, and print the reply."""
    from dormouse.hook import serve

    serve([host, event] if event else [host])
