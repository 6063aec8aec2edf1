"""What of a conversation belongs in the graph."""

from dormouse.language.entities import Extraction, Known, Passage
from dormouse.language.entities.types import ORGANISATION, PERSON
from dormouse.language.sentences import addresses_an_ai, own_sentences, prose
from dormouse.model.journal import Event, Origin

_MOST_SENTENCES = 60
_SURE = {Origin.USER: 0.5, Origin.AGENT: 0.8}


def spoken(event: Event) -> Passage:
    """The speaker's own words, without the logs and code that they pasted."""
    sentences = prose(event.text) if event.origin is Origin.AGENT else own_sentences(event.text)
    return Passage("\n".join(sentence for sentence in sentences[:_MOST_SENTENCES] if not addresses_an_ai(sentence)))


def worth_keeping(found: Extraction, known: Known, origin: Origin) -> Extraction:
    """An agent names all that it passes. So it brings in only people, organisations and the ends of a typed link."""
    linked = {name for relation in found.relations for name in (relation.subject, relation.object)}
    mentions = tuple(
        m
        for m in found.mentions
        if m.name in known.types
        or (
            m.confidence >= _SURE[origin]
            and (origin is Origin.USER or m.name in linked or m.type in (PERSON, ORGANISATION))
        )
    )
    return Extraction(mentions, found.relations)
