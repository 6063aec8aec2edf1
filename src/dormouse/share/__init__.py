"""Memories outside the store: a folder of markdown, snapshots, and a team's."""
