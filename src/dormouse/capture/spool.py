"""Hooks never wait for the store: each leaves one file here, and the next writer moves it into the journal."""

import os
import time

from dormouse.capture.lengths import ABRIDGED
from dormouse.files.draft import patient
from dormouse.lean import json
from dormouse.lean.hints import TYPE_CHECKING, Callable, Iterable, Iterator, Sequence
from dormouse.lean.records import replace
from dormouse.model.ids import derive_id
from dormouse.model.journal import SPOKEN, Entry, Event, Session
from dormouse.settings.home import SPOOL, Home, read_whole, write_whole

if TYPE_CHECKING:
    from pathlib import Path

    from dormouse.store import Store

_BATCH = 500
_SUFFIX = ".v1.json"  # A later format takes another suffix, so that an older Dormouse leaves its files alone.
_ABANDONED_SECONDS = 3600
_LONGEST_LIVE = 500_000


def put(home: Home, entry: Entry) -> None:
    name = f"{time.time_ns():020d}-{os.urandom(3).hex()}-{_tag(entry.session)}{_SUFFIX}"
    write_whole(os.path.join(home.made(SPOOL), name), json.dumps(entry).encode("utf-8", "replace"))


def waiting(home: Home) -> list["Path"]:
    try:
        folder = home.spool
        return [folder / name for name in sorted(os.listdir(folder)) if name.endswith(_SUFFIX)]
    except OSError:
        return []


def waiting_events(home: Home, session: Session) -> list[Event]:
    tag = _tag(session)
    return [event for entry in _peek(path for path in waiting(home) if tag in path.name) for event in entry.events]


def waiting_sessions(home: Home) -> list[Session]:
    """Each as it was at its last call, and in the order of those calls."""
    latest = {path.name.rpartition("-")[2]: path for path in waiting(home)}
    return [entry.session for entry in _peek(sorted(latest.values()))]


def drain(home: Home, store: "Store") -> None:
    """A file is deleted only after its commit. If the process dies between the two, its ids make the retry harmless."""
    paths = waiting(home)
    for start in range(0, len(paths), _BATCH):
        batch = paths[start : start + _BATCH]
        with store.database.locked():
            with store.transaction():
                for path in batch:
                    _take(home, store, path)
            for path in batch:
                patient(path.unlink)(missing_ok=True)


def set_aside(home: Home) -> list["Path"]:
    """Files that could not be read, and halves of files whose writer died."""
    halves = [path for path in home.spool.glob(".*.part") if _age(path) > _ABANDONED_SECONDS]
    return [*home.spool.glob("*.bad"), *halves]


def _take(home: Home, store: "Store", path: "Path") -> None:
    from dormouse.capture.journal import record  # Loaded late, since a hook that only spools needs no store.
    from dormouse.settings.faults import report
    from dormouse.store.failures import blames_the_data

    try:
        with store.database.attempt():
            session, added = record(store, entry := _unburied(store, _read(path)))
            if added < len(entry.events):
                store.journal.note_heard(session.id, entry.events)
    except FileNotFoundError:
        return  # Another writer took it.
    except Exception as error:
        if not blames_the_data(error):
            raise
        path.replace(path.with_suffix(".bad"))
        report(home, f"reading {path.name} from the spool", error)


def _unburied(store: "Store", entry: Entry) -> Entry:
    if not (entry.events and (stones := store.audit.tombstones())):
        return entry
    from dormouse.text.erasure import without_texts  # Slow to load, and few stores need it.

    return replace(entry, events=without_texts(entry.events, stones))


def _peek(paths: Iterable["Path"]) -> Iterator[Entry]:
    for path in paths:
        try:
            yield _read(path)
        except (OSError, ValueError, KeyError, TypeError, RecursionError):
            continue  # It was drained meanwhile, or the drain will report it.


def _read(path: "Path") -> Entry:
    from dormouse.model.plain import entry_from

    return entry_from(json.loads(read_whole(path).decode()))


def _tag(session: Session) -> str:
    return derive_id(session.agent, session.name)


def _age(path: "Path") -> float:
    try:
        return time.time() - path.stat().st_mtime
    except FileNotFoundError:
        return 0.0


def spool_whole(
    home: Home, session: Session, saved: Sequence[Event], raws: Sequence[Event], clean: Callable[[Event], Event | None]
) -> None:
    """A hook has `saved` its events abridged, which is quick, so its deadline can cost only their middles."""
    for raw in (raw for raw in raws if raw.origin in SPOKEN and len(raw.text) > ABRIDGED):
        if len(raw.text) > _LONGEST_LIVE:
            from dormouse.settings.faults import leave_notice

            words = f"A message of {len(raw.text):,} characters was too long for Dormouse's hook, which kept its ends."
            leave_notice(home, "cut", f"{words} `dormouse import` takes the rest from that session's transcript.")
        elif whole := clean(raw):
            same = (each for each in saved if (each.origin, each.tokens) == (whole.origin, whole.tokens))
            put(home, Entry(session, tuple(replace(each, text=whole.text) for each in same)))
