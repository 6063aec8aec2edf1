"""aider's `.aider.chat.history.md`: `#### ` starts the user's lines, `> ` aider's own, and the rest is the model's."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from dormouse.hosts.contract import ImportedEvent
from dormouse.hosts.events import answer_event, as_scripts, prompt_event
from dormouse.hosts.tools import tool_events
from dormouse.model.journal import Event, Origin
from dormouse.text.times import time_of

OPENING = re.compile(r"# aider chat started at (\d.*?)\s*$")
_FILE = ".aider.chat.history.md"
_USER, _AIDER = "####", ">"
_BREAK = "  "  # aider ends each of the user's lines and its own with this, unless an editor has trimmed the file.
_SCRIPTED = re.compile(r"\S*aider\S* (?:.* )?(?:-m|-f|--msg|--message(?:-file)?)[ =]")
_NO_PROMPT = re.compile(r"[/!]|<blank>|.*\? \(Y\)es/\(N\)o")  # A command, or the answer to one of aider's questions.
_MADE_BY_AIDER = ("# Fix any errors below", "# Question: ", "I ran this command:")
_ACTIONS = {"Applied edit to ": ("edit", "file_path"), "Running ": ("shell", "command")}
_THOUGHTS = re.compile(r"<(thinking-content-\w+|think)>.*?</\1>", re.DOTALL)
# A file's name and a fenced block, in either order, is an edit. It may hold the whole of an excluded file.
_EDIT = re.compile(
    r"^(?:[`*]*[^\s`]*[./][^\s`]*\w[`*]*\n+(`{3,}).*|(`{3,}).*\n(?:\S+\n)?(?:<{5,} SEARCH|--- ).*)\n"
    r"(?:.*\n)*?(?:\1|\2|.*\Z)[ \t]*$",
    re.MULTILINE,
)


@dataclass(slots=True)
class _Block:
    origin: Origin  # Of the user, the agent, or aider itself, which is the host.
    lines: list[str] = field(default_factory=list)


def project_of(file: Path) -> Path | None:
    return file.parent if file.name == _FILE else None


def read(lines: Iterable[str], path: Path) -> Iterator[tuple[str, ImportedEvent]]:
    """Only a session's start has a time. A command that asks the model, such as `/ask`, is logged again without it."""
    cwd, session, at, answer, is_scripted = str(project_of(path) or ""), "", path.stat().st_mtime, "", False
    for block in _blocks(lines):
        text, events = "\n".join(block.lines).strip(), list[Event]()
        if block.origin is Origin.HOST and (opening := OPENING.match(block.lines[0])):
            session, at, answer, is_scripted = opening[1], time_of(opening[1], {}, at), "", False
        elif block.origin is Origin.HOST:
            is_scripted |= any(map(_SCRIPTED.match, block.lines))
            events = [event for line in block.lines for event in _actions(line, at)]
        elif block.origin is Origin.AGENT:
            answer = _THOUGHTS.sub("", text)
            events = [answer_event(_EDIT.sub("", answer).strip(), "", at)]
        elif not _NO_PROMPT.match(text) and not _is_handed_on(text, answer):
            events = [prompt_event(text, "", at, is_human=not text.startswith(_MADE_BY_AIDER))]
        for event in as_scripts(events) if is_scripted else events:
            yield "aider", ImportedEvent(session, event, cwd)


def _is_handed_on(prompt: str, answer: str) -> bool:
    """In architect mode one model's answer is the other's prompt, and is logged as if the user had typed it."""
    return prompt.split() == answer.split()


def _actions(line: str, at: float) -> Iterator[Event]:
    for start, (tool, argument) in _ACTIONS.items():
        if line.startswith(start):
            yield from tool_events(tool, {argument: line.removeprefix(start)}, "", at=at)


def _blocks(lines: Iterable[str]) -> Iterator[_Block]:
    block, blanks, ending = _Block(Origin.HOST), 0, None
    is_opening = is_unfinished = False
    for line in lines:
        if not line.strip():
            blanks += 1
            block.lines += [""] * (block.origin is Origin.AGENT)
            continue
        if ending is None and line.startswith(_AIDER):
            ending = _BREAK * line.endswith(_BREAK)
        origin, text = _speaker(line, block.origin, blanks, ending or "")
        if origin is Origin.AGENT and block.origin is Origin.HOST and (is_unfinished or not blanks):
            origin, text = Origin.HOST, f" {line}"  # Only the first line of a long message has the mark.
        if origin is not block.origin or (blanks and origin is not Origin.AGENT) or is_opening:
            yield from [block] * bool(block.lines)
            block = _Block(origin)
        block.lines.append(text)
        blanks, is_opening = 0, bool(OPENING.match(text) and origin is Origin.HOST)
        is_unfinished = origin is Origin.HOST and not is_opening and not line.endswith(ending or "")
    yield from [block] * bool(block.lines)


def _speaker(line: str, before: Origin, blanks: int, ending: str) -> tuple[Origin, str]:
    """A model's markdown has headings and quotations too, so the marks count only as aider itself spaces them."""
    mark, _, rest = line.partition(" ")
    is_in_answer = before is Origin.AGENT
    if OPENING.match(line) and (blanks > 1 or not is_in_answer):
        return Origin.HOST, line
    is_continued = before is Origin.USER and not blanks
    if mark == _USER and (is_continued or (line.endswith(ending) and (blanks > 1 or not is_in_answer))):
        return Origin.USER, rest.rstrip()
    if mark == _AIDER and (not is_in_answer or (blanks and line.endswith(ending))):
        return Origin.HOST, rest.strip()
    return Origin.AGENT, line
