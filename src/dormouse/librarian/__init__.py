"""The one writer of memories. Sleep, people and agents propose; the librarian validates, applies and audits."""
