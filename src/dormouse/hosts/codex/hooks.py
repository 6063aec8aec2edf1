"""Codex's hook payloads. They are Claude Code's, with other names and no event for a failure."""

from dormouse.hosts.claude_code import hooks as claude_code
from dormouse.hosts.contract import Call, Record, part_of, text_of
from dormouse.hosts.ends import head, tail
from dormouse.hosts.events import without_ide_context
from dormouse.hosts.processes import host_process
from dormouse.lean import json
from dormouse.lean.hints import Mapping
from dormouse.lean.patterns import pattern
from dormouse.lean.records import replace

SCRIPTED = ("exec", "mcp")  # The sources of sessions. The SDK runs `codex exec`.
_HEAD, _TAIL = 1 << 13, 1 << 20
_SOURCE = pattern(r'"source": ?(?:\{ ?)?"(\w+)"')


def hear(payload: Record, now: float) -> Call | None:
    respelled = {"prompt_id": payload.get("turn_id")}
    if prompt := text_of(payload, "prompt"):
        # A review's prompt is the host's, and only the rollout says that a subagent gets it.
        source = "system" if _source(payload) == "subagent" else ""
        respelled |= {"prompt": without_ide_context(prompt), "source": source}
    if payload.get("hook_event_name") == "PostToolUse" and _has_failed(payload):
        respelled |= {"hook_event_name": "PostToolUseFailure", "error": payload.get("tool_response")}
    call = claude_code.hear({**payload, **respelled}, now)
    return call and replace(call, name=text_of(payload, "hook_event_name"))


def attendance(payload: Record, environ: Mapping[str, str]) -> bool | None:
    """The rollout tells only how a session began, and `--ephemeral` leaves none."""
    process = host_process(environ, "codex")
    if process and process.runs("exec", "e"):
        return False
    if process and process.has_terminal:
        return True
    return False if _source(payload) in SCRIPTED else None


def _source(payload: Record) -> str:
    first_line = head(text_of(payload, "transcript_path"), _HEAD).partition(b"\n")[0]
    return found[1] if (found := _SOURCE.search(first_line.decode("utf-8", "replace"))) else ""


def _has_failed(payload: Record) -> bool:
    """A command's exit code is only in the transcript, where it is written before the hook runs."""
    call, path = text_of(payload, "tool_use_id"), text_of(payload, "agent_transcript_path", "transcript_path")
    if payload.get("tool_name") != "Bash" or not call:
        return False
    try:
        before, found, after = tail(path, _TAIL).rpartition(f'"id":{json.dumps(call)}'.encode())
        line = before.rpartition(b"\n")[2] + found + after.partition(b"\n")[0] if found else b"{}"
        return bool(part_of(json.loads(line.decode()), "payload", "item").get("exit_code"))
    except (ValueError, RecursionError):
        return False
