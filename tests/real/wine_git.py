"""Loaded by Python under Wine, which has no Git for Windows. `subprocess.run` then hands `git` to this machine's.

It imports nothing until `subprocess` is imported, so a hook's imports stay its own.
"""

import sys


class _Watcher:
    def find_spec(self, name, *_):
        if name != "subprocess":
            return None
        sys.meta_path.remove(self)
        from importlib.util import find_spec

        spec = find_spec(name)
        load = spec.loader.exec_module
        spec.loader.exec_module = lambda module: (load(module), _bridge(module))
        return spec


def _bridge(subprocess):
    usual = subprocess.run

    def run(command, **options):
        if isinstance(command, str) or command[0] != "git":
            return usual(command, **options)
        done = subprocess.CompletedProcess(command, *_git(command, **options))
        if options.get("check"):
            done.check_returncode()
        return done

    subprocess.run = run


def _git(command, input=None, cwd=None, env=None, text=False, encoding=None, **_):
    import ctypes
    import os
    import shlex
    import tempfile
    from pathlib import Path

    variables = {"HOME": (env or os.environ).get("USERPROFILE", "/")}
    variables |= {name: value for name, value in (env or os.environ).items() if name.startswith(("GIT_", "LC_"))}
    words = [*(f"{name}={_unix(value)}" for name, value in variables.items()), *map(_unix, command)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in").write_bytes(input.encode() if isinstance(input, str) else input or b"")
        place, files = shlex.quote(_unix(os.path.abspath(cwd or "."))), shlex.quote(_unix(folder))
        line = f"(cd {place} && env -i {shlex.join(words)}) <{files}/in >{files}/out 2>{files}/err"
        arguments = (ctypes.c_char_p * 4)(b"/bin/sh", b"-c", line.encode("utf-8", "surrogatepass"), None)
        status = ctypes.CDLL("ntdll")["__wine_unix_spawnvp"](arguments, 1)
        output = [Path(folder, name).read_bytes() for name in ("out", "err")]
    return status, *([each.decode() for each in output] if text or encoding else output)


def _unix(word):
    """A path on one of Wine's drives, alone or after an option's name, as this machine spells it."""
    import os
    import re

    def spelt(path):
        drive = "" if path[1].upper() == "Z" else os.environ["WINEPREFIX"] + "/drive_c"
        return drive + path[2].replace("\\", "/")

    return re.sub(r"(?i)\b([CZ]):([\\/].*)", spelt, "/dev/null" if word == os.devnull else str(word))


sys.meta_path.insert(0, _Watcher())
