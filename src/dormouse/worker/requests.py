"""The searches from the shell and the MCP tools that the worker runs for other processes."""

import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from io import StringIO
from queue import Empty, LifoQueue
from typing import TYPE_CHECKING, Any

from dormouse.embeddings import embedders
from dormouse.mcp import calls
from dormouse.model.errors import DormouseError
from dormouse.settings.home import Home
from dormouse.startup import STEPS
from dormouse.worker import client
from dormouse.workspace import Workspace

if TYPE_CHECKING:
    from dormouse.similarity.meaning import Meaning

# A hook's thread waits this long for the interpreter after each of its system calls, while a request computes.
_SWITCH_SECONDS = 0.00005
_LONGEST_PAUSE = 0.5  # For one hook. One that takes longer is waiting for something other than the interpreter.
_AT_ONCE = 4  # So that one session's slow tool holds no other's up. Each keeps a connection once it has been needed.
_LONGEST_QUEUE = 10  # Seconds, after which a caller that finds them all busy does the work itself.

Asker = tuple[str, Mapping[str, str], list[str]]  # Its folder, its settings and its surroundings.


class Requests:
    """They have connections and a search index of their own, so that no hook waits for them."""

    def __init__(self, home: Home) -> None:
        self._idle = LifoQueue[_Lent](_AT_ONCE)
        kept: dict[type, Any] = {}
        for _ in range(_AT_ONCE):
            self._idle.put(_Lent(home, kept))
        self._printing = threading.Lock()
        self._usual_switch = sys.getswitchinterval()
        self._hooks: dict[threading.Event, float] = {}  # Those under way, each with the time when its pause ends.

    @contextmanager
    def paused(self) -> Iterator[None]:
        """While a hook is served, requests stand still in the store, so that they do not share the interpreter."""
        done = threading.Event()
        self._hooks[done] = time.monotonic() + _LONGEST_PAUSE
        try:
            yield
        finally:
            del self._hooks[done]
            done.set()

    def answer(self, meaning: "Meaning | None", asker: Asker, kind: str, arguments: tuple[Any, ...]) -> object:
        """False if the answer might differ from the caller's own. It then does the work, and meets any error, alone."""
        folder, overrides, surroundings = asker
        if surroundings != client.surroundings():
            return False
        with suppress(DormouseError, OSError, UnicodeError, Empty), self._lent() as space:
            space.lend(folder, overrides, meaning)
            if kind == "tool" and space.settings.embedding_url:
                return False  # The worker waits for an endpoint only as long as a hook can.
            if embedders.ready(space.settings) in (None, meaning and meaning.embedder.name):
                space.store.need_file().call_while_reading(self._wait_for_hooks)
                return self._search(space, *arguments) if kind == "search" else calls.answer(space, *arguments)
        return False

    def _search(self, space: Workspace, arguments: list[str], columns: int, has_colour: bool) -> object:
        """What the command prints on its two streams."""
        import click

        from dormouse.cli.search import search

        screen: dict[str, Any] = {"terminal_width": columns or None, "color": has_colour}
        with self._printing, redirect_stdout(StringIO()) as output, redirect_stderr(StringIO()) as remarks:
            try:
                with search.make_context("search", arguments, obj=lambda _: space, **screen) as context:
                    search.invoke(context)
            except (click.ClickException, click.exceptions.Exit):
                return False
        return output.getvalue(), remarks.getvalue()

    @contextmanager
    def _lent(self) -> Iterator["_Lent"]:
        space = self._idle.get(timeout=_LONGEST_QUEUE)
        sys.setswitchinterval(_SWITCH_SECONDS)
        try:
            yield space
        finally:
            space.model = None
            self._idle.put(space)
            if self._idle.full():
                sys.setswitchinterval(self._usual_switch)

    def _wait_for_hooks(self) -> None:
        for done, deadline in self._hooks.copy().items():
            done.wait(deadline - time.monotonic())


class _Lent(Workspace):
    """The worker's store and model, seen from a caller's folder and with its settings."""

    wakes_worker = False

    def __init__(self, home: Home, kept: dict[type, Any]) -> None:
        super().__init__(home.path.anchor, home, STEPS)
        self._kept = kept
        self.model: Meaning | None = None

    def lend(self, folder: str, overrides: Mapping[str, str], meaning: "Meaning | None") -> None:
        """Only the embedder is shared with hooks, whose vectors must not change under them."""
        self.folder, self.overrides, self.agent = folder, overrides, ""
        self.model = meaning and type(meaning)(meaning.embedder)
        self.catch_up()

    @contextmanager
    def turn(self) -> Iterator["_Lent"]:
        yield self

    def meaning(self) -> "Meaning | None":
        return self.model if embedders.ready(self.settings) else None

    def close(self) -> None:
        """A command closes its workspace, but this one serves the next."""
