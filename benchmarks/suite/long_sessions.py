"""What sleep costs after ten new events in a live session, by how long that session is already."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count, islice
from random import Random
from statistics import median
from typing import Any

from dormouse.wire.launch import ONE_CORE

from .bench import Bench
from .figures import Figure
from .processes import cost_of
from .sandbox import DORMOUSE, Sandbox
from .writer import Writer, topic, zipf

TABLE = "Sleep after 10 new events in a live session: the median CPU time"
LENGTHS = (500, 50_000)
SHAPES = {"Turns of 10 events": 10, "One turn": 10**9}
NEW, ROUNDS, FILES = 10, 11, 400
MOST_GROWTH = 1.3
_SLEEPER = """
import sys, time
from dormouse.sleep.sequence import consolidate
from dormouse.startup import new_workspace
with new_workspace().open() as space:
    for _ in sys.stdin:
        began = time.process_time()
        consolidate(space)
        print(time.process_time() - began, flush=True)
"""

Record = dict[str, Any]


class LiveSession:
    """Claude Code at work: each event goes into its transcript, and all but the old ones through its hook."""

    def __init__(self, sandbox: Sandbox, turn_length: int) -> None:
        self._sandbox, self._turn_length, self._chance = sandbox, turn_length, Random("long session")
        self._transcript = sandbox.user / "long.jsonl"
        self._files = [Writer(self._chance, topic(number % 30)).path() for number in range(FILES)]
        self._numbers = count()

    def import_past(self, events: int) -> None:
        start = time.time() - events - 60
        with self._transcript.open("a", encoding="utf-8") as file:
            for number in islice(self._numbers, events):
                file.writelines(self._lines(number, start + number, self._event(number)[1]))
        self._sandbox.dormouse("import", self._transcript)

    def go_on(self) -> None:
        for number in islice(self._numbers, NEW):
            payload, messages = self._event(number)
            with self._transcript.open("a", encoding="utf-8") as file:
                file.writelines(self._lines(number, time.time(), messages))
            payload |= {"session_id": "long", "prompt_id": self._turn(number), "cwd": str(self._sandbox.project)}
            stdin = json.dumps(payload | {"transcript_path": str(self._transcript)}).encode()
            command = [DORMOUSE, "hook", "claude-code"]
            subprocess.run(command, input=stdin, env=self._sandbox.env, capture_output=True, check=True)

    def _turn(self, number: int) -> str:
        return f"turn-{number // self._turn_length}"

    def _event(self, number: int) -> tuple[Record, list[tuple[str, object, object]]]:
        """The hook's payload, and the role, content and tool's result of each of the transcript's messages."""
        writer, place = Writer(self._chance, topic(zipf(self._chance, 30))), number % self._turn_length
        if place == 0:
            text = f"Add the {writer.noun()} {writer.noun()} to {writer.path()}."
            return {"hook_event_name": "UserPromptSubmit", "prompt": text}, [("user", text, None)]
        if place == self._turn_length - 1:
            text = f"Added the {writer.noun()} {writer.noun()} to `{writer.name()}`. The tests pass."
            return {"hook_event_name": "Stop", "last_assistant_message": text}, [("assistant", text, None)]
        (tool, given, result), id = self._tool_call(writer), f"toolu_{number}"
        call = {"tool_name": tool, "tool_input": given, "tool_use_id": id, "tool_response": result}
        return {"hook_event_name": "PostToolUse", **call}, [
            ("assistant", [{"type": "tool_use", "id": id, "name": tool, "input": given}], None),
            ("user", [{"type": "tool_result", "tool_use_id": id, "content": "See the result."}], result),
        ]

    def _tool_call(self, writer: Writer) -> tuple[str, dict[str, str], object]:
        file, output = (
            str(self._sandbox.project / self._chance.choice(self._files)),
            f"{writer.code()}\n{writer.hash()}",
        )
        subject = f"Add the {writer.noun()}"
        calls: list[tuple[str, dict[str, str], object]] = [
            ("Bash", {"command": writer.command()}, {"stdout": output, "stderr": ""}),
            ("Read", {"file_path": file}, {"type": "text", "file": {"filePath": file, "content": output}}),
            ("Edit", {"file_path": file, "old_string": writer.code(), "new_string": writer.code()}, {}),
            ("Bash", {"command": f"git commit -am '{subject}'"}, {"stdout": f"[main {writer.hash()[:7]}] {subject}"}),
            ("WebFetch", {"url": f"https://example.com/{writer.name()}"}, {"result": output}),
        ]
        return self._chance.choices(calls, (35, 40, 21, 2, 2))[0]

    def _lines(self, number: int, at: float, messages: list[tuple[str, object, object]]) -> Iterator[str]:
        shared = {"sessionId": "long", "cwd": str(self._sandbox.project), "promptId": self._turn(number)}
        for role, content, result in messages:
            record = {"type": role, "uuid": f"{role}-{number}", "message": {"role": role, "content": content}}
            when = {"timestamp": datetime.fromtimestamp(at, UTC).isoformat(), "toolUseResult": result}
            yield json.dumps(shared | record | when) + "\n"


def run(bench: Bench) -> Iterator[Figure]:
    for shape, turn_length in SHAPES.items():
        costs = {length: _costs(bench, turn_length, length) for length in LENGTHS}
        for way, shortest in costs[LENGTHS[0]].items():
            for length in LENGTHS:
                seconds = costs[length][way]
                growth, is_judged = median(seconds) / median(shortest), length != LENGTHS[0]
                text = f"{median(seconds) * 1000:,.0f} ms" + f" ({growth:.2f}x)" * is_judged
                target, is_met = (f"{MOST_GROWTH}x", growth <= MOST_GROWTH) if is_judged else ("", None)
                yield Figure(TABLE, f"{shape}, {way}", f"After {length:,}", text, target, is_met, {"seconds": seconds})


def _costs(bench: Bench, turn_length: int, length: int) -> dict[str, list[float]]:
    """Eleven rounds hold one in which sleep moves its bookmark."""
    with bench.scratch() as sandbox:
        session, by_command, in_process = LiveSession(sandbox, turn_length), [], []
        session.import_past(length)
        session.go_on()
        sandbox.dormouse("consolidate")
        for _ in range(ROUNDS):
            session.go_on()
            by_command.append(cost_of(sandbox, DORMOUSE, "consolidate").cpu_seconds)
        with _sleeper(sandbox) as sleep:
            for _ in range(1 + ROUNDS):
                session.go_on()
                in_process.append(sleep())
        with sandbox.workspace() as space:
            stored = sum(space.store.journal.counts(space.project).values())
            if space.store.sessions.unslept() or stored != length + NEW * 2 * (1 + ROUNDS):
                raise SystemExit(f"Sleep left work undone, or events were lost or doubled: {stored} are stored.")
    return {"by `dormouse consolidate`": by_command, "in a process that has slept before": in_process[1:]}


@contextmanager
def _sleeper(sandbox: Sandbox) -> Iterator[Callable[[], float]]:
    """A process that consolidates each time that it is called, and gives the CPU time of that alone."""
    command, env, pipe = [sys.executable, "-c", _SLEEPER], sandbox.env | ONE_CORE, subprocess.PIPE
    with subprocess.Popen(command, env=env, cwd=sandbox.project, stdin=pipe, stdout=pipe, text=True) as process:

        def sleep() -> float:
            print(file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield sleep
