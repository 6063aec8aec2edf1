"""One episode for each session that did some work: what was asked, what came of it and what is open."""

import os
from dataclasses import replace

from dormouse.learning.commits import SessionCommit, commits, commits_among
from dormouse.learning.open_work import open_work
from dormouse.learning.outline import SessionOutline, Turn, in_order
from dormouse.learning.pieces import WorkPiece, first_and_last, has_worked, pieces
from dormouse.learning.proposals import Claim, distinct, draft
from dormouse.learning.runs import steps_taken
from dormouse.librarian.batch import Batch
from dormouse.librarian.proposals import IMPORTANCE, Proposal
from dormouse.model import scores
from dormouse.model.ids import derive_id
from dormouse.model.journal import FILE_CHANGES, Event, EventType, Origin, Session
from dormouse.model.memory import Cues, Kind, Memory
from dormouse.text.dates import anchored, day_of
from dormouse.text.episodes import EpisodeText
from dormouse.text.resumption import only_goes_on
from dormouse.text.sentences import joined
from dormouse.text.words import shorten

_LONGEST_COMMAND = 160
_LONGEST_SUBJECT = 72
_FILES_NAMED = 4
_COMMITS_NAMED = 3
MOST_COMMANDS = 30


def episode(outline: SessionOutline, inherited: str = "") -> Proposal | None:
    """A session that was only told to go on has `inherited` its title."""
    worked, work = list(filter(has_worked, outline.turns)), open_work(outline)
    worked = worked or [turn for turn in outline.turns if work.left and turn.actions]  # It only made a to-do list.
    if not worked:
        return None
    every = pieces(outline, worked)
    told = [piece for piece in every if work.start in piece.turns] or first_and_last(every)
    lead = work.start or told[0].turns[0]
    done = work_done(outline, worked)
    made = commits_among(done)
    topic = told[0].asked or inherited or (_first_words(lead) if work.left else "")
    doing = [action for turn in told[0].turns for action in turn.actions] if work.start else done
    files = distinct(action.target for action in doing if action.act in FILE_CHANGES and not action.failed)
    quoted = (
        *(prompt for piece in told for prompt in piece.prompts),
        *(piece.report[1] for piece in told if piece.report),
        *(commit.event for commit in made[-_COMMITS_NAMED:]),
        *(turn.answers[-1] for turn in work.said_in),
    )
    evidence = [e for e in (lead.prompt, *quoted, *outline.turns[-1].answers[-1:], *lead.actions[:1]) if e]
    if not (topic or files):
        return None
    steps = [step.text for step in steps_taken([action for action in done if action.act is EventType.COMMAND_RUN])]
    title = replace(told[0], asked=topic).title
    text = EpisodeText(
        _opening(day_of(evidence[0].at).isoformat(), title, outline.session.place.branch),
        joined(
            [
                *_results(told, work.left),
                *_committed(made, outline.left_out.commits if outline.left_out else 0),
                *_touched(files, [] if made else steps),
            ]
        ),
        tuple(anchored(item, outline.turns[-1].ended) for item in work.left),
        work.is_sure,
    )
    cues = Cues(
        distinct((lead.setting if topic == lead.topic and lead.setting else topic, lead.report if work.left else "")),
        files=files[:20],
        commands=tuple(step for step in steps if len(step) < _LONGEST_COMMAND)[:MOST_COMMANDS],
    )
    proposal = draft(Claim(Kind.EPISODE, text.opening, tuple(evidence), 0.8, "the session's episode", cues), outline)
    memory = replace(proposal.memory, id=episode_id(outline.session), origin=Origin.AGENT)
    return replace(proposal, memory=retold(memory, text))


def work_done(outline: SessionOutline, worked: list[Turn]) -> list[Event]:
    """The actions of the turns that did some work, and the landmarks of such turns that were left out."""
    actions = [action for turn in worked for action in turn.actions]
    return in_order((*actions, *outline.left_out.aside)) if outline.left_out else actions


def episode_id(session: Session) -> str:
    return derive_id("episode", session.id)


def retold(memory: Memory, text: EpisodeText) -> Memory:
    kind = Kind.UNFINISHED if text.left and text.is_sure else Kind.EPISODE
    return replace(memory, kind=kind, text=text.whole)


def file_episode(batch: Batch, new: Memory, project: str) -> None:
    """A session that goes on rewrites its episode."""
    new = replace(new, salience=scores.salience(IMPORTANCE[new.kind], 1), refreshed=batch.store.projects.clock(project))
    if old := batch.store.memories.get(new.id):
        rewritten = ("kind", "text", "branch", "cues", "evidence", "refreshed")
        new = replace(old, **{name: getattr(new, name) for name in rewritten})
    batch.put(new, "the session's episode")


def _first_words(turn: Turn) -> str:
    return next((s.text for s in turn.said if s.label not in ("once", "chat") and not only_goes_on(s.text)), "")


def _opening(day: str, title: str, branch: str) -> str:
    goal = f"“{title}”" if title else "this project"
    return f"On {day} the agent worked on {goal}{branch and f' on branch {branch}'}."


def _results(told: list[WorkPiece], left: list[str]) -> list[str]:
    said = []
    for piece in told:
        said += [f"Last asked: “{piece.title}”."] if piece is not told[0] else []
        said += [f"Result: {piece.result}"] if piece.result and piece.result not in left else []
    return said


def committed(turns: list[Turn]) -> list[str]:
    return _committed(commits(turns), 0)


def _committed(made: list[SessionCommit], left_out: int) -> list[str]:
    named = [f"{each.sha} “{shorten(each.subject, _LONGEST_SUBJECT)}”".strip() for each in made[-_COMMITS_NAMED:]]
    unnamed = left_out + len(made) - len(named)
    earlier = f" and {unnamed} earlier" * (unnamed > 0)
    return [f"It committed {', '.join(named)}{earlier}."] if made else []


def _touched(files: tuple[str, ...], steps: list[str]) -> list[str]:
    inside = [shorten(path, 100) for path in files if not os.path.isabs(path)]
    more = f" and {len(inside) - _FILES_NAMED} more" * (len(inside) > _FILES_NAMED)
    ran = ", ".join(f"`{step}`" for step in distinct(shorten(step, 60).replace("`", "'") for step in steps)[:3])
    return [f"It changed {', '.join(inside[:_FILES_NAMED])}{more}."] if inside else [f"It ran {ran}."] if ran else []
