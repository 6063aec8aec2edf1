"""Stand-ins for the parts of the standard library that take longer to import than a hook may run.

A hook that finds no worker does the work itself, and imports are nearly all of its time: `dataclasses` alone takes
twice as long as the interpreter's start, and `typing`, `pathlib` and `json` each take as long again. So on the path
that a hook loads, speed outranks idiom. Its modules take these stand-ins, keep paths as text, and import late what
few hooks need. All other code uses the standard library, with which the stand-ins get along.
"""
