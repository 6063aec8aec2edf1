"""The process that ran a hook. Most hosts say nowhere but in their command line that they run headless."""

import os
import sys

from dormouse.lean.hints import Mapping
from dormouse.lean.records import frozen, replace

_SHELLS: tuple[str, ...] = ("sh", "bash", "dash", "ash", "zsh", "ksh", "fish")
_MOST_SHELLS = 3
if sys.platform == "win32":  # A virtual environment's Python, and Git's bash, each start the real one.
    _SHELLS += ("cmd", "powershell", "pwsh", "python")
    _MOST_SHELLS += 2
_PS_SECONDS = 1
_PROC = "/proc"


@frozen
class Process:
    parent: int
    program: str
    words: tuple[str, ...]  # `ps` gives a quoted argument as several.
    has_terminal: bool | None  # Windows does not tell.

    def runs(self, *subcommands: str) -> bool:
        """Only options, and their values, come before a subcommand."""
        for before, word in zip(("", *self.words), self.words, strict=False):
            if word in subcommands or not (word.startswith("-") or before.startswith("-")):
                return word in subcommands
        return False

    def first_of(self, *wanted: str) -> str:
        """Whichever of these comes first in its command line, where a prompt's words may follow."""
        return next((name for word in self.words if (name := word.partition("=")[0]) in wanted), "")


def host_process(environ: Mapping[str, str], *names: str) -> Process | None:
    """The hook's nearest ancestor that is no shell, if it is a program or a package of one of these names."""
    pid = environ.get("PPID", "")
    process = _described(int(pid)) if pid.isdecimal() else None
    for _ in range(_MOST_SHELLS):
        if process and os.path.basename(process.program) in _SHELLS:
            process = _described(process.parent)
    if process is None:
        return None
    if os.path.basename(process.program) in ("node", "nodejs", "bun"):
        script = next((word for word in process.words if not word.startswith("-")), "")
        process = replace(process, program=script, words=process.words[(*process.words, "").index(script) + 1 :])
    is_inside = process.program.endswith("/index.js") and any(f"/{name}/" in process.program for name in names)
    return process if is_inside or os.path.basename(process.program).partition(".")[0] in names else None


def _described(pid: int) -> Process | None:
    try:
        if sys.platform == "win32":
            from dormouse.hosts import windows

            program, *words = windows.words_of(pid)
            return Process(windows.parent_of(pid), program.lower().removesuffix(".exe"), tuple(words), None)
        return _from_proc(f"{_PROC}/{pid}") if os.path.isdir(f"{_PROC}/self") else _from_ps(pid)
    except (OSError, ValueError, IndexError):
        return None


def _from_proc(folder: str) -> Process:
    with open(f"{folder}/cmdline", "rb") as command, open(f"{folder}/stat", "rb") as status:
        parent, line = status.read().rpartition(b")")[2].split()[1], os.fsdecode(command.read())
    has_terminal = all(os.readlink(f"{folder}/fd/{stream}").startswith(("/dev/pts/", "/dev/tty")) for stream in "01")
    program, *words = line.rstrip("\0").split("\0")
    return Process(int(parent), program, tuple(words), has_terminal)


def _from_ps(pid: int) -> Process | None:
    import subprocess

    command = ["/bin/ps", "-ww", "-o", "ppid=", "-o", "tty=", "-o", "args=", "-p", str(pid)]
    try:
        listed = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PS_SECONDS).stdout
    except subprocess.TimeoutExpired:
        return None
    parent, terminal, program, *words = os.fsdecode(listed).split()
    return Process(int(parent), program, tuple(words), not terminal.startswith("?"))
