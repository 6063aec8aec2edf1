"""Checks of every part, ending in a real round trip through the installed hook."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from dormouse import install, llm
from dormouse.capture import spool
from dormouse.code.progress import shortfall
from dormouse.doctor import overview
from dormouse.embeddings import embedders
from dormouse.git.history import refusal
from dormouse.hosts import shells
from dormouse.hosts.setup import FOLDER, PROBE
from dormouse.model.errors import DormouseError
from dormouse.model.ids import new_id
from dormouse.resources import workers
from dormouse.settings import faults, values
from dormouse.text.words import terms
from dormouse.wire.launch import PYTHON
from dormouse.workspace import Workspace

OK, WARNING, FAILED = "ok", "warning", "failed"
_RECENT_SECONDS = 7 * 86400
_KEYWORDS_ONLY = "search uses keywords only"
Finding = tuple[str, str]
Part = Callable[[Workspace], Iterator[Finding]]


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    status: str
    detail: str


def examine(space: Workspace) -> list[Check]:
    parts: dict[str, Part] = {
        "settings": _settings,
        "store": _store,
        "model": partial(_model, runs=True),
        "code": _code,
        "llm": _llm,
        "git": _git,
        "hosts": _hosts,
        "round trip": _round_trip,
        "worker": _worker,
        "faults": _faults,
    }
    checks = _run(space, parts)
    faults.take_unseen(space.home)
    return checks


def glance(space: Workspace, only: Container[str] | None = None) -> list[Check]:
    """The same findings, without the checks that take long or leave a trace."""
    parts: dict[str, Part] = {
        "settings": _settings,
        "store": _contents,
        "model": _model,
        "llm": _llm,
        "hosts": _hosts,
        "worker": partial(_worker, patience=0.1),
        "faults": _faults,
    }
    return _run(space, {name: part for name, part in parts.items() if only is None or name in only})


def connected_hosts(space: Workspace) -> dict[str, bool]:
    """For every host, whether it calls Dormouse in this project."""
    connected = {host for (host, _), connection in _connections(space).items() if connection.connected}
    return {host: host in connected for host in install.HOSTS}


def _run(space: Workspace, parts: dict[str, Part]) -> list[Check]:
    checks = []
    for name, part in parts.items():
        try:
            checks += [Check(name, *finding) for finding in part(space)]
        except (DormouseError, OSError, subprocess.TimeoutExpired) as error:
            checks.append(Check(name, FAILED, str(error)))
    return checks


def _settings(space: Workspace) -> Iterator[Finding]:
    paused = [name for name in ("capture", "inject") if not getattr(space.settings, name)]
    unknown = values.unknown_names(space.home)
    if unknown:
        yield WARNING, f"{space.home.config} has unknown settings: {', '.join(unknown)}."
    if paused:
        yield WARNING, f"Switched off here: {' and '.join(paused)}. `dormouse resume` switches it on."
    if not unknown and not paused:
        yield OK, str(space.home.config) if space.home.config.exists() else "the defaults"


def _store(space: Workspace) -> Iterator[Finding]:
    if (file := space.open().store.file) and (damage := file.damage()):
        yield FAILED, f"{space.home.store} is damaged: {damage[0]} `dormouse doctor --fix` salvages it."
    else:
        yield from _contents(space)


def _contents(space: Workspace) -> Iterator[Finding]:
    loss = overview.loss(space)
    yield (FAILED, loss) if loss else (OK, str(space.home.store))
    yield from ((WARNING, words) for words in overview.size_warnings(space))
    if unreadable := spool.set_aside(space.home):
        yield WARNING, f"{len(unreadable)} spooled events could not be read; they are kept in {space.home.spool}."


def _model(space: Workspace, *, runs: bool = False) -> Iterator[Finding]:
    """If it `runs` the model, an endpoint is sent one sentence."""
    settings = space.settings
    if find_spec("onnxruntime") is None:
        remedy = "Install Dormouse with Python 3.13, which has one except on musl and before macOS 13."
        yield WARNING, f"This Python has no ONNX Runtime, so {_KEYWORDS_ONLY}. {remedy}"
        return
    if not settings.embeddings:
        yield OK, "Embeddings are switched off, so search uses keywords only."
        return
    for repository in embedders.missing(settings):
        loss = "less is learned" if embedders.ready(settings) or embedders.measurable(settings) else _KEYWORDS_ONLY
        yield WARNING, f"{repository} has not arrived, so {loss}. `dormouse consolidate` fetches it."
    if runs:
        embedders.prepare(settings)
    if embedders.ready(settings):
        if runs:
            embedders.load(settings).embed("Does the model answer?")
        found = overview.embedding(space.open())
        waiting = f"; texts embedded: {found['embedded']:,}, waiting: {found['unembedded']:,}"
        yield OK, found["model_name"] + waiting * bool(found["unembedded"])


def _code(space: Workspace) -> Iterator[Finding]:
    store, project = space.open().store, space.project
    if left := store.code.files.unindexed().get(project):
        yield WARNING if left.is_too_many else OK, shortfall(store, project)


def _git(space: Workspace) -> Iterator[Finding]:
    if refused := refusal(space.place):
        yield WARNING, refused


def _llm(space: Workspace) -> Iterator[Finding]:
    if llm.configured(space.settings):
        from dormouse.learning.llm import spent_today

        settings, spent = space.settings, spent_today(space.open().store)
        yield OK, f"{settings.llm_model}: {spent:,} of {settings.llm_daily_tokens:,} tokens used today"


def _hosts(space: Workspace) -> Iterator[Finding]:
    connections = _connections(space)
    for (host, project), connection in connections.items():
        name, setup = f"{host}{' (this project)' * bool(project)}", install.setup_of(host, project=project)
        yield from ((FAILED, f"{name}: {problem}") for problem in connection.problems)
        if connection.connected and setup.lacks_step and setup.lacks_step():
            yield WARNING, f"{name}: {setup.step}"
        elif connection.connected and not connection.problems:
            yield OK, f"{name} is connected{_skill_advice(host, project)}"
    heard = {host for host, _ in connections}
    for host in install.installed() or (() if heard else install.HOSTS[:1]):
        if host not in heard:
            yield WARNING, f"{host} is not connected; run `dormouse init`."


def _skill_advice(host: str, project: Path | None) -> str:
    with suppress(DormouseError):
        for change in install.add_skill(host, project, dry_run=True):
            return (
                f"; run `dormouse init{' --project' * bool(project)}` to {change.summary.removesuffix(' (new file)')}"
            )
    return ""


def _connections(space: Workspace) -> dict[tuple[str, Path | None], install.Connection]:
    """For the user and for this project, where there is one or something is wrong."""
    root = Path(space.place.root)
    scopes = (None,) if root == Path.home().resolve() else (None, root)
    found = {(host, project): install.inspect(host, project) for host in install.HOSTS for project in scopes}
    return {key: each for key, each in found.items() if each.connected or (each.problems and key[1] is None)}


def _round_trip(space: Workspace) -> Iterator[Finding]:
    """Through each connection's own command, or if there is none, through this install's.

    A repository may have brought its own settings, so a project's command is run only if this install would write it.
    """
    if not space.settings.capture:
        return
    if space.is_read_only:
        yield WARNING, f"{space.home.path} is read-only here, as in an agent's sandbox, so no test event was sent."
        return
    commands = [
        (host, each.hook_command)
        for (host, project), each in _connections(space).items()
        if each.hook_command and (project is None or _is_as_written(space, host, project))
    ]
    for host, command in commands or [(install.HOSTS[0], "")]:
        if _arrives(space, host, command):
            yield OK, f"An event sent through the {host} hook was stored and found."
        else:
            advice = " `dormouse init` writes the hook anew." if command else ""
            yield FAILED, f"An event sent through the {host} hook did not reach {space.home.path}.{advice}"


def _is_as_written(space: Workspace, host: str, project: Path) -> bool:
    with suppress(DormouseError):
        return any(not install.connect(host, home, project, dry_run=True) for home in (None, str(space.home.path)))
    return False


def _arrives(space: Workspace, host: str, command: str) -> bool:
    """Send an event as the host would, find it by keyword, and take it out again."""
    store = space.open().store  # If it does not open, the event could not be taken out again.
    word = "doctor" + new_id()
    name, probe = (setup := install.setup_of(host)).probe
    payload = json.dumps({"hook_event_name": name, **probe}).replace(PROBE, word)
    payload = payload.replace(json.dumps(FOLDER), json.dumps(space.folder))
    if setup.uses_heredoc and not shells.WINDOWS:
        command, payload = f"{command} <<'END'\n{payload}\nEND", ""
    subprocess.run(
        shells.shell_for(command) if command else [*PYTHON, "-m", "dormouse", "hook", host],
        input=payload.encode(),
        env=os.environ | ({} if workers.pid(space.home) else {"DORMOUSE_WORKER": "off"}),
        capture_output=True,
        timeout=30,
    )
    space.catch_up()
    with store.transaction():
        arrived = store.journal.at(store.journal.matching(space.project, terms(word)[:1], 1, None))
        for event in arrived:
            store.journal.rewrite(event, replace(event, text=""))
            store.sessions.delete(event.session)
    return bool(arrived)


def _worker(space: Workspace, patience: float = 5) -> Iterator[Finding]:
    running = workers.pid(space.home, patience)
    yield (
        OK,
        f"running, as process {running}"
        if running
        else "starts on demand"
        if workers.is_possible(space.settings)
        else "off",
    )


def _faults(space: Workspace) -> Iterator[Finding]:
    recent = faults.since(space.home, space.now() - _RECENT_SECONDS)
    if not recent:
        yield OK, "none in the last week"
    for cause, fault in list({str(fault): fault for fault in recent}.items())[-3:]:
        yield WARNING, f"{time.strftime('%Y-%m-%d %H:%M', time.localtime(fault.at))}, {cause}"
