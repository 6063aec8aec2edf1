"""The README's one command."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from real.installs import REPOSITORY, install

pytestmark = pytest.mark.real


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def copy_of_the_checkout(folder: Path) -> Path:
    for name in ("src", "scripts"):
        shutil.copytree(REPOSITORY / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "requirements.lock", "README.md", "LICENSE"):
        shutil.copy(REPOSITORY / name, folder)
    return folder


def test_one_command_installs_the_locked_versions_and_connects_and_a_second_run_upgrades(tmp_path: Path) -> None:
    home, checkout = tmp_path / "Ada's home", copy_of_the_checkout(tmp_path / "my clone")
    home.mkdir()
    tool = install(home, "--yes", checkout=checkout)

    assert f"{home}/.local/bin is not on your PATH." in tool.output
    assert "Connected to claude-code." in tool.output
    assert "SessionStart" in json.loads((home / ".claude" / "settings.json").read_text())["hooks"]
    (packages,) = tool.folder.glob("lib/*/site-packages")
    assert list(packages.glob("dormouse/hook/__pycache__/__init__.*.pyc"))
    held = {path.stem.lower().replace("-", "==").replace("_", "-") for path in packages.glob("*.dist-info")}
    locked = set(re.findall(r"^\S+==\S+", (checkout / "requirements.lock").read_text(), re.MULTILINE))
    assert [name.partition("==")[0] for name in held - locked] == ["dormouse-memory"]
    assert not [name for name in held if name.startswith(("pytest", "boto3"))]

    source = checkout / "src" / "dormouse" / "__init__.py"
    source.write_text(re.sub(r'__version__ = ".*"', '__version__ = "99.0"', source.read_text()))
    again = install(home, "--yes", checkout=checkout, PATH=f"{tool.command.parent}{os.pathsep}{os.defpath}")
    shutil.rmtree(checkout)

    assert output_of(tool.command, "--version") == "dormouse 99.0\n"
    assert "it is connected already" in again.output
    assert "not on your PATH" not in again.output


def test_a_python_with_neither_pip_nor_ensurepip_gets_one_sentence_of_advice(tmp_path: Path) -> None:
    output_of(sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare")
    python = tmp_path / "python"
    # As on Debian, where making an environment with pip fails until python3-venv is installed.
    python.write_text(f'#!/bin/sh\n[ "$2" != venv ] && exec "{tmp_path}/bare/bin/python" "$@"\nexit 1\n')
    python.chmod(0o755)

    tool = install(tmp_path, status=1, PYTHON=str(python))

    assert tool.output.endswith("run `sudo apt install python3-venv` and try again.\n")
    assert not tool.folder.exists()


def test_an_unfit_python_is_refused_by_name(tmp_path: Path) -> None:
    assert install(tmp_path, status=1, PYTHON="false").output == "Error: false is not Python 3.11 or later.\n"


def test_the_lock_names_no_registry() -> None:
    assert "://" not in (REPOSITORY / "requirements.lock").read_text()
