"""The steps of an extraction."""

from collections.abc import Mapping, Sequence

from dormouse.language.embedder import Embedder
from dormouse.language.entities.contract import Extraction, Mention, Passage, Recogniser
from dormouse.language.entities.known import Known
from dormouse.language.entities.layout import laid_out_relations
from dormouse.language.entities.lines import lines_of
from dormouse.language.entities.naming import Name, names_among
from dormouse.language.entities.relating import stated_relations
from dormouse.language.entities.spotting import spot


def extract(
    passages: Sequence[Passage],
    known: Known,
    types: Mapping[str, str],
    embedder: Embedder | None = None,
    recogniser: Recogniser | None = None,
) -> Extraction:
    """Read one document or chat turn. No model runs unless it holds something that may be a name."""
    lines = lines_of(passages)
    if not (spots := spot(lines, known)):
        return Extraction()
    names = names_among(spots, known, types, embedder, recogniser)
    relations = (*stated_relations(passages, lines, names, embedder), *laid_out_relations(passages, names))
    return Extraction(_mentions(names), tuple(dict.fromkeys(relations)))


def _mentions(names: list[Name]) -> tuple[Mention, ...]:
    mentions = (
        Mention(found.line.passage, found.span, name.text, name.aliases, name.type, name.confidence)
        for name in names
        for found in name.spots
    )
    return tuple(sorted(mentions, key=lambda mention: (mention.passage, mention.span)))
