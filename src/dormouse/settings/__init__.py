"""Configuration, and the layout of the home folder."""
