"""Changing `config.toml`, with its comments and layout kept."""

from collections.abc import Mapping, MutableMapping
from typing import Any

import tomlkit

from dormouse.model.journal import Place
from dormouse.settings.home import Home, write_whole
from dormouse.settings.values import Value, config_text, load, project_keys, setting_name


def change(home: Home, values: Mapping[str, Value | None], place: Place | None = None) -> None:
    """Set values for every project, or for one. None removes a value."""
    load(home, {})  # Refuses a broken file, with its cause.
    text = config_text(home)
    document = tomlkit.parse(text.replace("\r\n", "\n"))
    tables = [document] if place is None else _project_tables(document, place)
    for name, value in values.items():
        for table in tables:
            if found := _find(table, name):
                del found[0][found[1]]
        if value is not None:
            tables[-1][name] = list(value) if isinstance(value, tuple) else value
    for key in [key for key, table in document.get("projects", {}).items() if not table]:
        del document["projects"][key]
    changed = tomlkit.dumps(document)
    home.make()
    write_whole(home.config.resolve(), (changed.replace("\n", "\r\n") if "\r\n" in text else changed).encode())


def _project_tables(document: tomlkit.TOMLDocument, place: Place) -> list[Any]:
    keys = project_keys(place)
    projects = document.setdefault("projects", tomlkit.table(is_super_table=True))
    projects.setdefault(keys[-1], tomlkit.table())
    return [projects[key] for key in keys if key in projects]


def _find(table: MutableMapping[str, Any], name: str, *prefix: str) -> tuple[MutableMapping[str, Any], str] | None:
    for key, value in table.items():
        if not isinstance(value, dict):
            if setting_name(*prefix, key) == name:
                return table, key
        elif found := _find(value, name, *prefix, key):
            return found
    return None
