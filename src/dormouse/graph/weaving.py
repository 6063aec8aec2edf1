"""Writing an extraction into the graph."""

import re
from collections.abc import Sequence
from dataclasses import replace

from dormouse.graph.attaching import attach_earlier
from dormouse.graph.reading import Reading
from dormouse.graph.resolving import chosen, meant, merged
from dormouse.language.entities import Mention
from dormouse.model.entities import fold
from dormouse.model.graph import Entity, Link
from dormouse.model.ids import derive_id, new_id
from dormouse.model.journal import Event, Session
from dormouse.store import Store


def weave(store: Store, session: Session, reading: Reading, homes: Sequence[Sequence[Event]]) -> dict[str, str]:
    """`homes` has the stored events that show each passage. Returns the id of each name."""
    by_name: dict[str, list[Mention]] = {}
    for mention in reading.found.mentions:
        by_name.setdefault(mention.name, []).append(mention)
    ids: dict[str, str] = {}
    for name, mentions in sorted(by_name.items(), key=lambda item: -item[0].count(" ")):
        said = [
            (e, reading.passages[m.passage].text[slice(*m.span)] or name) for m in mentions for e in homes[m.passage]
        ]
        if said and (id := reading.code.get(name) or _entered(store, session, mentions[0], [s for _, s in said])):
            ids[name] = id
            store.entities.traces.mention(id, said)
    for relation in reading.found.relations:
        source, target = ids.get(relation.subject), ids.get(relation.object)
        for event in homes[relation.passage][:1]:
            if source and target and source != target:
                sentence = _as_written(relation.sentence, event.text)
                link = Link(source, relation.type, target, sentence=sentence, confidence=relation.confidence)
                store.entities.traces.link(event, link)
    return ids


def _entered(store: Store, session: Session, mention: Mention, spellings: list[str]) -> str | None:
    """None for a name that may be any of several."""
    entities, aliases = store.entities, tuple(dict.fromkeys((*mention.aliases, *spellings)))
    id = derive_id("entity", session.project, fold(mention.name))
    entity = Entity(id, mention.type, mention.name, aliases, confidence=mention.confidence, agent=session.agent)
    stored = entities.opening(session.project, {fold(name).partition(" ")[0] for name in (mention.name, *aliases)})
    if candidates := meant(entity, stored):
        nearby = entities.traces.in_session(session.id, (c.id for c in candidates)) if len(candidates) > 1 else ()
        if not (old := chosen(candidates, nearby)):
            return None
        entity = merged(old, entity)
    else:
        entity = replace(entity, id=new_id()) if entities.get([id]) else entity  # That id's owner has been renamed.
        attach_earlier(store, session.project, entity)
    entities.traces.put(session.project, entity)
    return entity.id


def _as_written(sentence: str, text: str) -> str:
    """The sentence as it stands in the text, where it may be wrapped or emphasised."""
    if sentence in text:
        return sentence
    found = re.search(r"\W{1,8}".join(re.findall(r"\w+", sentence)) + r"[.!]?", text)
    return found[0] if found else ""
