"""Installs packages at their locked versions in a virtual environment, on the best Python that can be had.

    environment.py FOLDER ARGUMENT...    The arguments go to `uv pip install`, which runs in the checkout.

PYTHON chooses the interpreter. This script itself needs only Python 3.8.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

CHECKOUT = Path(__file__).resolve().parents[1]
IS_WINDOWS = os.name == "nt"
# These are relative, since uv cuts such paths at a space.
LOCKED = ("--constraint", "requirements.lock")
WITHOUT_ONNX = ("--override", "scripts/without-onnx.txt")
FETCHED = "3.13"  # The newest with an ONNX Runtime for every Mac.
_PROBE = """
import runpy, sys
assert sys.version_info >= (3, 11)
print(ascii((sys.base_prefix, sys.version_info[:2])))
try:
    print(runpy.run_path(sys.argv[1])["shortcoming"]())
except ImportError:
    print("has no sqlite3 module")
"""


@dataclass(frozen=True)
class Python:
    path: str
    origin: str = ""  # The same for an interpreter and its environments.
    shortcoming: str = "is not Python 3.11 or later"

    @classmethod
    def at(cls, path: str | Path) -> Python:
        said = output_of(path, "-I", "-c", _PROBE, CHECKOUT / "src/dormouse/store/sqlite/library.py")
        origin, _, shortcoming = said.partition("\n")
        return cls(str(path), origin, shortcoming) if origin else cls(str(path))


def install(folder: Path, *arguments: str) -> None:
    """An environment that is there stays, unless PYTHON names another or a better one is to be had."""
    present, named = Python.at(program(folder, "python")), _named_python()
    with tempfile.TemporaryDirectory() as scratch:
        uv = _uv(folder, Path(scratch))
        python, is_complete = (named, False) if named else _best_python(uv, present)
        if not is_complete and not _has_wheels(uv, python, "onnxruntime"):
            say(f"There is no ONNX Runtime for {python.path}, so Dormouse will search by keyword only.")
            arguments += WITHOUT_ONNX
        inside = ("pip", "install", "--quiet", "--python", present.path, "--compile-bytecode", *LOCKED, *arguments)
        if python.origin == present.origin:
            return _run(uv, *inside)
        with _replacing(folder):
            _run(uv, "venv", "--quiet", "--no-project", "--python", python.path, folder)
            _run(uv, *inside)


def program(folder: Path, name: str) -> Path:
    return folder / "Scripts" / f"{name}.exe" if IS_WINDOWS else folder / "bin" / name


def output_of(*command: str | Path) -> str:
    """Nothing if it fails."""
    try:
        done = subprocess.run(list(map(str, command)), stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        return ""
    return "" if done.returncode else os.fsdecode(done.stdout).replace("\r\n", "\n").strip()


def say(words: str) -> None:
    print(words, file=sys.stderr, flush=True)


def fail(words: str) -> NoReturn:
    sys.exit(f"Error: {words}")


def _run(*command: str | Path) -> None:
    """It has said what went wrong."""
    if status := subprocess.call(list(map(str, command)), cwd=CHECKOUT):
        sys.exit(status)


def _named_python() -> Python | None:
    if not (name := os.environ.get("PYTHON")):
        return None
    python = Python.at(os.path.abspath(shutil.which(name) or name))
    if python.shortcoming:
        fail(f"{name} {python.shortcoming}. Unset PYTHON, and one will be found or fetched.")
    return python


def _best_python(uv: str, present: Python) -> tuple[Python, bool]:
    """The first for which every dependency has a wheel, or else the first that is fit. And whether it has them."""
    seen: dict[str, Python] = {}
    for python in _pythons(uv, present):
        if python.origin and seen.setdefault(python.origin, python) is python:
            if python.shortcoming:
                say(f"Passing over {python.path}, which {python.shortcoming}.")
            elif _has_wheels(uv, python, "--requirement", "pyproject.toml", "onnxruntime"):
                return python, True
    for python in seen.values():
        if not python.shortcoming:
            return python, False
    fail(
        "This system has no Python that Dormouse can use, and uv could not fetch one. "
        f"Install Python {FETCHED} from https://www.python.org or conda-forge, and try again."
    )


def _pythons(uv: str, present: Python) -> Iterator[Python]:
    """In order of preference. Only the last is downloaded, and only when it is asked for."""
    find = (uv, "python", "find", "--system", "--no-project")
    yield present
    yield Python.at(sys.executable)
    for version in ("3.14", "3.13", "3.12", "3.11", "3.15"):
        yield Python.at(output_of(*find, version))
    find_own = (*find, "--python-preference", "only-managed", FETCHED)
    if not output_of(*find_own):
        say(f"No Python here runs all of Dormouse, so uv is fetching its own {FETCHED}.")
        unlisted = {"UV_PYTHON_INSTALL_BIN": "0", "UV_PYTHON_INSTALL_REGISTRY": "0"}  # The user's `python` stays.
        subprocess.call([uv, "python", "install", FETCHED], env={**os.environ, **unlisted})
    yield Python.at(output_of(*find_own))


def _has_wheels(uv: str, python: Python, *requirements: str) -> bool:
    with tempfile.TemporaryDirectory() as empty:
        trial = ("--dry-run", "--only-binary", ":all:", "--python", python.path, "--target", empty)
        done = subprocess.run([uv, "pip", "install", *trial, *LOCKED, *requirements], cwd=CHECKOUT, capture_output=True)
    if (
        done.returncode and b"No solution found" not in done.stderr
    ):  # A network that is down is no reason to do without.
        sys.exit(done.stderr.decode(errors="replace").strip())
    return not done.returncode


@contextmanager
def _replacing(folder: Path) -> Iterator[None]:
    """If the block fails, the folder is as it was."""
    former = folder.with_name(f"{folder.name}.former")
    if folder.exists():
        shutil.rmtree(former, ignore_errors=True)
        folder.rename(former)
    try:
        yield
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        if former.exists():
            former.rename(folder)
        raise
    shutil.rmtree(former, ignore_errors=True)


def _uv(folder: Path, scratch: Path) -> str:
    """The user's own, or else the locked version. One that lies in the folder is copied, since the folder may move."""
    if (own := shutil.which("uv")) and output_of(own, "--version"):
        own = os.path.abspath(own)
        return str(shutil.copy(own, scratch)) if folder.resolve() in Path(own).resolve().parents else own
    pip, wanted = _pip(scratch / "pip"), scratch / "uv.txt"
    wanted.write_text(re.findall(r"(?m)^uv==(?:.*\\\n)*.*", (CHECKOUT / "requirements.lock").read_text())[0])
    os.environ.update(PIP_ROOT_USER_ACTION="ignore", PIP_USER="0", PIP_REQUIRE_VIRTUALENV="0")
    _run(*pip, "install", "--quiet", "--disable-pip-version-check", "--target", scratch / "uv", "-r", wanted)
    # uv does not read pip's settings, and a mirror may be the only registry within reach.
    if mirror := os.environ.get("PIP_INDEX_URL") or output_of(*pip, "config", "get", "global.index-url"):
        os.environ.setdefault("UV_DEFAULT_INDEX", mirror)
    return str(next(scratch.glob("uv/*/uv.exe" if IS_WINDOWS else "uv/bin/uv")))


def _pip(spare: Path) -> tuple[str, ...]:
    pip = (sys.executable, "-m", "pip")
    if not output_of(*pip, "--version"):
        output_of(sys.executable, "-m", "venv", spare)
        pip = (str(program(spare, "python")), "-m", "pip")
        if not output_of(*pip, "--version"):
            fail(
                "This Python has no pip. Install uv from https://docs.astral.sh/uv/ or, "
                "on Debian and Ubuntu, run `sudo apt install python3-venv` and try again."
            )
    return pip


if __name__ == "__main__":
    install(Path(sys.argv[1]).absolute(), *sys.argv[2:])
