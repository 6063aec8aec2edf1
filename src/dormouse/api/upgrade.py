"""What is done once to a store that an earlier release wrote, beyond the migration of its tables."""

from contextlib import suppress
from typing import TYPE_CHECKING

from dormouse.capture.importing import Importer
from dormouse.model.journal import Session
from dormouse.sleep.rejudging import rejudge

if TYPE_CHECKING:
    from dormouse.api.workspace import Workspace


def judge_again(space: "Workspace") -> None:
    def reread(session: Session) -> None:
        """A transcript that is still there shows which prompts were a script's, or the host's."""
        if session.transcript and space.is_local:
            with suppress(OSError):
                Importer(space.store, session.place, space.settings_for).fill_in(session)

    rejudge(space.store, space.meaning, space.settings_for(None), reread)
