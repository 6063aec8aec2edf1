"""Who is being told, and what may be said to them."""

from dormouse.lean.hints import TYPE_CHECKING
from dormouse.lean.records import frozen
from dormouse.model.journal import Place, Trigger
from dormouse.model.memory import RULES, Memory
from dormouse.model.scores import MISLEADING
from dormouse.recall.checkout import Checkout
from dormouse.recall.wording import line
from dormouse.store import Store

if TYPE_CHECKING:
    from dormouse.search.meaning import Meaning


@frozen
class Audience:
    store: Store
    meaning: "Meaning | None"
    project: str
    place: Place
    checkout: Checkout
    told: frozenset[str] = frozenset()

    def may_hear(self, memory: Memory) -> bool:
        """Not twice, not if its code has gone, and not if it keeps misleading, unless the user stands behind it."""
        is_vouched_for = memory.pinned or memory.kind in RULES
        if memory.id in self.told or (memory.weight < MISLEADING and not is_vouched_for):
            return False
        return not self.checkout.verdict(memory).is_withheld

    def line(self, memory: Memory, *, is_brief: bool = False, is_gist: bool = False) -> str:
        return line(memory, self.place, self.checkout.verdict(memory).remarks, is_brief=is_brief, is_gist=is_gist)


@frozen
class Told:
    memory: Memory
    trigger: Trigger
    line: str


@frozen
class Message:
    text: str = ""
    told: tuple[Told, ...] = ()
