"""One pure translator for each host: its payloads and transcripts in, our nouns out, and its replies."""

from dormouse.hosts import claude_code
from dormouse.hosts.contract import Host

HOSTS: dict[str, Host] = {host.name: host for host in (claude_code.HOST,)}
