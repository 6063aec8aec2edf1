"""What the user typed in answer to the agent's question. An option that they picked is in the agent's words."""

from dormouse.hosts.contract import Record, part_of, parts_of, text_of
from dormouse.lean.hints import Iterator
from dormouse.lean.patterns import pattern

# Each host's own tool. An MCP server's tools have its name before theirs.
QUESTION_TOOLS = ("AskUserQuestion", "request_user_input", "ask_user", "question", "vscode_askQuestions")
_UNTYPED = ("Yes", "No", "true", "false", "Unanswered", "[No preference]", "(notes only)", "(no option selected)")
_VSCODE_AUTOPILOT = "The user is not available to respond"
_CODEX_NOTE = "user_note: "
_COPILOT_ANSWER = "User responded: "
_END_OF_ANSWERS = pattern(r'"(?:\. (?:You can now continue|Read the answers)| selected preview:| user notes:|\.?\s*\Z)')


def typed_answers(given: object, response: object) -> str:
    if "afkTimeoutMs" in part_of(response):
        return ""  # The dialog closed by itself.
    asked = {name: value for name, value in part_of(given).items() if name not in ("answers", "annotations")}
    offered = list(_wording(asked))
    found = (answer.strip() for answer in _answers(asked, response))
    own = (a for a in found if a and a not in _UNTYPED and not any(a in words for words in offered))
    return "\n\n".join(dict.fromkeys(own))


def _answers(given: Record, response: object) -> Iterator[str]:
    questions = parts_of(given, "questions")
    if isinstance(response, str):
        yield from _in_prose(questions, response) if questions else _in_form(given, response)
        return
    answers = part_of(response, "answers")
    for number, question in enumerate(questions):
        words = text_of(question, "question")
        yield _without_picks(text_of(answers, words, str(number)), question)
        yield text_of(part_of(response, "annotations", words), "notes")
        if not (typed := text_of(part_of(answers, text_of(question, "header")), "freeText")).startswith(
            _VSCODE_AUTOPILOT
        ):
            yield typed
        if isinstance(listed := part_of(answers, text_of(question, "id")).get("answers"), list):
            yield from (each[len(_CODEX_NOTE) :] for each in map(str, listed) if each.startswith(_CODEX_NOTE))
    yield text_of(response, "response")


def _in_prose(questions: list[Record], text: str) -> Iterator[str]:
    """`"question"="answer", "question"="answer". You can now continue`"""
    marks = [f'"{text_of(question, "question")}"="' for question in questions]
    rest = text.partition(marks[0])[2]
    for question, following in zip(questions, [*marks[1:], ""], strict=True):
        answer, found, after = rest.partition(f", {following}") if following else (rest, "", "")
        yield _without_picks(_END_OF_ANSWERS.split(answer)[0], question)
        rest = after if found else ""


def _in_form(given: Record, text: str) -> Iterator[str]:
    """`User responded: field=answer, field=answer`, or the answer alone."""
    if not text.startswith(_COPILOT_ANSWER):
        return
    fields, rest = part_of(given, "requestedSchema", "properties"), f", {text[len(_COPILOT_ANSWER) :]}"
    starts = sorted((at, name) for name in fields if (at := rest.find(f", {name}=")) >= 0)
    if not starts:
        yield _typed_in(next(iter(fields.values()), {"type": "string"}), rest[2:])
    for at, name in reversed(starts):
        rest, answer = rest[:at], rest[at + len(name) + 3 :]
        yield _typed_in(fields[name], answer)


def _typed_in(field: object, answer: str) -> str:
    """A field of text may start with the agent's suggestion."""
    return answer.removeprefix(text_of(field, "default")) if text_of(field, "type") == "string" else ""


def _without_picks(answer: str, question: Record) -> str:
    """Where several options can be picked, their labels and the typed words are joined by commas."""
    if not (question.get("multiSelect") or question.get("multiple")):
        return answer
    answer = f", {answer}, "
    for label in sorted((text_of(option, "label") for option in parts_of(question, "options")), key=len, reverse=True):
        for spelled in (label, '"' + label.replace('"', '\\"') + '"'):
            answer = answer.replace(f", {spelled}, ", ", ", 1)
    return answer[2:-2]


def _wording(value: object, depth: int = 8) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif depth and isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _wording(part, depth - 1)
