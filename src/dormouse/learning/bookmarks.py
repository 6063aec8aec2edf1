"""Where sleep stopped in a long session, and which earlier events it still needs. It holds numbers, never text."""

import json
from dataclasses import replace

from dormouse.embeddings.embedder import Embedder
from dormouse.learning.landmarks import landmarks
from dormouse.learning.outline import LeftOut, SessionOutline, in_order, outline
from dormouse.model.ids import derive_id
from dormouse.model.journal import Cursor, Event, Session
from dormouse.store import Store

SHORT_SESSION = 400  # Events. It is read whole.
STRIDE = 100  # So many events are read again at most, before the bookmark moves.
_VERSION = 1  # Raise it when `landmarks` keeps more.


def reading(store: Store, session: Session, embedder: Embedder | None, *, before: int | None = None) -> SessionOutline:
    """The session's landmarks and all that followed them, or else all of it. `before` is a seq at which to stop."""
    journal = store.journal
    cursor = journal.cursor(_name(session))
    events = journal.of_session(session.id, after=cursor.offset, before=before)
    if not cursor.offset:
        return outline(session, events, embedder)
    state = json.loads(cursor.state)
    kept = journal.at([*state["told"], *state["aside"]])
    # An undo or a merge may have moved events, and an import may have added some in the middle.
    is_sound = cursor.offset <= session.slept and cursor.fingerprint == _fingerprint(kept)
    if not is_sound or any(event.at < state["whole since"] for event in events):
        return outline(session, journal.of_session(session.id, before=before), embedder)
    aside = set(state["aside"])
    told = in_order(event for event in (*kept, *events) if event.seq not in aside)
    story = outline(session, told, embedder, final=set(state["final"]))
    pages, others = frozenset(state["pages"]), [event for event in kept if event.seq in aside]
    left_out = LeftOut(journal, cursor.offset, state["whole since"], others, pages, state["commits"])
    return replace(story, events=in_order((*told, *others)), left_out=left_out)


def moved_on(store: Store, story: SessionOutline) -> Cursor | None:
    """The bookmark for after this reading, if a new one is worth making."""
    left_out = story.left_out
    unmarked = [event.seq for event in story.events if not left_out or event.seq > left_out.last]
    if len(unmarked) < (STRIDE if left_out else SHORT_SESSION) or not story.turns:
        return None
    found = landmarks(story, store)
    state = {
        "told": [event.seq for event in found.told],
        "final": [event.seq for event in found.final],
        "aside": [event.seq for event in found.aside],
        "whole since": found.whole_since,
        "pages": sorted({*(left_out.pages if left_out else ()), *(event.seq for event in story.pages)}),
        "commits": found.commits_left_out,
    }
    return Cursor(max(unmarked), 0, _fingerprint([*found.told, *found.aside]), json.dumps(state))


def save(store: Store, session: Session, bookmark: Cursor) -> None:
    store.journal.advance(_name(session), bookmark)


def _name(session: Session) -> str:
    return f"live:sleep:{session.id}"


def _fingerprint(events: list[Event]) -> str:
    return derive_id(_VERSION, " ".join(f"{event.id} {event.origin}" for event in in_order(events)))
