"""Which tool calls of a live session failed, where its host does not always tell hooks."""

from dormouse.hosts import host_named
from dormouse.lean.records import replace
from dormouse.model.journal import FILE_CHANGES, Origin, Session
from dormouse.store import Store


def correct_outcomes(store: Store, session: Session) -> None:
    """An edit that failed wrote nothing, so its text goes."""
    if not (host := host_named(session.agent)).hides_failures:
        return
    new = store.journal.of_session(session.id, after=session.slept)
    calls = [event for event in new if event.origin is Origin.TOOL and not event.is_refused]
    outcomes = host.part("chats").outcomes_beside(session.transcript) if calls else {}
    for event in calls:
        failed = outcomes.get(event.source_id, event.failed)
        if failed != event.failed:
            text = "" if event.act in FILE_CHANGES else event.text
            store.journal.rewrite(event, replace(event, failed=failed, text=text))
