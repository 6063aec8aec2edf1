"""A second reading, by the configured LLM. It proposes; nothing counts until the evidence bears it out."""

from dormouse.sleep.refining.reading import refine
from dormouse.sleep.refining.spending import OutOfTokensError, spent_today

__all__ = ["OutOfTokensError", "refine", "spent_today"]
