"""Rules that the user takes back."""

from dormouse.librarian.desk import Desk
from dormouse.search.meaning import Meaning
from dormouse.sleep.outline import Turn


def withdraw(batch: Desk, meaning: Meaning | None, project: str, turn: Turn) -> bool:
    """Retire the rules that this turn's prompt takes back, and say whether it did."""
    return False
