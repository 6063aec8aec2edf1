"""Importing an instruction file, and keeping its memories in step with it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dormouse.api.adopting import ACTOR, Adopter
from dormouse.api.workspace import Workspace
from dormouse.api.writing import kind_of
from dormouse.capture.documents import text_of
from dormouse.hosts import instructions
from dormouse.hosts.memories.note import Note
from dormouse.language.words import storable
from dormouse.librarian.desk import Desk, desk, series
from dormouse.model.errors import InputError
from dormouse.model.journal import Origin, Place
from dormouse.model.memory import LIVE, Kind, Memory, State
from dormouse.project.places import locate, relative
from dormouse.redact import DEFAULT_EXCLUDES, is_excluded, redact
from dormouse.store.memories import source_cue

MOST_STATEMENTS = 500
_STANDING = 0.8  # A confidence above what a briefing asks for.
_USERS_OWN = re.compile(r"~/(?:\.claude|\.codex|\.copilot|\.cursor|\.gemini|\.config/opencode)/(?:[^/]+|rules/.+)")


class Instructor:
    def __init__(self, space: Workspace, adopter: Adopter) -> None:
        self._space, self._adopter = space, adopter

    def read(self, path: Path) -> None:
        """Reading a changed file again retires what it no longer says."""
        is_agents, agent = instructions.is_agents_own(path), instructions.agent_of(path)
        place, source = self._place_of(path, is_agents)
        origin, at, stated = Origin.AGENT if is_agents else Origin.USER, path.stat().st_mtime, set[str]()
        with series():
            for each in self._statements(path, place, is_agents):
                kind = Kind.FACT if is_agents else kind_of(self._space, each.text, is_instruction=True)
                note = Note(agent, source, each.text, kind, at)
                with desk(self._space.store, ACTOR) as batch:
                    for event, _ in self._adopter.witnessed(note, place, origin):
                        memory = _as_stated(self._adopter.memory(note, event, place), each, source)
                        stated.add(self._take_statement(batch, memory, place))
            if self._space.settings_for(place).capture:
                self._retire(source, place, stated)
        self._adopter.embed()

    def _take_statement(self, batch: Desk, memory: Memory, place: Place) -> str:
        """The id of the memory that holds it. One that was retired with its words returns with them."""
        known = self._space.store.memories.get(memory.id)
        if known and known.state is State.SUPERSEDED and not known.rival and not known.cues.sources:
            return batch.put(
                replace(known, state=State.ACTIVE, until=None, cues=memory.cues), "its file says it again"
            ).id
        return known.id if known else self._adopter.learn(batch, memory, place)

    def _retire(self, source: str, place: Place, stated: set[str]) -> None:
        """What something else bears out, or the user has pinned or guarded, stays."""
        store = self._space.store
        with desk(store, ACTOR) as batch:
            for memory in store.memories.cued(store.projects.find(place), [source_cue(source)], -1):
                if memory.id not in stated and memory.state in LIVE:
                    rest = tuple(other for other in memory.cues.sources if other != source)
                    stays = rest or memory.pinned or memory.guards or len(memory.evidence) > len(memory.cues.sources)
                    left = replace(memory, cues=replace(memory.cues, sources=rest))
                    gone = replace(left, state=State.SUPERSEDED, until=batch.now)
                    batch.put(left if stays else gone, "its file no longer says it")

    def _statements(self, path: Path, place: Place, is_agents: bool) -> Sequence[instructions.Statement]:
        """The whole file is redacted first, since a secret may span its paragraphs."""
        if is_excluded(str(path), (*DEFAULT_EXCLUDES, *self._space.settings_for(place).exclude)):
            raise InputError(f"{path} is excluded.")
        try:
            found = instructions.statements(redact(storable(text_of(str(path)))), are_paragraphs_one=is_agents)
        except InputError as error:
            raise InputError(f"{path} was not read: {error}.") from error
        if len(found) > MOST_STATEMENTS:
            raise InputError(
                f"{path} has {len(found):,} statements, and the limit is {MOST_STATEMENTS}. Ingest it instead."
            )
        return found

    def _place_of(self, path: Path, is_agents: bool) -> tuple[Place, str]:
        """The project that a file is for, and the name by which hosts know the file."""
        at_home = f"~/{path.relative_to(Path.home()).as_posix()}" if path.is_relative_to(Path.home()) else str(path)
        if is_agents or _USERS_OWN.fullmatch(at_home):
            folder = instructions.project_of_memory(path) if is_agents else ""
            return locate(folder) if folder else self._space.place, storable(at_home)
        found = locate(str(path.parent))
        place = found if found.birthmark else self._space.place
        return place, storable(relative(str(path), place.root, place))


def _as_stated(memory: Memory, statement: instructions.Statement, source: str) -> Memory:
    is_nested = "/" in source and not source.startswith((".", "~", "/"))
    is_standing = statement.is_standing and memory.kind is Kind.RULE and not is_nested
    situations = (statement.heading,) if statement.heading else ()
    return replace(
        memory,
        project=None if _USERS_OWN.fullmatch(source) else memory.project,
        cues=replace(memory.cues, situations=situations, sources=(source,)),
        confidence=_STANDING if is_standing else memory.confidence,
    )
