"""Which files of a large checkout are worth indexing first."""

from collections.abc import Iterable

from dormouse.code.descriptions import is_aside
from dormouse.model.journal import FILE_ACTS
from dormouse.source.imports.tree import folder_of
from dormouse.source.languages import language_of
from dormouse.store import Store
from dormouse.text.words import content_terms

_CALLS_SEEN = 5000
_SHORTEST_TERM = 3


def by_usefulness(store: Store, project: str, question: str, paths: Iterable[str]) -> list[str]:
    """Those that sessions touched, those that the question may be about, their neighbours, and then the rest."""
    touched = {call.target for call in store.journal.latest_calls(project, _CALLS_SEEN) if call.act in FILE_ACTS}
    beside = set(map(folder_of, touched))
    above = set(map(folder_of, beside)) - {""}
    terms = [term for term in content_terms(question) if len(term) >= _SHORTEST_TERM]

    def rank(path: str) -> tuple[object, ...]:
        folder, lower, is_other = folder_of(path), path.lower(), language_of(path) is None
        asked = 0 if is_other else sum(term in lower for term in terms)
        distance = 0 if folder in beside else 1 if folder in above or folder_of(folder) in above else 2
        return path not in touched, -asked, distance, is_other, is_aside(path), path.count("/"), path

    return sorted(paths, key=rank)
