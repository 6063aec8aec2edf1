"""How far a project's index is, and whether some process is at work on it."""

from filelock import BaseFileLock, FileLock, Timeout

from dormouse.settings.home import Home
from dormouse.store import Store

MOST_FILES = 200_000
_LOCKS = "indexing"


def index_lock(home: Home, project: str) -> BaseFileLock:
    home.made(_LOCKS)
    return FileLock(home.at(_LOCKS, project), mode=0o600)


def is_being_indexed(home: Home, project: str) -> bool:
    try:
        with index_lock(home, project).acquire(0):
            return False
    except Timeout:
        return True


def shortfall(store: Store, project: str) -> str:
    """What to tell the user if the index lacks part of the project."""
    if (left := store.code.files.unindexed().get(project)) is None:
        return ""
    if left.is_too_many:
        return (
            f"This project has more than {MOST_FILES:,} files, so its code is not being indexed. "
            "Leave some out with .gitignore or the exclude setting, and run `dormouse index`."
        )
    done = f"{left.of - left.files:,} of {left.of:,} files are read" if left.files else "imports are not all resolved"
    done = done if left.of else "the project's files are not all listed yet"
    return f"The code index is partial: {done}. Sleep goes on with it, and `dormouse index` finishes it now."
