"""What names are found with: all that the project knows already, and the models that are at hand."""

from dataclasses import replace

from dormouse.api.vectoring import Vectoring
from dormouse.api.workspace import Workspace
from dormouse.capture import documents
from dormouse.graph.familiar import project_names
from dormouse.graph.reading import Reader
from dormouse.language import models
from dormouse.language.embedder import Embedder
from dormouse.language.entities import Known, extract, recogniser, types_for
from dormouse.language.erasing import is_buried
from dormouse.model.errors import InputError
from dormouse.model.ids import derive_id
from dormouse.model.journal import Place
from dormouse.redact import DEFAULT_EXCLUDES
from dormouse.settings.values import Settings

_MOST_PROFILES = 20
_SURE_IN_PROFILE = 0.7


class Readers:
    """One for each checkout. What a project knows is looked up once, and only when there is something to read."""

    def __init__(self, space: Workspace) -> None:
        self._space, self._vectoring = space, Vectoring(space)
        self._made: dict[str, Reader] = {}
        self._profile: dict[str, str] | None = None

    def at(self, place: Place, project: str) -> Reader:
        if place.root not in self._made:
            self._made[place.root] = self._make(place, project)
        return replace(self._made[place.root], store=self._space.store, embedder=self.embedder)

    @property
    def embedder(self) -> Embedder | None:
        """Always the built-in one, whichever the user chose for search."""
        meaning = self._vectoring.meaning
        return meaning.embedder.built_in if meaning else None

    def _make(self, place: Place, project: str) -> Reader:
        space = self._space
        settings, stones = space.settings_for(place), space.store.audit.tombstones()
        types = types_for(settings.entity_types)
        if self._profile is None:
            self._profile = self._names_in_profile()
        names = self._profile | project_names(place, (*DEFAULT_EXCLUDES, *settings.exclude))
        familiar = {name: type for name, type in names.items() if not is_buried(name, project, stones)}
        return Reader(space.store, project, familiar, types, recogniser=recogniser.installed())

    def _names_in_profile(self) -> dict[str, str]:
        """The profile is the user's own markdown."""
        space, names = self._space, dict[str, str]()
        for path in sorted((space.home.path / "profile").rglob("*.md"))[:_MOST_PROFILES]:
            try:
                text = documents.text_of(str(path))
            except InputError:
                continue
            passages = documents.cleaned(text, path.name, space.place, space.settings, "", frozenset()).passages
            found = extract(passages, Known(), types_for(space.settings.entity_types), self.embedder)
            names |= {m.name: m.type for m in found.mentions if m.confidence >= _SURE_IN_PROFILE}
        return names


def aids(settings: Settings, *, with_llm: bool) -> frozenset[str]:
    """What a text would be read with now. Nothing is loaded to find that out."""
    at_hand = {
        f"types:{derive_id(*types_for(settings.entity_types).items())}": True,
        "model": settings.embeddings and models.is_downloaded(),
        "recogniser": recogniser.is_installed(),
        "llm": with_llm,
    }
    return frozenset(name for name, is_here in at_hand.items() if is_here)
