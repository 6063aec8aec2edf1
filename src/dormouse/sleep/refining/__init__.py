"""A second reading, by the configured LLM. It proposes; nothing counts until the evidence bears it out."""

from dormouse.sleep.refining.reading import refine
from dormouse.sleep.refining.spending import Capped, OutOfTokensError, spent_today

__all__ = ["Capped", "OutOfTokensError", "refine", "spent_today"]
