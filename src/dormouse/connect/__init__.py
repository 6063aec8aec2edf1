"""Connects hosts to Dormouse by editing their settings, and takes the edits out again."""

from dormouse.connect.inspection import Connection, inspect
from dormouse.connect.installer import FileChange, connect, disconnect
from dormouse.connect.table import HOSTS, history

__all__ = ["HOSTS", "Connection", "FileChange", "connect", "disconnect", "history", "inspect"]
