"""Folders that a host has named after a project's path, with a dash for each slash, dot or space."""

import os
import re


def folder_of(slug: str) -> str:
    """The folder on this machine that has this slug, or an empty text."""
    if os.name != "nt":
        return _search(os.sep, _slug(slug))
    drive, _, rest = _slug(slug).partition("-")
    return _search(f"{drive.upper()}:\\", rest) if len(drive) == 1 and rest else ""


def _search(folder: str, rest: str) -> str:
    if not rest:
        return folder
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return ""
    for name in names:
        slug, path = _slug(name), os.path.join(folder, name)
        is_next = slug and f"{rest}-".startswith(f"{slug}-") and os.path.isdir(path)
        if is_next and (found := _search(path, rest[len(slug) + 1 :])):
            return found
    return ""


def _slug(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", text).strip("-")
