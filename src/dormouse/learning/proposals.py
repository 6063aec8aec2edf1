"""From a claim's words and evidence to a proposal, with its dates made absolute and its code anchored."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from dormouse.git.history import files_matching, is_ignored, was_tracked
from dormouse.learning.folders import Whereabouts, is_sweeping
from dormouse.learning.outline import SessionOutline, Turn
from dormouse.librarian.proposals import Proposal
from dormouse.model.ids import derive_id
from dormouse.model.journal import FILE_ACTS, FILE_CHANGES, Event, EventType, Origin, Place
from dormouse.model.memory import EPISODES, RULES, Cues, Kind, Memory, State, paths_of
from dormouse.source.presence import missing
from dormouse.source.shell import parse
from dormouse.text.dates import anchored
from dormouse.text.stance import stance
from dormouse.text.words import overlap, shorten

WHAT_WORKED = "what worked was"  # In a fix, only the part after this must still exist.
_LONGEST = 600
_PATH = re.compile(
    r"(?<![\w/:@~.-])(?:\./)?((?:[\w.@\[\]-]+/)*[\w.\[\]-]*\w\.[A-Za-z]\w{0,9}|(?:[\w.-]+/)+[\w-]+)(?![\w/])"
)
_SYMBOL = re.compile(
    r"(?<![\w/@-])(?:[A-Za-z]*[a-z][A-Z]\w*|[A-Za-z_]\w*_\w+)(?![\w/-])"
    r"|(?<=`)[A-Z]\w+(?=[`(.])"
)
_DEFINERS = "def|defp|fn|fun|func|function|class|struct|enum|interface|trait|type|const|val|void|module"
_DEFINES = rf"\b(?:{_DEFINERS})\s(?:\([^)\n]*\)\s*)?"
_REMOVERS = ("rm", "mv", "git rm", "git mv")
_THIS_BRANCH = re.compile(r"\b(?:this|that|my|the feature) branch\b", re.IGNORECASE)
_EVERY_PROJECT = re.compile(
    r"\b(?:in|for|across) (?:all|every|any)(?: of)?(?: my)? (?:project|repo|repositorie)s?\b", re.I
)


@dataclass(frozen=True, slots=True)
class Claim:
    kind: Kind
    text: str
    evidence: tuple[Event, ...]  # The first is the one that made the claim.
    confidence: float
    reason: str
    cues: Cues = field(default_factory=Cues)
    rejects: tuple[str, ...] = ()
    retired: frozenset[str] = frozenset()
    is_tentative: bool = False
    gist: str = ""
    is_candidate: bool = False
    is_worded: bool = False  # A model worded it, in the second event of its evidence.


def draft(claim: Claim, outline: SessionOutline) -> Proposal:
    session, source = outline.session, claim.evidence[0]
    text = shorten(anchored(claim.text, source.at), _LONGEST)
    origin = Origin.USER if source.origin is Origin.USER else Origin.AGENT
    anchors = () if claim.kind in EPISODES else _anchors(text.rpartition(WHAT_WORKED)[2], origin, outline)
    is_off_trunk = session.place.branch not in (session.place.trunk or session.place.branch, "")
    is_tied = claim.kind not in RULES or bool(_THIS_BRANCH.search(text))
    named = (anchor.partition("#")[0] for anchor in anchors if claim.kind is not Kind.FIX)
    memory = Memory(
        id=derive_id("memory", source.id, claim.kind, text),
        project=None if claim.kind in RULES and _EVERY_PROJECT.search(text) else session.project,
        kind=claim.kind,
        text=text,
        gist=anchored(claim.gist, source.at),
        origin=origin,
        evidence=distinct(event.id for event in claim.evidence),
        since=source.at,
        state=State.CANDIDATE if claim.is_candidate else State.ACTIVE,
        branch=session.place.branch if is_off_trunk and is_tied else "",
        agent=session.agent,
        author=source.speaker,
        cues=replace(claim.cues, files=distinct((*claim.cues.files, *named)), anchors=anchors),
        rejects=claim.rejects,
        confidence=round(claim.confidence, 3),
    )
    proposal = Proposal(memory, claim.reason, claim.retired, claim.is_tentative, is_worded=claim.is_worded)
    turn = next((turn for turn in outline.turns if turn.prompt and turn.prompt.id == source.id), None)
    if turn is None or origin is not Origin.USER or claim.kind in EPISODES:
        return proposal
    return scoped(proposal, whereabouts(turn, session.place), _said_of(text, turn) if claim.is_worded else "")


def scoped(proposal: Proposal, where: Whereabouts, said: str = "") -> Proposal:
    """With the folder that its words give it. If a model worded it, what the user `said` goes first."""
    memory = proposal.memory
    words = f"{said} {memory.text}"
    if memory.project is None or is_sweeping(words):
        return replace(proposal, is_sweeping=is_sweeping(words))
    if folder := (said and where.folder_of(said)) or where.folder_of(memory.text):
        return replace(proposal, memory=replace(memory, cues=replace(memory.cues, paths=paths_of(folder))))
    return replace(proposal, said_in=where.at_work_in(said or memory.text))


def whereabouts(turn: Turn, place: Place) -> Whereabouts:
    actions = (*(turn.before.actions if turn.before else ()), *turn.actions)
    changed = [action.target for action in actions if action.act in FILE_CHANGES]
    touched = changed or [action.target for action in actions if action.act in FILE_ACTS]
    return Whereabouts(place, turn.prompt.folder if turn.prompt else "", touched)


def _said_of(note: str, turn: Turn) -> str:
    """The user's sentences that a note rests on."""
    shares = {sentence.text: overlap(note, sentence.text) for sentence in turn.said}
    return " ".join(text for text, share in shares.items() if share and share >= max(shares.values()) / 2)


def distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, texts)))


def paths_in(text: str) -> tuple[str, ...]:
    return distinct(_PATH.findall(text))


def anchors_on_disk(text: str, place: Place) -> tuple[str, ...]:
    """For words that come with no session: the files that they cite and that exist now."""
    if place.is_elsewhere:
        return ()
    refused = " ".join(stance(text).rejects)
    cited = (path for path in paths_in(text)[:6] if path not in refused and ".." not in path)
    return tuple(
        path for path in cited if os.path.isfile(os.path.join(place.root, path)) and not is_ignored(place, path)
    )


def _anchors(text: str, origin: Origin, outline: SessionOutline) -> tuple[str, ...]:
    """The files and symbols that a claim cites, where the session or git shows that they existed."""
    refused = " ".join(stance(text).rejects)
    files = distinct(_resolved(path, outline) for path in paths_in(text)[:6] if path not in refused)
    anchors = list(files)
    for symbol in distinct(_SYMBOL.findall(text))[:6]:
        seen = [event for event in _sightings(symbol, outline) if symbol in event.text]
        defining = _still_there((e.target for e in seen if re.search(rf"{_DEFINES}{symbol}\b", e.text)), outline)
        defining = defining or _only_home(symbol, outline)
        holding = [path for path in files if any(e.target == path for e in seen) or not _lacks(path, symbol, outline)]
        homes = [path for path in (*defining, *holding) if not _was_removed(symbol, path, outline)]
        if homes and symbol not in refused and (origin is not Origin.USER or defining):
            anchors.append(f"{homes[0]}#{symbol}")
    return tuple(anchor for anchor in anchors if not is_ignored(outline.session.place, anchor.partition("#")[0]))


def _only_home(symbol: str, outline: SessionOutline) -> list[str]:
    """The one file that defines a symbol which the session only spoke of."""
    found = files_matching(outline.session.place, f"({_DEFINERS}) +{symbol}([^A-Za-z0-9_]|$)")
    return found if len(found) == 1 else []


def _sightings(name: str, outline: SessionOutline) -> list[Event]:
    """The session's reads and writes of the project's files that hold this name."""
    found = (event for event in outline.naming(name) if event.act in FILE_ACTS and not event.failed)
    return [event for event in found if event.target and not os.path.isabs(event.target)]


def _still_there(paths: Iterable[str], outline: SessionOutline) -> list[str]:
    """Those that the session did not go on to remove, in the order in which it first saw them."""

    def first_seen(path: str) -> tuple[float, int]:
        return next(((e.at, e.seq) for e in _sightings(path, outline) if e.target == path), (0, 0))

    return sorted((path for path in distinct(paths) if not _was_deleted(path, outline)), key=first_seen)


def _resolved(path: str, outline: SessionOutline) -> str:
    known = (event.target for event in _sightings(path, outline))
    touched = _still_there((each for each in known if each == path or each.endswith(f"/{path}")), outline)
    if len(touched) == 1 or path in touched:
        return path if path in touched else touched[0]
    place = outline.session.place
    if ".." in path or _was_deleted(path, outline):
        return ""
    if place.is_elsewhere:
        return ""
    return path if os.path.isfile(os.path.join(place.root, path)) or was_tracked(place, path) else ""


def _lacks(path: str, symbol: str, outline: SessionOutline) -> bool:
    return bool(missing([f"{path}#{symbol}"], outline.session.place.root))


def _was_deleted(path: str, outline: SessionOutline) -> bool:
    lines = (
        event.target for event in outline.naming(path) if event.act is EventType.COMMAND_RUN and path in event.target
    )
    return any(command.runs(remover) for line in lines for command in parse(line) for remover in _REMOVERS)


def _was_removed(symbol: str, path: str, outline: SessionOutline) -> bool:
    """A cause may name the very code that its fix took out."""
    edits = [event for event in outline.naming(path) if event.target == path and symbol in event.replaced + event.text]
    return bool(edits) and symbol not in edits[-1].text
