"""Guards: memories that the user has told the pre-tool hook to enforce."""

from dormouse.code.shell import parse, written_paths
from dormouse.language.dates import day_of
from dormouse.model.ids import short
from dormouse.model.journal import FILE_CHANGES, Event, EventType, Trigger
from dormouse.model.memory import Memory
from dormouse.project.places import relative
from dormouse.recall.audience import Audience, Message, Told
from dormouse.recall.wording import inert, wrapped
from dormouse.redact import is_excluded
from dormouse.store.memories import GUARDED

COMMAND, PATH = "command:", "path:"


def objection(audience: Audience, event: Event, cwd: str) -> Message:
    """Why a call must not run, in the user's words. It takes the raw event, since cleaning cuts long commands."""
    if event.act is not EventType.COMMAND_RUN and event.act not in FILE_CHANGES:
        return Message()
    for memory in audience.store.memories.cued(audience.project, [GUARDED], limit=-1):
        if any(_stops(guard, event, cwd, audience) for guard in memory.guards):
            said = f'Stopped by a guard that the user set. On {day_of(memory.since)} they said: "{inert(memory.text)}"'
            lifting = f"Only the user may lift it, with `dormouse guard {short(memory.id)} --off`."
            return Message(wrapped([said, lifting]), (Told(memory, Trigger.GUARD, said),))
    return Message()


def suggested_guards(memory: Memory) -> tuple[str, ...]:
    """What a memory's own words refuse: paths where they look like paths, and otherwise commands."""
    guards = []
    for phrase in memory.rejects:
        first = phrase.split()[0]
        is_path = ("/" in first or "." in first.strip(".")) and not first.startswith("./")
        guards.append(PATH + first if is_path else COMMAND + phrase)
    return tuple(guards)


def _stops(guard: str, event: Event, cwd: str, audience: Audience) -> bool:
    is_command = event.act is EventType.COMMAND_RUN
    if guard.startswith(COMMAND):
        return is_command and any(command.mentions(guard.removeprefix(COMMAND)) for command in parse(event.target))
    paths = written_paths(event.target) if is_command else [event.target]
    return any(is_excluded(relative(path, cwd, audience.place), [guard.removeprefix(PATH)]) for path in paths)
