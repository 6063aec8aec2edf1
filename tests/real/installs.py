"""Installs the pinned Claude Code, and Dormouse the way a user gets it."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

REPOSITORY = Path(__file__).resolve().parents[2]
CLAUDE_CODE_VERSION = "2.1.358"


@dataclass(frozen=True)
class Tool:
    """An installed Dormouse. Deleting `folder` removes all of it."""

    folder: Path

    @property
    def command(self) -> Path:
        return self.folder / "bin" / "dormouse"


def install_claude_code() -> Path:
    folder = REPOSITORY / ".tools" / f"claude-code-{CLAUDE_CODE_VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    # An interrupted npm leaves the program's name in place, so the name alone proves nothing.
    finished = folder / "installed"
    with FileLock(folder / "install.lock"):
        if not finished.exists():
            package = f"@anthropic-ai/claude-code@{CLAUDE_CODE_VERSION}"
            _run("npm", "install", "--prefix", folder, "--no-audit", "--no-fund", "--save-exact", package)
            finished.touch()
    return folder / "node_modules" / ".bin" / "claude"


def build_wheel(folder: Path) -> Path:
    _uv("build", "--wheel", "--out-dir", folder, REPOSITORY)
    (wheel,) = folder.glob("*.whl")
    return wheel


def install_wheel(wheel: Path, folder: Path) -> Tool:
    places = {"UV_TOOL_DIR": str(folder / "tools"), "UV_TOOL_BIN_DIR": str(folder / "bin")}
    _uv("tool", "install", "--compile-bytecode", "--python", sys.executable, wheel, **places)
    return Tool(folder)


def _uv(*arguments: str | Path, **env: str) -> None:
    _run(Path(sys.executable).with_name("uv"), *arguments, **env)


def _run(*command: str | Path, **env: str) -> None:
    done = subprocess.run(command, env=os.environ | env, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
