"""What a process costs, as Linux's /proc tells it."""

import json
import os
import re
import resource
import select
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from .sandbox import DORMOUSE, Sandbox

_CALM_SECONDS = 1.5  # The worker looks for chores each second.


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def cost_of(sandbox: Sandbox, *command: str | Path) -> Cost:
    """The peak is polled, since the one in `getrusage` starts from that of the parent."""
    started, cpu, peak = time.perf_counter(), _children_cpu(), 0.0
    with subprocess.Popen(command, env=sandbox.env, cwd=sandbox.project, stdout=subprocess.DEVNULL) as process:
        ended = os.pidfd_open(process.pid)
        while not select.select([ended], [], [], 0.02)[0]:
            peak = max(peak, sum(megabytes(pid, "VmHWM") for pid in family(process.pid)))
        os.close(ended)
    if process.returncode:
        raise SystemExit(f"{command} failed.")
    return Cost(time.perf_counter() - started, _children_cpu() - cpu, peak)


@contextmanager
def serving(sandbox: Sandbox) -> Iterator[str]:
    """The address that `dormouse serve` prints."""
    command = [DORMOUSE, "serve", "--port", "0"]
    with subprocess.Popen(command, env=sandbox.env, cwd=sandbox.project, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


@contextmanager
def mcp_session(sandbox: Sandbox) -> Iterator[tuple[int, Callable[[str, dict[str, Any]], dict[str, Any]]]]:
    """The process id of `dormouse mcp`, and a function that sends it a request and returns the result."""
    pipes, ids = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}, count()
    with subprocess.Popen([DORMOUSE, "mcp"], env=sandbox.env, cwd=sandbox.project, text=True, **pipes) as server:

        def write(**message: object) -> None:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def send(method: str, params: dict[str, Any]) -> dict[str, Any]:
            write(id=next(ids), method=method, params=params)
            return json.loads(server.stdout.readline())["result"]

        client = {"name": "benchmark", "version": "1"}
        send("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        write(method="notifications/initialized")
        send("tools/list", {})
        yield server.pid, send


def start_worker(sandbox: Sandbox) -> int:
    sandbox.dormouse("worker", "start")
    return int(json.loads(sandbox.dormouse("worker", "status", "--json"))["pid"])


def wait_until_calm(worker: int) -> None:
    """Until it has had no child for longer than it takes to start one."""
    busy = time.monotonic()
    while time.monotonic() - busy < _CALM_SECONDS:
        busy = time.monotonic() if len(family(worker)) > 1 else busy
        time.sleep(0.1)


def family(pid: int) -> list[int]:
    """A process and its descendants."""
    children = []
    with suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            children += (thread / "children").read_text().split()
    return [pid, *(member for child in children for member in family(int(child)))]


def megabytes(pid: int, measure: str = "VmRSS") -> float:
    """0 once it has ended."""
    with suppress(OSError):
        if found := re.search(rf"{measure}:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1]) * 1024 / 1e6
    return 0.0


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
