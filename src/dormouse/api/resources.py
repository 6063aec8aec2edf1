"""Opening the store and the model, the same way for every door."""

from dormouse.language import words
from dormouse.lean.hints import TYPE_CHECKING
from dormouse.model.errors import ModelError, StoreError
from dormouse.settings.faults import report
from dormouse.settings.home import STORE, Home
from dormouse.settings.values import Settings
from dormouse.store import Splitter, Store

if TYPE_CHECKING:
    from dormouse.search.meaning import Meaning


def open_store(home: Home, *, writable: bool) -> Store:
    if not home.may_create and not home.path.exists():
        raise StoreError(f"{home.path} was deleted.")
    return Store(home.at(STORE), Splitter(words.terms, words.VERSION), writable=writable)


def has_model(settings: Settings) -> bool:
    from dormouse.language import models

    return settings.embeddings and models.is_downloaded()


def load_meaning(home: Home, settings: Settings) -> "Meaning | None":
    """None until the model has arrived, or if it is damaged. Keywords serve meanwhile."""
    if not has_model(settings):
        return None
    from dormouse.language.embedder import MiniLM
    from dormouse.search.meaning import Meaning

    try:
        return Meaning(MiniLM())
    except ModelError as error:
        report(home, "loading the embedding model", error)
        return None
