"""Answers from the profile, the graph and the past."""

import re
from dataclasses import replace

from dormouse.ask.question import SURE, Asked, Finding, nearly_best, quoting
from dormouse.ask.topics import subject_of
from dormouse.librarian.personal import ME
from dormouse.memories.views import Hit, Source, iso
from dormouse.model.entities import NODE, fold
from dormouse.model.entity_types import PERSON
from dormouse.model.graph import Entity, Link
from dormouse.model.journal import SPOKEN
from dormouse.model.records import EMBEDDED
from dormouse.recall.profile import entries
from dormouse.search import results
from dormouse.settings import profile
from dormouse.sleep.sequence import catch_up_briefly
from dormouse.text.forms import light_terms
from dormouse.text.personal import SPELLED_OUT, slot_in
from dormouse.text.words import content_terms, shorten
from dormouse.workspace import Workspace

# The least likeness of a line: where the question is of that sort, where it is about the user, and where it is neither.
_LINE, _LINE_ELSEWHERE, _LINE_UNASKED = 0.27, 0.41, 0.55
_ALIKE = 0.36  # Of a past situation.
_MOST_LINES, _MOST_COMPARED, _MOST_LINKS, _MOST_PAST = 30, 400, 60, 3
_SHARED = ("works_at", "member_of", "attended", "owns", "reports_to")  # Two people with one of these work together.
_NAMES_A_THING = re.compile(r"(?i)\bmy \w")  # As "my shoe size" does.


def from_profile(asked: Asked, sort: str) -> Finding:
    """A whole page if the question asks for no more than that, and otherwise the lines that match."""
    own = f"{sort}.md"
    found = [entry for page in profile.PAGES for entry in entries(asked.space.home, page)][:_MOST_COMPARED]
    subject = [term for term in subject_of(asked.timeless, sort) if term not in light_terms()]
    scores = {entry: max(map(asked.likeness, _wordings(entry))) for entry in found}
    elsewhere = _LINE_ELSEWHERE if asked.is_personal else _LINE_UNASKED
    best = nearly_best({e: score for e, score in scores.items() if score >= (_LINE if e.page == own else elsewhere)}, 0)
    page = [entry for entry in found if entry.page == own]
    is_pointed = any(set(content_terms(e.text)) & set(content_terms(asked.timeless)) for e in best if e.page == own)
    is_broad = not subject or (asked.sureness >= SURE and not best and not _NAMES_A_THING.search(asked.text))
    chosen = page if page and is_broad and not is_pointed else best
    return quoting([Source(layer="profile", id=entry.page, text=entry.told) for entry in chosen[:_MOST_LINES]])


def _wordings(entry: profile.ProfileEntry) -> list[str]:
    """A profile's lines are terse. Spelled out, they are nearer to the questions that they answer."""
    slots = filter(None, (slot_in(entry.text, name) for name in SPELLED_OUT if entry.page == profile.IDENTITY))
    return [
        entry.text,
        *[f"{entry.heading}: {entry.text}"] * bool(entry.heading),
        *(SPELLED_OUT[s.name].format(s.value) for s in slots),
    ]


def named_in(space: Workspace, question: str) -> dict[str, Entity]:
    """What has just been said is read into the graph first, if that is quick."""
    if not space.is_read_only:
        catch_up_briefly(space)
    text = " ".join(("", *re.findall(r"[^\W_]+(?:[.+#][^\W_]+)*", fold(question)), ""))
    found: dict[str, list[Entity]] = {}
    for entity in space.store.entities.opening(space.project, set(text.split())):
        first = entity.name.split()[:1] * (entity.type == PERSON)
        for name in (entity.name, *entity.aliases, *first):
            if f" {fold(name)} " in text and name != ME:
                found.setdefault(name, []).append(entity)
    longest = {
        name: each for name, each in found.items() if not any(name != other and name in other for other in found)
    }
    return {name: each[0] for name, each in longest.items() if len({entity.id for entity in each}) == 1}


