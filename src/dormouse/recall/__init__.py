"""Saying the right memory at the right time, and nothing otherwise."""
