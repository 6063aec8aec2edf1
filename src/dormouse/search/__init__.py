"""Candidates and ranking, for people, for recall and for sleep."""
