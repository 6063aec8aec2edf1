"""Making backups, rotating them and restoring one."""

import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from dormouse import rescan
from dormouse.backups import merges, protections, retention
from dormouse.files.atomic import DRAFT, replacing
from dormouse.files.folders import StagingFolder
from dormouse.files.text import Saved
from dormouse.librarian.erasures import finish, forget_again
from dormouse.model.errors import DormouseError, InputError, NotFoundError, StoreError
from dormouse.model.project_aliases import aliases_among
from dormouse.resources import losses
from dormouse.resources.opener import open_store
from dormouse.settings import editor, faults, profile, ties
from dormouse.settings.backup_names import BEFORE_RESTORE, backups, next_name, stamp
from dormouse.settings.home import BACKUPS, CONFIG, Home, write_whole
from dormouse.store import Store, copies
from dormouse.store.descent import is_stranger, is_whole, marks_of, tombstones_in
from dormouse.store.failures import is_damage
from dormouse.store.schema import STORE_ID
from dormouse.workspace import Workspace

DAMAGED = "damaged"
_PAGES = {f"{profile.FOLDER}/{page}": page for page in profile.PAGES}
_FILES = (CONFIG, ties.FILE, editor.PAUSES, *_PAGES)  # No token is among them.
_DAY = 86400


def back_up(space: Workspace, target: Path | None = None, label: str = "manual") -> Path:
    """No `forget` runs meanwhile, whose text the copy would keep."""
    if target and target.resolve().is_relative_to(space.home.path.resolve()):
        raise InputError(f"{target} is inside Dormouse's home. Leave the name out, or choose another folder.")
    if target and not target.resolve().parent.is_dir():
        raise InputError(f"{target.parent} is not a folder.")
    if target and target.exists() and target.stat().st_size and not copies.is_backup(target):
        raise InputError(f"{target} exists, and is not a backup. Choose another name.")
    with space.sleep_lock():
        space.catch_up()
        return copied(space.store, space.home, target.resolve() if target else next_name(space.home, label))


def candidates(home: Home) -> list[Path]:
    """The backups that may stand for the store, oldest first. While a store is lost, its own come last.

    Not one that a restore left, or restoring twice would go back and forth.
    """
    record = losses.read(home)
    found = [path for path in backups(home) if BEFORE_RESTORE not in path.name and path.name not in record.dismissed]
    return sorted(found, key=lambda path: path.name in record.of_lost_stores)


def newest_backup(home: Home) -> Path:
    if not (found := next(filter(is_whole, reversed(candidates(home))), None)):
        raise NotFoundError(f"There is no whole backup of this store in {home.at(BACKUPS)}. Name a file.")
    return found


def unpack_whole(backup: Path, scratch: Home) -> None:
    """Its store, settings and profile become a scratch home's."""
    scratch.make(profile.FOLDER)
    for name, data in copies.unpack(backup, scratch.store).items():
        if name in _FILES:
            write_whole(scratch.path / name, data)


def unpack_last_good(found: list[Path], scratch: Home) -> Path | None:
    """The newest that is whole and holds something becomes the scratch home's store."""
    ordered = sorted(found, key=lambda path: BEFORE_RESTORE not in path.name)
    for backup in filter(marks_of, reversed(ordered)):
        try:
            copies.unpack(backup, scratch.store)
            with closing(open_store(scratch, writable=True)) as store:
                if not store.need_file().damage(is_thorough=True):
                    return backup
        except DormouseError as error:
            if isinstance(error, StoreError) and not is_damage(error):
                raise  # A full disk is no reason to go back further.
        for path in scratch.path.glob("store.*"):
            path.unlink()
    return None


