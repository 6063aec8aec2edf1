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
        self._tried: frozenset[object] = frozenset()
        self._tried_at = 0.0

    def start(self, job: str) -> None:
        home, parent = str(self._home.path), str(os.getpid())
        self._running[job] = launch.spawn(home, launch.CHORES, job, parent, keep=(self._lock,), detach=False)

    def sleep_on(self, work: frozenset[object]) -> None:
        """Work that the last child left just as it was has failed, and waits before another try."""
        self._tried &= work
        is_too_soon = work == self._tried and time.monotonic() - self._tried_at < _RETRY_SECONDS
        if work and "sleep" not in self._running and not is_too_soon:
            self._tried, self._tried_at = work, time.monotonic()
            self.start("sleep")

    def reap(self) -> int:
        """How many still run. One that crashed or was killed could not report that itself."""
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
