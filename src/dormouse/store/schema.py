"""The store's format, as numbered scripts. Add a name and a script for each engine; never change a released one."""

import os

from dormouse.lean.hints import Sequence
from dormouse.model.errors import StoreError

_NAMES = (
    *("1-first", "2-search", "3-code", "4-entities", "5-layers", "6-tellings", "7-shares", "8-requests", "9-steps"),
    "10-descriptions",
)
# Hooks never write, so they read a store of this version or later as if the newer tables were empty. Raise it with a
# migration that changes a table which they read.
OLDEST_READABLE = 1
# A store or an export that lacks this fact holds memories which never had to earn their place. They are judged again.
JUDGED = "judged"
# One that lacks this holds memories which were taken from files without their headings. The files are read again.
# It is 1 when that is done, and after a merge with such a store it lists the memories that came from there.
IN_CONTEXT = "in_context"
WITH_CHECKS = "with checks"  # One that lacks this holds rules from which no checks were derived.
UPGRADED = (JUDGED, IN_CONTEXT, WITH_CHECKS)
REDACTED_BY = "redacted by"  # The version of the rules. Under a later one, all that is stored is redacted again.
UNPURGED = "unpurged"  # Of a store whose file may still hold what its rows have lost.
STORE_ID = "store id"  # By which its home knows that it is still the same store.
ARRIVING = "arriving files"  # An import's profile and protections, committed and not yet in their files.
RECEIPTS = "receipts"  # The latest calls of tools that have written.


def migrations_of(engine: str) -> tuple[str, ...]:
    """The paths of its scripts, in order."""
    folder = os.path.join(os.path.dirname(__file__), engine, "migrations")
    return tuple(os.path.join(folder, f"{name}.sql") for name in _NAMES)


def read_script(path: str) -> str:
    try:
        with open(path, encoding="utf-8") as file:
            return file.read()
    except OSError as error:
        raise StoreError(f"The migration {path} cannot be read: {error.strerror}. Install Dormouse again.") from error


def refuse_newer(store: object, version: int, migrations: Sequence[str]) -> None:
    if version > len(migrations):
        raise StoreError(
            f"{store} has schema version {version}, from a newer Dormouse; "
            f"this one reads up to version {len(migrations)}. Upgrade Dormouse."
        )
