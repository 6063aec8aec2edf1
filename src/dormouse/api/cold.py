"""A hook that found no worker: it does the work itself, without the embedder, and starts one for next time."""

from collections.abc import Mapping, Sequence

from dormouse.api.hooking import Hooks
from dormouse.settings.faults import report
from dormouse.settings.home import Home
from dormouse.wire import launch


def answer_alone(arguments: Sequence[str], payload: bytes, cwd: str, overrides: Mapping[str, str]) -> str:
    home = Home.default()
    outcome = Hooks(home).answer(arguments, payload, cwd, overrides)
    try:
        if outcome.wants_worker and launch.has_worker_support():
            launch.start_worker(str(home.path))
        elif outcome.wants_worker and outcome.has_ended:
            launch.spawn(str(home.path), launch.CHORES)
    except OSError as error:
        report(home, "starting the worker", error)
    return outcome.reply
