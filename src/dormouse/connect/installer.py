"""Connects and disconnects a host. Every file's change is planned before any is written."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dormouse.connect import files
from dormouse.connect.document import Document
from dormouse.connect.entries import add_entries, check_shape, has_entries, remove_entries
from dormouse.connect.files import Write
from dormouse.connect.receipt import Receipt, backup_path, receipt_of
from dormouse.connect.table import wiring_of
from dormouse.hosts.wiring import SettingsFile
from dormouse.model.errors import HostError


@dataclass(frozen=True)
class FileChange:
    path: Path
    summary: str


@dataclass(frozen=True)
class _Plan:
    change: FileChange
    writes: Sequence[Write]
    spare_folders: Sequence[Path] = ()


def connect(host: str, home: str | None, *, dry_run: bool = False) -> list[FileChange]:
    """Add this install's hooks and MCP server to a host's settings. `home` is the DORMOUSE_HOME to give them."""
    plans = [plan for file in wiring_of(host, home).files if (plan := _plan_connecting(file))]
    return _carry_out(plans, dry_run)


def disconnect(host: str, *, dry_run: bool = False) -> list[FileChange]:
    """Take out what any install of Dormouse added, and keep whatever else has changed since."""
    plans = [plan for file in wiring_of(host).files if (plan := _plan_disconnecting(file))]
    return _carry_out(plans, dry_run)


def _carry_out(plans: Sequence[_Plan], dry_run: bool) -> list[FileChange]:
    writes = [write for plan in plans for write in plan.writes]
    for write in writes:
        files.check_writable(write.path)
    if not dry_run:
        files.write_all(writes)
        files.remove_empty_folders(folder for plan in plans for folder in plan.spare_folders)
    return [plan.change for plan in plans]


def _plan_connecting(file: SettingsFile) -> _Plan | None:
    before = files.read(file.path)
    current = Document(file.path, before or b"")
    check_shape(current, file)
    after = add_entries(current, file).data
    if after == before:
        return None
    connected = has_entries(current, file)
    summary = f"{'update' if connected else 'add'} {_contents(file)}"
    receipt = receipt_of(file.path)
    records = [] if connected and receipt.exists else receipt.issue(before)
    if records:
        summary += " (new file)" if before is None else f" (backup in {backup_path(file.path).name})"
    return _Plan(FileChange(file.path, summary), [*records, Write(file.path, before, after)])


def _plan_disconnecting(file: SettingsFile) -> _Plan | None:
    before = files.read(file.path)
    current = Document(file.path, before or b"")
    receipt = receipt_of(file.path)
    writes = receipt.discard()
    if has_entries(current, file):
        after = _without_entries(current, file, receipt)
        summary = f"remove {_contents(file)}" + (", and the file, which holds nothing else" if after is None else "")
        writes = [Write(file.path, before, after), *writes]
    else:
        summary = "remove the leftover backup"
    return _Plan(FileChange(file.path, summary), writes, receipt.folders_made) if writes else None


def _without_entries(current: Document, file: SettingsFile, receipt: Receipt) -> bytes | None:
    """What the file should hold once disconnected, or None if it should go."""
    original = _original(file, receipt)
    remainder = remove_entries(current, file, original)
    if receipt.note is not None:
        return None if b"".join(remainder.data.split()) == b"{}" else remainder.data
    # A splice cannot bring back the blanks inside `{ }`, or an empty file. If the user has changed nothing,
    # the same round trip from the backup ends in the same bytes, and the backup itself can be used.
    if receipt.backup is not None and remainder.data == _round_trip(original, file):
        return original.data
    return remainder.data


def _round_trip(original: Document, file: SettingsFile) -> bytes:
    return remove_entries(add_entries(original, file), file, original).data


def _original(file: SettingsFile, receipt: Receipt) -> Document:
    """The file before it was connected. A damaged backup counts as none, so that it cannot stop an uninstall."""
    nothing = Document(file.path, b"")
    if receipt.backup is None or receipt.note is not None:
        return nothing
    try:
        backup = Document(file.path, receipt.backup)
        check_shape(backup, file)
    except HostError:
        return nothing
    # Settings copied from another machine can already have our entries when they are backed up.
    return remove_entries(backup, file, nothing)


def _contents(file: SettingsFile) -> str:
    parts = {"Dormouse's hooks": file.hooks, "Dormouse's MCP server": file.server}
    return " and ".join(name for name, part in parts.items() if part)
