"""Starting Dormouse's own background processes."""

import os
import sys

if sys.platform == "win32":
    from dormouse.wire import windows

    system = windows
else:
    from dormouse.wire import posix

    system = posix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from subprocess import Popen

# -E and -P keep PYTHONPATH and the working folder, which a repository controls, from shadowing our imports.
# -I would too, but would hide an install made with `pip install --user`.
ISOLATED = ("-E", "-P")
PYTHON = (sys.executable, *ISOLATED)
ONE_CORE = {"OPENBLAS_NUM_THREADS": "1"}  # Our matrices are small, and further threads would only spin.
_ONE_HEAP = {"MALLOC_ARENA_MAX": "1"}  # With a heap for each thread, glibc keeps 15 MB more of what was freed.
WORKER, CHORES = "dormouse.worker", "dormouse.worker.chores"


def lock_path(home: str) -> str:
    """The file holds the worker's process id, and its time is the worker's pulse."""
    return os.path.join(home, "worker.lock")


def claim_worker_lock(home: str) -> int | None:
    """The descriptor of the lock that a home's one worker holds, or None if it is taken."""
    if (lock := system.take_lock(lock_path(home))) is not None:
        os.ftruncate(lock, 0)  # The last worker's process id may be another program's by now.
    return lock


def start_worker(home: str) -> bool:
    """False if there is one already. It inherits the lock, so there is no moment when a second could start."""
    lock = claim_worker_lock(home)
    if lock is None:
        return False
    try:
        sign_lock(lock, system.start_worker([*PYTHON, "-m", WORKER], _environment(home), lock))
    finally:
        os.close(lock)
    return True


def sign_lock(lock: int, pid: int) -> None:
    """Name the process to kill, should it ever hang."""
    os.write(lock, system.signature(pid).encode())


def beat(home: str, lock: int) -> None:
    os.utime(lock if os.utime in os.supports_fd else lock_path(home))


def kill_worker(home: str) -> None:
    """For one whose lock is held. Its children leave when they find it gone."""
    from contextlib import suppress

    with suppress(OSError, ValueError), open(lock_path(home), encoding="ascii") as lock:
        system.kill(lock.read())


def spawn(home: str, module: str, *arguments: str, keep: tuple[int, ...] = (), detach: bool = True) -> "Popen[bytes]":
    """Run one of our modules, with none of this process's pipes."""
    return system.spawn([*PYTHON, "-m", module, *arguments], _environment(home), keep, detach)


def _environment(home: str) -> dict[str, str]:
    return os.environ | {"DORMOUSE_HOME": home} | ONE_CORE | _ONE_HEAP
