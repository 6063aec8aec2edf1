"""Sleep's first phase: read what is new in a session, and propose what it taught."""

from collections.abc import Iterator

from dormouse.language.words import overlap
from dormouse.librarian.desk import FEEDBACK, Desk, desk
from dormouse.librarian.learning import Proposal, learn
from dormouse.model.errors import InputError
from dormouse.model.journal import Origin, Session
from dormouse.model.memory import EPISODES, LIVE, Change, Memory
from dormouse.search.meaning import Meaning
from dormouse.settings.values import Settings
from dormouse.sleep.agent_notes import noted
from dormouse.sleep.drafting import Claim, draft
from dormouse.sleep.episodes import episode, file_episode
from dormouse.sleep.findings import findings
from dormouse.sleep.fixes import fixes
from dormouse.sleep.outcomes import judge_showings
from dormouse.sleep.outline import Outline, outline
from dormouse.sleep.promotion import promotions
from dormouse.sleep.redirections import redirections
from dormouse.sleep.teachings import teachings
from dormouse.sleep.withdrawals import withdraw
from dormouse.store import Store

ACTOR = "replay"
_ECHO = 0.6
_EPISODES_COMPARED = 50


def replay(store: Store, meaning: Meaning | None, session: Session, settings: Settings) -> list[Change]:
    """All the reading is done before the one short transaction, in which the cursor moves with the memories."""
    events = store.journal.of_session(session.id)
    story = outline(session, events if session.is_conversation else [], meaning.embedder if meaning else None)
    shown = [
        memory for showing in store.showings.of_session(session.id) if (memory := store.memories.get(showing.memory))
    ]
    claims = _claims(story, store.showings.requests(session.id), settings)
    proposals = [draft(claim, story) for claim in claims if story.is_new(claim.evidence[0])]
    summary = episode(story) if story.new_turns else None
    with desk(store, ACTOR) as batch:
        if _is_first_sleep_with_the_user(story):
            store.projects.tick(session.project)
        learned = take_in(batch, meaning, session.project, [p for p in proposals if not _is_echo(p.memory, shown)])
        for turn in story.new_turns:
            withdraw(batch, meaning, session.project, turn)
        if summary:
            file_episode(batch, summary, story)
            earlier = store.memories.of_project(session.project, LIVE, EPISODES, _EPISODES_COMPARED)
            take_in(batch, meaning, session.project, list(promotions(summary.memory, earlier)))
        feedback = Desk(store, FEEDBACK)
        judge_showings(
            feedback, story, {memory.id for memory in learned if memory.repeats and memory.origin is Origin.USER}
        )
        store.sessions.mark_slept(session.id, max((event.seq for event in events), default=0))
    return [*batch.changes, *feedback.changes]


def take_in(batch: Desk, meaning: Meaning | None, project: str, proposals: list[Proposal]) -> list[Memory]:
    learned = []
    for proposal in proposals:
        try:
            learned.append(learn(batch, meaning, project, proposal))
        except InputError:
            continue  # The librarian turned it down, which is its job.
    return learned


def _claims(story: Outline, asked: set[str], settings: Settings) -> Iterator[Claim]:
    for turn in story.new_turns:
        stated = list(noted(turn, asked)) or list(teachings(turn))
        taught = [claim for claim in stated if not claim.is_tentative]
        yield from stated
        yield from () if taught else redirections(turn)
        yield from fixes(turn, was_taught=bool(taught))
        for finding in findings(turn, story, settings.costly_search_tokens):
            if all(overlap(finding.text, claim.text) < _ECHO for claim in taught):
                yield finding


def _is_echo(memory: Memory, shown: list[Memory]) -> bool:
    """An agent that repeats a note has not found it out again."""
    return memory.origin is not Origin.USER and any(overlap(memory.text, note.text) >= _ECHO for note in shown)


def _is_first_sleep_with_the_user(story: Outline) -> bool:
    prompts = [event for event in story.events if event.origin is Origin.USER]
    return bool(prompts) and all(map(story.is_new, prompts))
