"""Watching a memory folder: sync on every look, extract from new sessions, and consolidate when that is due."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from dormouse.files.folders import make_private
from dormouse.folder import index
from dormouse.folder.files import Folder
from dormouse.folder.lock import Lock, held, state
from dormouse.folder.sessions import SessionFiles
from dormouse.folder.sync import ACTOR, Sync
from dormouse.folder.watch_config import WatchConfig
from dormouse.librarian.batch import checked_text
from dormouse.memories.edits import make_findable, memory_of, witness
from dormouse.memories.views import change_view
from dormouse.model.errors import ConflictError, DormouseError, InputError
from dormouse.model.journal import Origin
from dormouse.model.memory import MAX_TEXT, Change, Kind, Memory
from dormouse.recall.audience import Audience, placed
from dormouse.recall.preview import audience_of
from dormouse.redact import redact
from dormouse.sleep import sequence
from dormouse.text.words import shorten
from dormouse.workspace import Workspace

Log = Callable[[str, str, dict[str, Any]], None]  # A level, an event's name, and its details.
_BY_CUE = 0.55  # A confidence below what a briefing asks for.


class Watcher:
    def __init__(self, space: Workspace, config: WatchConfig, log: Log, is_stopped: Callable[[], bool]) -> None:
        self._space, self._config, self._log, self._is_stopped = space, config, log, is_stopped
        self._folder = config.memory_directory.resolve()
        self._extracted = self._attempted = float("-inf")
        self._warned: set[str] = set()
        self._seen: object = None
        _check(space, self._folder, config.session_directory)

    def look(self, *, is_forced: bool = False) -> bool:
        """One pass. False if some of its work failed, which the next pass tries again."""
        space, config = self._space, self._config
        try:
            space.catch_up()
            if config.dry_run:
                with space.sleep_lock(), space.store.database.rehearsal():
                    return self._pass(state(self._folder), is_forced)
            make_private(self._folder)
            if not is_forced and self._seen == (now := self._state()) and not self._is_due(now[0], quietly=True):
                return True
            with held(self._folder, config.stale_lock_threshold_ms / 1000) as lock:
                if lock.holder:
                    self._log("info", "lock.recovered", {"holder": lock.holder})
                before = self._state()
                is_done = self._pass(lock, is_forced)
            self._seen = before if is_done else None
        except ConflictError as error:
            self._log("info", "lock.held", {"detail": str(error)})
            return True
        except (DormouseError, OSError) as error:
            self._log("error", "pass.failed", {"error": str(error)})
            return False
        return is_done

    def _pass(self, lock: Lock, is_forced: bool) -> bool:
        config, started = self._config, self._space.now()
        sessions = SessionFiles(self._space, config.session_directory, self._folder)
        is_due = is_forced or self._is_due(lock.consolidated)
        self._phase("orient", is_due)
        self._sync(writes=False)
        may_extract = time.monotonic() - self._extracted >= config.extraction_interval_ms / 1000
        self._phase("gather", is_due)
        waiting = sessions.waiting() if is_due or config.extraction_enabled else []
        if waiting and not (is_due or may_extract):
            self._sync()
            return False
        read = [path for path in waiting if not self._is_stopped() and self._read(sessions, path)]
        self._phase("consolidate", is_due)
        is_learned = self._learn(settles=is_due) if read or is_due else True
        if is_learned:
            sessions.advance(read)
        is_done = is_learned and read == waiting
        if waiting:
            self._extracted = time.monotonic()
            self._log("info", "extraction.done" if is_done else "extraction.incomplete", {"files": len(read)})
        if is_done and waiting and not config.dry_run:
            sessions.write_cursor(started)
        self._phase("prune", is_due)
        self._sync(tidies=is_due)
        if is_due:
            self._attempted = time.monotonic()
            lock.consolidated = started if is_learned else lock.consolidated
            self._log("info", "consolidation.done" if is_learned else "consolidation.incomplete", {})
        return is_done or self._is_stopped()

    def _is_due(self, last: float, *, quietly: bool = False) -> bool:
        """Whether enough time and sessions have passed. With no folder of sessions, those that hooks recorded count."""
        config, hours = self._config, abs(self._space.now() - last) / 3600
        if config.session_directory:
            sessions = SessionFiles(self._space, config.session_directory, self._folder).changed_since(last)
        else:
            sessions = self._space.store.sessions.count(self._space.project, since=last)
        gates = {
            "time": hours >= config.min_hours,
            "sessions": sessions >= config.min_sessions,
            "interval": time.monotonic() - self._attempted >= config.min_consolidation_interval_ms / 1000,
        }
        if not quietly:
            self._log("info", "gates", {"closed": [name for name in gates if not gates[name]], "sessions": sessions})
        return all(gates.values())

    def _state(self) -> tuple[float, object]:
        """When it last consolidated, and something that differs once there may be anything to do."""
        folders = filter(None, (self._folder, self._config.session_directory))
        paths = sorted(path for folder in folders for path in folder.glob("[!.]*") if path.is_file())
        stamps = [(path, (stamp := path.stat()).st_mtime_ns, stamp.st_size) for path in paths]
        audit = self._space.store.audit
        return state(self._folder).consolidated, (stamps, audit.position(), audit.last_burial())

    def _read(self, sessions: SessionFiles, path: Path) -> bool:
        try:
            for problem in sessions.read(path):
                self._warn(problem)
        except (InputError, OSError) as error:
            self._warn(f"{path.name} was not read: {error}")
            return False
        return True

    def _learn(self, *, settles: bool) -> bool:
        report = sequence.sleep_if_due(self._space, "watch", settles=settles, dry_run=self._config.dry_run)
        self._report(report.changes)
        for trouble in (*report.notices, *report.problems):
            self._log("warn", "sleep.trouble", {"detail": trouble})
        return not (report.problems or report.is_llm_behind)

    def _sync(self, *, writes: bool = True, tidies: bool = False) -> None:
        space, config = self._space, self._config
        with nullcontext() if config.dry_run else space.sleep_lock():
            space.store.folders.enrol(str(self._folder), space.store.projects.enrol(space.place))
            sync = Sync(space.store, space.meaning(), space.project, Folder(self._folder, config.dry_run))
            if changes := sync.take_in(self._draft):
                make_findable(space)
            self._report(changes)
            if writes:
                audience = audience_of(space)
                sync.write_out(partial(_belongs_in_folder, audience), tidies=tidies)
                sync.write_index(int(config.max_index_lines), int(config.max_index_bytes))
        for name, why in sync.folder.unread.items():
            self._warn(f"{name} was not read: {why}.")
        if sync.folder.written:
            self._log("info", "folder.written", {"files": sorted(set(sync.folder.written))})

    def _draft(self, text: str, at: float) -> Memory:
        words = checked_text(shorten(redact(text), MAX_TEXT - 200))  # Dates grow as they are made absolute.
        session, event = witness(self._space, words, Origin.AGENT, agent=ACTOR, at=min(at, self._space.now()))
        return replace(memory_of(self._space, session, event, Kind.FACT), confidence=_BY_CUE)

    def _report(self, changes: list[Change]) -> None:
        if changes:
            self._log("info", "memories.changed", dict(Counter(change_view(change)["action"] for change in changes)))

    def _phase(self, name: str, is_due: bool) -> None:
        if is_due:
            self._log("info", "consolidation.phase", {"phase": name})

    def _warn(self, detail: str) -> None:
        if detail not in self._warned:
            self._warned.add(detail)
            self._log("warn", "file.skipped", {"detail": detail})


def take_out_of_folders(space: Workspace) -> list[str]:
    """After a `forget`. Returns the memory folders that could not be reached, and that the next sync will clear."""
    unreached = []
    for path, project in space.store.folders.owners().items():
        try:
            if Path(path).is_dir():
                with held(Path(path), WatchConfig(Path(path)).stale_lock_threshold_ms / 1000):
                    sync = Sync(space.store, None, project, Folder(Path(path)))
                    sync.write_out(lambda _: False)
                    if sync.folder.written:
                        sync.write_index(index.MOST_LINES, index.MOST_BYTES)
        except (DormouseError, OSError):
            unreached.append(f"The memory folder {path}, until it is next watched,")
    return unreached


def _check(space: Workspace, folder: Path, sessions: Path | None) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    if sessions and sessions.resolve() == folder:
        raise InputError("The memory folder and the folder of sessions must be two folders.")
    if folder in (Path(space.place.root), Path.home().resolve()) or folder.is_relative_to(space.home.path / "profile"):
        raise InputError(f"{folder} holds other things than memories. Give the memory folder a folder of its own.")
    if not space.settings.capture:
        raise InputError("Capture is paused here. `dormouse resume` switches it on.")
    if (owner := space.store.folders.owners().get(str(folder), space.project)) != space.project:
        root = space.store.projects.roots().get(owner, "another project")
        raise InputError(f"{folder} holds the memories of {root}. Watch it from there.")


def _belongs_in_folder(audience: Audience, memory: Memory) -> bool:
    """Its files speak for the whole project, and one folder's rule would pass there for a rule of all."""
    return audience.may_hear(memory) and not memory.is_in_profile and placed(memory) is memory
