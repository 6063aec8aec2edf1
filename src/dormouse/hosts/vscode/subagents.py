"""Who is at work. A subagent's prompt and calls lie among its parent's, within the call that started it."""

from dormouse.hosts.contract import Record, part_of, text_of
from dormouse.hosts.ends import tail
from dormouse.lean import json
from dormouse.lean.contexts import suppress

SUBAGENT_TOOL = "runSubagent"
_STARTED = f'"toolName":"{SUBAGENT_TOOL}"'.encode()
_TAIL = 1 << 19


class Subagents:
    """Follows a transcript's records. Of several that run at once, the newest is taken to be the one that acts."""

    def __init__(self) -> None:
        self._prompts: dict[str, str] = {}  # By the id of each call that has not ended.

    @property
    def current(self) -> str:
        return next(reversed(self._prompts), "")

    def follow(self, record: Record) -> None:
        data = part_of(record, "data")
        match record.get("type"):
            case "tool.execution_start" if data.get("toolName") == SUBAGENT_TOOL:
                self._prompts[text_of(data, "toolCallId")] = text_of(data.get("arguments"), "prompt").strip()
            case "tool.execution_complete":
                self._prompts.pop(text_of(data, "toolCallId"), None)
            case "user.message":
                text = text_of(data, "content").strip()
                if called := [call for call, prompt in self._prompts.items() if prompt == text]:
                    self._prompts[called[-1]] = self._prompts.pop(called[-1])
                else:  # The user has spoken, so what was left open was cut short.
                    self._prompts.clear()


def running_subagent(transcript: str) -> str:
    """VS Code writes the transcript out before it runs a hook."""
    end, subagents = tail(transcript, _TAIL), Subagents()
    if (first := end.find(_STARTED)) < 0:
        return ""
    for line in end[end.rfind(b"\n", 0, first) + 1 :].split(b"\n"):
        if _STARTED in line or (
            subagents.current and line.startswith((b'{"type":"user', b'{"type":"tool.execution_c'))
        ):
            with suppress(ValueError, RecursionError):
                subagents.follow(part_of(json.loads(line.decode("utf-8", "replace"))))
    return subagents.current
