"""One call of a tool, which may be run here or in another process. Like the tools, it needs none of the MCP SDK."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass

from dormouse.mcp.tools import ToolReply, Tools, Turn
from dormouse.model.errors import DormouseError, unusable
from dormouse.model.plain import Plain
from dormouse.model.revisions import MemoryRevision
from dormouse.store import receipts
from dormouse.workspace import Workspace


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    arguments: Plain  # They have been validated.
    is_chosen: bool = False  # The user named the project, so it may be any folder.


def perform(call: ToolCall, turn: Turn) -> ToolReply:
    try:
        reply: ToolReply = getattr(Tools(turn, is_chosen=call.is_chosen), call.name)(**call.arguments)
    except DormouseError as error:
        return ToolReply(str(error))
    except OSError as error:
        return ToolReply(str(unusable(error)))
    return reply


def request(call: ToolCall, agent: str, ticket: str) -> tuple[str, str, str]:
    """What another process gives to `answer`."""
    return json.dumps(asdict(call)), agent, ticket


def answer(space: Workspace, written: str, agent: str, ticket: str) -> str:
    """The reply's fields, as JSON."""
    call, space.agent = ToolCall(**json.loads(written)), agent
    if call.name == "revise":
        call.arguments["changes"] = [MemoryRevision(**each) for each in call.arguments["changes"]]
    return json.dumps(vars(perform(call, turn_once(space, ticket))))


def turn_once(space: Workspace, ticket: str) -> Turn:
    """For one try at a call, of which there may be others. A ticket is `CALL:TRY`."""

    @contextmanager
    def turn(writes: bool) -> Iterator[Workspace]:
        with space.turn(), receipts.sole_writer(space.store.need_file(), ticket) if writes else nullcontext():
            yield space

    return turn
