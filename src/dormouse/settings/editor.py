"""Changing `config.toml`, with its comments and layout kept, and a note of when capture was paused."""

import json
import os
import time
from collections.abc import Callable, Iterable, Mapping, MutableMapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from dormouse.model.errors import InputError
from dormouse.model.journal import Place
from dormouse.model.paths import is_absolute
from dormouse.model.plain import Plain
from dormouse.settings import ties
from dormouse.settings.home import Home, append_line, write_whole
from dormouse.settings.values import (
    Value,
    convert,
    keys_naming,
    pairs_in,
    parse,
    project_keys,
    saved_config,
    setting_name,
    table_keys,
    tie_to_tables,
)

Table = MutableMapping[str, Any]
Look = Callable[[str], Place | None]  # The checkout that is in a folder now.
Switch = tuple[float, str, bool, str]  # When, for which project, whether to a pause, and in which other home.
PAUSES = "pauses.jsonl"


def change(
    home: Home, values: Mapping[str, Value | None], place: Place | None = None, look: Look = lambda _: None
) -> None:
    """Set values for every project, or for one. None removes a value.

    Checkouts that share a table only because one has moved or changed its remote get one each first.
    """
    import tomlkit  # Sleep reads the pauses, and has no use for it.

    # This refuses a broken file, with its cause. A bad value passes, since this is how it is mended.
    projects, saved = parse(home)["projects"], saved_config(home)
    document = tomlkit.parse(saved.text)
    tables: list[Table] = [document]
    made: list[ties.TableTie] = []
    if place:
        document.setdefault("projects", tomlkit.table(is_super_table=True))
        made = [*_let_go(home, projects, document, place, look), *_bring_home(home, projects, document, place)]
        tables = _own_tables(document, place)
    for name, value in values.items():
        _put(tables, name, list(value) if isinstance(value, tuple) else value)
    for key in [key for key, table in document.get("projects", {}).items() if not table and "#" not in _text(table)]:
        del document["projects"][key]
    changed = tomlkit.dumps(document)
    home.make()
    ties.keep(home, (tie for tie in made if tie.holds))  # Old ties end last, so that no crash leaves it under none.
    write_whole(home.config.resolve(), saved.with_text(changed))
    ties.keep(home, (tie for tie in made if not tie.holds))
    if place:
        tie_to_tables(home, place)
    if "capture" in values:
        key, is_pause = project_keys(place)[-1] if place else "", values["capture"] is False
        earlier = [was_pause for _, named, was_pause, source in _switches(home) if named == key and not source]
        if changed != saved.text or earlier[-1:] != [is_pause]:
            append_line(home.path / PAUSES, json.dumps([time.time(), key, is_pause]))


def pauses(home: Home, place: Place) -> list[tuple[float, float]]:
    """The spans of time in which capture was paused here, and that have ended.

    A switch that came from another home ends only that home's pause. One that was made here ends any.
    """
    spans: list[tuple[float, float]] = []
    starts: dict[tuple[bool, str], float] = {}
    marks = ties.marks_of(place)
    former = (name for tie in ties.history(home) if tie.is_of(marks) for name in (tie.main, tie.remote))
    keys = {"", *project_keys(place), *former}
    for at, key, is_pause, source in _switches(home):
        if key in keys:
            ended = [each for each in starts if each[0] == bool(key) and source in ("", each[1])]
            spans += [(starts.pop(each), at) for each in ended]
            starts |= {(bool(key), source): at} if is_pause else {}
    return spans


def switches(home: Home) -> list[Plain]:
    """Each time that capture was paused or resumed, for another home. A home is known by the time of its first."""
    found = _switches(home)
    own = next((str(at) for at, _, _, source in found if not source), "")
    return [{"at": at, "project": key, "paused": on, "home": source or own} for at, key, on, source in found]


def add_switches(home: Home, rows: Iterable[Plain]) -> None:
    """Those of another home that this one lacks. Raises ValueError for a row that is not one."""
    known, lines = {switch[:3] for switch in _switches(home)}, []
    for row in rows:
        if not (switch := _switch([row.get(name) for name in ("at", "project", "paused", "home")])):
            raise ValueError("it has a pause that cannot be read")
        lines += [json.dumps(switch)] * (switch[:3] not in known)
    if lines:
        append_line(home.make() / PAUSES, "\n".join(["", *lines]))


