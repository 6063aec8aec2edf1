"""The score that a prompt must reach to get a note.

The more memories a project has, the higher the best of them scores by chance. So sleep asks ordinary prompts of
the project's own memories, and sets the gate where few of them would pass.
"""

from dormouse.lean import json
from dormouse.lean.hints import TYPE_CHECKING, Sequence
from dormouse.model.memory import LIVE, State
from dormouse.search.cueing import matches, ordinary_prompts
from dormouse.store import Store

if TYPE_CHECKING:
    from dormouse.search.meaning import Meaning

# Below these, a match is noise in a store of any size.
FLOORS = {"meaning": 0.64, "keywords": 0.2}
# The share of ordinary prompts that may pass. They are about software, so some have a memory that really suits them;
# a match by meaning is more often real than one by words, and most often in a small store.
LARGE_STORE_SHARE = {"meaning": 0.15, "keywords": 0.08}
SMALL_STORE_SHARE = {"meaning": 0.35, "keywords": 0.08}
CANDIDATE_SHARE = 0.03
_CLOSE = 1.25  # A candidate must match so much better than the floor.
_WAITING = ":candidates"
_SMALL_STORE = 100
_SAMPLE = 4  # One prompt in so many.
_SMALLEST_STORE = 20
_DRIFT = 0.2  # By how much the count of memories changes before the gate is measured again.


def gates(store: Store, meaning: "Meaning | None", project: str) -> tuple[float, float]:
    """For a memory in use, and for a candidate."""
    mode = _mode(store, meaning)
    live, waiting = (_measured(store, f"gate:{mode}:{project}{suffix}")[1] for suffix in ("", _WAITING))
    return max(FLOORS[mode], live), max(FLOORS[mode] * _CLOSE, waiting)


def calibrate(store: Store, meaning: "Meaning | None", project: str) -> None:
    """For both modes, since a hook that finds no worker has no model."""
    for suffix, states in (("", LIVE), (_WAITING, (State.CANDIDATE,))):
        size = sum(count for kind, count in store.memories.counts(project, states).items() if kind != "episode")
        for mode, each in {_mode(store, meaning): meaning, "keywords": None}.items():
            earlier, _ = _measured(store, name := f"gate:{mode}:{project}{suffix}")
            if max(size, earlier) < _SMALLEST_STORE or abs(size - earlier) <= _DRIFT * earlier:
                continue
            best = sorted(_best(store, each, project, prompt, states) for prompt in ordinary_prompts()[::_SAMPLE])
            share = max(LARGE_STORE_SHARE[mode], SMALL_STORE_SHARE[mode] * _SMALL_STORE / max(size, _SMALL_STORE))
            share = CANDIDATE_SHARE if suffix else share
            store.database.set_fact(name, json.dumps([size, best[-int(share * len(best))]]))


def _best(store: Store, meaning: "Meaning | None", project: str, prompt: str, states: Sequence[State]) -> float:
    found = matches(store, meaning, project, prompt)
    return max((found[seq] for seq, memory in store.memories.at(found).items() if memory.state in states), default=0)


def _mode(store: Store, meaning: "Meaning | None") -> str:
    return "meaning" if meaning and meaning.fits(store) else "keywords"


def _measured(store: Store, name: str) -> tuple[int, float]:
    size, score = json.loads(store.database.fact(name) or "[0, 0]")
    return size, score
