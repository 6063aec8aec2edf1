"""Who is being told, and what may be said to them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from dormouse.model.journal import Place, Trigger
from dormouse.model.memory import RULES, Memory
from dormouse.model.scores import MISLEADING
from dormouse.project.anchors import missing
from dormouse.store import Store

if TYPE_CHECKING:
    from dormouse.search.meaning import Meaning


@dataclass(frozen=True, slots=True)
class Audience:
    store: Store
    meaning: "Meaning | None"
    project: str
    place: Place
    told: frozenset[str] = frozenset()

    def may_hear(self, memory: Memory) -> bool:
        """Not twice, not if its code has gone, and not if it keeps misleading, unless the user stands behind it."""
        is_vouched_for = memory.pinned or memory.kind in RULES
        if memory.id in self.told or (memory.weight < MISLEADING and not is_vouched_for):
            return False
        return not missing(memory.cues.anchors, self.place.root)


@dataclass(frozen=True, slots=True)
class Told:
    memory: Memory
    trigger: Trigger
    line: str


@dataclass(frozen=True, slots=True)
class Message:
    text: str = ""
    told: tuple[Told, ...] = ()
