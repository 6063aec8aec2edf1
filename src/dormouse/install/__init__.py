"""Connects hosts to Dormouse by editing their settings, and takes the edits out again."""

from dormouse.hosts import HOSTS
from dormouse.install.inspection import Connection, inspect
from dormouse.install.installer import connect, disconnect
from dormouse.install.permissions import allow_reads
from dormouse.install.plans import FileChange
from dormouse.install.sharing import staying
from dormouse.install.skill import add_skill
from dormouse.install.table import history, installed, setup_of, snippet

__all__ = [
    "HOSTS",
    "Connection",
    "FileChange",
    "add_skill",
    "allow_reads",
    "connect",
    "disconnect",
    "history",
    "inspect",
    "installed",
    "setup_of",
    "snippet",
    "staying",
]
