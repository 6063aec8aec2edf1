"""The settings: defaults, then `config.toml`, then its table for the project, then `DORMOUSE_*` variables.

Nothing is ever read from a repository, so a clone cannot set an endpoint or a command.
"""

import os
import sys

from dormouse.files.text import Saved
from dormouse.lean import json
from dormouse.lean.contexts import suppress
from dormouse.lean.hints import Any, Iterable, Iterator, Mapping
from dormouse.lean.records import frozen
from dormouse.model.errors import InputError
from dormouse.model.ids import derive_id
from dormouse.model.journal import Place
from dormouse.model.paths import is_absolute
from dormouse.settings import ties
from dormouse.settings.home import CONFIG, Home, read_whole, write_whole

Value = bool | int | str | tuple[str, ...]
HOME_WIDE = "embedding_"  # One store holds one model's vectors, so no project has its own of these settings.
_PAUSES = ("capture", "inject")
_LARGEST = 1 << 20
_PARSED = "config.parsed.json"
# Some systems have no build of it. `find_spec` would cost a hook an import.
_HAS_ONNX = any(os.path.isdir(os.path.join(folder, "onnxruntime")) for folder in sys.path)
_SWITCH = dict.fromkeys(("on", "true", "yes", "1"), True) | dict.fromkeys(("off", "false", "no", "0"), False)
_FORMS = {bool: "on or off", int: "a whole number, 0 or more", str: "text", tuple: "a list of texts"}


@frozen
class Settings:
    """docs/settings.md describes each one."""

    capture: bool = True
    inject: bool = True
    announce: bool = True
    ask_agent: bool = True
    learn_from_scripts: bool = False
    briefing_tokens: int = 1000
    exclude: tuple[str, ...] = ()
    embeddings: bool = _HAS_ONNX
    embedding_model: str = ""
    embedding_url: str = ""
    embedding_key_variable: str = ""
    embedding_query_prefix: str = ""
    embedding_text_prefix: str = ""
    index_code: bool = True
    entity_types: tuple[str, ...] = ()
    share_kinds: tuple[str, ...] = ()
    public_repository: bool = False
    max_store_mb: int = 0
    backups_kept: int = 3
    worker: bool = True
    idle_seconds: int = 900
    quiet_seconds: int = 120
    costly_search_tokens: int = 200
    settle_hours: int = 24
    settle_sessions: int = 5
    llm_provider: str = ""
    llm_model: str = ""
    llm_url: str = ""
    llm_key_variable: str = ""
    llm_region: str = ""
    llm_daily_tokens: int = 200_000
    llm_reply_tokens: int = 16_000
    llm_timeout_seconds: int = 120


DEFAULTS: dict[str, Value] = vars(Settings())


def load(home: Home, overrides: Mapping[str, str], place: Place | None = None) -> Settings:
    document = parse(home)
    projects = document["projects"]
    local = pairs_in(projects, *table_keys(home, projects, place)) if place and projects else []
    pairs = (*_flatten(document), *(pair for pair in local if not pair[0].startswith(HOME_WIDE)))
    given = [(name, value, f"{name} in {home.at(CONFIG)}") for name, value in pairs]
    variables = {name: f"DORMOUSE_{name.upper()}" for name in DEFAULTS}
    given += [(name, overrides[variable], variable) for name, variable in variables.items() if overrides.get(variable)]
    chosen: dict[str, Any] = {}
    for name, value, where in given:
        if name in DEFAULTS:
            new = convert(name, value, where)
            # Lists add up, so that excluding one more path in a project does not let the others in.
            chosen[name] = (*chosen.get(name, ()), *new) if isinstance(new, tuple) else new
    return Settings(**chosen)


def keys_naming(projects: Iterable[str], names: Iterable[str]) -> list[str]:
    """The keys of the tables that have one of these paths or remotes, however they spell it."""
    return [key for wanted in names for key in projects if wanted in (key, _plain_key(key))]


def table_keys(home: Home, projects: Mapping[str, Any], place: Place) -> tuple[list[str], list[str]]:
    """The tables that a checkout has brought from a former path or remote, and those that name it, weakest first.

    What one clone has brought to a remote holds for the others.
    """
    named, marks = keys_naming(projects, project_keys(place)), ties.marks_of(place)
    held = [tie for tie in ties.read(home) if tie.holds and tie.key in projects and tie.key not in named]
    brought = [
        t.key for t in held if t.is_of(marks) or (place.remote and t.remote == place.remote and _is_remote(t.key))
    ]
    return list(dict.fromkeys(brought)), list(dict.fromkeys(named))


