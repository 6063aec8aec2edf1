"""VS Code's own chat agent, which it calls Local. Its Copilot agent is Copilot CLI's runtime, and is that host."""

from dormouse.hosts.claude_code.hooks import reply
from dormouse.hosts.contract import Host, Moment
from dormouse.hosts.vscode.hooks import hear

HOST = Host(
    "vscode",
    hear,
    reply,
    lambda payload, environ: None,  # It has no headless mode.
    loads=r"(AGENTS|CLAUDE(\.local)?|(~/)?\.claude/(CLAUDE|rules/.*)"
    r"|(\.github|~/\.copilot)/(copilot-instructions|instructions/.*))\.md",
    deaf_at=(Moment.COMPACTED,),
    briefs_late=True,
    borrows="copilot",
    hides_failures=True,
)
