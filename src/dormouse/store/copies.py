"""Backups of the SQLite store: packing one, unpacking one, and putting a store in another's place."""

import os
import shutil
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from dormouse.files.draft import patient
from dormouse.files.folders import make_private
from dormouse.model.errors import InputError, StoreError
from dormouse.store.sqlite.connection import SQLite
from dormouse.store.sqlite.files import copy_of, open_immutable, remove_side_files, write_lock
from dormouse.store.sqlite.identity import count_overwrite


def pack(database: SQLite, target: Path, files: Mapping[str, bytes]) -> None:
    """Make a backup of a store. It is one file, which also holds `files`, and it is checked."""
    with explained(f"{target} could not be written"), database.copy(target) as made:
        made.execute("PRAGMA journal_mode = OFF")
        if (verdict := made.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise StoreError(f"{database.path} is damaged, so no backup was made: {verdict}")
        made.execute("CREATE TABLE backed_up_files (name TEXT PRIMARY KEY, data BLOB NOT NULL)")
        made.executemany("INSERT INTO backed_up_files VALUES (?, ?)", files.items())


def is_backup(file: Path) -> bool:
    with suppress(sqlite3.Error), open_immutable(file) as source:
        return bool(source.execute("SELECT 1 FROM sqlite_master WHERE name = 'backed_up_files'").fetchone())
    return False


def unpack(backup: Path, target: Path) -> dict[str, bytes]:
    """Make a store of a backup, which is only read. Returns the other files that it held."""
    with explained(f"{backup} is not a whole backup"), open_immutable(backup) as source:
        tables = {name for (name,) in source.execute("SELECT name FROM sqlite_master")}
        if not {"memories", "changes", "tombstones"} <= tables:
            raise InputError(f"{backup} is not a backup of Dormouse's.")
        with copy_of(source, target) as made:
            if (verdict := made.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise InputError(f"{backup} is damaged: {verdict}")
            files = dict(made.execute("SELECT * FROM backed_up_files")) if "backed_up_files" in tables else {}
            made.executescript(
                "PRAGMA secure_delete = ON; DROP TABLE IF EXISTS backed_up_files; PRAGMA journal_mode = WAL"
            )
    return files


@contextmanager
def no_writer(store: Path) -> Iterator[None]:
    """The write lock, which can be had even when the store cannot be opened."""
    with explained(f"{store} cannot be locked"):
        held = write_lock(store).acquire()
    with held:
        yield


def keep(store: Path, folder: Path) -> Path:
    """Under `no_writer`, and with no connection of this process open: a damaged store and its log.

    They are kept byte for byte, since SQLite may be unable to read them.
    """
    with explained(f"{store} could not be copied to {folder}"):
        make_private(folder)
        for old in (store.with_name(store.name + suffix) for suffix in ("", "-wal")):
            if old.exists():
                shutil.copy2(old, folder)
    return folder


def swap(store: Path, new: Path) -> None:
    """Under `no_writer`. Other processes see that the file is another, and open it anew."""
    with explained(f"{store} could not be replaced"):
        try:
            remove_side_files(store)
            patient(os.replace)(new, store)
        except PermissionError:
            if os.name != "nt":
                raise
            _overwrite(store, new)


def _overwrite(store: Path, new: Path) -> None:
    """Windows replaces no file that is open, as a session's MCP server has this one. It is one transaction."""
    try:
        with open_immutable(new) as source, closing(sqlite3.connect(store)) as target:
            target.execute("PRAGMA synchronous = FULL")
            source.backup(target, progress=_give_up_if_busy)
            count_overwrite(store)
            target.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    except sqlite3.Error as error:
        advice = "Close your agents and any other program that uses Dormouse, and try again."
        raise StoreError(f"{store} could not be replaced, since it is in use. {advice}") from error


def _give_up_if_busy(status: int, *_: int) -> None:
    """Python would go on trying for ever."""
    if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        raise sqlite3.OperationalError("database is locked")


@contextmanager
def explained(what: str) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise StoreError(f"{what}: {getattr(error, 'strerror', None) or error}.") from error