def from_graph(asked: Asked, sort: str) -> Finding:
    graph, centres = asked.space.store.graph, [entity.id for entity in asked.names.values()]
    every = [link for link in graph.links(centres, _MOST_LINKS) if NODE not in link.source + link.target]
    links, wanted = [link for link in every if link.holds()], sort.split()[1]
    if wanted == "with":
        return _colleagues(asked, centres, links)
    chosen = [link for link in links if wanted in ("any", link.type)]
    if not chosen and any(link.type == wanted for link in every):  # Old words elsewhere would say otherwise.
        return Finding(["Nothing that was known about that still holds."], is_final=True)
    names = graph.get(end for link in chosen for end in (link.source, link.target))
    chosen = [link for link in chosen if link.source in names and link.target in names][:_MOST_LINES]
    return Finding([_worded(link, names) for link in chosen], list(map(_link_source, chosen)))


def _colleagues(asked: Asked, centres: list[str], links: list[Link]) -> Finding:
    """Those who are linked to them, and those who are linked in the same way to the same thing."""
    graph = asked.space.store.graph
    shared = {(link.type, link.target): link for link in links if link.type in _SHARED and link.source in centres}
    onward = [link for link in graph.links([end for _, end in shared], 4 * _MOST_LINKS) if link.holds()]
    names = graph.get(end for link in (*links, *onward) for end in (link.source, link.target))
    ways = {link.other(centre): [link] for link in links for centre in centres if centre in (link.source, link.target)}
    for link in onward:
        if own := shared.get((link.type, link.target)):
            ways.setdefault(link.source, [own, link])
    people = {id: way for id, way in ways.items() if id in names and names[id].type == PERSON and id not in centres}
    lines = [f"{names[id].name}: {'; '.join(_worded(link, names) for link in way)}" for id, way in people.items()]
    used = dict.fromkeys(link for way in people.values() for link in way)
    return Finding(lines[:_MOST_LINES], list(dict.fromkeys(map(_link_source, used))))


def _worded(link: Link, names: dict[str, Entity]) -> str:
    return f"{names[link.source].name} {link.type.replace('_', ' ')} {names[link.target].name}"


def _link_source(link: Link) -> Source:
    return Source(layer="graph", id=link.event, text=link.sentence, time=iso(link.at) if link.at else None)


def from_the_past(asked: Asked, sort: str) -> Finding:
    """If the question does not say what "this" is, it is what the user last spoke or wrote of."""
    space, skipped = asked.space, ""
    subject = [term for term in subject_of(asked.timeless, sort) if term not in light_terms()]
    matter = " ".join(word for word in asked.timeless.split() if set(content_terms(word)) & set(subject))
    if not subject and (latest := space.store.journal.last_said(space.project)):
        matter, skipped = shorten(latest.text, 500), latest.id
    if not matter:
        return Finding(["Say what the situation is, and it will be compared with earlier ones."], is_final=True)
    situation = replace(asked, timeless=matter)
    own = (hit for hit in results.search(space, matter, 20) if hit.origin in SPOKEN and hit.kind != "record")
    hits = [
        *own,
        *filter(
            lambda hit: _is_ours(space, hit),
            results.search(space, matter, 20, kind="record", all_projects=space.is_local),
        ),
    ]
    scores = {hit: situation.likeness(hit.text) for hit in hits if hit.id != skipped and hit.text != asked.text}
    best = sorted((hit for hit in scores if scores[hit] >= _ALIKE), key=lambda hit: -scores[hit])[:_MOST_PAST]
    layer = {"memory": "memories", "event": "events"}
    sources = [
        Source(layer="records" if h.kind == "record" else layer[h.type], id=h.id, text=h.snippet, time=h.time)
        for h in best
    ]
    lead = f"Taking “{shorten(matter, 80)}” as the situation:" if skipped else "These are the most alike:"
    lines = [lead, *(source.text for source in sources)] if best else ["Nothing like that is on record."]
    return Finding(lines, sources, is_final=True)


def _is_ours(space: Workspace, hit: Hit) -> bool:
    record = space.store.records.get(hit.id)
    return record is not None and record.kind in EMBEDDED and record.project in (None, space.project)
