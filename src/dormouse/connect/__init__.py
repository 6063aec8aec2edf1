"""Connects hosts to Dormouse by editing their settings, and takes the edits out again."""

from dormouse.connect.inspection import Connection, inspect
from dormouse.connect.installer import FileChange, connect, disconnect
from dormouse.connect.table import history, installed, snippet, wiring_of
from dormouse.hosts import HOSTS

__all__ = [
    "HOSTS",
    "Connection",
    "FileChange",
    "connect",
    "disconnect",
    "history",
    "inspect",
    "installed",
    "snippet",
    "wiring_of",
]
