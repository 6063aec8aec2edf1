"""Runs a host beside its mock model in a network namespace of their own, where nothing else can be reached."""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from real.model_mock import Block, playing
from real.terminal import converse

SIOCSIFFLAGS = 0x8914
IFF_UP = 0x1
TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class Job:
    command: list[str]
    stdin: str
    cwd: str
    env: dict[str, str]
    script: list[Block]
    typed: list[tuple[str, str]] = field(default_factory=list)  # In a terminal: what to wait for, and the line to type.


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: str
    stderr: str
    requests: list[dict[str, Any]]
    unplayed: list[Block]


def run_offline(job: Job) -> Outcome:
    unshare = ["unshare", "-n" if os.geteuid() == 0 else "-rn"]
    done = subprocess.run(
        [*unshare, sys.executable, "-m", "real.offline"],
        cwd=Path(__file__).parents[1],
        input=json.dumps(asdict(job)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return Outcome(**json.loads(done.stdout))


def bring_loopback_up() -> None:
    """A new namespace starts with `lo` down, and the `ip` command may not be installed."""
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def _run_inside(job: Job) -> Outcome:
    bring_loopback_up()
    with playing(job.script) as model:
        if job.typed:
            done = converse(job.command, job.cwd, job.env, job.typed, TIMEOUT_SECONDS)
        else:
            options = {"capture_output": True, "encoding": "utf-8", "timeout": TIMEOUT_SECONDS}
            done = subprocess.run(job.command, cwd=job.cwd, env=job.env, input=job.stdin, **options)
    return Outcome(done.returncode, done.stdout, done.stderr, model.requests, model.script)


if __name__ == "__main__":
    json.dump(asdict(_run_inside(Job(**json.load(sys.stdin)))), sys.stdout)
