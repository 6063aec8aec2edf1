"""Paths as hosts and shells spell them on Windows. Elsewhere each of these does what `os.path` does."""

import os

_WINDOWS = os.name == "nt"


def is_absolute(path: str) -> bool:
    """Since Python 3.13, `isabs` on Windows denies `/etc/hosts`, which Git Bash and other machines' stores have."""
    return path.startswith("/") or os.path.isabs(path)


def whole_path(folder: str, path: str) -> str:
    """Normalised. On Windows, Git Bash's `/c/shop`, an editor's `/c:/shop` and `c:/shop` are all `C:\\shop`."""
    if not _WINDOWS:
        return os.path.normpath(os.path.join(folder, path))
    whole = os.path.normpath(os.path.join(_with_drive(folder), _with_drive(path)))
    return whole[0].upper() + whole[1:] if whole[1:2] == ":" else whole


def is_on_network(path: str, near: str) -> bool:
    """On another share than `near`. Only to look at it would make Windows wait for that server, and sign in to it."""
    share = os.path.splitdrive(path)[0].lower() if _WINDOWS else ""
    return len(share) > 2 and share != os.path.splitdrive(near)[0].lower()


def _with_drive(path: str) -> str:
    drive, _, rest = path[1:].partition("/")
    letter = drive.removesuffix(":")
    return f"{letter}:/{rest}" if path[:1] == "/" and len(letter) == 1 and letter.isalpha() else path
