"""Changing every backup in place. Each keeps its name, its age and its schema, and is whole at every moment."""

import os
import shutil
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from dormouse.files.draft import patient
from dormouse.files.folders import make_private
from dormouse.model.errors import DormouseError, InputError
from dormouse.store import Splitter, Store
from dormouse.store.copies import explained
from dormouse.store.sqlite.connection import MIGRATIONS, SQLite
from dormouse.store.sqlite.files import copy_of, open_immutable, remove_side_files

Files = dict[str, bytes]
_DRAFTS = "editing"  # A folder among the backups, so that it is on their disk.


@dataclass(frozen=True, slots=True)
class Backup:
    """What can be known of one without copying it."""

    path: Path
    version: int
    facts: dict[str, str]
    tombstones: frozenset[str]


def backups_of(store: Store) -> tuple[list[Backup], dict[Path, str]]:
    """Those beside a store, and why each of the others cannot be edited."""
    found, refused = [], {}
    for path in sorted(_folder(store).glob("*.db")) if store.file else ():
        try:
            found.append(_described(path))
        except DormouseError as error:
            refused[path] = str(error)
    return found, refused


def edit_backups(
    store: Store, edit: Callable[[Store, Files], object], is_due: Callable[[Backup], bool] = lambda _: True
) -> dict[Path, str]:
    """`edit` is given a copy of each, and the files that it holds by name, and may change both.

    Nothing that it deletes is left in the bytes. Returns those that stay as they were, each with the reason.
    """
    if not (store.file and _folder(store).is_dir()):
        return {}
    drafts = _folder(store) / _DRAFTS
    with FileLock(_folder(store).with_name("backups.lock"), mode=0o600):
        shutil.rmtree(drafts, ignore_errors=True)
        found, refused = backups_of(store)
        for backup in filter(is_due, found):
            try:
                with explained("it could not be rewritten"):
                    make_private(drafts)
                    _edit(backup, drafts / "store.db", store.splitter, edit)
            except DormouseError as error:
                refused[backup.path] = str(error).replace(str(drafts / "store.db"), "it")
            except (ValueError, TypeError, KeyError):
                refused[backup.path] = "it has a row that cannot be read."
            finally:
                shutil.rmtree(drafts, ignore_errors=True)
    return refused


def _folder(store: Store) -> Path:
    return store.database.path.with_name("backups")


def _described(path: Path) -> Backup:
    with explained("it cannot be read"), open_immutable(path) as source:
        [(version,)] = source.execute("PRAGMA user_version")
        if version > len(MIGRATIONS):
            raise InputError("it is from a newer Dormouse.")
        stones = frozenset(hash for (hash,) in source.execute("SELECT hash FROM tombstones"))
        return Backup(path, version, dict(source.execute("SELECT name, value FROM facts")), stones)


def _edit(backup: Backup, draft: Path, splitter: Splitter, edit: Callable[[Store, Files], object]) -> None:
    target, age = backup.path.resolve(), backup.path.stat()
    with open_immutable(target) as source, copy_of(source, draft):
        pass
    with closing(SQLite(draft, writable=True, migrations=MIGRATIONS[: backup.version])) as database:
        if damage := database.damage():
            raise InputError(f"it is damaged: {' '.join(damage[0].split())}")
        database.add_missing_tables()
        has_files = database.value("SELECT 1 FROM sqlite_master WHERE name = 'backed_up_files'")
        old: Files = dict(map(tuple, database.rows("SELECT name, data FROM backed_up_files"))) if has_files else {}
        edit(Store(database, splitter, writable=True), files := dict(old))
        if has_files and files != old:
            database.write("DELETE FROM backed_up_files")
            database.write_each("INSERT INTO backed_up_files VALUES (?, ?)", files.items())
        database.purge()
    os.utime(draft, ns=(age.st_atime_ns, age.st_mtime_ns))
    with open(draft, "rb+") as file:
        os.fsync(file.fileno())
    patient(os.replace)(draft, target)
    remove_side_files(target)
