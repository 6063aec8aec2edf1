"""Chats that a tool has logged as markdown in the project's folder. Each module reads one tool's."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from dormouse.hosts.contract import ImportedEvent
from dormouse.hosts.logs import aider, specstory

# From a file's lines and its path to its events, each with the agent whose session it is.
LogReader = Callable[[Iterable[str], Path], Iterator[tuple[str, ImportedEvent]]]


def reader_for(first_line: str) -> LogReader | None:
    return next((tool.read for tool in (aider, specstory) if tool.OPENING.match(first_line)), None)


def is_asked_for(file: Path, folder: Path) -> bool:
    """Whether the folder is SpecStory's own. A project's may hold logs that a teammate or a stranger committed."""
    project = specstory.project_of(file)
    return project is not None and folder.is_relative_to(project / ".specstory")
