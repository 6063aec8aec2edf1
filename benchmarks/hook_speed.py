"""Time the installed hook against an interpreter that does nothing, interleaved in one run.

    python benchmarks/hook_speed.py [--rounds N] [--memories N] [--messages N]

It installs the built wheel in a temporary folder, with a home of its own. The embedding model is taken from
XDG_CACHE_HOME, and is downloaded there if it is missing. It exits with 1 if a warm hook misses its target.
"""

import argparse
import json
import os
import random
import shlex
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import cycle, product
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
CROWD = REPOSITORY / "benchmarks" / "crowd"
HOOKS = ("capture", "prompt", "pre-tool", "session start")
TARGETS = {"capture": 2.0, "prompt": 3.0}
BASELINE = ("`python -I -S -c pass`", "")
SCRIPT, WRITTEN, SHELL = "`dormouse hook`", "init's command", "init's command, by `sh -c`"
RULE = "Always use pnpm here, never npm."
REMEMBER = """
import sys, dormouse
with dormouse.open() as memory:
    for line in sys.stdin:
        memory.remember(line.strip())
"""
Times = dict[tuple[str, str], list[float]]


@dataclass(frozen=True)
class Install:
    folder: Path
    env: dict[str, str]

    @property
    def script(self) -> str:
        return str(self.folder / "bin" / "dormouse")

    @property
    def python(self) -> str:
        return str(self.folder / "tools" / "dormouse-memory" / "bin" / "python")

    @property
    def project(self) -> Path:
        return self.folder / "project"

    def run(self, *command: str, stdin: str = "") -> str:
        done = subprocess.run(command, input=stdin, env=self.env, cwd=self.project, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{shlex.join(command)} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def count(self, sql: str) -> int:
        (store,) = (self.folder / "user").rglob("store.db")
        with closing(sqlite3.connect(f"{store.as_uri()}?mode=ro", uri=True)) as connection:
            return int(connection.execute(sql).fetchone()[0])


def install(folder: Path) -> Install:
    uv = str(Path(sys.executable).with_name("uv"))
    places = {"UV_TOOL_DIR": str(folder / "tools"), "UV_TOOL_BIN_DIR": str(folder / "bin")}
    subprocess.run([uv, "-q", "build", "--wheel", "--out-dir", folder, REPOSITORY], check=True)
    (wheel,) = folder.glob("*.whl")
    command = [uv, "-q", "tool", "install", "--compile-bytecode", "--python", sys.executable, wheel]
    subprocess.run(command, env=os.environ | places, check=True)
    for name in ("user", "project"):
        (folder / name).mkdir()
    env = {name: value for name, value in os.environ.items() if not name.startswith(("DORMOUSE_", "XDG_", "CLAUDE"))}
    cache = os.path.abspath(os.environ.get("XDG_CACHE_HOME") or REPOSITORY / ".tools" / "cache")
    # Sessions stay open, so that no sleep starts beside the timed hooks.
    env |= {"HOME": str(folder / "user"), "XDG_CACHE_HOME": cache, "DORMOUSE_QUIET_SECONDS": "86400"}
    return Install(folder, env)


def lines_of(pattern: str) -> list[str]:
    paths = sorted(CROWD.glob(pattern))
    return [line.partition(" | ")[0] for path in paths for line in path.read_text("utf-8").splitlines() if line]


def fill(tool: Install, memories: int, messages: int) -> None:
    tool.run("git", "init", "-q")
    tool.run(tool.script, "init", "--yes", "claude-code")
    facts, chat = lines_of("memories-*.txt"), tool.folder / "chat.jsonl"
    said = {"user": cycle(lines_of("unrelated.txt")), "assistant": cycle(reversed(facts))}
    with chat.open("w", encoding="utf-8") as file:
        for number, role in zip(range(messages), cycle(said)):
            print(json.dumps({"session": f"chat {number // 40}", "role": role, "text": next(said[role])}), file=file)
    tool.run(tool.script, "import", str(chat))
    tool.run(tool.python, "-c", REMEMBER, stdin="\n".join([RULE, *facts[:memories]]))
    tool.run(tool.script, "consolidate")
    if not tool.count("SELECT count(*) FROM memory_vectors"):
        raise SystemExit("The embedding model is missing, so the prompt hook would be timed without it.")


def start_worker(tool: Install) -> None:
    """Returns once it has had no child for longer than it takes to start one."""
    tool.run(tool.script, "worker", "start")
    worker = str(json.loads(tool.run(tool.script, "worker", "status", "--json"))["pid"])
    busy = time.monotonic()
    while time.monotonic() - busy < 2:
        busy = time.monotonic() if worker in tool.run("ps", "-A", "-o", "ppid=").split() else busy
        time.sleep(0.1)


def launchers(tool: Install) -> dict[str, list[str]]:
    settings = json.loads((tool.folder / "user" / ".claude" / "settings.json").read_text())
    written = settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"]
    return {
        SCRIPT: [tool.script, "hook", "claude-code"],
        WRITTEN: shlex.split(written.partition(" ||")[0]),
        SHELL: ["/bin/sh", "-c", written],
    }


def payload(hook: str, project: Path, prompts: Iterator[str]) -> bytes:
    """Each is from a new session, and no prompt comes twice, so no cache or "once per session" saves any work."""
    id = str(uuid.uuid4())
    call = {"tool_name": "Bash", "tool_input": {"command": "npm install lodash"}, "tool_use_id": id}
    output = "\n".join(f"added package-{number}@1.{number}.0 to node_modules in 12 ms" for number in range(40))
    fields: dict[str, Callable[[], dict[str, object]]] = {
        "capture": lambda: {"hook_event_name": "PostToolUse", **call, "tool_response": {"stdout": output}},
        "prompt": lambda: {"hook_event_name": "UserPromptSubmit", "prompt": next(prompts)},
        "pre-tool": lambda: {"hook_event_name": "PreToolUse", **call},
        "session start": lambda: {"hook_event_name": "SessionStart", "source": "startup"},
    }
    return json.dumps({"session_id": id, "prompt_id": id, "cwd": str(project), **fields[hook]()}).encode()


def varied_prompts() -> Iterator[str]:
    prompts = lines_of("related.txt") + lines_of("unrelated.txt")
    random.Random(0).shuffle(prompts)
    return (f"{prompt} {'?' * (number // len(prompts))}".strip() for number, prompt in enumerate(cycle(prompts)))


def measure(tool: Install, rounds: int, prompts: Iterator[str], variables: dict[str, str]) -> Times:
    commands = launchers(tool) | {"": [tool.python, "-I", "-S", "-c", "pass"]}
    cases = [*product(HOOKS, launchers(tool)), *[BASELINE] * 3]
    times: Times = defaultdict(list)
    answered: Counter[str] = Counter()
    env, chance, stored = tool.env | variables, random.Random(0), tool.count("SELECT count(*) FROM events")
    for _ in range(rounds):
        for hook, launcher in chance.sample(cases, len(cases)):
            stdin = payload(hook, tool.project, prompts) if launcher else b""
            started = time.perf_counter()
            done = subprocess.run(commands[launcher], input=stdin, env=env, cwd=tool.project, capture_output=True)
            times[hook, launcher].append(time.perf_counter() - started)
            answered[hook] += b"additionalContext" in done.stdout
    verify(tool, rounds * len(launchers(tool)), answered, stored)
    return {case: times[case] for case in (BASELINE, *cases)}


def verify(tool: Install, calls: int, answered: Counter[str], stored_before: int) -> None:
    """A hook that fails is quick too."""
    tool.run(tool.script, "status")  # It drains the spool.
    stored = tool.count("SELECT count(*) FROM events") - stored_before
    if stored != 3 * calls:
        raise SystemExit(f"{3 * calls} events were sent, and {stored} were stored.")
    if not answered["prompt"] or answered["pre-tool"] != calls or answered["session start"] != calls:
        raise SystemExit(f"Of {calls} calls each, only these were answered: {dict(answered)}.")
    if logs := [log.read_text() for log in (tool.folder / "user").rglob("faults.jsonl")]:
        raise SystemExit(f"Faults were logged:\n{logs[0]}")


def ratio(times: Times, case: tuple[str, str]) -> float:
    return statistics.median(times[case]) / statistics.median(times[BASELINE])


def print_table(title: str, times: Times) -> None:
    print(f"\n{title}\n\n| Hook | Run as | Median, ms | p95, ms | Ratio |\n| --- | --- | ---: | ---: | ---: |")
    for case, seconds in times.items():
        median, p95 = statistics.median(seconds), statistics.quantiles(seconds, n=20, method="inclusive")[-1]
        print(f"| {case[0]} | {case[1]} | {median * 1000:.1f} | {p95 * 1000:.1f} | {ratio(times, case):.2f}x |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=100, help="calls of each warm hook; a fifth as many are cold")
    parser.add_argument("--memories", type=int, default=500)
    parser.add_argument("--messages", type=int, default=2000)
    options, prompts = parser.parse_args(), varied_prompts()
    with tempfile.TemporaryDirectory() as folder:
        tool = install(Path(folder))
        try:
            fill(tool, options.memories, options.messages)
            memories, events = (tool.count(f"SELECT count(*) FROM {table}") for table in ("memories", "events"))
            print(f"{memories:,} memories, {events:,} events, Python {sys.version.split()[0]}, {os.cpu_count()} cores")
            start_worker(tool)
            warm = measure(tool, options.rounds, prompts, {})
        finally:
            tool.run(tool.script, "worker", "stop")
        print_table("With a warm worker:", warm)
        print_table("With no worker:", measure(tool, max(options.rounds // 5, 2), prompts, {"DORMOUSE_WORKER": "off"}))
    missed = [case for case in product(TARGETS, (SCRIPT, WRITTEN)) if ratio(warm, case) > TARGETS[case[0]]]
    if missed:
        raise SystemExit(f"\nOver the target: {'; '.join(map(', as '.join, missed))}.")


if __name__ == "__main__":
    main()
