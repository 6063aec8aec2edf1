"""Which program git is."""

import errno
import os


def git_program() -> str:
    """Given a bare name, Windows looks in the working folder first, and would run a repository's own `git.exe`."""
    if os.name != "nt":
        return "git"
    for folder in filter(os.path.isabs, (each.strip('"') for each in os.get_exec_path())):
        if os.path.isfile(program := os.path.join(folder, "git.exe")):
            return program
    raise FileNotFoundError(errno.ENOENT, "It is not on the PATH", "git")
