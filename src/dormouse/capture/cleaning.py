"""The one way from a raw event to one that may touch the disk."""

import re
from collections.abc import Callable
from dataclasses import replace

from dormouse.language.words import count_tokens, storable
from dormouse.model.ids import derive_id
from dormouse.model.journal import FILE_ACTS, SPOKEN, Event, EventType, Origin, Place
from dormouse.project.places import relative
from dormouse.redact import DEFAULT_EXCLUDES, excerpt, is_excluded, names_excluded
from dormouse.settings.values import Settings

# Characters kept. Words are the source of memories; a failure's output is the cue for its fix; a file is on disk.
SPOKEN_LIMIT = 16_000
FAILURE_LIMIT = 3000
OUTPUT_LIMIT = 1500
TARGET_LIMIT = 2000
LABEL_LIMIT = 200

_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]{0,20}[A-Za-z]")
_INLINE_DATA = re.compile(r"data:([\w.+-]{1,40}/[\w.+-]{1,40});base64,[A-Za-z0-9+/=]+")
_OWN_TOOL = re.compile(r"^mcp__\w*dormouse__|(?:^|[\s;&|(/])dormouse (?:search|list|show|brief|review|stats)\b")
_OWN_BLOCKS = (("<dormouse>", "</dormouse>"), ("&lt;dormouse&gt;", "&lt;/dormouse&gt;"))


def clean(raw: Event, cwd: str, place: Place, settings: Settings) -> Event | None:
    """The event redacted and cut, or None if nothing of it may be kept."""
    excluded = (*DEFAULT_EXCLUDES, *settings.exclude)
    target, text = raw.target, raw.text
    if raw.act in FILE_ACTS and target:
        target = relative(storable(target[:TARGET_LIMIT]), cwd, place)
        if any(is_excluded(path, excluded) for path in (target, f"{place.root}/{target}", raw.target)):
            return None
    elif target and names_excluded(target, excluded):
        text = "[excluded]"
    elif raw.act in (EventType.SEARCH, EventType.COMMAND_RUN):
        text = _without_excluded_matches(_cut(text, SPOKEN_LIMIT), excluded)
    if _OWN_TOOL.search(target[:TARGET_LIMIT]):
        text = ""
    limit = SPOKEN_LIMIT if raw.origin in SPOKEN else FAILURE_LIMIT if raw.failed else OUTPUT_LIMIT
    event = replace(
        raw,
        text=_cut(text, limit),
        target=_cut(target, TARGET_LIMIT),
        replaced=_cut(raw.replaced, OUTPUT_LIMIT),
        tokens=count_tokens(raw.text),
        turn=label(raw.turn),
        speaker=_cut(raw.speaker, LABEL_LIMIT),
        subagent=label(raw.subagent),
        source_id=raw.source_id and label(raw.source_id),
    )
    return event if event.whole else None


def identify(event: Event, scope: tuple[str, ...], occurrence: Callable[[str], int]) -> Event:
    """Give a cleaned event the id that it has however it arrives.

    The source's key alone names a tool call. Words add their text, since one turn may hold several messages.
    With no key, the content and the count of its earlier occurrences stand in.
    """
    content = " ".join(event.whole.split()) if event.origin not in (Origin.TOOL, Origin.WEB) or not event.id else ""
    id = derive_id(*scope, event.id, content)
    return replace(event, id=id if event.id else derive_id(id, occurrence(id)))


def label(name: str) -> str:
    """A host's id or name. It is kept as it is, since ids look just like secrets."""
    return storable(name[:LABEL_LIMIT])


def _cut(text: str, limit: int) -> str:
    if not text:
        return ""
    if "\x1b" in text:
        text = _TERMINAL_CODE.sub("", text)
    if ";base64," in text:
        text = _INLINE_DATA.sub(r"[\1]", text)
    for opening, closing in _OWN_BLOCKS:
        head, *rest = text.split(opening)
        text = head + "".join(part.partition(closing)[2] if closing in part else opening + part for part in rest)
    return excerpt(storable(text), limit).strip()


def _without_excluded_matches(output: str, excluded: tuple[str, ...]) -> str:
    """A recursive search prints `path:line` from files that its command never named."""

    def is_from_excluded(line: str) -> bool:
        path, colon, _ = line[:300].partition(":")
        return bool(colon) and " " not in path and ("." in path or "/" in path) and is_excluded(path, excluded)

    return "\n".join(line for line in output.split("\n") if not is_from_excluded(line))
