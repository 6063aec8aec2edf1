"""Sharing with a team: through a repository, or through a server, and being that server."""
