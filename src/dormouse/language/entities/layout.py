"""Links that the layout states: a cell about its row's first name, and a field about the name in its heading."""

from collections.abc import Iterator, Sequence

from dormouse.language.entities.contract import Passage, Relation, Role
from dormouse.language.entities.cues import is_entry
from dormouse.language.entities.hedges import is_open, is_stated
from dormouse.language.entities.naming import Name
from dormouse.language.entities.phrases import Phrase
from dormouse.language.entities.prototypes import match


def laid_out_relations(passages: Sequence[Passage], names: list[Name]) -> Iterator[Relation]:
    """Under the heading "Tollgate", the field "Owner: Priya" is read as "Tollgate's owner is Priya"."""
    subjects = _subjects(passages, names)
    for name in names:
        for found in name.spots:
            line, passage = found.line, passages[found.line.passage]
            subject = subjects.get(line.passage)
            if not (line.label and subject and subject is not name and is_entry(found)):
                continue
            if any(map(is_open, passage.trail[-1:])) or not is_stated(line.text, 0, len(line.text)):
                continue
            if typed := match(Phrase("", f"'s {line.label} ", ""), subject.type, name.type, None):
                yield typed.relation(subject.text, name.text, passage.text, line.passage)


def _subjects(passages: Sequence[Passage], names: list[Name]) -> dict[int, Name]:
    """What each passage is about, where its row or heading opens with a name and is little else."""
    opening = {
        found.line.passage: name
        for name in names
        for found in name.spots
        if found.span[0] < 2 and len(found.line.text[found.end :].split()) < 2
    }
    subjects: dict[int, Name] = {}
    headed: dict[str, Name | None] = {}
    title = None
    for at, passage in enumerate(passages):
        if passage.role in (Role.TITLE, Role.HEADING):
            headed[passage.text] = opening.get(at)
            title = opening.get(at) if passage.role is Role.TITLE else title
        elif passage.role is Role.ROW:
            subjects |= {at: opening[at]} if at in opening else {}
        elif subject := _under(passage, headed, title):
            subjects[at] = subject
    return subjects


def _under(passage: Passage, headed: dict[str, Name | None], title: Name | None) -> Name | None:
    """A list whose label is its heading belongs to the heading above that."""
    trail = passage.trail if ":" in passage.text else passage.trail[:-1]
    return headed.get(trail[-1]) if trail else title
