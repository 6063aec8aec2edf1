"""Deciding which spots are names, and of what type, by pooling the votes from the whole text."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from dormouse.language.embedder import Embedder
from dormouse.language.entities import aliases
from dormouse.language.entities.contract import Recogniser
from dormouse.language.entities.cues import Vote, context_votes, shape_votes
from dormouse.language.entities.known import Known
from dormouse.language.entities.lexicon import famous, is_english, is_ordinary
from dormouse.language.entities.likeness import by_place, by_spelling, by_topic
from dormouse.language.entities.spotting import Spot
from dormouse.language.entities.types import ORGANISATION, PERSON, PROJECT

AND = re.compile(r"`?(?: v?\d[\w.]*)?(?: \([^()]{0,40}\))?(?:, |,? (?:and|or|&|\+|plus) |/| / )(?:the )?`?")
_SUCCEEDS = re.compile(r" (?:(?:has|is|was) )?(?:replace[sd](?: by)?|instead of|vs\.?|versus|rather than) ")
_AFFILIATION = re.compile(r" \((?:[\w -]{1,30}, )?|,? (?:from|at|of) |, [\w -]{1,30} (?:at|from) ")
# The weight of votes that a name needs, by whether it is sure to be one and whether its words are ordinary.
_NEEDED = {(True, False): 0.0, (True, True): 1.0, (False, False): 1.5, (False, True): 3.5}
_SETTLED = 3.0  # With such a lead, no model is asked.

Votes = Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    aliases: tuple[str, ...]
    type: str
    confidence: float
    spots: tuple[Spot, ...]


def names_among(
    spots: list[Spot], known: Known, types: Mapping[str, str], embedder: Embedder | None, recogniser: Recogniser | None
) -> list[Name]:
    cast = {found: [*context_votes(found, types)] for found in spots}
    groups = aliases.spellings(spots)
    if recogniser:
        unknown = [group for group in groups.values() if not _known_as(group, known) and not famous(group[0].text)]
        for found, vote in _recognised([group for group in unknown if _lead(_pooled(group, cast)) < 5], recogniser):
            cast[found].append(vote)
    guesses = {key: _guess(group, cast, known) for key, group in groups.items()}
    entities = aliases.merged(groups, guesses, known)
    guessed = {found: guess for group in entities for guess in [_guess(group, cast, known)] for found in group}
    for found, vote in _from_neighbours([found for found in spots if found in guessed], guessed):
        cast[found].append(vote)
    named = (_name(group, _pooled(group, cast), known, types, embedder) for group in entities)
    return [name for name in named if name]


def _name(
    spots: list[Spot], votes: Votes, known: Known, types: Mapping[str, str], embedder: Embedder | None
) -> Name | None:
    text = aliases.fullest(spots)
    is_sure, is_plain = any(found.is_sure for found in spots), all(map(is_english, text.split()))
    strongest = max(votes.values(), default=0)
    is_plain = is_plain or (not is_sure and is_ordinary(text))
    if (held := _known_as(spots, known)) and (is_sure or not is_plain or strongest >= 1):
        text, type, confidence = max(held, text, key=len) if " " in text else held, known.types[held], 1.0
    elif strongest < _NEEDED[is_sure, is_plain]:
        return None
    else:
        if embedder and _lead(votes) < _SETTLED:
            likeness = (*by_place(spots, embedder), *by_spelling(text, embedder), *by_topic(spots, types, embedder))
            votes = _added([*votes.items(), *likeness])
        type = max(votes, key=votes.__getitem__, default=PROJECT)
        if type not in types:
            return None
        confidence = min(0.99, round(1 / sum(math.exp(votes.get(t, 0) - votes.get(type, 0)) for t in types), 2))
    others = {found.text.lower(): found.text for found in spots if found.text.lower() != text.lower()}
    return Name(text, tuple(others.values()), type, confidence, tuple(spots))


def _known_as(spots: Sequence[Spot], known: Known) -> str | None:
    """A first name alone is the one known person who has it."""
    text = aliases.fullest(list(spots))
    if len(people := known.people_called(text.lstrip("@"))) == 1 and not famous(text):
        return people[0]
    forms = (found.text for found in spots if " " in found.text or " " not in text or famous(text))
    return max(filter(None, map(known.spelling, dict.fromkeys(forms))), key=len, default=None)


def _guess(spots: list[Spot], cast: Mapping[Spot, list[Vote]], known: Known) -> str:
    if held := _known_as(spots, known):
        return known.types[held]
    votes = _pooled(spots, cast)
    return max(votes, key=votes.__getitem__) if _lead(votes) >= 1 else ""


def _pooled(spots: Sequence[Spot], cast: Mapping[Spot, list[Vote]]) -> Votes:
    """A sign that is seen again counts for less each time."""
    seen = Counter(vote for found in spots for vote in cast[found])
    repeated = [(type, weight * (1 + math.log(count) / 2)) for (type, weight), count in seen.items()]
    return _added([*shape_votes(aliases.fullest(list(spots))), *repeated])


def _added(votes: Iterable[Vote]) -> Votes:
    total: dict[str, float] = {}
    for type, weight in votes:
        total[type] = total.get(type, 0) + weight
    return total


def _lead(votes: Votes) -> float:
    first, second, *_ = *sorted(votes.values(), reverse=True), 0, 0
    return first - second


def _from_neighbours(spots: list[Spot], guessed: Mapping[Spot, str]) -> Iterator[tuple[Spot, Vote]]:
    """Names in one list are of one type, and what follows a person in brackets is where they work."""
    for one, other in pairwise(spots):
        between = one.line.text[one.end : other.start]
        if one.line is not other.line:
            continue
        if guessed[other] == ORGANISATION and _AFFILIATION.fullmatch(between) and guessed[one] != PERSON:
            yield one, (PERSON, 1.5)
        elif guessed[one] == PERSON and _AFFILIATION.fullmatch(between) and not is_ordinary(other.text.split()[0]):
            yield other, (ORGANISATION, 2.4)
        elif AND.fullmatch(between) or _SUCCEEDS.fullmatch(between):
            yield from ((found, (guessed[by], 1.6)) for found, by in ((one, other), (other, one)) if guessed[by])


def _recognised(groups: list[list[Spot]], recogniser: Recogniser) -> Iterator[tuple[Spot, Vote]]:
    """It has never seen software, and takes many tools for people or companies. So it has a vote, and no more."""
    spots = [found for group in groups for found in [s for s in group if not s.text.islower()][:2]]
    sentences = list(dict.fromkeys(found.line.text for found in spots))
    answers = dict(zip(sentences, recogniser.recognise(sentences), strict=True)) if sentences else {}
    for found in spots:
        for name in answers[found.line.text]:
            if name.span[0] < found.end and found.start < name.span[1] and name.confidence > 0.8:
                if name.type in (PERSON, ORGANISATION):
                    yield found, (name.type, 2.1 if name.type == PERSON else 1.1)
                break
