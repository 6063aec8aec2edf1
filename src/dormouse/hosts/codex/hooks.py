"""Codex's hook payloads. They are Claude Code's, with other names and no event for a failure."""

import os

from dormouse.hosts.claude_code import hooks as claude_code
from dormouse.hosts.contract import Call, Record, part_of, text_of
from dormouse.lean import json
from dormouse.lean.records import replace

_TAIL = 1 << 20


def hear(payload: Record, now: float) -> Call | None:
    respelled = {"prompt_id": payload.get("turn_id")}
    if payload.get("hook_event_name") == "PostToolUse" and _has_failed(payload):
        respelled |= {"hook_event_name": "PostToolUseFailure", "error": payload.get("tool_response")}
    call = claude_code.hear({**payload, **respelled}, now)
    return call and replace(call, name=text_of(payload, "hook_event_name"))


def _has_failed(payload: Record) -> bool:
    """A command's exit code is only in the transcript, where it is written before the hook runs."""
    call, path = text_of(payload, "tool_use_id"), text_of(payload, "agent_transcript_path", "transcript_path")
    if payload.get("tool_name") != "Bash" or not call or not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - _TAIL))
            before, found, after = file.read().rpartition(f'"id":{json.dumps(call)}'.encode())
        line = before.rpartition(b"\n")[2] + found + after.partition(b"\n")[0] if found else b"{}"
        return bool(part_of(json.loads(line.decode()), "payload", "item").get("exit_code"))
    except (OSError, ValueError, RecursionError):
        return False
