"""The README's one command, and the other ways to install."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import Repository, eventually
from processes import RULE, context, event, hook, logged_faults, prompt
from real.installs import REPOSITORY, TOOLS, environment_with, from_conda_forge, install

pytestmark = pytest.mark.real
NEWEST_PYTHON = "3.15"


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


@pytest.mark.parametrize("version", ["3.11", "3.14", NEWEST_PYTHON])
def test_a_wheel_does_the_main_job_and_its_hooks_survive_an_upgrade_from_git(
    version, repo, tmp_path, with_model, monkeypatch
):
    """Every dependency must come as a wheel, so no compiler is needed."""
    clone, folder = Repository.create(tmp_path / "clone"), tmp_path / "environment"
    copy_of_the_checkout(clone.root)
    monkeypatch.setenv("UV_CACHE_DIR", str(TOOLS / "uv"))
    output_of(Path(sys.executable).with_name("uv"), "build", "--wheel", "--out-dir", tmp_path, clone.root)
    is_ours = sys.version.startswith(f"{version}.")
    python = sys.executable if is_ours else from_conda_forge(f"python{version}", f"python={version}") / "bin/python"
    environment_with(folder, python, "--only-binary", ":all:", *tmp_path.glob("*.whl"))
    assert not [name for name in ("torch", "psycopg", "boto3", "openai") if list(folder.glob(f"lib/*/*/{name}"))]
    program = folder / "bin" / "dormouse"
    monkeypatch.delenv("DORMOUSE_WORKER")
    output_of(program, "init", "--yes", "claude-code")
    settings = json.loads((Path.home() / ".claude/settings.json").read_text())
    written = ("sh", "-c", settings["hooks"]["SessionStart"][0]["hooks"][0]["command"])
    try:
        for payload in (prompt(RULE), prompt("My dog was sick all night."), event("SessionEnd")):
            hook(payload, written)
        eventually(lambda: "pnpm" in output_of(program, "list"))
        if version == NEWEST_PYTHON:
            assert "no ONNX Runtime" in output_of(program, "doctor")
        query = "dogs" if version == NEWEST_PYTHON else "ill puppy"
        eventually(lambda: "My dog" in output_of(program, "search", query))

        source = clone.root / "src/dormouse/__init__.py"
        clone.commit({source: re.sub(r'__version__ = ".*"', '__version__ = "99.0"', source.read_text())})
        environment_with(folder, python, f"git+{clone.root.as_uri()}")

        assert output_of(program, "--version") == "dormouse 99.0\n"
        assert "pnpm" in context(hook(event("SessionStart", "two"), written))
        assert "was stored and found" in output_of(program, "doctor")
    finally:
        output_of(program, "worker", "stop")
    assert logged_faults() == []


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
