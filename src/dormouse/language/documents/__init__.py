"""Notes, minutes and decision records as passages, with their title, date and fields.

document = parse(text, "minutes/2025-03-04.md")
found = extract(document.passages, known, types)
"""

from dormouse.language.documents.document import Code, Document, field_of
from dormouse.language.documents.formats import SUFFIXES, parse

__all__ = ["SUFFIXES", "Code", "Document", "field_of", "parse"]
