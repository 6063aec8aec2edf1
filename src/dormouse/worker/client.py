"""Asking the worker to do what would need the store and the model.

Imports are most of the cost of a search from the shell, so speed outranks idiom here, as in `wire`.
"""

import _thread
import os
import sys

from dormouse import wire
from dormouse.lean import terminal

_SHELL_PATIENCE = 2.0  # A worker that takes longer than this to say a word hangs, or is still starting.
_DAY = 86400.0


def ask(folder: str, kind: str, *arguments: object, patience: float) -> object:
    """As from that folder, with this process's settings. False if the worker declines, and None if it gives no answer.

    The work may take any time, so long as the worker shows that it lives. It is asked that only after a silence.
    """
    answers, waiting = [], _thread.allocate_lock()
    asker = (folder, wire.overrides(), surroundings())

    def call() -> None:
        try:
            answers.append(wire.call(wire.home_path(), "request", asker, kind, arguments, timeout=_DAY))
        finally:
            waiting.release()

    waiting.acquire()
    _thread.start_new_thread(call, ())
    while not waiting.acquire(timeout=patience) and is_answering(patience):
        pass
    return answers[0] if answers else None


def is_answering(patience: float) -> bool:
    return bool(wire.call(wire.home_path(), "ping", timeout=patience))


def surroundings() -> list[str]:
    """What decides an answer besides the settings: the time zone, where the model lies, and what `~` means."""
    return [os.environ.get("TZ", ""), os.environ.get("XDG_CACHE_HOME", ""), os.path.expanduser("~")]


def print_search(arguments: list[str]) -> bool:
    """Have the worker run `dormouse search`. If it does not, or the command fails, nothing is printed."""
    if os.environ.get("DORMOUSE_WORKER") == "off" or not (sys.stdout and sys.stderr):
        return False
    try:
        if not isinstance(printed := _search(arguments), tuple):
            return False
        _print(*printed)
    except KeyboardInterrupt:  # These two end as they do in any other command.
        sys.exit("\nAborted!")
    except BrokenPipeError:
        os._exit(1)
    except OSError as error:
        from dormouse.model.errors import unusable

        sys.exit(f"Error: {unusable(error)}")
    return True


def _search(arguments: list[str]) -> object:
    try:
        folder = os.getcwd()
    except OSError:
        return None
    columns = terminal.columns()
    has_colour = bool(columns) and not terminal.refuses_colour()
    return ask(folder, "search", arguments, columns, has_colour, patience=_SHELL_PATIENCE)


def _print(output: str, remarks: str) -> None:
    for text, stream in ((output, sys.stdout), (remarks, sys.stderr)):
        stream.reconfigure(errors="replace", encoding=terminal.encoding())  # type: ignore[union-attr]
        if stream.encoding == "ascii" or (os.name == "nt" and stream.isatty()):
            import click  # It mends the one, and makes the other show colours.

            click.echo(text, nl=False, err=stream is sys.stderr)
        else:
            print(text, end="", file=stream, flush=True)
