"""Routes for sharing, and for a laptop's sync."""

from dataclasses import asdict
from typing import Annotated, Literal

from fastapi import Request
from pydantic import Field

from dormouse.api.team import sharing
from dormouse.model.sharing import Reply, Shared
from dormouse.web.guard import asking
from dormouse.web.routing import Body, Json, Name, Text, Writing, router_for

router = router_for("team")
Count = Annotated[int, Field(ge=0, lt=2**53)]


class Sharing(Body):
    public: bool = False


class Version(Body):
    id: Name
    state: Literal["live", "retracted", "forgotten"]
    counter: Count
    writer: Name
    text: Text = ""
    kind: Name = ""
    sensitivity: Name = ""
    since: float = 0
    cues: dict[Name, list[Text]] = {}
    author: Name = ""
    owner: Name = ""


class Syncing(Body):
    sent: Annotated[list[Version], Field(max_length=200)] = []
    cursor: Count = 0


@router.put("/memories/{id}/share")
def share(turn: Writing, id: Name, how: Sharing) -> Json:
    """Share it with the project's team. It is refused if it holds a secret, personal data or a home path."""
    with turn() as space:
        return asdict(sharing.share(space, [id], is_public=how.public))


@router.delete("/memories/{id}/share")
def retract(turn: Writing, id: Name) -> Json:
    """Make it private again."""
    with turn() as space:
        return asdict(sharing.retract(space, [id]))


@router.post("/sync")
def sync(request: Request, given: Syncing, project: Name = "") -> Reply:
    """Push shared memories, and pull those that changed after the cursor."""
    sent = [Shared(**each.model_dump()) for each in given.sent]
    reply: Reply = request.app.state.doorway.exchange(asking.get()[0], project, sent, given.cursor)
    return reply
