"""Reads a host's settings to say whether Dormouse is connected, and what would keep it from working."""

import re
import shlex
import shutil
from collections.abc import Iterator
from dataclasses import dataclass

from dormouse.connect import files
from dormouse.connect.document import Document
from dormouse.connect.entries import check_shape, find_hooks, has_entries, has_server
from dormouse.connect.syntax import first_extension
from dormouse.connect.table import wiring_of
from dormouse.hosts.wiring import Hooks, Server, SettingsFile
from dormouse.model.errors import HostError

_ASSIGNMENT = re.compile(r"\w+=")


@dataclass(frozen=True)
class Connection:
    """`connected` means that some entry of ours is there; it all works only if there are no `problems` too."""

    connected: bool
    hook_command: str | None
    problems: tuple[str, ...]


def inspect(host: str) -> Connection:
    """A file that cannot be read is a problem to report, not an error. So is a missing entry, once any is there."""
    readable: list[tuple[Document, SettingsFile]] = []
    problems: list[str] = []
    for file in wiring_of(host).files:
        try:
            readable.append((_load(file), file))
        except HostError as error:
            problems.append(str(error))
    connected = any(has_entries(document, file) for document, file in readable)
    if connected:
        problems += [problem for document, file in readable for problem in _problems(document, file)]
    commands = (command for document, file in readable if file.hooks for command in _commands(document, file.hooks))
    return Connection(connected, next(commands, None), tuple(dict.fromkeys(problems)))


def _load(file: SettingsFile) -> Document:
    document = Document(file.path, files.read(file.path) or b"")
    check_shape(document, file)
    return document


def _problems(document: Document, file: SettingsFile) -> Iterator[str]:
    if file.plain_json and (line := first_extension(document.data)):
        yield f"{file.path} has a comment or a trailing comma near line {line}, so the host does not read it."
    if file.hooks:
        yield from _hook_problems(document, file.hooks)
    if file.server:
        yield from _server_problems(document, file.server)


def _hook_problems(document: Document, hooks: Hooks) -> Iterator[str]:
    hooked = {address[1] for address in find_hooks(document, hooks)}
    if missing := [event for event in hooks.events if event not in hooked]:
        yield f"{document.path} has no Dormouse hook for {', '.join(missing)}."
    if hooks.off_switch and document.get((hooks.off_switch,)) is True:
        yield f"{document.path} sets {hooks.off_switch}, so no hook runs."
    for command in _commands(document, hooks):
        try:
            program = next((word for word in shlex.split(command) if not _ASSIGNMENT.match(word)), "")
        except ValueError:
            yield f"A Dormouse hook in {document.path} has an unclosed quote."
        else:
            yield from _program_problems(document, program)


def _server_problems(document: Document, server: Server) -> Iterator[str]:
    if has_server(document, server):
        yield from _program_problems(document, str(document.get((server.key, server.name, "command"))))
    else:
        yield f"{document.path} lacks Dormouse's MCP server."


def _program_problems(document: Document, program: str) -> Iterator[str]:
    if shutil.which(program) is None:
        yield f"{document.path} runs {program}, which no longer exists."


def _commands(document: Document, hooks: Hooks) -> list[str]:
    return [str(document.get((*address, "command"))) for address in find_hooks(document, hooks)]
