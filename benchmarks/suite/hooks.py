"""The hooks' times, with a warm worker and with none."""

import json
import uuid
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from random import Random

from . import checks, corpus, processes, stores
from .bench import Bench
from .figures import Figure
from .sandbox import DORMOUSE, Sandbox
from .timing import Stopwatch
from .writer import Writer, topic, zipf

WARM_TABLE = "Hooks with a warm worker: median, p95"
COLD_TABLE = "Hooks with no worker: median, p95"
WARM_TARGETS = {"Session start": (2.2, 3.5), "Prompt": (2.2, 3.5), "Before a tool": (3, 4), "Capture": (2, None)}
COLD_TARGETS = {"Session start": (8, None), "Prompt": (8, None), "Before a tool": (8, None), "Capture": (4, None)}
WARM_SESSIONS, COLD_SESSIONS = 80, 20
BY_SCRIPT = ", by `dormouse hook`"


def run(bench: Bench) -> Iterator[Figure]:
    for size in bench.sizes:
        with bench.scratch(stores.ready(bench, size)) as copy:
            cold = copy.having(quiet_seconds="86400")  # Sessions stay open, so that no sleep starts beside the hooks.
            warm, launchers, sessions = cold.having(worker="on"), connect(cold), played(cold)
            processes.wait_until_calm(processes.start_worker(warm))
            for sandbox, table, targets, count in (
                (warm, WARM_TABLE, WARM_TARGETS, WARM_SESSIONS),
                (cold, COLD_TABLE, COLD_TARGETS, COLD_SESSIONS),
            ):
                watch = Stopwatch(sandbox, table, size)
                play(sandbox, watch, launchers, islice(sessions, count * len(launchers)))
                sandbox.dormouse("worker", "stop")
                yield watch.baseline()
                yield from (watch.figure(hook + name, *targets[hook]) for name in launchers for hook in targets)
            yield from with_checks(warm, launchers[""], size)


def with_checks(warm: Sandbox, launcher: list[str], size: int) -> Iterator[Figure]:
    checks.enforce(warm.having(worker="off"))
    processes.wait_until_calm(processes.start_worker(warm))
    watch, file = Stopwatch(warm, WARM_TABLE, size), warm.project / "cart.ts"
    try:
        for calls in islice(checks.calls(warm, file), WARM_SESSIONS):
            replies = {row: watch.command(row, launcher, payload) for row, payload in calls.items()}
            if b"console.log" not in replies[checks.BREACH] or b"Broken by" in replies[checks.EDIT]:
                raise SystemExit(f"The edits were not judged rightly: {replies}")
    finally:
        file.unlink(missing_ok=True)
    yield from (watch.figure(row, *WARM_TARGETS["Before a tool"]) for row in calls)


def connect(sandbox: Sandbox) -> dict[str, list[str]]:
    """The ways to start the hook. The first is what `init` writes, run through a shell as the host runs it."""
    sandbox.dormouse("init", "--yes", "--no-history", "claude-code")
    settings = json.loads((sandbox.user / ".claude" / "settings.json").read_text("utf-8"))
    written = settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"]
    return {"": ["/bin/sh", "-c", written], BY_SCRIPT: [DORMOUSE, "hook", "claude-code"]}


def played(sandbox: Sandbox) -> Iterator[dict[str, bytes]]:
    """Sessions of one call of each hook. No cache and no "once per session" saves any work."""
    chance = Random("hooks")
    for prompt in corpus.prompts():
        writer, id = Writer(chance, topic(zipf(chance, 30))), str(uuid.uuid4())
        tool, given, result = _tool_call(writer, str(sandbox.project / writer.path()))
        call = {"tool_name": tool, "tool_input": given, "tool_use_id": id}
        payloads: dict[str, dict[str, object]] = {
            "Session start": {"hook_event_name": "SessionStart", "source": "startup"},
            "Prompt": {"hook_event_name": "UserPromptSubmit", "prompt": prompt},
            "Before a tool": {"hook_event_name": "PreToolUse", **call},
            "Capture": {"hook_event_name": "PostToolUse", **call, "tool_response": result},
        }
        shared = {"session_id": id, "prompt_id": id, "cwd": str(sandbox.project)}
        yield {hook: json.dumps(shared | fields).encode() for hook, fields in payloads.items()}


def play(
    sandbox: Sandbox, watch: Stopwatch, launchers: dict[str, list[str]], sessions: Iterator[dict[str, bytes]]
) -> None:
    """A hook that fails is quick too, so it checks that events were stored and that notes were given."""
    names, before, count = list(launchers), _stored(sandbox), 0
    answered: Counter[str] = Counter()
    for count, session in enumerate(sessions, 1):
        name = names[count % len(names)]
        for hook, payload in session.items():
            answered[hook] += b"additionalContext" in watch.command(hook + name, launchers[name], payload)
    if (stored := _stored(sandbox) - before) < 2 * count:
        raise SystemExit(f"{count} prompts and {count} tool calls were sent, and {stored} events were stored.")
    if answered["Session start"] != count or not answered["Prompt"] or not answered["Before a tool"]:
        raise SystemExit(f"Of {count} calls each, only these were answered: {dict(answered)}.")


def _tool_call(writer: Writer, file: str) -> tuple[str, dict[str, str], object]:
    output = "\n".join(writer.output() for _ in range(writer.count(3)))
    shell = ("Bash", {"command": writer.command()}, {"stdout": output, "stderr": "", "interrupted": False})
    read = ("Read", {"file_path": file}, {"type": "text", "file": {"filePath": file, "content": output}})
    edit = ("Edit", {"file_path": file, "old_string": writer.code(), "new_string": writer.code()}, {"filePath": file})
    return writer.chance.choice((shell, shell, read, edit))


def _stored(sandbox: Sandbox) -> int:
    with sandbox.workspace() as space:
        return stores.count_events(space)
