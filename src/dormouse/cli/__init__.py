"""The command line. Each feature's commands are a module of its name, loaded when one of its commands is used."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from dormouse import __version__
from dormouse.lean.terminal import encoding, refuses_colour
from dormouse.model.errors import DormouseError, unnameable, unusable

# Under each heading of the help, the modules of this package with the commands that each holds.
_SECTIONS = {
    "Every day": {
        "install": "init",
        "memories": "list remember edit",
        "review": "review",
        "recap": "recap",
        "search": "search",
        "ask": "ask",
        "undo": "undo",
        "doctor": "doctor",
    },
    "Look closer": {
        "memories": "show brief",
        "search": "timeline",
        "history": "history",
        "graph": "graph",
        "undo": "changes",
        "doctor": "status stats",
        "servers": "serve",
    },
    "Steer": {
        "guard": "guard",
        "memories": "promote",
        "forget": "forget erase",
        "settings": "pause resume config",
        "projects": "projects",
    },
    "Teach": {"importers": "import", "documents": "ingest recogniser", "code": "index", "sleep": "consolidate"},
    "About you": {"ask": "profile", "records": "records record"},
    "Keep copies": {"backups": "backup restore export", "folder": "watch", "snapshots": "snapshot"},
    "Share": {"teams": "share trust team", "team_server": "token move"},
    "Set up": {"install": "uninstall completion", "servers": "mcp hook", "worker": "worker"},
}
_MODULES = {name: module for each in _SECTIONS.values() for module, names in each.items() for name in names.split()}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        found = vars(import_module(f"dormouse.cli.{_MODULES[cmd_name]}")).values()
        return next(each for each in found if isinstance(each, click.Command) and each.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        names = self.list_commands(ctx)
        if args[0] not in names and not ctx.resilient_parsing:
            from difflib import get_close_matches

            if close := get_close_matches(args[0], names, 1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {close[0]!r}?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, modules in _SECTIONS.items():
            names = " ".join(modules.values()).split()
            commands = {name: command for name in names if (command := self.get_command(ctx, name))}
            with formatter.section(heading):
                formatter.write_dl([(f"{name:11}", each.get_short_help_str(100)) for name, each in commands.items()])

    def invoke(self, ctx: click.Context) -> Any:
        """An expected failure reaches the user as one sentence."""
        if refuses_colour():
            ctx.color = False
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="replace", encoding=encoding())
        try:
            return super().invoke(ctx)
        except DormouseError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            raise click.ClickException(str(unusable(error))) from error
        except UnicodeEncodeError as error:
            raise click.ClickException(str(unnameable(error))) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, message="dormouse %(version)s")
def cli() -> None:
    """Long-term memory for AI coding agents. Start with `dormouse init`."""
