"""The searches that the worker answers for other processes."""

import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from dormouse import wire
from dormouse.api import asking, searching
from dormouse.api.resources import has_model
from dormouse.api.views import hit_view
from dormouse.api.workspace import Workspace
from dormouse.model.errors import DormouseError
from dormouse.model.journal import Place
from dormouse.model.plain import Plain
from dormouse.settings import values
from dormouse.settings.home import Home

if TYPE_CHECKING:
    from dormouse.search.meaning import Meaning

# A hook's thread waits this long for the interpreter after each of its system calls, while a search computes.
_SWITCH_SECONDS = 0.00005


class Searches:
    """They have a connection and an index of their own, so that they wait for each other and no hook waits for them."""

    def __init__(self, home: Home) -> None:
        self._turn = threading.Lock()
        self._space = _Lent(home)

    def answer(
        self,
        meaning: "Meaning | None",
        folder: str,
        overrides: Mapping[str, str],
        surroundings: list[str],
        query: str,
        limit: int,
        options: Mapping[str, Any],
    ) -> list[Plain] | None:
        """None if the answer might differ from the caller's own. It then searches, and meets any error, by itself."""
        if surroundings != asking.surroundings():
            return None
        with self._turn, _giving_way():
            space = self._space
            space.folder, space.overrides, space.model = folder, overrides, meaning
            try:
                space.catch_up()
                if not space.has_callers_model():
                    return None
                return list(map(hit_view, searching.search(space, query, limit, **options)))
            except (DormouseError, OSError):
                return None


class _Lent(Workspace):
    """The worker's store and model, seen from a caller's folder and with its settings."""

    def __init__(self, home: Home) -> None:
        super().__init__(home.path.anchor, home=home)
        self.overrides: Mapping[str, str] = {}
        self.model: Meaning | None = None

    def settings_for(self, place: Place | None) -> values.Settings:
        return values.load(self.home, self.overrides, place)

    @property
    def meaning(self) -> "Meaning | None":
        return self.model if has_model(self.settings) else None

    def has_callers_model(self) -> bool:
        if not has_model(self.settings):
            return True
        own = values.load(self.home, wire.overrides())
        names = (name for name in values.DEFAULTS if name.startswith("embedding_"))
        return self.model is not None and all(getattr(own, name) == getattr(self.settings, name) for name in names)


@contextmanager
def _giving_way() -> Iterator[None]:
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)
