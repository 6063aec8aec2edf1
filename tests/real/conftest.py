"""Installs that are slow to make, and so are shared by the whole run."""

import os
import shutil
from pathlib import Path

import pytest
from real.installs import Tool, install, install_claude_code


@pytest.fixture(scope="session")
def claude_program() -> Path:
    if lacking := [program for program in ("npm", "unshare") if not shutil.which(program)]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"Driving Claude Code needs {' and '.join(lacking)}.")
    return install_claude_code()


@pytest.fixture(scope="session")
def installed(tmp_path_factory: pytest.TempPathFactory) -> Tool:
    """A test that harms its install makes its own."""
    return install(tmp_path_factory.mktemp("installed"), "--dry-run")
