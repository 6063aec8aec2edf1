"""Starting Dormouse's own background processes."""

import os
import sys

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


def has_worker_support() -> bool:
    """The worker needs `flock` and Unix sockets, which Python lacks on Windows."""
    try:
        import fcntl  # noqa: F401
    except ImportError:
        return False
    return True


def lock_path(home: str) -> str:
    """The file holds the worker's process id, and its time is the worker's pulse."""
    return os.path.join(home, "worker.lock")


def claim_worker_lock(home: str) -> int | None:
    """The descriptor of the lock that a home's one worker holds, or None if it is taken."""
    import fcntl

    os.makedirs(home, 0o700, exist_ok=True)
    opened = os.open(lock_path(home), os.O_RDWR | os.O_CREAT, 0o600)
    # With stdout closed it would be descriptor 1, which the worker's own stdout replaces.
    lock = fcntl.fcntl(opened, fcntl.F_DUPFD_CLOEXEC, 3)
    os.close(opened)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(lock)
        return None
    os.ftruncate(lock, 0)  # The last worker's process id may be another program's by now.
    return lock


def start_worker(home: str) -> bool:
    """False if there is one already. It inherits the lock, so there is no moment when a second could start."""
    lock = claim_worker_lock(home)
    if lock is None:
        return False
    try:
        sign_lock(lock, _spawn_worker(home, lock))
    finally:
        os.close(lock)
    return True


def sign_lock(lock: int, pid: int) -> None:
    """Name the process to kill, should it ever hang."""
    os.write(lock, str(pid).encode())


def kill_worker(home: str) -> None:
    """For one whose lock is held. Its children leave when they find it gone."""
    import signal
    from contextlib import suppress

    with suppress(OSError, ValueError), open(lock_path(home)) as lock:
        if (found := int(lock.read())) > 1:
            os.kill(found, signal.SIGKILL)


def spawn(home: str, module: str, *arguments: str, keep: tuple[int, ...] = (), detach: bool = True) -> "Popen[bytes]":
    """Run one of our modules, with none of this process's pipes."""
    import subprocess

    return subprocess.Popen(
        [*PYTHON, "-m", module, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=os.path.abspath(os.sep),
        env=_environment(home),
        pass_fds=keep,
        start_new_session=detach,
    )


def _spawn_worker(home: str, lock: int) -> int:
    """As `spawn` does it, but without `subprocess`, whose import would double the time of the hook that asks."""
    try:
        others = {int(name) for name in os.listdir("/dev/fd")} - {0, 1, 2, lock}
        os.set_inheritable(lock, True)
        return os.posix_spawn(
            PYTHON[0],
            [*PYTHON, "-m", WORKER, str(lock)],
            _environment(home),
            file_actions=[
                *((os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in range(3)),
                *((os.POSIX_SPAWN_CLOSE, other) for other in others if os.path.exists(f"/dev/fd/{other}")),
            ],
            setsid=True,
        )
    except (OSError, NotImplementedError):  # Not every system lists descriptors, or starts a session this way.
        return spawn(home, WORKER, str(lock), keep=(lock,)).pid


def _environment(home: str) -> dict[str, str]:
    return os.environ | {"DORMOUSE_HOME": home} | ONE_CORE | _ONE_HEAP
