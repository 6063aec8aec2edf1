"""What one tool call does, in no host's terms."""

import os

from dormouse.hosts.contract import part_of, parts_of, text_of
from dormouse.hosts.tools import tool_events, unpacked
from dormouse.lean.records import frozen
from dormouse.model.journal import Event, EventType, Origin

_PATHS = ("file_path", "notebook_path", "filePath", "absolute_path", "target_file", "path")
_FOLDERS = ("workdir", "cwd", "dir_path", "directory", "working_directory")
_OLD = ("old_string", "old_str", "oldString", "oldText")
_NEW = ("new_string", "new_str", "newString", "newText", "insert_text", "code", "code_edit")
_CELLS = ("new_source", "newCode")
_CONTENTS = ("content", "file_text", "contents")
# A tool of any origin is known by a word of its name together with the shape of its input.
_SHELL_WORDS = ("shell", "bash", "terminal", "exec", "command", "cmd", "monitor", "process", "stdin")
_EDIT_WORDS = ("edit", "write", "create", "replace", "insert", "patch")
_SEARCHERS = ("grep", "rg", "grep_search", "search_file_content")
_BEGIN, _ADD, _UPDATE, _DELETE = "*** Begin Patch", "*** Add File: ", "*** Update File: ", "*** Delete File: "
_MOVE = "*** Move to: "


@frozen
class Swap:
    """With no `old`, the new text is added at the end."""

    old: str
    new: str
    is_everywhere: bool = False


@frozen
class FileEdit:
    """With neither swaps nor content, all that is known is that the file changes."""

    path: str
    swaps: tuple[Swap, ...] = ()
    content: str | None = None  # The whole of the file, or of the cell.
    cell: str | None = None  # The id of a notebook's cell, which is empty for a new one.
    source: str = ""  # The file that it is moved from.

    @property
    def written(self) -> str:
        return "\n".join(swap.new for swap in self.swaps) if self.content is None else self.content


@frozen
class Action:
    line: str = ""  # For a shell.
    folder: str = ""  # Where the line starts, if the call says.
    edits: tuple[FileEdit, ...] = ()
    reads: tuple[str, ...] = ()


def action_of(tool: str, given: object) -> Action:
    """From a tool's name and input, as any host gives them. A call that no check can be about gives an empty one."""
    given, name = unpacked(given), tool.lower()
    patch = given if isinstance(given, str) else text_of(given, "command", "input", "patch", "patchText")
    if "patch" in name and _BEGIN in patch:
        return Action(edits=patch_edits(patch))
    event = next(iter(tool_events(tool, given, "", at=0)), None)
    path, verb = text_of(given, *_PATHS), text_of(given, "command")
    if event and event.act is EventType.COMMAND_RUN:
        return Action(event.target, text_of(given, *_FOLDERS))
    if name in _SEARCHERS or verb == "view" or (event and event.act in (EventType.FILE_READ, EventType.IMAGE)):
        return Action(reads=tuple(filter(None, [path])))
    if name == "read_many_files":
        paths = part_of(given).get("include") or part_of(given).get("paths")
        return Action(reads=tuple(map(str, paths)) if isinstance(paths, list) else ())
    if name in ("delete", "delete_file"):
        return Action(edits=(FileEdit(path),) * bool(path))
    if (path or parts_of(given, "replacements")) and any(word in name for word in _EDIT_WORDS):
        return Action(edits=_edits(given, path, is_known=bool(event and event.act is not EventType.OTHER)))
    if any(word in name for word in _SHELL_WORDS):
        return Action(text_of(given, "command", "cmd", "input", "chars"), text_of(given, *_FOLDERS))
    return Action()


def recorded_action(event: Event, root: str) -> Action:
    """From an event, which keeps only the ends of a long text, and joins the parts of a patch."""
    text, path = "" if event.failed else event.text, os.path.join(root, os.path.expanduser(event.target))
    match event.act:
        case EventType.COMMAND_RUN:
            return Action(event.target, event.folder)
        case EventType.OTHER if event.origin is Origin.TOOL:
            tool, _, line = event.target.partition(" ")
            return Action(line) if any(word in tool.lower() for word in _SHELL_WORDS) else Action()
        case EventType.FILE_READ | EventType.IMAGE:
            return Action(reads=(path,))
        case EventType.FILE_EDIT if path.endswith(".ipynb"):
            return Action(edits=(FileEdit(path, content=text, cell=""),))
        case EventType.FILE_EDIT:
            return Action(edits=(FileEdit(path, (Swap(event.replaced, text),)),))
        case EventType.FILE_WRITE:
            return Action(edits=(FileEdit(path, content=text),))
    return Action()


def has_acted(event: Event) -> bool:
    """A command that failed has run, but an edit that failed has changed nothing."""
    is_run = event.act is EventType.COMMAND_RUN and not event.is_refused
    return event.origin is Origin.TOOL and (is_run or not event.failed)


def patch_edits(patch: str) -> tuple[FileEdit, ...]:
    """Unlike a patch's events, these keep each hunk's context, by which it is placed in its file."""
    files: list[tuple[str, list[str]]] = []
    for line in patch.replace("\r\n", "\n").split("\n"):
        if line.startswith((_ADD, _UPDATE, _DELETE)):
            files.append((line, []))
        elif files:
            files[-1][1].append(line)
    return tuple(edit for head, lines in files for edit in _patched(head, lines))


def _patched(head: str, lines: list[str]) -> list[FileEdit]:
    path = head.partition(": ")[2].strip()
    if head.startswith(_ADD):
        return [FileEdit(path, content=_side(lines, "+"))]
    hunks: list[list[str]] = [[]]
    for line in lines:
        if line.startswith(("@@", "*** ")):
            hunks.append([])
        else:
            hunks[-1].append(line or " ")
    swaps = tuple(Swap(_side(hunk, " -"), _side(hunk, " +")) for hunk in hunks if "".join(hunk).strip())
    if moved := next((line.removeprefix(_MOVE).strip() for line in lines if line.startswith(_MOVE)), ""):
        return [FileEdit(path), FileEdit(moved, swaps, source=path)]
    return [FileEdit(path, swaps)]


def _side(lines: list[str], signs: str) -> str:
    return "\n".join(line[1:] for line in lines if line and line[0] in signs)


def _edits(given: object, path: str, *, is_known: bool) -> tuple[FileEdit, ...]:
    fields = part_of(given)
    if path.endswith(".ipynb") and not fields.keys().isdisjoint(_CELLS):
        mode = text_of(given, "edit_mode", "editType")
        source = text_of(given, *_CELLS) * (mode != "delete" and text_of(given, "cell_type", "language") != "markdown")
        return (FileEdit(path, content=source, cell=text_of(given, "cell_id", "cellId") * (mode != "insert")),)
    if not fields.keys().isdisjoint(_CONTENTS):
        return (FileEdit(path, content=text_of(given, *_CONTENTS)),)
    swaps: dict[str, list[Swap]] = {path: []} if is_known and path else {}
    for part in parts_of(given, "edits") or parts_of(given, "replacements") or [fields]:
        if not part.keys().isdisjoint((*_OLD, *_NEW)):
            is_all = any(part.get(name) for name in ("replace_all", "replaceAll", "allow_multiple"))
            is_all = is_all or part.get("expected_replacements", 1) != 1
            swap = Swap(text_of(part, *_OLD), text_of(part, *_NEW), is_all)
            swaps.setdefault(text_of(part, *_PATHS) or path, []).append(swap)
    return tuple(FileEdit(each, tuple(found)) for each, found in swaps.items())
