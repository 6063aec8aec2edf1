"""Opening the store and the model, the same way for every entry point."""

from dormouse.lean.hints import TYPE_CHECKING, Callable
from dormouse.model.clock import Clock, system_clock
from dormouse.model.errors import ModelError, StoreError
from dormouse.resources import losses
from dormouse.settings.faults import report
from dormouse.settings.home import STORE, Home
from dormouse.settings.values import Settings
from dormouse.store import Splitter, Store
from dormouse.store.sqlite.connection import SQLite
from dormouse.store.sqlite.files import forbids_writing
from dormouse.text import words

if TYPE_CHECKING:
    from dormouse.similarity.meaning import Meaning

Opener = Callable[..., Store]  # As `open_store`.
SPLITTER = Splitter(words.terms, words.spaced_terms, words.VERSION)


def open_store(home: Home, *, writable: bool, clock: Clock = system_clock) -> Store:
    if not home.may_create and not home.path.exists():
        raise StoreError(f"{home.path} was deleted.")
    was_gone = writable and losses.before_opening(home)
    store = Store(SQLite(home.at(STORE), writable=writable), SPLITTER, writable=writable, clock=clock)
    try:
        if writable:
            losses.keep_record(home, store.database, was_gone=was_gone)
    except StoreError:
        store.close()
        raise
    return store


def is_read_only(home: Home) -> bool:
    """It has a store, which this process cannot write."""
    return losses.has_store(home) and forbids_writing(home.path / STORE)


def load_meaning(home: Home, settings: Settings, patience: float | None = None) -> "Meaning | None":
    """None until the model is ready, or if it is damaged. Keywords serve meanwhile."""
    from dormouse.embeddings import embedders

    if not embedders.ready(settings):
        return None
    from dormouse.similarity.meaning import Meaning

    try:
        return Meaning(embedders.load(settings, patience or embedders.PATIENCE))
    except ModelError as error:
        report(home, "loading the embedding model", error)
        return None
