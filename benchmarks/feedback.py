"""Do ratings lift helpful memories above misleading ones?

    python benchmarks/feedback.py [--seed N] [--no-model]

It plays the same 200 tasks twice through the public API, each time in a temporary home: once with a noisy rater, and
once with no ratings. Each topic has two helpful and two misleading memories, all of which name it in the same words.
The embedding model is taken from XDG_CACHE_HOME, and is downloaded there if it is missing. It exits with 1 unless
feedback wins on both measures over the last 50 tasks.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import dormouse
from dormouse.language import models

TASKS = 200
WINDOW = 50
CARELESS = 0.2  # The share of ratings that are drawn at random.
TOPICS = (
    "the invoice PDF export times out",
    "the avatar image upload is rejected",
    "the nightly warehouse sync stalls",
    "the password reset email never arrives",
    "the checkout coupon discount is wrong",
    "the websocket chat connection drops",
    "the product search autocomplete lags",
    "the calendar reminder notification repeats",
    "the payroll tax report is empty",
    "the video thumbnail preview flickers",
)
# Each names a setting of its own, so that none can be taken for a repeat of another.
ADVICE = (
    "look for a stale cache entry outliving `cache_ttl` after an earlier deploy",
    "compare the server clock against `db_timezone` on the primary database",
    "inspect `dead_letters` for a poisoned message blocking queue consumers",
    "check whether a feature was flipped in `tenant_flags` for that organisation",
    "see if leaked handles have exhausted the `pool_size` of open cursors",
    "verify that the `service_role` account still holds its granted permissions",
    "read the proxy configuration for an overly strict `body_limit` value",
    "confirm in `schema_history` that the latest migration reached every replica",
)
ASKS = ("Find out why {}.", "A customer says that {}.", "Fix this: {}.", "Again {}, please investigate.")


@dataclass(frozen=True)
class Figures:
    helpful_first: float
    misleading: float

    @classmethod
    def of(cls, tasks: list[list[bool]]) -> "Figures":
        """Each task is given as whether each of its memories helped, in their order."""
        given = [helped for task in tasks for helped in task]
        return cls(sum(task[:1] == [True] for task in tasks) / len(tasks), given.count(False) / max(1, len(given)))


def plant(memory: dormouse.Client, chance: random.Random) -> dict[str, set[str]]:
    """Returns each topic's helpful memories. They are drawn by lot, so that neither wording nor age favours them."""
    helpful = {}
    for topic in TOPICS:
        ids = [memory.report(f"When {topic}, {advice}.", "insight").id for advice in chance.sample(ADVICE, 4)]
        helpful[topic] = set(chance.sample(ids, 2))
    return helpful


def check_all_active(project: Path) -> None:
    listing = subprocess.check_output([sys.executable, "-m", "dormouse", "list", "--json"], cwd=project)
    active = sum(memory["state"] == "active" for memory in json.loads(listing))
    if active != 4 * len(TOPICS):
        sys.exit(f"Only {active} of the {4 * len(TOPICS)} memories are active, so the runs cannot be compared.")


def rating(helped: bool, chance: random.Random) -> int:
    if chance.random() < CARELESS:
        return chance.randrange(4)
    return chance.choice((2, 3, 3) if helped else (0, 0, 1))


def simulate(seed: int, *, is_rated: bool) -> list[list[bool]]:
    world, rater = random.Random(seed), random.Random(f"rater {seed}")
    tasks = []
    with tempfile.TemporaryDirectory() as folder:
        os.environ["DORMOUSE_HOME"] = str(Path(folder, "home"))
        project = Path(folder, "shop")
        subprocess.run(["git", "init", "--quiet", project], check=True)
        with dormouse.open(project) as memory:
            helpful = plant(memory, world)
            check_all_active(project)
            for _ in range(TASKS):
                topic = world.choice(TOPICS)
                task = memory.start_task(world.choice(ASKS).format(topic))
                helped = {note.id: note.id in helpful[topic] for note in task.memories}
                memory.end_task(task.id, {id: rating(helped[id], rater) for id in helped} if is_rated else None)
                tasks.append(list(helped.values()))
        check_all_active(project)
    return tasks


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-model", action="store_true", help="match by keywords alone")
    options = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("DORMOUSE_")]:
        del os.environ[name]
    os.environ.update(DORMOUSE_WORKER="off", DORMOUSE_EMBEDDINGS="off" if options.no_model else "on")
    if not options.no_model:
        models.download()
    runs = {"on": simulate(options.seed, is_rated=True), "off": simulate(options.seed, is_rated=False)}
    print(f"{'Feedback':<10}{'Tasks':<10}{'Helpful first':>15}{'Misleading share':>19}")
    for name, tasks in runs.items():
        for label, window in ((f"first {WINDOW}", tasks[:WINDOW]), (f"last {WINDOW}", tasks[-WINDOW:])):
            figures = Figures.of(window)
            print(f"{name:<10}{label:<10}{figures.helpful_first:>15.0%}{figures.misleading:>19.0%}")
    rated, unrated = (Figures.of(tasks[-WINDOW:]) for tasks in runs.values())
    return 0 if rated.helpful_first > unrated.helpful_first and rated.misleading < unrated.misleading else 1


if __name__ == "__main__":
    sys.exit(main())
