"""Starting, finding and stopping a home's worker."""

import os
import time

from dormouse import wire
from dormouse.model.errors import WorkerError
from dormouse.settings.home import Home
from dormouse.settings.values import Settings
from dormouse.wire import launch

_START_SECONDS = 60
_GRACE_SECONDS = 3
_STOP_SECONDS = 15


def pid(home: Home, timeout: float = 5) -> int | None:
    """The process id of the worker, which answers once it is warm."""
    answer = wire.call(str(home.path), "ping", timeout=timeout)
    return answer if isinstance(answer, int) else None


def wake(home: Home, settings: Settings) -> None:
    """There is background work to do. It does not wait."""
    if settings.worker:
        launch.start_worker(home.made())


def start(home: Home) -> int:
    deadline, attempt = time.monotonic() + _START_SECONDS, 0.0
    while time.monotonic() < deadline:
        if found := pid(home, _START_SECONDS):
            return found
        if time.monotonic() > attempt:
            launch.start_worker(home.made())
            attempt = time.monotonic() + 1
        time.sleep(0.02)
    raise WorkerError("The worker did not start; `dormouse worker run` shows why.")


def stop(home: Home) -> bool:
    """Returns once the worker and its children have let go of its lock. False if none was running."""
    if not _is_running(home):
        return False
    started = time.monotonic()
    while _is_running(home):
        waited = time.monotonic() - started
        if waited > _STOP_SECONDS:
            raise WorkerError(f"The worker does not stop; its process id is in {launch.lock_path(str(home.path))}.")
        if waited > _GRACE_SECONDS:
            launch.kill_worker(str(home.path))
        else:
            wire.call(str(home.path), "stop", timeout=0.5)
        time.sleep(0.02)
    return True


def _is_running(home: Home) -> bool:
    if not os.path.exists(launch.lock_path(str(home.path))):
        return False
    lock = launch.claim_worker_lock(str(home.path))
    if lock is not None:
        os.close(lock)
    return lock is None
