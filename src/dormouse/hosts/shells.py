"""Hooks' command lines, for the shells that hosts run them in.

Some hosts block the user when a hook fails, as it would once Dormouse is removed or broken. So a line always ends with
0, which is also why no host is given a program to run without a shell. In place of a reply it then prints `{}`, which
every host takes as no opinion.
"""

import os
import re
import shlex
from collections.abc import Sequence

from dormouse.wire.launch import ISOLATED

WINDOWS = os.name == "nt"
HOME_VARIABLE = "DORMOUSE_HOME"

_RUN = "from dormouse.__main__ import run; run()"
_SURVIVE = "import os, sys; sys.excepthook = lambda *_: print({})"
_TAKE_HOME = f"os.environ.update({HOME_VARIABLE}=sys.argv.pop(1))"
_QUOTES = "'\u2018\u2019\u201a\u201b"  # To PowerShell these are all the same.
_UNSAFE = re.compile(rf"([{_QUOTES}]+)|[^\w/.:{_QUOTES}-]+")
_ASSIGNMENT = re.compile(r"\w+=")


def posix_call(python: str, home: str | None, words: Sequence[str]) -> str:
    variables = [f"{HOME_VARIABLE}={shlex.quote(home)}"] if home else []
    return " ".join([*variables, shlex.join([python, *ISOLATED, "-c", _RUN, *words])])


def posix_line(call: str) -> str:
    """Cursor appends its input as a here-document, which without the braces would go to the last command."""
    return f"{{ {call} 2>/dev/null || echo '{{}}'; }}"


def portable_call(python: str, home: str | None, words: Sequence[str]) -> str:
    """It means the same to PowerShell and to sh. They set a variable differently, so the home is an argument."""
    code = "; ".join([_SURVIVE, *([_TAKE_HOME] if home else []), _RUN])
    return " ".join([_portable(python), *ISOLATED, "-c", f"'{code}'", *([_portable(home)] if home else []), *words])


def windows_line(call: str) -> str:
    """For PowerShell 5.1 and 7, and for Git Bash, which Claude Code prefers and which never reaches the trap.

    The call comes first, since Cursor pipes its input into the line.
    """
    return f"{call}; exit 0; trap {{ '{{}}'; continue }}"


def program_of(line: str) -> str:
    """Raises ValueError for an unclosed quote."""
    return next((word for word in shlex.split(line) if word != "{" and not _ASSIGNMENT.match(word)), "")


def shell_for(line: str) -> list[str]:
    """The arguments that run it. Every Windows has this PowerShell."""
    if not WINDOWS:
        return ["/bin/sh", "-c", line]
    folder = os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "WindowsPowerShell", "v1.0")
    return [os.path.join(folder, "powershell.exe"), "-NoProfile", "-NonInteractive", "-Command", line]


def _portable(path: str) -> str:
    """Only what needs quotes gets them: to PowerShell, a word that starts with a quote is text and no program."""
    return _UNSAFE.sub(lambda run: f'"{run[0]}"' if run[1] else f"'{run[0]}'", path.replace(os.sep, "/"))
