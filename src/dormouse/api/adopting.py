"""Taking in what is distilled already: other tools' notes, and the statements of instruction files."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from dormouse.api import anchoring
from dormouse.api.workspace import Workspace
from dormouse.api.writing import kind_of, make_findable
from dormouse.capture.documents import text_of
from dormouse.capture.intake import Intake, Report
from dormouse.hosts import instructions
from dormouse.hosts.contract import Sighting
from dormouse.hosts.memories.note import Note
from dormouse.language.words import shorten, storable
from dormouse.librarian.desk import Desk, desk, series
from dormouse.librarian.learning import Proposal, learn
from dormouse.model.errors import InputError, ModelError
from dormouse.model.ids import derive_id
from dormouse.model.journal import Event, EventType, Origin, Place
from dormouse.model.memory import LIVE, Cues, Kind, Memory, State
from dormouse.project.places import locate, relative
from dormouse.redact import DEFAULT_EXCLUDES, is_excluded, redact
from dormouse.search.embedding import embed_memories
from dormouse.sleep.drafting import anchors_on_disk
from dormouse.store.memories import source_cue

ACTOR = "import"
MOST_STATEMENTS = 500
_AT_ONCE = 20  # In one transaction.
_LONGEST = 600
_BY_CUE, _STANDING = 0.55, 0.8  # Confidences, on either side of what a briefing asks for.
_USERS_FOLDERS = tuple(
    f"~/{name}/" for name in (".claude", ".codex", ".copilot", ".cursor", ".gemini", ".config/opencode")
)


class Adopter:
    def __init__(self, space: Workspace, intake: Intake, report: Report) -> None:
        self._space, self._intake, self._report = space, intake, report
        self._made: list[Memory] = []

    def notes(self, notes: Iterable[Note], path: Path) -> None:
        """They are attributed to the tool. Whatever they say of the user, they make no rule."""
        listed, changed_at = list(notes), path.stat().st_mtime
        places = self._places({note.project for note in listed})
        for name in (storable(note.project) for note in listed if note.project not in places):
            self._report.elsewhere[name] = self._report.elsewhere.get(name, 0) + 1
        placed = (replace(note, at=note.at or changed_at) for note in listed if note.project in places)
        with series():
            while some := list(islice(placed, _AT_ONCE)):
                with desk(self._space.store, ACTOR) as batch:
                    for note in some:
                        self._take_note(batch, note, places[note.project])
                self._embed()

    def rules(self, path: Path) -> None:
        """Reading a changed file again retires what it no longer says."""
        is_agents, agent = instructions.is_agents_own(path), instructions.agent_of(path)
        place, source = self._place_of(path, is_agents)
        statements = self._statements(path, place, is_agents)
        is_global = source.startswith(_USERS_FOLDERS) and not is_agents
        is_nested = "/" in source and not source.startswith((".", "~", "/"))
        origin, at, stated = Origin.AGENT if is_agents else Origin.USER, path.stat().st_mtime, set[str]()
        with series():
            for each in statements:
                note = Note(agent, source, each.text, Kind.FACT, at)
                kind = kind_of(self._space, each.text) if origin is Origin.USER else Kind.FACT
                with desk(self._space.store, ACTOR) as batch:
                    for event, _ in self._witnessed(note, place, origin):
                        memory = self._memory(replace(note, kind=kind), event, place)
                        memory = replace(
                            memory,
                            project=None if is_global else memory.project,
                            cues=replace(
                                memory.cues, situations=(each.heading,) * bool(each.heading), sources=(source,)
                            ),
                            confidence=_STANDING if each.is_standing and not (is_nested or is_agents) else _BY_CUE,
                        )
                        stated.add(self._take_statement(batch, memory, place, frozenset(stated)))
            if self._space.settings_for(place).capture:
                self._retire(source, place, stated)
        self._embed()

    def finish(self) -> None:
        anchoring.anchor(self._space, [memory for memory in self._made if memory.project == self._space.project])
        make_findable(self._space)

    def _take_note(self, batch: Desk, note: Note, place: Place) -> None:
        for event, is_new in self._witnessed(note, place, Origin.AGENT):
            if note.kind and is_new:
                self._learn(batch, self._memory(note, event, place), place)
        if note.detail.strip() and note.detail not in note.text:
            list(self._witnessed(replace(note, text=note.detail), place, Origin.AGENT))

    def _take_statement(self, batch: Desk, memory: Memory, place: Place, siblings: frozenset[str]) -> str:
        """The id of the memory that holds it. One that was retired with its words returns with them."""
        known = self._space.store.memories.get(memory.id)
        if known and known.state is State.SUPERSEDED and not known.rival and not known.cues.sources:
            return batch.put(
                replace(known, state=State.ACTIVE, until=None, cues=memory.cues), "its file says it again"
            ).id
        return known.id if known else self._learn(batch, memory, place, siblings)

    def _learn(self, batch: Desk, memory: Memory, place: Place, siblings: frozenset[str] = frozenset()) -> str:
        space = self._space
        with suppress(InputError):  # All of it was secret.
            proposal = Proposal(memory, f"imported from {memory.agent}", siblings=siblings)
            held = learn(batch, space.meaning, space.store.projects.find(place), proposal)
            if held.id == memory.id:
                self._made.append(held)
                self._report.memories += 1
            return held.id
        return ""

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

    def _witnessed(self, note: Note, place: Place, origin: Origin) -> Iterator[tuple[Event, bool]]:
        """Its event as stored, and whether that is new. There is none if it is paused, empty or forgotten."""
        store = self._space.store
        raw = Event(f"note:{note.key}", note.at, EventType.DISCOVERY, origin, note.text)
        cleaned = self._intake.cleaned(
            [Sighting("", raw, place.root, place.branch)], note.agent, {}, store.projects.find(place)
        )
        events, before = [event for events in cleaned.sessions.values() for event in events], self._report.events
        self._intake.write(cleaned)
        stored = store.journal.get(event.id for event in events)
        yield from ((event, self._report.events > before) for event in stored if event.text == events[0].text)

    def _memory(self, note: Note, event: Event, place: Place) -> Memory:
        text, excludes = shorten(event.text, _LONGEST), (*DEFAULT_EXCLUDES, *self._space.settings_for(place).exclude)
        anchors = anchors_on_disk(text, place)
        named = (relative(storable(file), place.root, place) for file in note.files[:8])
        files = [
            file for file in named if os.path.isfile(os.path.join(place.root, file)) and not is_excluded(file, excludes)
        ]
        return Memory(
            derive_id("memory", event.id),
            self._space.store.projects.find(place),
            note.kind or Kind.FACT,
            text,
            event.origin,
            (event.id,),
            event.at,
            agent=note.agent,
            cues=Cues(files=tuple(dict.fromkeys((*anchors, *files))), anchors=anchors),
            confidence=_BY_CUE,
        )

    def _embed(self) -> None:
        """So that the next are compared with these by meaning too."""
        if meaning := self._space.meaning:
            with suppress(ModelError):
                embed_memories(self._space.store, meaning.embedder)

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
        if is_agents or at_home.startswith(_USERS_FOLDERS):
            folder = instructions.project_of_memory(path) if is_agents else ""
            return locate(folder) if folder else self._space.place, storable(at_home)
        found = locate(str(path.parent))
        place = found if found.birthmark else self._space.place
        return place, storable(relative(str(path), place.root, place))

    def _places(self, projects: set[str]) -> dict[str, Place]:
        """A path that is on this machine, or a name that this project or just one known project has.

        Notes that all name one unknown project are taken to be this one's, under an earlier name or path.
        """
        here, roots = self._space.place, list(self._space.store.projects.roots().values())
        places = {"": here}
        for project in projects - {""}:
            name = os.path.basename(project.rstrip("/"))
            namesakes = [root for root in roots if os.path.basename(root) == name]
            if os.path.isabs(project) and os.path.isdir(project):
                places[project] = locate(project)
            elif name in map(os.path.basename, (here.root, here.main)) or (len(projects - {""}) == 1 and not namesakes):
                places[project] = here
            elif len(namesakes) == 1:
                places[project] = locate(namesakes[0])
        return places
