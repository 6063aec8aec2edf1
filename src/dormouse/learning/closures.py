"""Open work across sessions: which of an episode's items a later session has done, or taken over."""

from dataclasses import dataclass, replace

from dormouse.learning.bookmarks import reading
from dormouse.learning.completion import is_finished_off, undone
from dormouse.learning.episodes import episode, episode_id, retold
from dormouse.learning.open_work import is_among, left_open
from dormouse.learning.outline import SessionOutline, Turn, outline
from dormouse.librarian.erasures import is_forgotten
from dormouse.model.memory import LIVE, Kind, Memory
from dormouse.store import Store
from dormouse.text.episodes import EpisodeText
from dormouse.text.resumption import asks_to_go_on, only_goes_on, subject
from dormouse.text.words import content_terms

_MOST_OPEN = 30
_LATER_SESSIONS = 8


@dataclass(frozen=True, slots=True)
class Handover:
    """What a session means for the project's episodes."""

    own: Memory | None
    closed: list[Memory]  # Earlier ones, without the items that it did or took over.


def handover(store: Store, story: SessionOutline, earlier: list[Memory]) -> Handover:
    """`earlier` are the unfinished episodes, newest first."""
    proposal = episode(story)
    own = proposal.memory if proposal else None
    carried = list(EpisodeText.read(own.text).left) if own and own.kind is Kind.UNFINISHED else []
    others = [memory for memory in earlier if memory.id != episode_id(story.session)]
    latest = next((m for m in others if m.branch in ("", story.session.place.branch)), None)
    closed = [new for old in others if (new := _after(old, story.new_turns, carried, is_latest=old is latest)) != old]
    if own and closed and not EpisodeText.read(own.text).title:
        own = titled.memory if (titled := episode(story, EpisodeText.read(closed[0].text).title)) else own
    if own is None or is_forgotten(store, own):
        return Handover(None, closed)
    return Handover(_as_it_stands(store, own, story), closed)


def unfinished_episodes(store: Store, project: str) -> list[Memory]:
    return store.memories.of_project(project, LIVE, [Kind.UNFINISHED], _MOST_OPEN)


def _as_it_stands(store: Store, own: Memory, story: SessionOutline) -> Memory:
    """Sessions are not always read in order, and one that goes on must not open again what another has done."""
    if own.kind is not Kind.UNFINISHED:
        return own
    later = store.sessions.active_between(story.session.project, own.since, store.now())[-_LATER_SESSIONS:]
    for session in (each for each in reversed(later) if each.slept and each.id != story.session.id):
        other = reading(store, session, story.turns[0].embedder)
        if other.whole_since > own.since:
            other = outline(session, other.all_events, story.turns[0].embedder)
        own = _after(own, other.turns, [], is_latest=False)
    return own


def _after(memory: Memory, turns: list[Turn], carried: list[str], *, is_latest: bool) -> Memory:
    text = EpisodeText.read(memory.text)
    items, later = list(text.left), [turn for turn in turns if turn.ended > memory.since]
    for turn in (turn for turn in later if items):
        is_meant = _is_meant(memory, turn, is_latest=is_latest)
        is_same_work = is_meant or not set(turn.changed).isdisjoint(memory.cues.files)
        rest = undone(items, turn, left_open(turn), is_same_work=is_same_work)
        items = [] if is_meant and is_finished_off(items, rest, turn) else rest
    items = [item for item in items if not (later and is_among(item, carried))]
    return memory if len(items) == len(text.left) else retold(memory, replace(text, left=tuple(items)))


def _is_meant(memory: Memory, turn: Turn, *, is_latest: bool) -> bool:
    """The user asked for this work, by its words or as "where we left off"."""
    if only_goes_on(turn.typed):
        return is_latest or not set(turn.changed).isdisjoint(memory.cues.files)
    wanted = subject(turn.ask or turn.typed)
    known = set(content_terms(" ".join((memory.text, *memory.cues.situations))))
    return bool(wanted) and len(wanted & known) >= len(wanted) * (0.5 if asks_to_go_on(turn.typed) else 0.6)
