"""A second reading, by the configured LLM. It proposes; nothing counts until the evidence bears it out."""

from dormouse.learning.llm.budget import Capped, OutOfTokensError, spent_today
from dormouse.learning.llm.failures import reopen_passed
from dormouse.learning.llm.review import PassedOverError, refine

__all__ = ["Capped", "OutOfTokensError", "PassedOverError", "refine", "reopen_passed", "spent_today"]
