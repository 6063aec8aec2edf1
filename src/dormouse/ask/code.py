"""Answers from the project's symbols, and from the pages that were ingested."""

from dormouse.ask.question import Asked, Finding
from dormouse.code import indexer
from dormouse.memories.views import Source, iso
from dormouse.model.code import TYPES, Address, Description
from dormouse.model.journal import Event, EventType
from dormouse.search import results
from dormouse.search.symbols import SymbolSearch
from dormouse.text.words import shorten

_LIKELY, _SURE = 0.36, 0.5  # Scores of the best match.
_NEAR_BEST = 0.5
_PROSE = 0.08  # A passage has more words than a symbol, and so scores this much more by chance.
_MOST, _PASSAGES, _MOST_HEIRS = 5, 10, 8
_SUMMARY, _FEWEST_WORDS = 200, 4


def from_code(asked: Asked, *, is_wanted: bool) -> Finding:
    """The best symbols and the best page, which explains what a symbol only names.

    Where the question seems to be about something else, or has an answer already, only a close match counts.
    """
    space = asked.space
    if is_wanted or indexer.is_indexed(space, space.place):
        indexer.refresh(space, [space.place], asked.text)
    meaning = space.meaning()
    search = SymbolSearch(space.store, space.project, meaning.embedder if meaning else None, asked.text)
    symbols, passages = search.symbols(), _passages(asked, search)
    of_symbol, of_page = max(symbols.values(), default=0), max(passages.values(), default=0) - _PROSE
    if (top := max(of_symbol, of_page)) < (_LIKELY if is_wanted else _SURE):
        return Finding()
    near = {it: score for it, score in symbols.items() if score >= _NEAR_BEST * min(top, _SURE)}
    ordered = search.in_order(near, space.place.root, {passage.text: score for passage, score in passages.items()})
    found = [_symbol(asked, it) for it in ordered[:_MOST]]
    if of_page >= _NEAR_BEST * top:
        place = sum(symbols[it] > of_page for it in ordered[: _MOST - 1])
        found.insert(place, _page(max(passages, key=passages.__getitem__)))
    lead = Finding(["Nothing matches closely. These are the nearest:"], is_doubtful=True) if top < _SURE else Finding()
    return sum(found, lead)


def _passages(asked: Asked, search: SymbolSearch) -> dict[Event, float]:
    """One that is little more than its heading would tell nothing."""
    hits = results.search(asked.space, asked.text, _PASSAGES, kind=EventType.PASSAGE)
    found = asked.space.store.journal.get(hit.id for hit in hits)
    found = [each for each in found if len(each.text.partition("\n")[2].split()) >= _FEWEST_WORDS]
    return dict(zip(found, search.texts([passage.text for passage in found]), strict=True))


def _page(passage: Event) -> Finding:
    heading, _, body = passage.text.partition("\n")
    source = Source(layer="documents", id=passage.target, text=heading, time=iso(passage.at))
    return Finding([f"{passage.target}  {heading}: {shorten(body, _SUMMARY)}"], [source])


def _symbol(asked: Asked, it: Description) -> Finding:
    code, project = asked.space.store.code, asked.space.project
    heirs = code.heirs(project, Address(it.path, it.name), _MOST_HEIRS + 1) if it.type in TYPES else []
    names = [*dict.fromkeys(heir.name for heir in heirs[:_MOST_HEIRS]), *["and more"] * (len(heirs) > _MOST_HEIRS)]
    line = f"{it.path}:{it.lines[0]}  {it.name}: {shorten(it.summary, _SUMMARY) or it.signature}"
    lines = [line, *[f"  Extended by {', '.join(names)}."] * bool(heirs)]
    return Finding(lines, [Source(layer="code", id=f"{it.path}#{it.name}", text=it.signature)])
