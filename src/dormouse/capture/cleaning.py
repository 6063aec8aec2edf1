"""The one way from a raw event to one that may touch the disk."""

import os

from dormouse.capture.exclusion import EXCLUDED, carries_content, without_excluded_files
from dormouse.language.words import count_tokens, storable
from dormouse.lean.caching import lru_cache
from dormouse.lean.hints import Callable
from dormouse.lean.patterns import pattern
from dormouse.lean.records import replace
from dormouse.model.ids import derive_id
from dormouse.model.journal import FILE_ACTS, SPOKEN, Event, EventType, Origin, Place
from dormouse.project.places import relative
from dormouse.redact import DEFAULT_EXCLUDES, excerpt, is_excluded, names_excluded, redact_name
from dormouse.settings.values import Settings

# Characters kept. Words are the source of memories; a failure's output is the cue for its fix; a file is on disk.
SPOKEN_LIMIT = 16_000
FAILURE_LIMIT = 3000
OUTPUT_LIMIT = 1500
TARGET_LIMIT = 2000
LABEL_LIMIT = 200

_TERMINAL_CODE = pattern(r"\x1b\[[0-9;?]{0,20}[A-Za-z]")
_INLINE_DATA = pattern(r"data:([\w.+-]{1,40}/[\w.+-]{1,40});base64,[A-Za-z0-9+/=]+")
_OWN_TOOL = pattern(r"^mcp__\w*dormouse__|(?:^|[\s;&|(/])dormouse (?:search|timeline|list|show|brief|review|stats)\b")
_OWN_BLOCKS = (("<dormouse>", "</dormouse>"), ("&lt;dormouse&gt;", "&lt;/dormouse&gt;"))


def clean(raw: Event, cwd: str, place: Place, settings: Settings) -> Event | None:
    """The event redacted and cut, or None if nothing of it may be kept."""
    if (shown := _outside_excluded(raw, cwd, place, (*DEFAULT_EXCLUDES, *settings.exclude))) is None:
        return None
    target, text = shown
    if "dormouse" in target and _OWN_TOOL.search(target[:TARGET_LIMIT]):
        text = ""
    limit = SPOKEN_LIMIT if raw.origin in SPOKEN else FAILURE_LIMIT if raw.failed else OUTPUT_LIMIT
    event = replace(
        raw,
        text=_cut(text, limit),
        target=_cut(target, TARGET_LIMIT),
        replaced=_cut(raw.replaced, OUTPUT_LIMIT),
        tokens=count_tokens(raw.text),
        turn=label(raw.turn),
        speaker=_speaker(raw.speaker),
        subagent=label(raw.subagent),
        source_id=raw.source_id and label(raw.source_id),
    )
    return event if event.whole else None


def identify(event: Event, scope: tuple[str, ...], occurrence: Callable[[str], int]) -> Event:
    """Give a cleaned event the id that it has however it arrives.

    The source's key alone names a tool call. Words add their text, since one turn may hold several messages.
    With no key, the content and the count of its earlier occurrences stand in.
    """
    if not event.id:
        return replace(event, id=keyless_id(event, scope, occurrence(derive_id(*scope, _content(event)))))
    is_call = event.origin in (Origin.TOOL, Origin.WEB) and event.act is not EventType.CONVERSATION
    return replace(event, id=derive_id(*scope, event.id, "" if is_call else _content(event)))


def keyless_id(event: Event, scope: tuple[str, ...], earlier: int) -> str:
    return derive_id(*scope, "", _content(event), earlier)


@lru_cache(maxsize=256)
def label(name: str) -> str:
    """A source's id or name. Names that held different secrets stay different."""
    plain = storable(name)
    kept = redact_name(plain)
    return kept[:LABEL_LIMIT] if kept == plain else f"{kept[:LABEL_LIMIT]}#{derive_id(plain)[:4]}"


@lru_cache(maxsize=256)
def _speaker(name: str) -> str:
    return _cut(name, LABEL_LIMIT)


def _content(event: Event) -> str:
    return " ".join(event.whole.split())


def _outside_excluded(raw: Event, cwd: str, place: Place, patterns: tuple[str, ...]) -> tuple[str, str] | None:
    """The event's target and text, without what came from an excluded file or went into one."""
    if not raw.target:
        return raw.target, raw.text
    if raw.act in FILE_ACTS:
        named = storable(raw.target[:TARGET_LIMIT])
        target, real = relative(named, cwd, place), os.path.realpath(os.path.join(cwd, named))
        is_hidden = any(is_excluded(path, patterns) for path in (target, real, named))
        return None if is_hidden else (target, raw.text)
    folder = "" if cwd in ("", place.root) else relative(cwd, cwd, place)
    if names_excluded(raw.target, patterns, folder):
        return EXCLUDED if carries_content(raw.target) else raw.target, EXCLUDED
    if raw.act in (EventType.SEARCH, EventType.COMMAND_RUN):
        return raw.target, without_excluded_files(_TERMINAL_CODE.sub("", raw.text), folder, patterns)
    return raw.target, raw.text


def _cut(text: str, limit: int) -> str:
    if not text:
        return ""
    if "\x1b" in text:
        text = _TERMINAL_CODE.sub("", text)
    if ";base64," in text:
        text = _INLINE_DATA.sub(lambda data: f"[{data[1]}]", text)
    for opening, closing in _OWN_BLOCKS:
        head, *rest = text.split(opening)
        text = head + "".join(part.partition(closing)[2] if closing in part else opening + part for part in rest)
    return excerpt(storable(text), limit).strip()
