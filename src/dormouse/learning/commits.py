"""The commits that an agent made, as its commands show them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from dormouse.learning.outline import Turn
from dormouse.learning.runs import Run
from dormouse.model.journal import Event, EventType
from dormouse.source.shell import Command

_MADE = re.compile(r"(?m)^\[[^\]\n]+ ([0-9a-f]{7,40})\] (.+)$")
_MESSAGE_OPTION = re.compile(r"-[a-z]*m|--message")
_HERE_DOCUMENT = re.compile(r"\$\(cat <<.*\n\s*")


@dataclass(frozen=True, slots=True)
class SessionCommit:
    sha: str  # Empty if git was told to be quiet.
    subject: str
    event: Event


def commits(turns: list[Turn]) -> list[SessionCommit]:
    return commits_among(event for turn in turns for event in turn.actions)


def commits_among(actions: Iterable[Event]) -> list[SessionCommit]:
    """In order. One that was amended is there as it ended up."""
    found: list[SessionCommit] = []
    for run in (Run(event) for event in actions if event.act is EventType.COMMAND_RUN and "commit" in event.target):
        calls = [s.command for s in run.steps if s.command.runs("git commit") and "--dry-run" not in s.command.words]
        made = _MADE.findall(run.event.text) if calls else []
        if not made and run.worked and "nothing to commit" not in run.event.text:
            made = [("", subject) for subject in map(_subject, calls) if subject]
        if made and "--amend" in calls[0].arguments:
            del found[-1:]
        found += [SessionCommit(sha[:7], subject.strip(), run.event) for sha, subject in made]
    return found


def _subject(command: Command) -> str:
    given = zip(command.arguments, command.arguments[1:], strict=False)
    message = next((value for option, value in given if _MESSAGE_OPTION.fullmatch(option)), "")
    subject = _HERE_DOCUMENT.sub("", message, 1).partition("\n")[0]
    return "" if subject.startswith("$") else subject
