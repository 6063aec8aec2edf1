"""The folder that one of VS Code's `workspaceStorage` folders is for."""

import re
from pathlib import Path
from urllib.parse import unquote

from dormouse.hosts.contract import text_of
from dormouse.hosts.headers import first_record

_AUTHORITY = re.compile(r"[\w+.-]+://([^/]*)")


def folder_of_storage(storage: Path) -> str:
    """Empty for a workspace of several folders, and on a server, which keeps no such file."""
    return path_of(text_of(first_record(str(storage / "workspace.json")), "folder"))


def path_of(uri: str) -> str:
    """A remote folder's is the path that it has on its own machine."""
    if not (start := _AUTHORITY.match(uri)):
        return ""
    path, share = unquote(uri[start.end() :]), unquote(start[1]) if uri.startswith("file:") else ""
    return f"//{share}{path}" if share else re.sub(r"^/(?=[A-Za-z]:)", "", path)
