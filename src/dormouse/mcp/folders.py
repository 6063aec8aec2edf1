"""Which project a client of the stdio server is in."""

import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from dormouse.git.places import is_inside, is_no_project
from dormouse.workspace import Workspace

# What each host sets for its servers. The others start one in the project, and set nothing.
_VARIABLES = {"claude-code": "CLAUDE_PROJECT_DIR", "cursor": "WORKSPACE_FOLDER_PATHS"}
_IN_THE_PROJECT = ("codex", "copilot", "gemini", "opencode", "vscode")


class ClientFolders:
    """The client's roots come first, then the host's variable, then the working folder."""

    def __init__(self, space: Workspace, environ: Mapping[str, str]) -> None:
        self._usual, self._space, self._lock = space, space, threading.Lock()
        self._named = [folder for name in _variables(space.agent) for folder in _listed(environ.get(name, ""))]

    @contextmanager
    def workspace(self, roots: Sequence[str]) -> Iterator[Workspace]:
        """For one call at a time. It may not be open. Roots are URIs."""
        with self._lock:
            folder = self._choice([_path(root) for root in roots]) or self._choice(self._named) or self._usual.folder
            if folder != self._space.folder:
                self._space.close()
                self._space = self._usual.beside(folder)
                self._space.agent = self._usual.agent
            yield self._space

    def _choice(self, folders: list[str]) -> str | None:
        """Of several, the one that the server was started in, and otherwise the first."""
        usable = [each for each in folders if os.path.isabs(each) and os.path.isdir(each) and not is_no_project(each)]
        cwd = os.path.realpath(self._usual.folder)
        return next((each for each in usable if is_inside(cwd, os.path.realpath(each))), next(iter(usable), None))


def _variables(agent: str) -> list[str]:
    """A known host may have inherited another's."""
    if agent in _VARIABLES:
        return [_VARIABLES[agent]]
    return [] if agent in _IN_THE_PROJECT else list(_VARIABLES.values())


def _listed(value: str) -> list[str]:
    """Cursor joins a workspace's folders with commas."""
    return [value] if os.path.isdir(value) else [os.path.expanduser(part.strip()) for part in value.split(",")]


def _path(uri: str) -> str:
    parts = urlsplit(uri)
    if parts.scheme != "file" or parts.netloc not in ("", "localhost"):
        return ""
    return url2pathname(parts.path) if os.name == "nt" else unquote(parts.path, errors="surrogateescape")
