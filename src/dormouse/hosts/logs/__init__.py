"""Chats that a tool has logged as markdown in the project's folder. Each module reads one tool's."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from dormouse.hosts.contract import ImportedEvent
from dormouse.hosts.logs import aider, specstory

# From a file's lines and its path to its events, each with the agent whose session it is.
LogReader = Callable[[Iterable[str], Path], Iterator[tuple[str, ImportedEvent]]]


def reader_for(first_line: str) -> LogReader | None:
    return next((tool.read for tool in (aider, specstory) if tool.OPENING.match(first_line)), None)


def is_own_log(file: Path, folder: Path) -> bool:
    """Whether it is where such a tool keeps it, for this very folder. One deeper down may be a dependency's."""
    project = aider.project_of(file) or specstory.project_of(file)
    return project is not None and folder.is_relative_to(project)
