"""What of a conversation belongs in the graph."""

from dormouse.graph.reading import Reading
from dormouse.language.authorship import own_sentences
from dormouse.language.entities import Extraction, Mention, Passage
from dormouse.language.entities.types import ORGANISATION, PERSON
from dormouse.language.sentences import addresses_an_ai, prose
from dormouse.model.journal import Event, Origin

_MOST_SENTENCES = 60
_SURE = {Origin.USER: 0.5, Origin.AGENT: 0.8}


def spoken(event: Event) -> Passage:
    """The speaker's own words, without the logs and code that they pasted."""
    sentences = prose(event.text) if event.origin is Origin.AGENT else own_sentences(event.text)
    return Passage("\n".join(sentence for sentence in sentences[:_MOST_SENTENCES] if not addresses_an_ai(sentence)))


def worth_keeping(reading: Reading, origin: Origin) -> Extraction:
    """An agent names all that it passes. So it brings in only people, organisations and the ends of a typed link."""
    found = reading.found
    linked = {name for relation in found.relations for name in (relation.subject, relation.object)}
    new = {
        m.name
        for m in found.mentions
        if m.confidence >= _SURE[origin]
        and (origin is Origin.USER or m.name in linked or m.type in (PERSON, ORGANISATION))
        and (m.name in linked or not _is_called_out(m, reading.passages[m.passage].text))
    }
    mentions = tuple(m for m in found.mentions if m.name in new or m.name in reading.known.types)
    return Extraction(mentions, found.relations)


def _is_called_out(mention: Mention, text: str) -> bool:
    """An exclamation or a greeting that opens a sentence has its capital whether or not it is a name."""
    start, end = mention.span
    return text[start - 1 : start] in ("", "\n") and text[end : end + 1] in ("", *"\n,!.?")
