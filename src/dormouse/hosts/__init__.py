"""One translator for each host: its payloads and transcripts in, our nouns out, and its replies.

A host is a package with its `HOST`, a module `transcript` and a module `setup`. A hook loads only the one that called.
"""

from dormouse.hosts.contract import Host, Record, text_of

HOSTS = ("claude-code", "codex", "copilot", "cursor", "gemini", "opencode", "vscode")


def host_named(name: str) -> Host:
    host: Host = __import__(f"dormouse.hosts.{name.replace('-', '_')}", fromlist=["HOST"]).HOST
    return host


def partners(name: str) -> list[str]:
    """The hosts whose files of hooks it reads, or that read its own. Either may start the other's MCP server."""
    pairs = ((each, host_named(each).borrows) for each in HOSTS)
    return [lender if name == each else each for each, lender in pairs if lender and name in (each, lender)]


def caller(named: str, payload: Record) -> str:
    """Hosts run each other's hooks. Only the payload tells, since a variable may be inherited."""
    if named in ("claude-code", "copilot") and _is_vscodes(payload):
        return "vscode"
    if named != "claude-code" or "prompt_id" in payload:
        return named
    if "cursor_version" in payload:
        return "cursor"
    transcript = text_of(payload, "transcript_path").replace("\\", "/").rpartition("/")[2]
    if "turn_id" in payload or transcript.startswith("rollout-"):
        return "codex"
    return "copilot" if "timestamp" in payload and transcript in ("", "events.jsonl") else named


def _is_vscodes(payload: Record) -> bool:
    """A window with no folder names neither that nor a transcript."""
    if "timestamp" not in payload or "session_id" not in payload or "cursor_version" in payload:
        return False
    transcript = text_of(payload, "transcript_path").replace("\\", "/").lower()
    return "copilot-chat/transcripts/" in transcript if transcript else "cwd" not in payload