def restore(space: Workspace, backup: Path) -> list[str]:
    """Hooks go on meanwhile, since they only spool. Says what was done.

    The files come before the store, so that a restore which is cut short has lifted nothing.
    """
    home, stones, distrusted = space.home, frozenset[str](), set[str]()
    with space.sleep_lock(), staging_home(home) as beside:
        files = copies.unpack(backup, beside.store)
        with suppress(StoreError):
            stones = space.open().store.audit.tombstones()
            if not losses.read(home).losses:
                distrusted = space.store.projects.roots().keys() - space.store.shares.trusted().keys()
        space.close()
        with copies.no_writer(home.store):
            with closing(open_store(beside, writable=True)) as new:  # An older one is migrated, and a newer refused.
                rescan.rescan_copy(new, files)
                stones = forget_all_that_was(home, new, stones)
                pages = {_PAGES[name]: _unforgotten(files[name], new, stones) for name in files.keys() & _PAGES}
                said = [f"Restored {backup}.", *_keep_present(home), *_keep_distrust(new, distrusted)]
                adopt(home, new)
            said += _put_back_settings(home, beside, files) + _put_back_profile(home, pages)
            copies.swap(home.store, beside.store)
            _settle_losses(home, backup)
    return said


def forget_all_that_was(home: Home, store: Store, stones: frozenset[str]) -> frozenset[str]:
    """Give an old store these tombstones and all that the home has elsewhere. Returns the ones that it lacked."""
    copied_stores = (*home.path.glob(f"{DAMAGED}/*/{home.store.name}"), home.store)
    stones = stones.union(losses.tombstones_outside(home), *map(tombstones_in, copied_stores))
    if lacked := stones - store.audit.tombstones():
        with ExitStack() as stack:
            forget_again(store, lacked | aliases_among(stones), _present(home, lacked, stack))
    return lacked


def _present(home: Home, stones: frozenset[str], stack: ExitStack) -> Store | None:
    """The home's store, if it is sound and has followed these tombstones."""
    with suppress(StoreError):
        store = stack.enter_context(closing(open_store(home, writable=False)))
        if store.database.is_readable and not store.need_file().damage() and stones <= store.audit.tombstones():
            return store
    return None


def adopt(home: Home, store: Store) -> None:
    """A store that is about to take the home's own one's place takes its id, so that the swap is no loss."""
    if id := losses.read(home).store:
        store.database.set_fact(STORE_ID, id)


def look_after(space: Workspace) -> list[str]:
    """Sleep's part: retention, and a backup a day. A failure here stops nothing else, and is returned."""
    if not space.store.file:
        return []
    said = []
    try:
        finish(space.store)
        rescan.rewrite_backups(space.store)
        settings = space.settings_for(None)
        said += retention.keep_within(space, settings.max_store_mb)
        _rotate(space, settings.backups_kept)
    except (StoreError, OSError) as error:
        said.append(faults.report(space.home, "backing up and trimming the store", error).cause)
    return said


def set_aside(home: Home) -> list[str]:
    """The damaged stores that were kept. They cannot be rewritten, and only their user may delete them."""
    return [f"The damaged store in {path}" for path in sorted((home.path / DAMAGED).glob("*"))]


def keep_damaged(home: Home) -> Path:
    return copies.keep(home.store, home.make(DAMAGED) / stamp())


@contextmanager
def staging_home(home: Home) -> Iterator[Home]:
    """A folder on the home's own disk in which a store is made ready. The caller holds the sleep lock."""
    for leftover in home.make().glob("staging-*"):
        shutil.rmtree(leftover, ignore_errors=True)
    with StagingFolder(home.path, "staging-") as folder:
        yield Home(folder)


def copied(store: Store, home: Home, target: Path) -> Path:
    for draft in home.path.glob(f"{BACKUPS}/*{DRAFT}*"):
        draft.unlink()
    copies.pack(store.need_file(), target, _files_of(home))
    return target


