"""The few events of a long session that later sleeps need, to learn from what is new as if they had read it all."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from dormouse.hosts.tools import is_our_tool
from dormouse.learning.agent_notes import note_in
from dormouse.learning.commits import commits_among
from dormouse.learning.episodes import MOST_COMMANDS, work_done
from dormouse.learning.findings import looks
from dormouse.learning.open_work import TURNS, has_begun
from dormouse.learning.outcomes import witnesses
from dormouse.learning.outline import SessionOutline, Turn, in_order
from dormouse.learning.pieces import WorkPiece, first_and_last, has_worked, pieces, plan_in, request_of
from dormouse.learning.runs import Run, is_housekeeping, steps_taken
from dormouse.model.journal import FILE_CHANGES, Event, EventType, Origin
from dormouse.model.tasks import COMPLETED, task_line, telling_tasks
from dormouse.store import Store

TAIL = 300  # Of each recent turn, so many last events are all kept.
_RECENT = TURNS + 2  # With the turn before each, and one that may yet get a late event.
_OPEN = 3  # The last turns, in which an event may still arrive.
_PROMPTS, _COMMITS, _LOOKS, _OWN_ACTIONS = 4, 5, 60, 15


@dataclass(frozen=True, slots=True)
class Landmarks:
    told: list[Event]  # They make the turns,
    final: list[Event]  # and these of them are answers that no later action can turn into narration.
    aside: list[Event]  # They belong to no turn that is kept, but count towards the whole.
    whole_since: float  # Nothing later is left out.
    commits_left_out: int


def landmarks(story: SessionOutline, store: Store) -> Landmarks:
    recent, worked = story.turns[-_RECENT:], list(filter(has_worked, story.turns))
    last = [*_last_of_their_kind(story.turns), *recent]
    every = pieces(story, worked)
    current = [piece for piece in every if any(turn in last for turn in piece.turns)]
    turns = {story.turns[0], *last, *_of_pieces(every, [*current, *(first_and_last(every) if every else ())])}
    told = {
        *(event for turn in turns for event in _gist(turn)),
        *(event for turn in recent for event in turn.events[-TAIL:]),
        *(event for piece in current for event in _first_changes(a for turn in piece.turns for a in turn.actions)),
    }
    done = work_done(story, worked)
    aside = {*_first_changes(done), *_first_steps(done), *_last_commits(done), *witnesses(store, story)}
    aside |= {*_tasks(story.events, told | aside)}
    kept = [event for event in done if event in told or event in aside]
    left_out = len(commits_among(done)) - len(commits_among(kept)) + (story.left_out.commits if story.left_out else 0)
    closed = told.difference(story.turns[-1].events[-TAIL:])
    final = [answer for turn in story.turns for answer in turn.answers if answer in closed]
    return Landmarks(in_order(told), final, in_order(aside - told), _whole_since(story), left_out)


def _whole_since(story: SessionOutline) -> float:
    turns = story.turns[-_OPEN:]
    cut = (turn.events[-TAIL].at for turn in turns if len(turn.events) > TAIL)
    return max(story.whole_since, turns[0].events[0].at, *cut)


def _last_of_their_kind(turns: list[Turn]) -> Iterator[Turn]:
    """What a turn to come may lean on, however far back it is."""
    backwards = turns[::-1]
    yield from islice((t for t in backwards if t.prompt and t.prompt.origin is Origin.USER), _PROMPTS)
    for is_one in (has_worked, has_begun, lambda t: t.actions, lambda t: t.own_files, lambda t: t.ask):
        yield from islice(filter(is_one, backwards), 1)
    yield from filter(None, [request_of(Turn(turns[-1].embedder, turns[-1]))[1]])


def _of_pieces(every: list[WorkPiece], chosen: list[WorkPiece]) -> Iterator[Turn]:
    """With their neighbours, without which two pieces that were asked for in the same words would run together."""
    starts = {piece.turns[0] for piece in chosen}
    places = [at for at, piece in enumerate(every) if piece.turns[0] in starts]
    for at in places:
        if report := every[at].report:
            yield from (turn for turn in every[at].turns if report[1] in turn.answers)
    for piece in (piece for at in places for piece in every[max(at - 1, 0) : at + 2]):
        for turn in (piece.turns[0], *piece.amendments, *islice((t for t in piece.turns if t.own_files), 1)):
            yield from filter(None, (turn, request_of(turn)[1]))


def _gist(turn: Turn) -> Iterator[Event]:
    """Enough of a turn to tell what it was asked, what sort of work it did and how it answered."""
    yield from turn.opening
    yield from [event for event in turn.events if plan_in(event)][-1:]
    yield from (*turn.answers[:1], *turn.answers[-2:], *sorted(turn.answers, key=lambda a: -len(a.text))[:1])
    yield from [note[1]] if (note := note_in(turn)) else ()
    yield from (*turn.actions[:1], *_first_changes(turn.actions))
    for is_one in (
        lambda action: bool(steps_taken([action])),
        lambda action: not all(is_housekeeping(step.command) for step in steps_taken([action])),
        lambda action: Run(action).failed,
    ):
        yield from islice(filter(is_one, turn.commands), 1)
    yield from islice(filter(is_our_tool, turn.actions), 1)
    yield from islice((action for action in turn.actions if action.act is EventType.SUBAGENT), 1)
    if len(turn.events) > TAIL:
        own = [action for action in turn.actions if not action.subagent]
        yield from (*own[-_OWN_ACTIONS:], *[action for action in own if action.act is EventType.TASK][-1:])
        yield from islice(looks(turn), _LOOKS)


def _first_changes(actions: Iterable[Event]) -> Iterable[Event]:
    first: dict[str, Event] = {}
    for action in actions:
        if action.act in FILE_CHANGES and not action.failed:
            first.setdefault(action.target, action)
    return first.values()


def _first_steps(done: list[Event]) -> Iterator[Event]:
    """Twice as many as an episode lists, since it passes over long ones."""
    commands = (event for event in done if event.act is EventType.COMMAND_RUN and steps_taken([event]))
    return islice(commands, 2 * MOST_COMMANDS)


def _last_commits(done: list[Event]) -> list[Event]:
    """With those that were amended since."""
    made = commits_among(done)[-_COMMITS:]
    since = done[done.index(made[0].event) :] if made else []
    return [event for event in since if event.act is EventType.COMMAND_RUN and commits_among([event])]


def _tasks(events: list[Event], kept: set[Event]) -> list[Event]:
    """The to-do list as it stands, and a sign that the agent ticks it."""
    tasks = [event for event in events if event.act is EventType.TASK]
    ticked = [event for event in tasks if task_line(COMPLETED, "") in event.text][-1:]
    return [*ticked, *telling_tasks(tasks, [event for event in tasks if event in kept or event in ticked])]
