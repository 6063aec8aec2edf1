"""The worker's life: serve hooks, drain the spool, hand chores to a child, and know when to go."""

import ctypes
import os
import re
import signal
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

import dormouse
from dormouse import wire
from dormouse.embeddings import embedders
from dormouse.hook.calls import Hooks
from dormouse.model.errors import DormouseError
from dormouse.recall.replies import Recall
from dormouse.resources.opener import load_meaning
from dormouse.settings import faults, values
from dormouse.settings.home import Home
from dormouse.wire import launch
from dormouse.worker.backlog import Backlog, Due
from dormouse.worker.children import Children
from dormouse.worker.listener import Listener
from dormouse.worker.requests import Requests

_TICK_SECONDS = 0.25
_LOOK_SECONDS = 1.0
_RECOVERY_SECONDS = 5.0
_ENDPOINT_SECONDS = 0.8  # A hook waits 1.5 seconds for the worker, and keywords must still get their turn.

# glibc keeps what loading the model and the vectors has freed: about a quarter of the worker's size.
_TRIM = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


class Worker:
    def __init__(self, home: Home, lock: int) -> None:
        self._home = home = replace(home, may_create=False)
        self._lock = lock
        self._hooks = Hooks(home)
        self._hooks.recall = Recall(home)  # Loaded now, so that the first hook does not wait for it.
        self._requests = Requests(home)
        self._upkeep = Backlog(home)
        self._listener = Listener(home, self._handle)
        self._install = _identity(dormouse.__file__)
        self._settings = values.Settings()
        self._warm = threading.Event()
        self._is_stopping = False
        self._model: str | None = None
        self._last_call = time.monotonic()
        self._next_look = 0.0
        self._due = Due()
        self._last_fault = ""
        self._children = Children(home, lock)

    def run(self) -> None:
        os.umask(0o077)
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._stop)
        try:
            self._listener.open()
        except (OSError, DormouseError) as error:
            faults.report(self._home, "opening the worker's socket", error)  # Hooks serve themselves; sleep goes on.
        try:
            while not self._should_exit():
                if time.monotonic() >= self._next_look:
                    self._next_look = time.monotonic() + _LOOK_SECONDS
                    self._look()
                    trim()
                    self._warm.set()
                self._pause()
        except Exception as error:  # noqa: BLE001
            faults.report(self._home, "running the worker", error)
        finally:
            self._end()

    def _handle(self, version: str, verb: str, arguments: tuple[Any, ...]) -> object:
        """None tells the caller to do the work itself."""
        if verb == "stop" or _numbers(version) > _numbers(dormouse.__version__):
            self._stop()
            return None
        if verb == "ping":
            return os.getpid() if self._warm.wait(60) and not self._is_stopping else None
        if verb not in ("hook", "request"):
            return None
        self._last_call = time.monotonic()
        if verb == "request":
            is_kin = version == dormouse.__version__  # Another version asks, and ranks, in its own way.
            return is_kin and self._warm.wait(60) and self._requests.answer(self._hooks.meaning, *arguments)
        with self._requests.paused():
            outcome = self._hooks.answer(*arguments)
        self._next_look = 0.0 if outcome.has_ended else self._next_look
        return outcome.reply

    def _stop(self, *_: object) -> None:
        self._is_stopping = True

    def _pause(self) -> None:
        """In short naps, since a signal's handler cannot safely wake a thread that waits on a lock."""
        for _ in range(10):
            if not self._is_stopping:
                time.sleep(_TICK_SECONDS / 10)

    def _should_exit(self) -> bool:
        is_homeless = _identity(launch.lock_path(str(self._home.path)))[:1] != (os.fstat(self._lock).st_ino,)
        is_outdated = _identity(dormouse.__file__) != self._install
        is_working = self._children.reap() or not self._warm.is_set()
        patience = (
            _LOOK_SECONDS + self._settings.idle_seconds + self._due.has_open_sessions * self._settings.quiet_seconds
        )
        is_idle = not is_working and time.monotonic() - max(self._last_call, self._children.busy_at) > patience
        return self._is_stopping or is_homeless or self._listener.is_lost or is_outdated or is_idle

    def _look(self) -> None:
        try:
            os.utime(self._lock)
            self._settings = values.load(self._home, wire.overrides())
            self._load_model()
            self._due = self._upkeep.look(self._settings)
            if self._due.is_store_replaced:
                self._model = None  # What was loaded holds the old store's vectors.
            self._children.start("download", frozenset(embedders.missing(self._settings)))
            self._children.start("sleep", self._due.work)
            self._last_fault = ""
        except Exception as error:  # noqa: BLE001
            self._next_look = time.monotonic() + _RECOVERY_SECONDS
            with suppress(DormouseError):
                self._upkeep.close()
            if repr(error) != self._last_fault:
                faults.report(self._home, "storing events", error)
            self._last_fault = repr(error)

    def _load_model(self) -> None:
        """It follows the settings. Hooks use keywords while one model gives way to another."""
        if (model := embedders.ready(self._settings)) == self._model:
            return
        self._model, self._hooks.meaning = model, None
        if meaning := load_meaning(self._home, self._settings, _ENDPOINT_SECONDS):
            with suppress(DormouseError):
                self._hooks.recall.warm_up(meaning)
        self._hooks.meaning = meaning

    def _end(self) -> None:
        try:
            self._is_stopping = True
            self._warm.set()
            self._listener.close()
            self._children.end()
            self._upkeep.close()
        finally:
            os._exit(0)  # The lock is freed only when the process is truly gone.


def _identity(path: str | os.PathLike[str]) -> tuple[int, ...]:
    try:
        found = os.stat(path)
    except OSError:
        return ()
    return found.st_ino, found.st_mtime_ns


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def trim() -> None:
    if _TRIM:
        _TRIM(0)
