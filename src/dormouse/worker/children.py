"""The worker's children: when one starts, and how all end."""

import os
import time
from subprocess import Popen, TimeoutExpired

from dormouse.model.errors import WorkerError
from dormouse.settings.faults import report
from dormouse.settings.home import Home
from dormouse.wire import launch

_RETRY_SECONDS = 300
_GRACE_SECONDS = 1


class Children:
    """At most one for each job. They hold the worker's lock too, so that `worker stop` waits for them."""

    def __init__(self, home: Home, lock: int) -> None:
        self._home = home
        self._lock = lock
        self._running: dict[str, Popen[bytes]] = {}
        self._tried: dict[str, tuple[frozenset[object], float]] = {}
        self._retrying: set[str] = set()
        self.busy_at = 0.0  # When one last ran on new work. Work that keeps failing must not keep the worker alive.

    def start(self, job: str, work: frozenset[object]) -> None:
        """Work that the last child left just as it was has failed, and waits before another try."""
        tried, at = self._tried.get(job, (frozenset(), 0.0))
        self._tried[job] = tried & work, at
        is_retry = work <= tried
        if not work or job in self._running or (is_retry and time.monotonic() - at < _RETRY_SECONDS):
            return
        self._tried[job] = work, time.monotonic()
        self._retrying = self._retrying | {job} if is_retry else self._retrying - {job}
        home, parent = str(self._home.path), str(os.getpid())
        self._running[job] = launch.spawn(home, launch.CHORES, job, parent, keep=(self._lock,), detach=False)

    def reap(self) -> int:
        """How many still run. One that crashed or was killed could not report that itself."""
        if self._running.keys() - self._retrying:
            self.busy_at = time.monotonic()
        for job, child in list(self._running.items()):
            if (status := child.poll()) is not None:
                del self._running[job]
            if status:
                report(self._home, "working in the background", WorkerError(f"Its {job} ended with status {status}."))
        return len(self._running)

    def end(self) -> None:
        for child in self._running.values():
            child.terminate()
            try:
                child.wait(_GRACE_SECONDS)
            except TimeoutExpired:
                child.kill()
                child.wait()
