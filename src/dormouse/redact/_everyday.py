"""Words too common to give anything away: one form of each that recurs in `training/` or in Python's own library."""


def everyday_words() -> list[str]:
    from importlib.resources import files

    return files("dormouse.redact").joinpath("everyday.txt").read_text("ascii").split()
