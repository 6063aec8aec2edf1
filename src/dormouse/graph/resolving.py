"""Which stored entity a name means."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from dormouse.language.entities.types import MEETING, ORGANISATION, PERSON
from dormouse.model.entities import fold
from dormouse.model.graph import Entity

_SHORTENED = (PERSON, ORGANISATION)  # "Priya" for Priya Raman, and "Northgate" for Northgate Bank.


def meant(new: Entity, stored: Sequence[Entity]) -> list[Entity]:
    """Those that it may be, by the strongest sign that any has. A shared first name never joins two full names."""
    name = fold(new.name)
    kin = [old for old in stored if (old.type == PERSON) == (new.type == PERSON)]
    same = [old for old in stored if fold(old.name) == name]
    longer = [old for old in kin if old.type == new.type and _shortens(name, old.name, old.type)]
    aliased = [old for old in kin if name in map(fold, old.aliases) and old not in longer]
    if same or longer or aliased:
        return same or [*longer, *aliased]
    if new.type == MEETING:
        return []
    shorter = [old for old in kin if old.type == new.type and _shortens(fold(old.name), new.name, old.type)]
    is_first_of_its_name = not any(
        _shortens(fold(one.name), other.name, other.type) for one in shorter for other in kin
    )
    if shorter and is_first_of_its_name:
        return shorter
    return [old for old in kin if old.type == new.type != PERSON and fold(old.name) in map(fold, new.aliases)][:1]


def chosen(candidates: Sequence[Entity], nearby: Collection[str]) -> Entity | None:
    """Of several, the one that the same session has named. To guess would put one person's words in another's mouth."""
    near = [candidate for candidate in candidates if len(candidates) == 1 or candidate.id in nearby]
    return near[0] if len(near) == 1 else None


def merged(old: Entity, new: Entity) -> Entity:
    """The fuller name, and the surer type. Its aliases are only the new ones."""
    is_fuller = _shortens(fold(old.name), new.name, new.type)
    surer = new if new.confidence > old.confidence else old
    name = new.name if is_fuller or (old.name.islower() and fold(old.name) == fold(new.name)) else old.name
    return replace(old, name=name, aliases=(new.name, *new.aliases), type=surer.type, confidence=surer.confidence)


def _shortens(short: str, name: str, type: str) -> bool:
    return type in _SHORTENED and fold(name).startswith(f"{short} ")
