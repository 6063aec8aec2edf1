"""Commands that agents and the system run."""

import gc
import os
import socket
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from dormouse.capture.redaction import agent_name
from dormouse.cli.terminal import chosen_home, database_option, print_json, unopened_workspace
from dormouse.hosts.setup import SERVER
from dormouse.model.errors import InputError
from dormouse.settings.home import write_whole
from dormouse.workspace import Workspace

if TYPE_CHECKING:
    from mcp.server.mcpserver import MCPServer

    from dormouse.web.auth import Access

_LOOPBACK = "127.0.0.1"


@click.command()
@click.option("--agent", default="", metavar="NAME", help="The client's name, which its memories record.")
@click.option("--project", metavar="PATH", help="The project's folder, in place of the client's or the working one.")
@click.option("--port", type=click.IntRange(1, 65535), help="Serve streamable HTTP on this port of 127.0.0.1.")
@click.option("--config", "prints_config", is_flag=True, help="Print the entry for a client's settings, and exit.")
def mcp(agent: str, project: str | None, port: int | None, prints_config: bool) -> None:
    """Serve the MCP tools, over stdio or HTTP."""
    space = unopened_workspace(os.path.expanduser(project) if project else None)
    space.agent = agent_name(agent) if agent else ""
    if prints_config:
        return _print_config(space, port, is_chosen=bool(project))
    if port is not None:
        from dormouse.web.auth import OwnAccess

        return _serve(OwnAccess(space), _LOOPBACK, port, (), partial(_announce_tools, space))
    gc.disable()  # The SDK's import makes many lasting objects and no garbage, and the host waits for it.
    from dormouse.mcp.imports import for_stdio

    server = for_stdio(partial(_stdio_server, space, is_chosen=bool(project)))
    gc.freeze()
    gc.enable()
    server.run()


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=7317, show_default=True, help="0 takes any free one.")
@click.option("--open/--no-open", "opens", default=None, help="Open the dashboard. From a terminal, it does.")
@database_option(required=False)
@click.option("--host", default=_LOOPBACK, help="With --database, the address to listen on.")
@click.option("--name", "names", multiple=True, help="With --database, a host name that the server goes by.")
def serve(port: int, opens: bool | None, database: str | None, host: str, names: tuple[str, ...]) -> None:
    """Serve the dashboard, REST and MCP over HTTP.

    It serves your own memory, or with --database a team's.
    """
    from dormouse.web import auth

    if database:
        from dormouse.web.team_server import TeamAccess

        return _serve(TeamAccess(database), host, port, names, lambda at: click.echo(f"Serving a team at {at}"))
    if host != _LOOPBACK or names:
        raise click.UsageError("Your own memory is served on loopback only. --host and --name need --database.")
    space = unopened_workspace()

    def announce(address: str) -> None:
        page = f"{address}/#token={auth.token(space.home)}"
        click.echo(f"Serving {space.place.root} at {page}")
        if sys.stdout.isatty() if opens is None else opens:
            _open_privately(space, page)

    _serve(auth.OwnAccess(space), _LOOPBACK, port, (), announce)


def _stdio_server(space: Workspace, *, is_chosen: bool) -> "MCPServer[Any]":
    from dormouse.mcp.server import build
    from dormouse.worker.relay import Relay

    return build(space, is_chosen=is_chosen, run=Relay().perform)


def _serve(access: "Access", host: str, port: int, names: Sequence[str], announce: Callable[[str], None]) -> None:
    from dormouse.web import app

    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Port {port} cannot be used: {error.strerror}.") from error
    with listener, closing(access):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or a reply's body waits for its head's ACK.
        built = app.build(access, names)
        announce(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        with suppress(KeyboardInterrupt):
            app.serve(built, listener)


def _open_privately(space: Workspace, page: str) -> None:
    """By way of a file, since other users can read a browser's command line."""
    import webbrowser

    write_whole(
        file := space.home.path / "dashboard.html", f'<meta http-equiv="refresh" content="0;url={page}">'.encode()
    )
    threading.Thread(target=webbrowser.open, args=(file.as_uri(),), daemon=True).start()


def _announce_tools(space: Workspace, address: str) -> None:
    click.echo(f"Serving {space.place.root} at {address}/mcp.", err=True)
    click.echo("With --config, this command prints a client's entry, with the token.", err=True)


def _print_config(space: Workspace, port: int | None, *, is_chosen: bool) -> None:
    from dormouse import install
    from dormouse.web import auth

    if port is None:
        snippet: Any = install.snippet(chosen_home(space), space.agent)
        snippet["mcpServers"][SERVER]["args"] += ["--project", space.folder] * is_chosen
        return print_json(snippet)
    headers = {"Authorization": f"Bearer {auth.token(space.home)}"}
    print_json({"mcpServers": {SERVER: {"type": "http", "url": f"http://{_LOOPBACK}:{port}/mcp", "headers": headers}}})


@click.command()
@click.argument("host")
@click.argument("event", required=False)
def hook(host: str, event: str | None) -> None:
    """Take one event from an agent on stdin, and print the reply."""
    from dormouse.hook import serve

    serve([host, event] if event else [host])
