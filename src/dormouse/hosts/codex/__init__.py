"""Codex."""

from dormouse.hosts.claude_code.hooks import reply
from dormouse.hosts.codex.hooks import attendance, hear
from dormouse.hosts.contract import Host

HOST = Host("codex", hear, reply, attendance, loads=r"AGENTS(\.override)?\.md|~/\.codex/AGENTS\.md")
