"""Claude Code."""

from dormouse.hosts.claude_code.hooks import hear, reply
from dormouse.hosts.claude_code.transcript import TranscriptReader
from dormouse.hosts.contract import Host

HOST = Host(TranscriptReader.agent, hear, reply, TranscriptReader)
