"""The names in a text, their types, and the typed links between them.

    types = types_for(settings.entity_types)
    found = extract(passages, Known({"Priya Raman": "Person"}), types, embedder, recogniser.installed())
    found = refine(passages, found, types, llm)

Make `Known` and the types once, and use them for many texts. A chat turn is one `Passage(text)`.
"""

from dormouse.language.entities.contract import Extraction, Mention, Passage, Recogniser, Relation, Role
from dormouse.language.entities.extracting import extract
from dormouse.language.entities.known import Known
from dormouse.language.entities.refining import refine
from dormouse.language.entities.types import types_for

__all__ = [
    "Extraction",
    "Known",
    "Mention",
    "Passage",
    "Recogniser",
    "Relation",
    "Role",
    "extract",
    "refine",
    "types_for",
]
