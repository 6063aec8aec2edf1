"""Regular expressions. Flags go inside the source, as in `(?i)`."""

import re


def pattern(source: str) -> "re.Pattern[str]":
    return re.compile(source)
