"""One episode for each session that did some work, with what it left unfinished."""

import os
import re
from dataclasses import replace

from dormouse.code.shell import parse
from dormouse.language.dates import day_of
from dormouse.language.sentences import joined, split
from dormouse.language.stance import values
from dormouse.language.words import overlap, shorten
from dormouse.librarian.desk import Desk
from dormouse.librarian.learning import IMPORTANCE, Proposal
from dormouse.model import scores
from dormouse.model.ids import derive_id, short
from dormouse.model.journal import Event, Origin, Session
from dormouse.model.memory import LIVE, Cues, Kind, State
from dormouse.model.tasks import open_tasks
from dormouse.sleep.drafting import Claim, distinct, draft
from dormouse.sleep.findings import is_borrowed
from dormouse.sleep.outline import Outline, Turn

LEAST_CHANCE = 0.4
_SURE = 0.6
_INCOMPLETE = re.compile(
    r"\b(?:yet|remain\w*|left|next|outstanding|missing|pending|unfinished|stub\w*|to-?do|blocked|stopped|waiting|needs?"
    r"|(?:still|has|have) to|still (?:open|fail\w*|\w+ing)|not (?:\w+ )?(?:done|\w+ed|written)|(?:have|has)n['’]t)\b",
    re.IGNORECASE,
)
_TURNS_OF_OPEN_WORK = 4
_LONGEST_OPEN_WORK = 360
_FILES_NAMED = 4
_MOST_COMMANDS = 30


def episode(outline: Outline) -> Proposal | None:
    if not any(turn.actions for turn in outline.turns):
        return None
    worked = [turn for turn in outline.turns if turn.changed or _steps(turn)]
    start, left = _open_work(outline)
    if not worked and not left:
        return None
    lead = start or next((turn for turn in worked if turn.topic), worked[0] if worked else outline.turns[-1])
    evidence = [event for event in (lead.prompt, *outline.turns[-1].answers[-1:], *lead.actions[:1]) if event]
    files = distinct(path for turn in ([start] if start else worked) for path in turn.changed)
    topic = lead.topic or next((s.text for s in lead.said if s.label not in ("once", "chat") and left), "")
    if not evidence or not (topic or files):
        return None
    steps = [step for turn in worked for step in _steps(turn)]
    claim = Claim(
        Kind.UNFINISHED if left else Kind.EPISODE,
        _told(evidence[0], topic, files, steps, left),
        tuple(evidence),
        confidence=0.8,
        reason="the session's episode",
        cues=Cues(
            distinct((lead.setting or topic, lead.report if left else "")),
            files=files[:20],
            commands=tuple(steps[:_MOST_COMMANDS]),
        ),
    )
    proposal = draft(claim, outline)
    return replace(proposal, memory=replace(proposal.memory, id=episode_id(outline.session), origin=Origin.AGENT))


def episode_id(session: Session) -> str:
    return derive_id("episode", session.id)


def file_episode(desk: Desk, proposal: Proposal, outline: Outline) -> None:
    """A session that goes on rewrites its episode. One that takes up another's open work closes that."""
    project, new = outline.session.project, proposal.memory
    new = replace(new, salience=scores.salience(IMPORTANCE[new.kind], 1), refreshed=desk.store.projects.clock(project))
    if old := desk.store.memories.get(new.id):
        new = replace(old, kind=new.kind, text=new.text, cues=new.cues, evidence=new.evidence, refreshed=new.refreshed)
    desk.put(new, proposal.reason)
    for earlier in desk.store.memories.of_project(project, LIVE, [Kind.UNFINISHED], limit=20):
        if earlier.since < new.since and _takes_up(outline, earlier.text, earlier.cues):
            closed = replace(earlier, state=State.SUPERSEDED, until=new.since, rival=new.id)
            desk.put(closed, f"taken up in episode {short(new.id)}")


def _steps(turn: Turn) -> list[str]:
    worked = (event.target for event in turn.commands if not event.failed and len(event.target) < 160)
    return [" ".join(command.words) for line in worked for command in parse(line) if not command.only_looks]


def _open_work(outline: Outline) -> tuple[Turn | None, list[str]]:
    """What the last answers left open and no later turn did, and the turn in which that work was done."""
    left: list[str] = []
    start: Turn | None = None
    later: list[Turn] = []
    for turn in reversed(outline.turns[-_TURNS_OF_OPEN_WORK:]):
        said = _left_open(turn)
        is_continued = any(set(after.changed) & set(turn.changed) or _touches(after, " ".join(said)) for after in later)
        if not is_continued and not (left and start):
            left += [s for s in said if not is_borrowed(s, outline) and overlap(s, " ".join(left)) < 0.6]
        if left and not start and turn.changed:
            start = turn
        later.append(turn)
    if tasks := open_tasks(outline.events):
        left.append("Still on the to-do list: " + "; ".join(tasks[:5]))
    return start, left


def _left_open(turn: Turn) -> list[str]:
    """Calling finished work unfinished is the worse mistake, so some sentence must also say so in plain words."""
    said = [s for _, sentences in turn.answered[-1:] for s in sentences if s.chance("open") >= LEAST_CHANCE]
    is_plain = any(s.chance("open") >= _SURE and _INCOMPLETE.search(s.text) for s in said)
    return [sentence.text for sentence in said] if is_plain else []


def _touches(turn: Turn, text: str) -> bool:
    changed = set(turn.changed)
    done = " ".join(action.whole for action in turn.actions if action.target in changed).lower()
    return any(len(value) > 4 and value in done for value in values(text))


def _takes_up(outline: Outline, text: str, cues: Cues) -> bool:
    left = text.partition("Left open:")[2].partition("Changed so far")[0]
    return any(
        (_touches(turn, left) or bool(set(turn.changed) & set(cues.files))) and overlap(turn.topic, text) >= 0.4
        for turn in outline.turns
    )


def _told(source: Event, topic: str, files: tuple[str, ...], steps: list[str], left: list[str]) -> str:
    goal = f"“{shorten(' '.join(split(topic)[:2]), 120).rstrip('.')}”" if topic else "this project"
    inside = [path for path in files if not os.path.isabs(path)]
    named = 2 if left else _FILES_NAMED
    changed = ", ".join(inside[:named]) + (f" and {len(inside) - named} more" if len(inside) > named else "")
    opening = f"On {day_of(source.at)} the agent worked on {goal}."
    if left:
        return (
            f"{opening} Left open: {shorten(joined(left), _LONGEST_OPEN_WORK)}"
            + f" Changed so far: {changed}." * bool(changed)
        )
    ran = ", ".join(f"`{head}`" for head in distinct(c.head for step in steps for c in parse(step))[:3])
    return f"{opening} It changed {changed}." if changed else f"{opening} It ran {ran}." if ran else opening
