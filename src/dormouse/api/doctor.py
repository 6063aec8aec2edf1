"""Checks of every part, ending in a real round trip through the installed hook."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from dormouse import connect
from dormouse.api import overview, workers
from dormouse.api.workspace import Workspace
from dormouse.capture import spool
from dormouse.language import embedders, llm
from dormouse.language.words import terms
from dormouse.model.errors import DormouseError
from dormouse.model.ids import new_id
from dormouse.settings import faults, values
from dormouse.wire.launch import PYTHON

OK, WARNING, FAILED = "ok", "warning", "failed"
_RECENT_SECONDS = 7 * 86400
_KEYWORDS_ONLY = "search uses keywords only"
Finding = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    status: str
    detail: str


def examine(space: Workspace) -> list[Check]:
    parts: dict[str, Callable[[Workspace], Iterator[Finding]]] = {
        "settings": _settings,
        "store": _store,
        "model": _model,
        "llm": _llm,
        "hosts": _hosts,
        "round trip": _round_trip,
        "worker": _worker,
        "faults": _faults,
    }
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
    damage = space.store.database.damage()
    yield (FAILED, f"{space.home.store} is damaged: {damage[0]}") if damage else (OK, str(space.home.store))
    if unreadable := spool.set_aside(space.home):
        yield WARNING, f"{len(unreadable)} spooled events could not be read; they are kept in {space.home.spool}."


def _model(space: Workspace) -> Iterator[Finding]:
    """The model is really run, so an endpoint is sent one sentence."""
    settings = space.settings
    if not settings.embeddings:
        yield OK, "Embeddings are switched off, so search uses keywords only."
        return
    for repository in embedders.missing(settings):
        loss = "less is learned" if embedders.ready(settings) or embedders.measurable(settings) else _KEYWORDS_ONLY
        yield WARNING, f"{repository} has not arrived, so {loss}. `dormouse consolidate` fetches it."
    embedders.prepare(settings)
    if embedders.ready(settings):
        embedders.load(settings).embed("Does the model answer?")
        found = overview.embedding(space)
        waiting = f"; {found['embedded']:,} texts are embedded, and {found['unembedded']:,} wait"
        yield OK, found["model_name"] + waiting * bool(found["unembedded"])


def _llm(space: Workspace) -> Iterator[Finding]:
    if llm.configured(space.settings):
        from dormouse.sleep.refining import spent_today

        settings = space.settings
        yield (
            OK,
            f"{settings.llm_model}: {spent_today(space.store):,} of {settings.llm_daily_tokens:,} tokens used today",
        )


def _hosts(_: Workspace) -> Iterator[Finding]:
    for host in connect.HOSTS:
        connection = connect.inspect(host)
        yield from ((FAILED, f"{host}: {problem}") for problem in connection.problems)
        if not connection.problems:
            yield (
                (OK, f"{host} is connected")
                if connection.connected
                else (WARNING, f"{host} is not connected; run `dormouse init`.")
            )


def _round_trip(space: Workspace) -> Iterator[Finding]:
    """Send an event as the host would, find it by keyword, and take it out again."""
    if not space.settings.capture:
        return
    store = space.store  # If it does not open, an event sent now could not be taken out again.
    host, word = connect.HOSTS[0], "doctor" + new_id()
    payload = {"hook_event_name": "Notification", "session_id": word, "cwd": space.folder, "message": word}
    command = connect.inspect(host).hook_command or [*PYTHON, "-m", "dormouse", "hook", host]
    env = os.environ | ({} if workers.pid(space.home) else {"DORMOUSE_WORKER": "off"})
    subprocess.run(
        command,
        shell=isinstance(command, str),
        input=json.dumps(payload).encode(),
        env=env,
        capture_output=True,
        timeout=30,
    )
    space.catch_up()
    with store.transaction():
        arrived = store.journal.at(store.journal.matching(space.project, terms(word)[:1], 1, None))
        for event in arrived:
            store.journal.rewrite(event, replace(event, text=""))
            store.sessions.delete(event.session)
    yield (
        (OK, "An event sent through the hook was stored and found.")
        if arrived
        else (FAILED, f"An event sent through the {host} hook did not reach {space.home.path}.")
    )


def _worker(space: Workspace) -> Iterator[Finding]:
    running = workers.pid(space.home)
    yield (
        OK,
        f"running, as process {running}"
        if running
        else "starts on demand"
        if workers.is_possible(space.settings)
        else "off",
    )


def _faults(space: Workspace) -> Iterator[Finding]:
    recent = faults.since(space.home, time.time() - _RECENT_SECONDS)
    faults.take_unseen(space.home)
    if not recent:
        yield OK, "none in the last week"
    for cause, fault in list({str(fault): fault for fault in recent}.items())[-3:]:
        yield WARNING, f"{time.strftime('%Y-%m-%d %H:%M', time.localtime(fault.at))}, {cause}"
