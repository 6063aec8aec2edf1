"""OpenCode, which has no command hooks. `plugin.js` calls the hook from its plugin API."""

from dormouse.hosts.contract import Host, Moment
from dormouse.hosts.opencode.hooks import attendance, hear, reply

HOST = Host(
    "opencode",
    hear,
    reply,
    attendance,
    loads=r"(?!~)(.*/)?AGENTS\.md|~/\.config/opencode/AGENTS\.md",
    loads_instead=(r"CLAUDE\.md", "AGENTS.md"),
    deaf_at=(Moment.BEFORE_TOOL,),
    briefs_late=True,
)
