"""Hosts that read the same files, and so are connected and disconnected together."""

from collections.abc import Collection
from pathlib import Path

from dormouse.hosts import host_named, partners
from dormouse.install.table import installed, setup_of


def staying(host: str, leaving: Collection[str]) -> list[str]:
    """The installed hosts that read some of its files, and are not being disconnected."""
    return [other for other in partners(host) if other not in leaving and other in installed()]


def needed_files(host: str, project: Path | None, leaving: Collection[str]) -> set[Path]:
    return {path for other in staying(host, leaving) for path in _paths(other, project)}


def telling_files(host: str, project: Path | None) -> set[Path]:
    """Those in which an entry shows that the host is connected. One that it borrows may be there for the lender."""
    paths = _paths(host, project)
    if not (lender := host_named(host).borrows):
        return paths
    return paths - _paths(lender, project) or (paths if host in installed() else set())


def _paths(host: str, project: Path | None) -> set[Path]:
    setup = setup_of(host, project=project)
    return {*(file.path for file in setup.files), setup.skill.path}
