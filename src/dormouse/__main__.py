"""The `dormouse` command. `hook`, and a search that the worker answers, load none of the command line's libraries."""

import os
import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and sys.argv[2:] != ["--help"]:
        from dormouse.hook import serve

        serve(sys.argv[2:])
    elif _is_answered_by_worker():
        os._exit(0)  # All is flushed, and taking the interpreter down would only add to the wait.
    else:
        import gc

        gc.disable()  # Imports make no garbage, and a quick command would pay to look for it, now and at exit.
        from dormouse.cli import cli
        from dormouse.wire.launch import ONE_CORE

        gc.freeze()
        gc.enable()
        os.environ.update(ONE_CORE)  # No command has loaded numpy yet.
        cli(prog_name="dormouse", windows_expand_args=sys.argv[1:2] != ["search"])  # A query is no pattern of files.


def _is_answered_by_worker() -> bool:
    if sys.argv[1:2] != ["search"]:
        return False
    from dormouse.worker.client import print_search

    return print_search(sys.argv[2:])


def run() -> None:
    """Serve `python -c CODE dormouse hook HOST`. Hosts' settings name this function, so it keeps its name."""
    del sys.argv[0]
    main()


if __name__ == "__main__":
    main()
