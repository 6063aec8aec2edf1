"""One session, read a chunk at a time."""

from collections.abc import Iterator

from dormouse.learning.duplicates import LLM
from dormouse.learning.llm.budget import Capped, ask
from dormouse.learning.llm.failures import changing_failures, setup_of
from dormouse.learning.llm.question import chunks, known_memories, line, request
from dormouse.learning.llm.reply import claims, merge_duplicates, narrate
from dormouse.learning.outline import outline
from dormouse.learning.proposals import draft
from dormouse.learning.replay import take_in
from dormouse.librarian.batch import open_batch
from dormouse.llm import LlmError
from dormouse.model.journal import Session
from dormouse.model.memory import Change
from dormouse.similarity.meaning import Meaning


class PassedOverError(LlmError):
    """A part of a session is left unread until the LLM's settings change."""


def refine(llm: Capped, meaning: Meaning | None, session: Session, cursor: int) -> Iterator[list[Change]]:
    """Each chunk's changes. The cursor moves with them, so a failed reply loses nothing."""
    store = llm.store
    events = store.journal.of_session(session.id)
    story = outline(session, events, meaning.embedder if meaning else None)
    unread = sorted((e for e in events if cursor < e.seq <= session.slept and line(e)), key=lambda event: event.seq)
    for chunk in chunks(unread if session.is_conversation else []):
        known = known_memories(store, session, chunk)
        try:
            reply = ask(llm, request(chunk, known))
        except LlmError as error:
            if _gives_up(llm, session, cursor, chunk[-1].seq, error):
                raise PassedOverError(str(error)) from error
            raise
        with open_batch(store, LLM) as batch:
            proposals = [draft(claim, story) for claim in claims(reply, chunk, known, story)]
            take_in(batch, meaning, session.project, proposals)
            merge_duplicates(batch, reply, known)
            narrate(batch, reply, story)
            store.sessions.mark_refined(session.id, cursor := chunk[-1].seq)
        yield batch.changes
    store.sessions.mark_refined(session.id, session.slept)


def _gives_up(llm: Capped, session: Session, cursor: int, end: int, error: LlmError) -> bool:
    with changing_failures(llm.store) as failures:
        if is_passed := failures.gives_up(setup_of(llm.settings), session.id, cursor, error):
            llm.store.sessions.mark_refined(session.id, end)
    return is_passed
