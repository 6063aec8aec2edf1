"""A search from a process that will not live for a second one. The worker answers if it can.

Imports are most of such a process's cost, so the store and the model load only when no worker has answered.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from dormouse import wire

if TYPE_CHECKING:
    from dormouse.workspace import Workspace

Factory = Callable[[], "Workspace"]

_PING_SECONDS = 2  # A worker that takes longer than this to say a word hangs, or is still starting.
_SEARCH_SECONDS = 60  # Its first search of a large store reads the whole index.


def search(query: str, limit: int, factory: Factory | None = None, **options: Any) -> list[dict[str, Any]]:
    """`results.search` in the working folder, as plain values. Dates are in seconds."""
    found = _through_worker(query, limit, options)
    return found if isinstance(found, list) else _alone(query, limit, options, factory)


def surroundings() -> list[str]:
    """What decides a search besides its settings: the time zone, and where the model lies."""
    return [os.environ.get(name, "") for name in ("TZ", "XDG_CACHE_HOME")]


def _through_worker(query: str, limit: int, options: dict[str, Any]) -> object:
    home, overrides = wire.home_path(), wire.overrides()
    if overrides.get("DORMOUSE_WORKER") == "off" or not wire.call(home, "ping", timeout=_PING_SECONDS):
        return None
    try:
        caller = (os.getcwd(), overrides, surroundings())
    except OSError:
        return None
    return wire.call(home, "search", *caller, query, limit, options, timeout=_SEARCH_SECONDS)


def _alone(query: str, limit: int, options: dict[str, Any], factory: Factory | None) -> list[dict[str, Any]]:
    from dormouse.memories.views import hit_view
    from dormouse.resources import workers
    from dormouse.search import results
    from dormouse.startup import new_workspace

    with (factory or new_workspace)().open() as space:
        found = results.search(space, query, limit, **options)
    if space.settings.worker:
        with suppress(OSError):  # It would only have made the next search quicker.
            workers.wake(space.home, space.settings)
    return list(map(hit_view, found))
