"""The optional LLM: one question in, one JSON object out. httpx2 and boto3 load with the first question."""

from dormouse.language.llm.choice import configured
from dormouse.language.llm.contract import Llm, LlmError, Reply

__all__ = ["Llm", "LlmError", "Reply", "configured"]
