"""How `dormouse mcp` has other processes run its tools, so that each session need not hold a model and an index."""

import json
import subprocess
from contextlib import suppress

from dormouse import llm
from dormouse.mcp import calls
from dormouse.mcp.calls import ToolCall
from dormouse.mcp.tools import ToolReply
from dormouse.model.errors import DormouseError
from dormouse.model.ids import new_id
from dormouse.wire import launch
from dormouse.worker import client
from dormouse.workspace import Workspace

# These parse code or read whole histories. That can take minutes, crash, or leave the worker 40 MB larger for good.
_APART = ("ask", "graph", "file_history", "recap", "memories", "revise")
# In seconds. Hosts give a tool a minute, and to give up on the worker is to hold the model from then on.
_PATIENCE, _START_SECONDS = 5, 20
_TRIES = 2  # A worker may leave at any moment. If the next fails too, the call itself may be the cause.


class Relay:
    def __init__(self) -> None:
        self._starts_worker = True  # Until that has failed, as in a sandbox, after which it is not waited for again.

    def perform(self, space: Workspace, call: ToolCall) -> ToolReply:
        """In this process if no other will. All tries have one id, so at most one of them writes."""
        id = new_id()
        with suppress(DormouseError, OSError):  # The tool will name what is wrong with the settings or the home.
            if space.settings_for(space.place).worker and (answer := self._elsewhere(space, call, id)):
                return ToolReply(**json.loads(answer))
        return calls.perform(call, calls.turn_once(space, f"{id}:here"))

    def _elsewhere(self, space: Workspace, call: ToolCall, id: str) -> str | None:
        if call.name in _APART:
            return _in_own_process(space, calls.request(call, space.agent, f"{id}:apart"))
        for attempt in range(_TRIES):
            if not self._has_worker(space):
                break
            request = calls.request(call, space.agent, f"{id}:{attempt}")
            answer = client.ask(space.folder, "tool", *request, patience=_PATIENCE)
            if answer is not None:
                return answer if isinstance(answer, str) else None
        return None

    def _has_worker(self, space: Workspace) -> bool:
        self._starts_worker = client.is_answering(_PATIENCE) or (self._starts_worker and _start_worker(space))
        return self._starts_worker


def _in_own_process(space: Workspace, request: tuple[str, ...]) -> str | None:
    given = json.dumps([space.folder, *request]).encode()
    printed = subprocess.run([*launch.PYTHON, "-m", "dormouse.mcp"], input=given, stdout=subprocess.PIPE).stdout
    return printed.decode() if printed.endswith(b"\n") else None


def _start_worker(space: Workspace) -> bool:
    """By way of the command, so that the worker is not this session's child, to be ended with it or left unreaped."""
    llm.configured(space.settings_for(None))  # It raises if the host withheld the key, which the worker would lack.
    with launch.spawn(space.home.at(), "dormouse", "worker", "start") as starter:
        try:
            return starter.wait(_START_SECONDS) == 0
        except subprocess.TimeoutExpired:
            starter.kill()
            return False
