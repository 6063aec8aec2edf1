"""What an outcome does to a memory."""

from dataclasses import replace

from dormouse.librarian.desk import Desk
from dormouse.model import scores
from dormouse.model.journal import Session
from dormouse.model.memory import Memory


def credit(desk: Desk, session: Session, memory: Memory, outcome: float, reason: str) -> Memory:
    """Record an outcome from 0 (misled) to 1 (helped), and move the memory's weight towards it."""
    desk.store.showings.judge(session.id, memory.id, outcome)
    rated = replace(memory, weight=scores.rated(memory.weight, outcome))
    if outcome > 0.5:
        rated = replace(rated, helped=memory.helped + 1, refreshed=desk.store.projects.clock(session.project))
    return desk.put(rated, reason)
