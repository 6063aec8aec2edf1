"""A hook that found no worker: it does the work itself, without the embedder, and starts one for next time."""

import os
import time

from dormouse.hook.calls import Hooks
from dormouse.lean.hints import Mapping, Sequence
from dormouse.model.errors import WorkerError
from dormouse.settings.home import Home

_HUNG_SECONDS = 300  # Longer than a worker waits for the write lock.


def answer_alone(arguments: Sequence[str], payload: bytes, cwd: str, environ: Mapping[str, str]) -> str:
    home = Home.default()
    outcome = Hooks(home).answer(arguments, payload, cwd, environ)
    try:
        if outcome.wants_worker:
            _ensure_worker(home.made())
    except (OSError, WorkerError) as error:
        from dormouse.settings.faults import report

        report(home, "starting the worker", error)
    return outcome.reply


def _ensure_worker(home: str) -> None:
    from dormouse.wire import launch

    if not launch.start_worker(home) and time.time() - os.path.getmtime(launch.lock_path(home)) > _HUNG_SECONDS:
        launch.kill_worker(home)  # That is safe at any moment, so a clock that only jumped costs nothing.
        raise WorkerError("The one that was running hung, and was ended. The next hook starts another.")
