"""The worker's low-priority child: `sleep` does all that is due, and `download` fetches the embedding model."""

import os
import sys
import threading

from dormouse.model.errors import ModelError
from dormouse.settings.faults import report
from dormouse.settings.home import Home
from dormouse.wire.launch import system


def main(job: str = "sleep", parent: str = "") -> None:
    system.lower_priority()
    if parent:
        threading.Thread(target=_leave_with, args=(int(parent),), daemon=True).start()
    home = Home.default(may_create=False)
    try:
        _download(home) if job == "download" else _sleep(home)
    except Exception as error:  # noqa: BLE001
        report(home, "sleeping", error)


def _sleep(home: Home) -> None:
    from dormouse.sleep.sequence import do_chores
    from dormouse.startup import new_workspace

    with new_workspace(home=home).open() as space:
        do_chores(space)


def _download(home: Home) -> None:
    from dormouse.embeddings import embedders, models
    from dormouse.settings import values
    from dormouse.wire import overrides

    settings = values.load(home, overrides())
    for repository in embedders.missing(settings):
        try:
            embedders.download(settings, repository)
        except ModelError as error:
            if repository != models.REPOSITORY:  # Being offline is no fault, but a chosen name may be misspelt.
                report(home, "downloading the embedding model", error)


def _leave_with(parent: int) -> None:
    """An orphan would keep the worker's lock. Its work is in transactions, so it can stop anywhere."""
    system.wait_for_parent(parent)
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
