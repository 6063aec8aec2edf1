"""Gemini CLI."""

from dormouse.hosts.contract import Host, Moment
from dormouse.hosts.gemini.hooks import attendance, hear, reply

HOST = Host(
    "gemini",
    hear,
    reply,
    attendance,
    loads=r"(?!~)(.*/)?GEMINI\.md|~/\.gemini/GEMINI\.md",
    # What is said at a start joins the first prompt, and on resuming, Gemini drops that whole message.
    deaf_at=(Moment.START, Moment.RESUMED, Moment.BEFORE_TOOL),
    briefs_late=True,
    joins_answers=True,
)
