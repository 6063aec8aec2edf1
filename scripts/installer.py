"""Installs Dormouse from this checkout, in an environment of its own, and connects it. Run it again to upgrade.

    scripts/install [--yes] [--no-history] [HOST...]    The arguments go to `dormouse init`.

PYTHON chooses the interpreter, and EXTRAS=bedrock,postgres adds those extras.
"""

from __future__ import annotations

import filecmp
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from environment import IS_WINDOWS, fail, install, output_of, program, say

ENVIRONMENT = Path.home() / ".local" / "lib" / "dormouse"
COMMANDS = Path.home() / ".local" / "bin"
EXTRAS = {"bedrock": "boto3", "postgres": "psycopg"}  # Each with the package that shows it to be installed.
_PATH_ADVICE = (
    "Run this in PowerShell, and open a new terminal: [Environment]::SetEnvironmentVariable("
    "'Path', \"$HOME\\.local\\bin;\" + [Environment]::GetEnvironmentVariable('Path', 'User'), 'User')"
    if IS_WINDOWS
    else 'Add this to your shell\'s profile: export PATH="$HOME/.local/bin:$PATH"'
)


def main() -> int:
    command, extras = program(ENVIRONMENT, "dormouse"), ",".join(_extras())
    say(f"Installing Dormouse in {ENVIRONMENT}.")
    output_of(command, "worker", "stop")  # It must not go on with half of the old code and half of the new.
    install(ENVIRONMENT, "--reinstall-package", "dormouse-memory", f".[{extras}]" if extras else ".")
    _link(command, COMMANDS / command.name)
    if COMMANDS not in map(Path, os.get_exec_path()):
        say(f"{COMMANDS} is not on your PATH. {_PATH_ADVICE}")
    return subprocess.call([str(command), "init", *sys.argv[1:]])


def _extras() -> list[str]:
    """An upgrade keeps those that are there."""
    asked = set(os.environ.get("EXTRAS", "").replace(",", " ").split())
    if unknown := asked - set(EXTRAS):
        fail(f"EXTRAS can name {' and '.join(EXTRAS)}, but not {min(unknown)}.")
    packages = "Lib/site-packages" if IS_WINDOWS else "lib/*/site-packages"
    return [extra for extra in EXTRAS if extra in asked or any(ENVIRONMENT.glob(f"{packages}/{EXTRAS[extra]}"))]


def _link(command: Path, link: Path) -> None:
    """On Windows a link needs a privilege, so the launcher is copied. One that is running cannot be replaced."""
    link.parent.mkdir(parents=True, exist_ok=True)
    if not IS_WINDOWS:
        link.unlink(missing_ok=True)
        link.symlink_to(command)
    elif not link.exists() or not filecmp.cmp(command, link, shallow=False):
        shutil.copy(command, link)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it too puts back what was there.
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        fail(f"{error}.{' Close the agents that use Dormouse, and try again.' * IS_WINDOWS}")
