"""Reads a host's settings to say whether Dormouse is connected, and what would keep it from working."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from dormouse.hosts.contract import part_of
from dormouse.hosts.setup import OwnFile, SettingsFile, is_our_server
from dormouse.hosts.shells import program_of
from dormouse.install import files
from dormouse.install.editors import editor_of
from dormouse.install.sharing import telling_files
from dormouse.install.table import setup_of
from dormouse.model.errors import HostError


@dataclass(frozen=True)
class Connection:
    """`connected` means that some entry of ours is there; it all works only if there are no `problems` too."""

    connected: bool
    hook_command: str | None  # The one that takes the host's probe.
    problems: tuple[str, ...]


def inspect(host: str, project: Path | None = None) -> Connection:
    """A file that cannot be read is a problem to report, not an error. So is a missing entry, once any is there."""
    setup, problems = setup_of(host, project=project), list[str]()
    readable: list[tuple[SettingsFile | OwnFile, bytes]] = []
    for file in setup.files:
        try:
            editor_of(file).check(data := files.read(file.path) or b"")
            readable.append((file, data))
        except HostError as error:
            problems.append(str(error))
    telling = telling_files(host, project)
    connected = any(editor_of(file).has_entries(data) for file, data in readable if file.path in telling)
    if connected:
        problems += [problem for file, data in readable for problem in _problems(file, data)]
    commands = [command for file, data in readable for command in editor_of(file).commands(data)]
    probed = [command for command in commands if re.search(rf" {setup.probe[0]}\b", command)]
    return Connection(connected, next(iter(probed or commands), None), tuple(dict.fromkeys(problems)))


def _problems(file: SettingsFile | OwnFile, data: bytes) -> Iterator[str]:
    editor, programs = editor_of(file), []
    yield from editor.problems(data)
    for command in editor.commands(data):
        try:
            programs.append(program_of(command))
        except ValueError:
            yield f"A Dormouse hook in {file.path} has an unclosed quote."
    if is_our_server(server := editor.server(data)):
        runs = part_of(server).get("command")
        programs.append(str(runs[0] if isinstance(runs, list) else runs))
    elif isinstance(file, SettingsFile) and file.server:
        yield f"{file.path} lacks Dormouse's MCP server."
    yield from (f"{file.path} runs {each}, which no longer exists." for each in programs if not shutil.which(each))
