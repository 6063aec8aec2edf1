"""An action taken apart: each command of its line, with where it runs and what it does to files."""

from dormouse.checks.actions import Action, FileEdit, Swap, patch_edits
from dormouse.checks.circumstances import Circumstances
from dormouse.checks.spellings import git_verb
from dormouse.lean.hints import Iterator
from dormouse.lean.records import frozen
from dormouse.model.paths import is_absolute
from dormouse.source.shell import Command, Invocation, invocations

_MOST_PATHS = 500
_NEW_BRANCH = ("-b", "-B", "-c", "-C", "--create", "--orphan")


@frozen
class Deed:
    """Its folder is as the project knows it, and its paths are as they were given."""

    command: Command | None = None
    folder: str = ""
    edits: tuple[FileEdit, ...] = ()
    reads: tuple[str, ...] = ()
    given: str = ""  # Its input, from a heredoc or from the command before it.
    switched: str | None = None  # The branch that the line has gone to by now.
    wrappers: tuple[str, ...] = ()


def deeds_of(action: Action, around: Circumstances) -> Iterator[Deed]:
    if action.edits or action.reads:
        yield Deed(edits=action.edits, reads=action.reads)
    switched: dict[str, str] = {}
    printed = ""
    for each in invocations(action.line, action.folder) if action.line else ():
        command = each.command
        folder = around.known(_folder_of(each) or ".")
        checkout = folder * is_absolute(folder)
        given = each.given or printed
        reads = tuple(each.read[:_MOST_PATHS])
        yield Deed(command, folder, _edits(each, given), reads, given, switched.get(checkout), each.wrappers)
        printed = "" if each.outputs else _printed(each)
        if (branch := _switches_to(command)) is not None:
            switched[checkout] = branch


def _folder_of(invocation: Invocation) -> str:
    words = invocation.command.arguments
    own = words[: len(words) - len(git_verb(invocation.command)[1])] if invocation.command.program == "git" else ()
    return invocation.path_of(own[own.index("-C") + 1]) if "-C" in own[:-1] else invocation.folder


def _printed(invocation: Invocation) -> str:
    command = invocation.command
    if command.program in ("echo", "printf"):
        return " ".join(command.operands).replace("\\n", "\n")
    return invocation.given if command.program == "cat" else ""


def _edits(invocation: Invocation, given: str) -> tuple[FileEdit, ...]:
    command = invocation.command
    if command.program in ("apply_patch", "applypatch"):
        edits = patch_edits(given or "\n".join(command.arguments))
        return tuple(FileEdit(invocation.path_of(e.path), e.swaps, e.content, source=e.source) for e in edits)
    text = given if command.program == "tee" else _printed(invocation)
    paths = [path for path in invocation.written[:_MOST_PATHS] if not path.startswith("/dev/")]
    if not text:
        return tuple(map(FileEdit, paths))
    if invocation.appends or (command.program == "tee" and "-a" in command.arguments):
        return tuple(FileEdit(path, (Swap("", text),)) for path in paths)
    return tuple(FileEdit(path, content=text) for path in paths)


def _switches_to(command: Command) -> str | None:
    """`git checkout NAME` may name a file. One with a dot in it is taken to."""
    verb, words = git_verb(command)
    if verb not in ("checkout", "switch") or "--" in words:
        return None
    named = [word for word in words if word == "-" or not word.startswith("-")]
    if verb == "switch" or any(word in _NEW_BRANCH for word in words):
        return next(iter(named), None)
    return named[0] if len(named) == 1 and "." not in named[0] else None