def _rotate(space: Workspace, kept: int) -> None:
    """A new one is made and checked before an old one goes, and it stands only for those of the same store."""
    record = losses.read(space.home)
    daily = [
        path for path in backups(space.home, "daily") if path.name not in {*record.of_lost_stores, *record.dismissed}
    ]
    if kept and not any(abs(time.time() - path.stat().st_mtime) < _DAY for path in daily):
        back_up(space, label="daily")
        strangers = [path for path in daily if is_stranger(path, space.store.database)]
        last_good = next((path for path in reversed(strangers) if is_whole(path)), None)
        for old in set(daily[::-1][kept - 1 :]) - {last_good}:
            old.unlink(missing_ok=True)


def _files_of(home: Home) -> dict[str, bytes]:
    return {name: path.read_bytes() for name in _FILES if (path := home.path / name).is_file()}


def _keep_present(home: Home) -> list[str]:
    """As a backup if it is sound, and otherwise as it is, with the settings and the profile beside it."""
    try:
        with closing(open_store(home, writable=False)) as present:
            kept = copied(present, home, next_name(home, BEFORE_RESTORE))
    except StoreError:
        kept = keep_damaged(home)
        for name, data in _files_of(home).items():
            write_whole(kept / Path(name).name, data)
    return [f"The store, the settings and the profile as they were are in {kept}."]


def _keep_distrust(store: Store, distrusted: set[str]) -> list[str]:
    roots = [root for id, root in store.projects.roots().items() if id in distrusted and store.shares.is_trusted(id)]
    for project in distrusted:
        store.shares.trust(project, None)
    return [f"The shared memories of {root} stay untrusted." for root in roots]


def _unforgotten(data: bytes, store: Store, stones: frozenset[str]) -> bytes:
    with suppress(InputError):  # It is not text for certain, so it goes back as it was.
        saved = Saved.of(data)
        if (text := merges.unforgotten(saved.text, store, stones)) != saved.text:
            return saved.with_text(text)
    return data


def _put_back_settings(home: Home, beside: Home, files: dict[str, bytes]) -> list[str]:
    data = files.get(CONFIG)
    write_whole(beside.config, data or b"")
    write_whole(beside.path / ties.FILE, files.get(ties.FILE, b""))
    write_whole(beside.path / editor.PAUSES, files.get(editor.PAUSES, b""))
    editor.add_switches(home, editor.switches(beside))
    if not home.config.exists():
        if data is not None:
            ties.keep(home, ties.read(beside))
            _write(home.config, data)
        return []
    try:
        protections.check(home)
        protections.check(beside)
    except InputError as error:
        return [f"{home.config} was left as it is, since it may hold a pause or an exclusion. {error}"]
    gained, kept = protections.take_in(home, beside, is_restore=data is not None)
    said = {"Kept from the present settings": kept, "In force again, from the backup": gained}
    return [f"{lead}: {'; '.join(each)}." for lead, each in said.items() if each]


def _put_back_profile(home: Home, pages: dict[str, bytes]) -> list[str]:
    """No prohibition is lifted, so that page is joined with the backup's."""
    said = []
    for page, data in pages.items():
        path = home.make(profile.FOLDER) / page
        if page != profile.PROHIBITIONS or not path.is_file():
            _write(path, data)
        elif path.read_bytes() != data:
            with suppress(InputError):  # One of the two is not text for certain, and the present one stays.
                merges.join_page(home, page, Saved.of(data).text, set())
            said += [f"Kept the present prohibitions in {path}."] * (path.read_bytes() != data)
    return said


def _settle_losses(home: Home, backup: Path) -> None:
    """The user has chosen what stands for a lost store, unless they chose a backup of the one that took its place."""
    record = losses.read(home)
    is_of_the_new_store = (
        backup.resolve() in map(Path.resolve, backups(home)) and backup.name not in record.of_lost_stores
    )
    if record.losses and not is_of_the_new_store:
        losses.write(home, replace(record, losses=()))


def _write(path: Path, data: bytes) -> None:
    with replacing(path.resolve()) as (file, _):
        file.write(data)
