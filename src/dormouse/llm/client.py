"""The steps of asking that all providers share."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

from dormouse.llm.contract import CutOffError, LlmError, LlmReply, RefusalError
from dormouse.llm.provider import Ending, LlmQuestion, Provider
from dormouse.text.words import count_tokens, storable

_WRONG_SHAPE = (LookupError, TypeError, AttributeError)
_MALFORMED = "The LLM's server sent a malformed body."
_FAILURES: dict[Ending, tuple[type[LlmError], str]] = {
    "cut off": (CutOffError, "The LLM's reply was cut off at its token limit."),
    "refused": (RefusalError, "The LLM refused to answer, or a content filter stopped it."),
    "malformed": (LlmError, "The LLM's server reported that the model's reply was malformed."),
}

_OPENING = re.compile(r"\[\s*\{|\{\s*(?:[\"'}]|\w+\s*:|//)")
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|[{}\[\]]', re.DOTALL)
_DEPTHS = {"{": 1, "[": 1, "}": -1, "]": -1}
_THOUGHT_START = re.compile(r"\s*<think(?:ing)?>")
_THOUGHT_END = re.compile(r"</think(?:ing)?>")


@dataclass(frozen=True, slots=True)
class LlmClient:
    provider: Provider
    seconds: float

    def ask(self, instructions: str, text: str, schema: dict[str, object], max_tokens: int) -> LlmReply:
        from dormouse.llm.transport import exchange

        question = LlmQuestion(_with_schema(storable(instructions), schema), storable(text), schema, max_tokens)
        asked = count_tokens(question.instructions) + count_tokens(question.text)
        # A call whose bill is unknown counts in full, so that a daily cap errs on the side of the user's money.
        most = asked + max_tokens
        body = _decode(exchange(lambda: self.provider.request(question), self.seconds, most), most)
        billed = self._billed(body)
        try:
            answer, ending = self.provider.answer(body)
        except _WRONG_SHAPE:
            raise LlmError(_MALFORMED, billed or most) from None
        tokens = billed or (most if ending == "cut off" else asked + count_tokens(answer))
        return _reply(answer, ending, schema, tokens)

    def _billed(self, body: Any) -> int:
        try:
            return sum(count for count in self.provider.usage(body) if isinstance(count, int) and 0 < count < 2**31)
        except _WRONG_SHAPE:
            return 0


def _with_schema(instructions: str, schema: dict[str, object]) -> str:
    """Local servers constrain the output without showing the model the schema, and some servers ignore it."""
    compact = json.dumps(schema, separators=(",", ":"))
    return f"{instructions}\n\nAnswer with one JSON object that fits this schema, and nothing else:\n{compact}"


def _decode(data: bytes, cost: int) -> Any:
    try:
        # A reply that is cut off may end inside a character.
        return json.loads(data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        raise LlmError(_MALFORMED, cost) from None


def _reply(answer: str, ending: Ending, schema: dict[str, Any], tokens: int) -> LlmReply:
    if ending != "finished":
        kind, message = _FAILURES[ending]
        raise kind(message, tokens)
    value = find_object(answer, schema.get("properties", ()))
    if value is None:
        raise LlmError("The LLM's reply was not a JSON object.", tokens)
    return LlmReply(value, tokens)


def find_object(text: str, expected: Collection[str]) -> dict[str, object] | None:
    """The outermost object with most of the expected keys; of equals the last, since drafts come first."""
    found = [value for _, value in _objects(_after_thoughts(text))]
    return max(reversed(found), key=lambda value: sum(key in value for key in expected), default=None)


def _after_thoughts(text: str) -> str:
    end = _THOUGHT_END.search(text)
    if _THOUGHT_START.match(text):
        return text[end.end() :] if end else ""
    # Some chat templates open the thought themselves. A tag inside the answer is only text.
    if end and not any(end.start() in span for span, _ in _objects(text)):
        return text[end.end() :]
    return text


def _objects(text: str) -> Iterator[tuple[range, dict[str, object]]]:
    """Never a part of an array or of a broken object, which would pass for the whole answer."""
    end = 0
    while opening := _OPENING.search(text, end):
        start, end = opening.start(), _closing(text, opening.start())
        try:
            # Models write real line breaks inside strings.
            value = json.loads(text[start:end], strict=False, parse_constant=_reject)
        except (ValueError, RecursionError):
            continue
        if isinstance(value, dict):
            yield range(start, end), value


def _closing(text: str, start: int) -> int:
    depth = 0
    for mark in _STRING_OR_BRACKET.finditer(text, start):
        depth += _DEPTHS.get(mark[0], 0)
        if depth == 0:
            return mark.end()
    return len(text)


def _reject(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON.")
