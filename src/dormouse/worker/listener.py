"""The worker's socket or pipe, which only its user can reach."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from dormouse import wire
from dormouse.settings.faults import report
from dormouse.settings.home import Home
from dormouse.wire.launch import system

Handler = Callable[[str, str, tuple[object, ...]], object]
_PATIENCE_SECONDS = 5


class Listener:
    """Each request is a version, a verb and its arguments, and is served on a thread of its own."""

    def __init__(self, home: Home, handler: Handler) -> None:
        self._home = home
        self._handler = handler
        self._endpoint = system.Endpoint(str(home.path))
        self._path = self._endpoint.path
        self._serving: set[threading.Thread] = set()
        self._inode = 0

    def open(self) -> None:
        self._endpoint.open()
        self._inode = os.stat(self._path).st_ino
        threading.Thread(target=self._accept, daemon=True).start()

    @property
    def is_lost(self) -> bool:
        """The file by which it is found was deleted, as a cleaner of `/tmp` may do, so no hook can call."""
        return bool(self._inode) and not os.path.exists(self._path)

    def close(self) -> None:
        """Take no more requests, and finish those under way."""
        with suppress(OSError):
            if os.stat(self._path).st_ino == self._inode:
                os.unlink(self._path)
        for thread in list(self._serving):
            thread.join(1)

    def _accept(self) -> None:
        while True:
            try:
                threading.Thread(target=self._serve, args=(self._endpoint.accept(),), daemon=True).start()
            except (OSError, RuntimeError):  # Out of descriptors or threads. Hooks serve themselves meanwhile.
                time.sleep(0.1)

    def _serve(self, connection: wire.Connection) -> None:
        self._serving.add(threading.current_thread())
        try:
            connection.settimeout(_PATIENCE_SECONDS)
            request = wire.receive(connection)
            connection.send(b"")  # It fails if the caller has left, whose event would otherwise be stored twice.
            if isinstance(request, tuple):
                wire.send(connection, self._handler(*request))
        except (OSError, EOFError):
            pass  # The caller gave up, and does the work itself.
        except Exception as error:  # noqa: BLE001
            report(self._home, "serving a hook", error)
        finally:
            connection.close()
            self._serving.discard(threading.current_thread())
