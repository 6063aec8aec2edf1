"""Who is being told, and what may be said to them."""

import os

from dormouse.hosts.contract import Host
from dormouse.lean.hints import TYPE_CHECKING
from dormouse.lean.patterns import pattern
from dormouse.lean.records import frozen, replace
from dormouse.model.journal import EventType, Origin, Place, Trigger
from dormouse.model.memory import INCLUDED_BY, RULES, Memory, State, is_within
from dormouse.model.scores import MISLEADING
from dormouse.recall.checkout import Checkout
from dormouse.recall.lines import line
from dormouse.recall.loaded import LoadedFiles
from dormouse.recall.profile import Profile
from dormouse.store import Store
from dormouse.store.memories import overriding_cue
from dormouse.store.schema import IN_CONTEXT

if TYPE_CHECKING:
    from dormouse.similarity.meaning import Meaning

_FOLLOW_INCLUDES = ("claude-code", "gemini")


@frozen
class Audience:
    store: Store
    meaning: "Meaning | None"
    project: str
    place: Place
    checkout: Checkout
    told: frozenset[str] = frozenset()
    names: tuple[str, ...] = ()  # The host's, and a subagent's.
    host: Host | None = None
    profile: Profile | None = None
    folder: str = ""  # Where in the project its shell is.
    loaded: LoadedFiles | None = None

    def may_hear(self, memory: Memory) -> bool:
        """Not twice, nor another agent's or overridden, nor if its code has gone, nor if it misleads unvouched."""
        is_vouched_for = memory.pinned or memory.kind in RULES
        if memory.id in self.told or (memory.weight < MISLEADING and not is_vouched_for):
            return False
        if not self.includes(memory) or self._has_already(memory):
            return False
        if (
            memory.project is None
            and not memory.pinned
            and any(not each.cues.paths for each in self.exceptions(memory))
        ):
            return False
        return self.may_trust(memory)

    def may_trust(self, memory: Memory) -> bool:
        """Unless its file, the profile or the code no longer bears it out."""
        if (memory.is_from_instructions or memory.origin is Origin.DOCUMENT) and self._may_be_misread(memory):
            return False
        if memory.is_in_profile and not (memory.pinned or self._is_still_in_profile(memory)):
            return False
        return not self.checkout.verdict(memory).is_withheld

    def includes(self, memory: Memory) -> bool:
        return not memory.cues.agents or any(name.lower() in memory.cues.agents for name in self.names)

    def line(self, memory: Memory, *, is_brief: bool = False, is_gist: bool = False) -> str:
        remarks = self.checkout.verdict(memory).remarks
        return line(placed(memory), self.place, remarks, is_brief=is_brief, is_gist=is_gist)

    def is_in(self, memory: Memory) -> bool:
        """Whether its shell is in the memory's own folder."""
        return bool(memory.folder) and is_within(self.folder, memory.folder)

    def exceptions(self, memory: Memory) -> list[Memory]:
        """This project's narrower memories that say otherwise."""
        found = self.store.memories.cued(self.project, [overriding_cue(memory.id)], -1)
        return [each for each in found if each.state is State.ACTIVE and self.includes(each) and not each.spans(memory)]

    def _has_already(self, memory: Memory) -> bool:
        """From its own instruction files. What the user has said too outlasts the line that was imported."""
        if self.host and any(map(self._loads, memory.cues.sources)):
            evidence = self.store.journal.get(memory.evidence) if memory.repeats else []
            if all(event.act is EventType.DISCOVERY for event in evidence):
                return True
        return bool(self.host and self.loaded and self.loaded.say(memory, self.store, self.project))

    def _is_still_in_profile(self, memory: Memory) -> bool:
        """The user's edit counts at once."""
        written = self.store.audit.profile_line(memory.id)
        return not (written and self.profile) or self.profile.holds(*written)

    def _may_be_misread(self, memory: Memory) -> bool:
        """Until a writer has read an earlier release's files again. Words that the user gave have full confidence."""
        return not (memory.pinned or memory.confidence == 1 or self.store.database.fact(IN_CONTEXT) == "1")

    def _loads(self, source: str) -> bool:
        """Whether the host reads this instruction file by itself."""
        source, _, includer = source.partition(INCLUDED_BY)
        if includer and self.host and self.host.name in _FOLLOW_INCLUDES and self._loads(includer):
            return self._exists(source)
        if self.host is None or not self._exists(source):
            return False
        instead, usual = self.host.loads_instead
        is_stand_in = instead and pattern(instead).fullmatch(source) and not self._exists(usual)
        return bool(is_stand_in or pattern(self.host.loads).fullmatch(source))

    def _exists(self, source: str) -> bool:
        return os.path.exists(os.path.join(self.place.root, os.path.expanduser(source)))


def placed(memory: Memory) -> Memory:
    """With its folder in front of its words, unless they open with it."""
    if not memory.folder or memory.text.startswith("For `"):
        return memory
    is_named = memory.text.replace("`", "").startswith(tuple(f"In {memory.folder}{end}" for end in ("/,", ",", " ")))
    if is_named and not memory.cues.overrides:
        return memory
    lead = f"In `{memory.folder}/`{', unlike elsewhere' * bool(memory.cues.overrides)}: "
    return replace(memory, text=lead + memory.text, gist=memory.gist and lead + memory.gist)


@frozen
class Told:
    memory: Memory
    trigger: Trigger
    line: str


@frozen
class Injection:
    text: str = ""
    told: tuple[Told, ...] = ()
