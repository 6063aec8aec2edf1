"""Changing `config.toml`, with its comments and layout kept, and a note of when capture was paused."""

import json
import time
from collections.abc import Mapping, MutableMapping
from contextlib import suppress
from typing import Any

from dormouse.model.journal import Place
from dormouse.settings.home import Home, append_line, write_whole
from dormouse.settings.values import Value, config_text, parse, project_keys, setting_name, tables_for

Table = MutableMapping[str, Any]
_PAUSES = "pauses.jsonl"


def change(home: Home, values: Mapping[str, Value | None], place: Place | None = None) -> None:
    """Set values for every project, or for one. None removes a value."""
    import tomlkit  # Sleep reads the pauses, and has no use for it.

    parse(home)  # Refuses a broken file, with its cause. A bad value passes, since this is how it is mended.
    text = config_text(home)
    document = tomlkit.parse(text.replace("\r\n", "\n"))
    if place and not tables_for(document.get("projects", {}), place):
        document.setdefault("projects", tomlkit.table(is_super_table=True))[project_keys(place)[-1]] = {}
    tables = tables_for(document["projects"], place) if place else [document]
    for name, value in values.items():
        _put(tables, name, list(value) if isinstance(value, tuple) else value)
    for key in [key for key, table in document.get("projects", {}).items() if not table and "#" not in _text(table)]:
        del document["projects"][key]
    changed = tomlkit.dumps(document)
    home.make()
    write_whole(home.config.resolve(), (changed.replace("\n", "\r\n") if "\r\n" in text else changed).encode())
    if "capture" in values:
        switch = [time.time(), project_keys(place)[-1] if place else "", values["capture"] is False]
        append_line(home.path / _PAUSES, json.dumps(switch))


def pauses(home: Home, place: Place) -> list[tuple[float, float]]:
    """The spans of time in which capture was paused here, and that have ended."""
    spans: list[tuple[float, float]] = []
    starts: dict[bool, float] = {}
    with suppress(FileNotFoundError):
        for line in (home.path / _PAUSES).read_bytes().splitlines():
            with suppress(ValueError, TypeError):  # A full disk leaves half a line.
                at, key, is_pause = json.loads(line)
                if key in ("", *project_keys(place)):
                    spans += [(starts.pop(bool(key)), at)] if bool(key) in starts else []
                    starts |= {bool(key): at} if is_pause else {}
    return spans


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
