"""Words too common to give anything away: one form of each that recurs in `training/` or in Python's own library."""

import os


def everyday_words() -> list[str]:
    with open(os.path.join(os.path.dirname(__file__), "everyday.txt"), "rb") as file:
        return file.read().decode("ascii").split()
