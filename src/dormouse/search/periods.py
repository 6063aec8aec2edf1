"""The stretch of time that someone means by a date, however they type it. Days are those of the local time zone."""

import re
from datetime import date, datetime, time, timedelta

from dormouse.model.errors import InputError

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_UNITS = ("seconds", "minutes", "hours", "days", "weeks", "months", "years")
_CLIPPED = {"secs": "sec", "mins": "min", "hr": "h", "hrs": "h", "wk": "w", "wks": "w", "yr": "y", "yrs": "y"}
_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600}
_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_LAST_MOMENT = 0.001


def read_period(text: str, now: float) -> tuple[float, float]:
    """Its first and last moments, in seconds since 1970. They are the same for a time of day."""
    words = " ".join(text[:100].lower().replace(",", " ").split())
    present = datetime.fromtimestamp(now)
    try:
        return _by_name(words, present) or _by_distance(words, present) or _by_month(words, present) or _by_date(words)
    except (ValueError, OverflowError, OSError):
        raise InputError(
            f"{text[:40]!r} is not an unambiguous date; write it as 2026-03-14, or as yesterday, 3d or last week."
        ) from None


def _by_name(words: str, now: datetime) -> tuple[float, float] | None:
    """`yesterday`, `last week`, `friday`."""
    if words == "now":
        return now.timestamp(), now.timestamp()
    if words in _DAYS:
        return _whole("days", now.date() + timedelta(_DAYS[words]))
    which, _, name = words.rpartition(" ")
    if which in ("last", "this") and (unit := f"{name}s") in ("weeks", "months", "years"):
        return _whole(unit, _moved(now.date(), unit, -(which == "last")))
    if which in ("", "last") and (weekday := _place_in(_WEEKDAYS, name)):
        back = (now.isoweekday() - weekday) % 7
        return _whole("days", now.date() - timedelta(back or 7 * (which == "last")))
    return None


def _by_distance(words: str, now: datetime) -> tuple[float, float] | None:
    """`3d` and `past 3 days` are this time of day, three days back. `3 days ago` is the whole of that day."""
    match = re.fullmatch(r"(?:(?:last|past) )?(\d{1,6}|an? |(?<=past ))\s?([a-z]+)( ago)?", words)
    units = [unit for unit in _UNITS if unit.startswith(_CLIPPED.get(match[2], match[2]))] if match else []
    if not match or len(units) != 1:  # `3m` could be minutes or months.
        return None
    count, unit = int(match[1]) if match[1].isdecimal() else 1, units[0]
    if unit in _SECONDS:
        at = now.timestamp() - count * _SECONDS[unit]
        return at, at
    day = _moved(now.date(), unit, -count)
    at = datetime.combine(day, now.time()).timestamp()
    return _whole("days", day) if match[3] else (at, at)


def _by_month(words: str, now: datetime) -> tuple[float, float] | None:
    """`2026`, `2026-03`, `March 2026`, `14th March`. With no year, the latest that has begun."""
    if match := re.fullmatch(r"(\d{4})(?:[-/.](\d\d?))?", words):
        return _whole("months" if match[2] else "years", date(int(match[1]), int(match[2] or 1), 1))
    ordinal = r"(\d\d?)(?:st|nd|rd|th|\.)?"
    match = re.fullmatch(rf"(?:{ordinal} (?:of )?)?([a-z]+)\.?(?(1)|(?: {ordinal})?)(?: (\d{{4}}))?", words)
    if not match or not (month := _place_in(_MONTHS, match[2])):
        return None
    day = int(match[1] or match[3] or 1)
    year = int(match[4] or now.year - ((month, day) > (now.month, now.day)))
    return _whole("days" if match[1] or match[3] else "months", date(year, month, day))


def _by_date(words: str) -> tuple[float, float]:
    """Any spelling that a file may use."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d", words):
        return _whole("days", date.fromisoformat(words))
    from dormouse.hosts.times import read_time  # Loaded late, since a search from the shell counts its imports.

    at = read_time(words)
    return (at, at) if re.search(r":|^\d{9}|\dt\d", words) else _whole("days", date.fromtimestamp(at))


def _place_in(names: list[str], word: str) -> int:
    """From 1, for a name or its first three or more letters. Otherwise 0."""
    return next((place for place, name in enumerate(names, 1) if len(word) >= 3 and name.startswith(word)), 0)


def _whole(unit: str, day: date) -> tuple[float, float]:
    """The day, week, month or year that holds a day."""
    firsts = {"weeks": day - timedelta(day.weekday()), "months": day.replace(day=1), "years": date(day.year, 1, 1)}
    first = firsts.get(unit, day)
    start, end = (datetime.combine(each, time()).timestamp() for each in (first, _moved(first, unit, 1)))
    return start, end - _LAST_MOMENT


def _moved(day: date, unit: str, count: int) -> date:
    if unit in ("days", "weeks"):
        return day + timedelta(**{unit: count})
    year, month = divmod(day.year * 12 + day.month - 1 + count * (12 if unit == "years" else 1), 12)
    moved = date(year, month + 1, 1) + timedelta(day.day - 1)
    return moved if moved.day == day.day else moved - timedelta(moved.day)  # A shorter month gives its last day.
