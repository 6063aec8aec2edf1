"""Turning the journal into a few true memories: replay after each session, and settling now and then."""