def tie_to_tables(home: Home, place: Place, former_names: Iterable[str] = ()) -> None:
    """Keep a checkout, as it is now, under its tables. One of a former name counts if it was never seen under that."""
    if not (projects := parse(home)["projects"]):
        return
    marks, known = ties.marks_of(place), ties.read(home)
    judged = {each.key for each in known if each.is_of(marks)}
    brought, named = table_keys(home, projects, place)
    keys = {*brought, *named, *(key for key in keys_naming(projects, former_names) if key not in judged)}
    with suppress(OSError):  # The tables that name it hold all the same.
        ties.keep(
            home, (new for key in keys if (new := ties.TableTie(key, place.main, place.remote, marks)) not in known)
        )


def pairs_in(projects: Mapping[str, Any], brought: list[str], named: list[str]) -> list[tuple[str, object]]:
    """Weakest first. A pause that a checkout has brought holds whatever its new path or remote says."""
    earlier = [pair for key in brought for pair in _flatten(projects[key])]
    pauses = [(name, value) for name, value in earlier if name in _PAUSES and _SWITCH.get(str(value).lower()) is False]
    return [*earlier, *(pair for key in named for pair in _flatten(projects[key])), *pauses]


def project_keys(place: Place) -> list[str]:
    """What may name a project's table. The last is the one that Dormouse writes, since it survives a move."""
    return [key for key in (place.main, place.remote) if key]


def unknown_names(home: Home) -> list[str]:
    document = parse(home)
    local = {name for table in document["projects"].values() for name, _ in _flatten(table)}
    misplaced = {f"{name} (in a project's table)" for name in local & DEFAULTS.keys() if name.startswith(HOME_WIDE)}
    return sorted({*local, *misplaced, *(name for name, _ in _flatten(document))} - DEFAULTS.keys())


def convert(name: str, value: object, where: str) -> Value:
    """A value as its setting needs it, from TOML or from text."""
    form = type(DEFAULTS[name])
    word = str(value).strip()
    if form is bool and word.lower() in _SWITCH:
        return _SWITCH[word.lower()]
    if form is int and word.isdecimal() and len(word) < 19:
        return int(word)
    if form is str and isinstance(value, str):
        return word
    if form is tuple and isinstance(value, str):
        return tuple(part.strip() for part in value.split(",") if part.strip())
    if form is tuple and isinstance(value, list) and all(isinstance(part, str) for part in value):
        return tuple(value)
    raise InputError(f"{where} must be {_FORMS[form]}, not {value!r}.")


def saved_config(home: Home) -> Saved:
    return Saved.of(_config_bytes(home), home.at(CONFIG))


def _config_bytes(home: Home) -> bytes:
    try:
        with open(home.at(CONFIG), "rb") as file:
            if os.fstat(file.fileno()).st_size > _LARGEST:
                raise InputError(f"{home.config} is larger than {_LARGEST >> 20} MB.")
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return b""
    except OSError as error:
        raise InputError(f"{home.config} cannot be read: {error.strerror}.") from error


def setting_name(*keys: str) -> str:
    return "_".join(keys).lower().replace("-", "_")


def parse(home: Home) -> dict[str, Any]:
    document = _read_toml(home, data) if (data := _config_bytes(home)) else {}
    projects = document.setdefault("projects", {})
    if not isinstance(projects, dict) or not all(isinstance(table, dict) for table in projects.values()):
        raise InputError(f'projects in {home.config} must hold tables, such as [projects."/path/to/app"].')
    return document


def _read_toml(home: Home, data: bytes) -> dict[str, Any]:
    """`tomllib` is slow to import, so what it made of these very bytes is kept beside the file."""
    key = derive_id(data)
    with suppress(OSError, ValueError, KeyError, TypeError):
        return dict(json.loads(read_whole(home.at(_PARSED)).decode())[key])
    import tomllib

    try:
        document = tomllib.loads(Saved.of(data, home.config).text)
    except (ValueError, RecursionError) as error:  # A number with thousands of digits is a plain ValueError.
        raise InputError(f"{home.config} is not valid TOML: {error}.") from error
    with suppress(OSError, TypeError):  # JSON has no dates, and nor has any setting.
        write_whole(home.at(_PARSED), json.dumps({key: document}).encode())
    return document


def _is_remote(key: str) -> bool:
    return not is_absolute(_plain_key(key))


def _plain_key(key: str) -> str:
    if is_absolute(path := os.path.expanduser(key.replace("\0", ""))):
        return os.path.realpath(path)
    address = key.lower().rpartition("://")[2].rpartition("@")[2]
    return address.replace(":", "/", 1).rstrip("/").removesuffix(".git")


def _flatten(table: Mapping[str, Any], *prefix: str) -> Iterator[tuple[str, object]]:
    """`model` under `[llm]` is `llm_model`."""
    for key, value in table.items():
        if not isinstance(value, dict):
            yield setting_name(*prefix, key), value
        elif key != "projects":
            yield from _flatten(value, *prefix, key)
