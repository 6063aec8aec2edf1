"""Windows' own CPython, with the Windows wheels of the lock, under Wine and off the network.

    PYTHONPATH=tests python -m real.wine -m pytest -m 'not real' tests/worker

runs that Python on this checkout. Its `git` is this machine's: see `wine_git.py`.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock
from real.installs import REPOSITORY, TOOLS, from_conda_forge

VERSION = "3.12"
_LOCK = REPOSITORY / "requirements.lock"
_OFFLINE = ("unshare", "-n" if os.geteuid() == 0 else "-rn")
# Python and Windows' sockets need `lo`. The server makes every socket, so only its namespace matters.
_SERVE = "import os, real.offline as o; o.bring_loopback_up(); os.execlp('wineserver', 'wineserver', '-p')"
# No offer to install .NET or a browser, and no debugger. NumPy needs the real C runtime, which conda's Python has.
_LIBRARIES = "mscoree,mshtml,winedbg.exe,winemenubuilder.exe=;ucrtbase=n,b"
# Rust's standard library takes random bytes from this, which Wine 8 lacks.
_RANDOM = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"


def windows_path(path: Path | str) -> str:
    """Wine's drive Z is this machine's root."""
    return "Z:" + str(path).replace("/", "\\")


@dataclass(frozen=True)
class Windows:
    """One machine. `python` is a virtual environment's, so it is a launcher that starts the real one."""

    folder: Path

    @property
    def python(self) -> str:
        return windows_path(self.folder / "venv" / "Scripts" / "python.exe")

    @property
    def variables(self) -> dict[str, str]:
        wine = {"WINEPREFIX": str(self.folder / "prefix"), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": _LIBRARIES}
        return wine | {"HOME": str(self.folder), "PATH": os.defpath, "LANG": "C.UTF-8"}

    def command(self, *words: object) -> list[str]:
        """A Windows command line, to be run with `variables`."""
        return [*_OFFLINE, "wine", *map(str, words)]

    def run(self, *words: object, stdin=b"", env=None, cwd=None, timeout=300) -> subprocess.CompletedProcess[bytes]:
        """Its output goes to files, since Wine's own processes would keep a pipe open."""
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
            options = {"env": self.variables | (env or {}), "cwd": cwd or self.folder, "timeout": timeout}
            done = subprocess.run(self.command(*words), input=stdin, stdout=out, stderr=errors, **options)
            out.seek(0), errors.seek(0)
            return subprocess.CompletedProcess(words, done.returncode, out.read(), errors.read())


@contextmanager
def booted(folder: Path) -> Iterator[Windows]:
    """Every process of it ends with the block. The folder takes 700 MB, and starts quicker a second time."""
    _require_wine()
    windows, prefix = Windows(folder), folder / "prefix"
    prefix.mkdir(parents=True, exist_ok=True)
    _make_environment(folder / "venv")
    quiet = {"env": windows.variables, "stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    subprocess.run([*_OFFLINE, sys.executable, "-c", _SERVE], cwd=REPOSITORY / "tests", check=True, **quiet)
    try:
        if not (library := prefix / "drive_c/windows/system32/bcryptprimitives.dll").exists():
            done = windows.run("winecfg", "-v", "win10")
            assert done.returncode == 0, done.stderr
            (exports := folder / "random.def").write_text(_RANDOM)
            subprocess.run(["ld", "-m", "i386pep", "--shared", "-e", "0", "-o", library, exports], check=True)
        windows.run("cmd", "/c", "exit")  # Wine's services start now, so that they hold no caller's pipe.
        yield windows
    finally:
        subprocess.run(["wineserver", "-k"], **quiet)


def _require_wine() -> None:
    """The system's. CI installs Debian's."""
    TOOLS.mkdir(exist_ok=True)
    with FileLock(TOOLS / "wine.lock"):
        if not shutil.which("wine") and os.environ.get("CI"):
            for step in (["update"], ["install", "--yes", "--no-install-recommends", "wine", "wine64", "binutils"]):
                subprocess.run(["apt-get", "-qq", *step], check=True, capture_output=True, timeout=900)
    if not shutil.which("wine"):
        pytest.skip("Running Python for Windows needs wine.")


def base_python() -> Path:
    """The folder of `python.exe`."""
    folder = from_conda_forge(f"windows-python{VERSION}", "--platform", "win-64", f"python={VERSION}")
    (folder / "DLLs" / "_wmi.pyd").unlink(missing_ok=True)  # It crashes Wine 8, and `platform` does without it.
    return folder


def wheels() -> Path:
    """All that the lock names, which is installed once and kept between runs."""
    folder = TOOLS / f"windows-wheels-{VERSION}-{hashlib.sha256(_LOCK.read_bytes()).hexdigest()[:8]}"
    with FileLock(folder.with_name(f"{folder.name}.lock")):
        if not (folder / "installed").exists():
            target = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", VERSION, "--target", folder]
            command = [Path(sys.executable).with_name("uv"), "pip", "install", "-q", *target, "-r", _LOCK]
            subprocess.run(command, env=os.environ | {"UV_CACHE_DIR": str(TOOLS / "uv")}, check=True, timeout=900)
            (folder / "installed").touch()
    return folder


def _make_environment(folder: Path) -> None:
    """As `python -m venv` makes one, with this checkout installed as editable."""
    base, packages = base_python(), folder / "Lib" / "site-packages"
    packages.mkdir(parents=True, exist_ok=True)
    shutil.copytree(base / "Lib/venv/scripts/nt", folder / "Scripts", dirs_exist_ok=True)
    (folder / "pyvenv.cfg").write_text(f"home = {windows_path(base)}\ninclude-system-site-packages = false\n")
    shutil.copy(Path(__file__).with_name("wine_git.py"), packages)
    lines = [windows_path(REPOSITORY / "src"), f"import site; site.addsitedir({windows_path(wheels())!r})"]
    (packages / "dormouse.pth").write_text("\n".join([*lines, "import wine_git", ""]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, booted(Path(scratch)) as machine:
        line = machine.command(machine.python, *sys.argv[1:])
        sys.exit(subprocess.run(line, env=machine.variables).returncode)
