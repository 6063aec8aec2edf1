"""Events for VS Code's tool calls, whose results are text for the model, with the editor's own remarks in it."""

from dormouse.hosts.contract import parts_of, text_of
from dormouse.hosts.events import answer_event, without_tags
from dormouse.hosts.tools import refusal_events, tool_events, unpacked
from dormouse.hosts.vscode.subagents import SUBAGENT_TOOL
from dormouse.lean.patterns import pattern
from dormouse.lean.records import replace
from dormouse.model.journal import Event

_SKIPPED = "The user chose to skip the tool call"
_REWRITTEN = pattern(
    r"(?s)Note: The (?:tool simplified|(?P<user>user) manually edited) the command to `(?P<command>.*?)`"
    r"[^`\n]*the output of running that command instead:\n"
)
_EXIT = pattern(r"\s*Command exited with code (-?\d+)\s*$")


def result_events(
    name: str, given: object, text: str, call: str, at: float, *, subagent: str = "", failed: bool | None = None
) -> tuple[Event, ...]:
    """Where it is not known whether the call `failed`, its result has to tell."""
    text, given = without_tags(text, "PreToolUse-context", "PostToolUse-context").strip(), unpacked(given)
    if text.startswith(_SKIPPED):
        return refusal_events(name, given, "", at=at, call=call, subagent=subagent)
    if name == "run_in_terminal":
        given, text, failed = _run(given, text, failed)
    events = [
        event
        for number, each in enumerate(_by_file(given))
        for id in [f"{call}#{number}" if call and number else call]
        for event in tool_events(name, each, text, at=at, failed=bool(failed), call=id, subagent=subagent)
    ]
    events = [replace(event, source_id=call) if event.source_id else event for event in events]
    if name == SUBAGENT_TOOL and text and call and not failed:
        events.append(answer_event(text, "", at, models_id(call)))
    return tuple(events)


def models_id(call: str) -> str:
    """Without the number by which VS Code makes it unique."""
    return call.partition("__vscode-")[0]


def _run(given: object, text: str, failed: bool | None) -> tuple[object, str, bool]:
    """The exit code of a command that failed is only sometimes in its result."""
    if note := _REWRITTEN.match(text):
        given, text = {"command": note["command"].strip()} if note["user"] else given, text[note.end() :]
    if ending := _EXIT.search(text, max(0, len(text) - 200)):
        return given, text[: ending.start()], ending[1] != "0"
    if failed is None and text:
        from dormouse.text.failures import reports_failure  # Slow to load.

        failed = reports_failure(text)
    return given, text, bool(failed)


def _by_file(given: object) -> list[object]:
    """One call may replace text in several files."""
    edits: dict[str, list[object]] = {}
    for each in parts_of(given, "replacements"):
        edits.setdefault(text_of(each, "filePath"), []).append(each)
    return [{"filePath": path, "edits": swaps} for path, swaps in edits.items()] or [given]
