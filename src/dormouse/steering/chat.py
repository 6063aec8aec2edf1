"""The conversation from which an MCP tool is called. No host tells its server, so the hooks' marks do."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from dormouse.hosts import HOSTS, partners
from dormouse.model.journal import PROMPTS, Event, EventType, Origin, Session
from dormouse.model.memory import Memory
from dormouse.settings.scratch import Scratch
from dormouse.text.sentences import split
from dormouse.text.words import overlap
from dormouse.workspace import Workspace

_LIVE_SECONDS = 12 * 3600  # A host may wait long for the user's permission.
_SAME_QUESTION = 0.6
_LONGEST_QUESTION = 400
_QUESTION = re.compile(r"(?i)[?？]$|^(?:wh(?:at|y|ere|ich|o)|how|did we|remind me|tell me)\b")


@dataclass(frozen=True, slots=True)
class CallingSession:
    session: Session
    is_certain: bool  # Its hook saw the call coming. Otherwise it is only the last to have done anything.


@dataclass(frozen=True, slots=True)
class Exchange:
    """A prompt, and the agent's words to which it replies."""

    prompt: Event
    shown: str


def caller(space: Workspace) -> CallingSession | None:
    served = (space.agent, *partners(space.agent)) if space.agent else HOSTS
    found = [
        (Scratch(space.home, session.agent, session.name, "").called_at(), active, session)
        for session, active in space.store.sessions.lately_active(space.project, space.now() - _LIVE_SECONDS)
        if session.agent in HOSTS and session.agent in served
    ]
    if calling := [(called, session) for called, active, session in found if called >= active]:
        return CallingSession(max(calling, key=lambda pair: pair[0])[1], is_certain=True)
    return CallingSession(found[0][2], is_certain=False) if found else None


def questions_behind(space: Workspace, query: str) -> Callable[[Memory | Event], bool]:
    """Tells the hits that only ask what is being searched for: the prompt that led to the search, and its like."""
    calling = caller(space) if space.is_local else None
    said = space.store.journal.prompts_of(calling.session.id) if calling else []
    latest = max((event.seq for event in said if event.origin in PROMPTS), default=0)

    def is_the_question(hit: Memory | Event) -> bool:
        if not isinstance(hit, Event) or hit.origin not in PROMPTS:
            return False
        if calling and hit.seq == latest and calling.is_certain:
            return True
        return _is_question(hit.text) and (hit.seq == latest or overlap(hit.text, query) >= _SAME_QUESTION)

    return is_the_question


def _is_question(text: str) -> bool:
    return len(text) <= _LONGEST_QUESTION and all(_QUESTION.search(sentence) for sentence in split(text))


def exchanges(events: list[Event]) -> list[Exchange]:
    """The latest first."""
    found, shown = list[Exchange](), list[str]()
    for event in (event for event in events if not event.subagent):
        if event.origin in PROMPTS:
            found.append(Exchange(event, "\n\n".join(shown)))
            shown = []
        elif event.origin is Origin.AGENT and event.act is EventType.CONVERSATION:
            shown.append(event.text)
    return found[::-1]
