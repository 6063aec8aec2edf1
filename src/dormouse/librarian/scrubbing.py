"""Forgetting's part in the profile, records and their log."""

from collections.abc import Callable
from dataclasses import replace

from dormouse.librarian.layers import home_of, line_for, patch_page
from dormouse.model.edits import Edit, Layer
from dormouse.model.records import Record
from dormouse.settings import profile
from dormouse.store import Store

Erase = Callable[[str], str]


def scrub_layers(store: Store, project: str | None, doomed: set[str], erase: Erase) -> int:
    """`doomed` are the ids of memories and records. Returns how many records went."""
    edits = store.edits.everywhere()
    own = [edit for edit in edits if edit.memory in doomed or edit.key in doomed]
    for edit in own:
        if edit.layer is Layer.PROFILE and edit.after:
            _take_out_of_profile(store, edit, erase)
    gone = doomed | {edit.key for edit in own if edit.layer is Layer.RECORD}
    records = [record for record in store.records.everywhere() if project is None or record.project in (None, project)]
    touched = set()
    for record in records:
        if record.id in gone:
            store.records.delete(record.id)
        elif (scrubbed := _scrubbed(record, erase)) != record:
            store.records.put(scrubbed)
            touched.add(record.id)
    for edit in edits:
        texts = [
            text.replace("\\n", "\n") for text in (edit.before, edit.after) if text and edit.layer is not Layer.LINK
        ]
        if (
            edit.memory in doomed
            or edit.key in gone
            or edit.key in touched
            or any(erase(text) != text for text in texts)
        ):
            store.edits.delete(edit)
    return sum(record.id in gone for record in records)


def _take_out_of_profile(store: Store, edit: Edit, erase: Erase) -> None:
    """A line that the librarian wrote goes. One of the user's own, in which it changed a value, loses only that."""
    line, home = edit.after or "", home_of(store)
    if line in profile.text_of(home, edit.key).split("\n"):
        rest = erase(line)
        is_whole = edit.before is None or rest.rstrip(".!") == line_for("[forgotten]")
        patch_page(home, edit.key, line, None if is_whole else rest)


def _scrubbed(record: Record, erase: Erase) -> Record:
    free = ("reason", "about", "location", "description", "unit")
    fields = {name: erase(str(value)) if name in free else value for name, value in record.fields.items()}
    return replace(record, text=erase(record.text), fields=fields)
