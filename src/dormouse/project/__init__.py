"""Git and project identity."""
