"""Connects and disconnects a host. Every file's change is planned before any is written."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dormouse.hosts.setup import OwnFile, SettingsFile
from dormouse.install import files, permissions, skill
from dormouse.install.editors import Editor, editor_of
from dormouse.install.files import Write
from dormouse.install.plans import FileChange, Plan, Receipt, backup_path, carry_out, receipt_of
from dormouse.install.sharing import needed_files
from dormouse.install.table import setup_of
from dormouse.model.errors import HostError


def connect(host: str, home: str | None, project: Path | None = None, *, dry_run: bool = False) -> list[FileChange]:
    """Add this install's hooks and MCP server to a host's settings. `home` is the DORMOUSE_HOME to give them."""
    plans = [plan for file in setup_of(host, home, project).files if (plan := _plan_connecting(file))]
    return carry_out(plans, dry_run)


def disconnect(
    host: str, project: Path | None = None, *, beside: Sequence[str] = (), dry_run: bool = False
) -> list[FileChange]:
    """Take out what any install of Dormouse added, and keep whatever else has changed since.

    A file stays while another host needs it, unless that host is disconnected `beside` this one.
    """
    setup, kept = setup_of(host, project=project), needed_files(host, project, leaving=beside)
    # OpenCode makes the second of its two names by itself, perhaps after the first was connected.
    both = [replace(f, path=f.path.with_suffix(".json")) for f in setup.files if f.path.suffix == ".jsonc"]
    plans = [*skill.removing(setup.skill), *permissions.removing(setup)]
    left = {write.path: write.after for plan in plans for write in plan.writes}  # The hooks may share a file with them.
    for file in (*setup.files, *both):
        if plan := _plan_disconnecting(file, left.get(file.path) or files.read(file.path)):
            plans.append(plan)
    return carry_out([plan for plan in plans if plan.change.path not in kept], dry_run)


def _plan_connecting(file: SettingsFile | OwnFile) -> Plan | None:
    editor, before = editor_of(file), files.read(file.path)
    editor.check(before or b"")
    if (after := editor.added(before or b"")) == before:
        return None
    connected = editor.has_entries(before or b"")
    summary = f"{'update' if connected else 'add'} {_contents(file)}"
    receipt = receipt_of(file.path)
    records = [] if connected and receipt.exists else receipt.issue(before)
    if records:
        summary += " (new file)" if before is None else f" (backup in {backup_path(file.path).name})"
    return Plan(FileChange(file.path, summary), [*records, Write(file.path, before, after)])


def _plan_disconnecting(file: SettingsFile | OwnFile, before: bytes | None) -> Plan | None:
    """A file that never had a word of ours is not even parsed, so another host's broken settings stop nothing."""
    editor, receipt = editor_of(file), receipt_of(file.path)
    writes = receipt.discard()
    if before and (receipt.exists or b"dormouse" in before) and editor.has_entries(before):
        after = None if isinstance(file, OwnFile) else _without_entries(editor, before, receipt)
        summary = f"remove {_contents(file)}" + (", and the file, which holds nothing else" if after is None else "")
        writes = [Write(file.path, before, after), *writes]
    else:
        summary = "remove the leftover backup"
    return Plan(FileChange(file.path, summary), writes, receipt.folders_made) if writes else None


def _without_entries(editor: Editor, current: bytes, receipt: Receipt) -> bytes | None:
    """What the file should hold once disconnected, or None if it should go."""
    original = _original(editor, receipt)
    remainder = editor.removed(current, original)
    if receipt.note is not None:
        return None if b"".join(remainder.split()) in (b"", b"{}") else remainder
    # An edit cannot bring back the blanks inside `{ }`, or an empty file. If the user has changed nothing,
    # the same round trip from the backup ends in the same bytes, and the backup itself can be used.
    if receipt.backup is not None and remainder == editor.removed(editor.added(original), original):
        return original
    return remainder


def _original(editor: Editor, receipt: Receipt) -> bytes:
    """The file before it was connected. A damaged backup counts as none, so that it cannot stop an uninstall."""
    if receipt.backup is None or receipt.note is not None:
        return b""
    try:
        editor.check(receipt.backup)
    except HostError:
        return b""
    # Settings copied from another machine can already have our entries when they are backed up.
    return editor.removed(receipt.backup, b"") if editor.has_entries(receipt.backup) else receipt.backup


def _contents(file: SettingsFile | OwnFile) -> str:
    if isinstance(file, OwnFile):
        return "Dormouse's hooks"
    parts = {"Dormouse's hooks": file.hooks, "Dormouse's MCP server": file.server}
    return " and ".join(name for name, part in parts.items() if part)
