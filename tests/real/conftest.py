"""Installs that are slow to make, and so are shared by the whole run."""

from pathlib import Path

import pytest
from real.installs import Tool, build_wheel, install_claude_code, install_wheel


@pytest.fixture(scope="session")
def claude_program() -> Path:
    return install_claude_code()


@pytest.fixture(scope="session")
def wheel(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return build_wheel(tmp_path_factory.mktemp("wheel"))


@pytest.fixture(scope="session")
def installed(wheel: Path, tmp_path_factory: pytest.TempPathFactory) -> Tool:
    """A test that harms its install makes its own, with `install_wheel`."""
    return install_wheel(wheel, tmp_path_factory.mktemp("installed"))
