"""From hooks, transcripts and commits to the journal."""
