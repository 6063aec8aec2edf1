"""Installs that are slow to make, and so are shared by the whole run."""

from collections.abc import Iterator
from pathlib import Path

import pytest
from real.desks import Desk, furnish
from real.installs import Tool, install, pinned


@pytest.fixture(scope="session")
def claude_program() -> Path:
    return pinned("claude")


@pytest.fixture(scope="session")
def installed(tmp_path_factory: pytest.TempPathFactory) -> Tool:
    """A test that harms its install makes its own."""
    return install(tmp_path_factory.mktemp("installed"), "--dry-run")


@pytest.fixture
def desk(tmp_path: Path, claude_program: Path, installed: Tool, model_cache: Path) -> Iterator[Desk]:
    desk = Desk(furnish(tmp_path, claude_program, model_cache), installed)
    yield desk
    desk.dormouse("worker", "stop")
