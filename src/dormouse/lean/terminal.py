"""What the terminal can show, without `shutil` or `click`."""

import os
import sys


def columns() -> int:
    """As `shutil.get_terminal_size` finds them, or 0 if the output goes to no terminal."""
    if not (sys.stdout and sys.stdout.isatty()):
        return 0
    if (named := os.environ.get("COLUMNS", "").strip()).isdecimal() and int(named):
        return int(named)
    try:
        return os.get_terminal_size(1).columns or 80
    except OSError:
        return 80


def refuses_colour() -> bool:
    return bool(os.environ.get("NO_COLOR")) or os.environ.get("TERM") == "dumb"
