"""Claude Code."""

from dormouse.hosts.claude_code.hooks import hear, reply
from dormouse.hosts.contract import Host, Reader


def _reader() -> type[Reader]:
    from dormouse.hosts.claude_code.transcript import TranscriptReader

    return TranscriptReader


HOST = Host("claude-code", hear, reply, _reader)
