"""The optional LLM: one question in, one JSON object out. httpx2 and boto3 load with the first question."""

from dormouse.llm.choice import configured
from dormouse.llm.contract import CutOffError, Llm, LlmError, LlmReply

__all__ = ["CutOffError", "Llm", "LlmError", "LlmReply", "configured"]