def _switches(home: Home) -> list[Switch]:
    found = []
    with suppress(FileNotFoundError):
        for line in (home.path / PAUSES).read_bytes().splitlines():
            with suppress(ValueError, TypeError):  # A full disk leaves half a line.
                found.append(_switch([*json.loads(line), ""][:4]))
    return list(filter(None, found))


def _switch(values: list[object]) -> Switch | None:
    match values:
        case [int() | float() as at, str() as key, bool() as is_pause, str() as source]:
            return at, key, is_pause, source
    return None


def _own_tables(document: Table, place: Place) -> list[Table]:
    keys = keys_naming(document["projects"], project_keys(place)) or project_keys(place)[-1:]
    return [_table(document, key) for key in keys]


def _table(document: Table, key: str) -> Table:
    """`projects` is looked up afresh, since one that is scattered over the file is only a view."""
    if key not in document["projects"]:
        document["projects"][key] = {}
    table: Table = document["projects"][key]
    return table


def _bring_home(home: Home, projects: Table, document: Table, place: Place) -> list[ties.TableTie]:
    """Write what a checkout has brought under the name that it has now. A table of a path that is gone goes."""
    brought, named = table_keys(home, projects, place)
    if not brought:
        return []
    _fill(_own_tables(document, place), pairs_in(projects, brought, named))
    marks, held = ties.marks_of(place), [tie for tie in ties.read(home) if tie.holds and tie.key in brought]
    ours = [tie for tie in held if tie.is_of(marks) or (place.remote and tie.remote == place.remote)]
    for key in {*brought} - {tie.key for tie in held if tie not in ours}:
        if is_absolute(key) and not os.path.exists(key):
            del document["projects"][key]
    own = project_keys(place)[-1]
    return [*(replace(tie, key=own) for tie in ours), *(replace(tie, holds=False) for tie in ours)]


def _let_go(home: Home, projects: Table, document: Table, place: Place, look: Look) -> list[ties.TableTie]:
    """Give each checkout that has left this one's tables a copy, which no change here touches."""
    named, marks = keys_naming(projects, project_keys(place)), ties.marks_of(place)
    made = []
    for tie in (tie for tie in ties.read(home) if tie.holds and tie.key in named and marks and not tie.is_of(marks)):
        now = look(tie.main)
        seen = now if now and tie.is_of(ties.marks_of(now)) else Place(tie.main, tie.main, tie.remote)
        if place.remote and seen.remote == place.remote:
            continue
        # One that was at this very path has moved, and has not been seen since.
        key = seen.remote or (f"{seen.main} (moved, {tie.marks[0]})" if seen.main == place.main else seen.main)
        if key not in named:
            own = [key] if key in projects else []
            _fill([_table(document, key)], pairs_in(projects, [tie.key], own))
            made += [replace(tie, key=key, remote=seen.remote), replace(tie, holds=False)]
    return made


def _fill(tables: list[Table], pairs: list[tuple[str, object]]) -> None:
    """Lists add up, as they do between tables."""
    for name, value in dict(pairs).items():
        lists = [each for other, given in pairs if other == name and isinstance(each := _checked(name, given), tuple)]
        _put(tables, name, list(dict.fromkeys(part for each in lists for part in each)) if lists else value)


def _checked(name: str, value: object) -> Value | None:
    with suppress(InputError, KeyError):
        return convert(name, value, name)
    return None


def _put(tables: list[Table], name: str, value: object) -> None:
    """A value is changed where it stands, so that it keeps its place and its comment."""
    spellings = [found for table in tables for found in _spellings(table, name)]
    for table, key in spellings if value is None else spellings[:-1]:
        del table[key]
    if value is not None:
        table, key = spellings[-1] if spellings else (tables[-1], name)
        table[key] = value


def _spellings(table: Table, name: str, *prefix: str) -> list[tuple[Table, str]]:
    found = []
    for key, value in table.items():
        if isinstance(value, dict):
            found += _spellings(value, name, *prefix, key)
        elif setting_name(*prefix, key) == name:
            found.append((table, key))
    return found


def _text(table: Any) -> str:
    return str(table.as_string()) if hasattr(table, "as_string") else ""
