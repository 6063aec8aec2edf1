"""Claude Code."""

from dormouse.hosts.claude_code.hooks import attendance, hear, reply
from dormouse.hosts.contract import Host

HOST = Host(
    "claude-code",
    hear,
    reply,
    attendance,
    loads=r"(?!~)(.*/)?(CLAUDE(\.local)?\.md|\.claude/rules/.*)|~/\.claude/(CLAUDE\.md|rules/.*|projects/.*/MEMORY\.md)",
    loads_instead=(r"AGENTS\.md", "CLAUDE.md"),
)
