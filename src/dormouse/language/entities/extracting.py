"""The steps of an extraction."""

from collections.abc import Mapping, Sequence

from dormouse.language.embedder import Embedder
from dormouse.language.entities.contract import Extraction, Mention, Passage, Recogniser
from dormouse.language.entities.known import Known


def extract(
    passages: Sequence[Passage],
    known: Known,
    types: Mapping[str, str],
    embedder: Embedder | None = None,
    recogniser: Recogniser | None = None,
) -> Extraction:
    """Read one document or chat turn."""
    return Extraction(
        tuple(
            Mention(at, (start, end), name, (), known.types[name], 1.0)
            for at, passage in enumerate(passages)
            for start, end, name in known.find(passage.text)
        )
    )
