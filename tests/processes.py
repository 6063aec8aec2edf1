"""Hooks and workers as real processes."""

import ctypes
import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

from harness import ENGINE, PROGRAM, WINDOWS

from dormouse import wire
from dormouse.resources import workers
from dormouse.settings import faults
from dormouse.settings.home import Home
from dormouse.wire.launch import system

HOOK = (*PROGRAM, "hook", "claude-code")
RULE = "We always use pnpm here, never npm."


def event(name, session="one", **fields):
    """A hook's stdin, from the working folder."""
    return json.dumps({"session_id": session, "cwd": os.getcwd(), "hook_event_name": name, **fields}).encode()


def prompt(text, **fields):
    return event("UserPromptSubmit", prompt=text, **fields)


def command(text, name="PostToolUse", **fields):
    return event(name, **{"tool_name": "Bash", "tool_input": {"command": text}, "tool_response": {}} | fields)


def hook_after(code):
    """The hook's command line, in a process that first runs some code."""
    program = f"import sys\n{code}\nfrom dormouse.__main__ import main\nmain()"
    return (sys.executable, "-B", "-E", "-P", "-c", program, "hook", "claude-code")


def hook(stdin, program=HOOK, variables=None, **options):
    """The reply, once it is checked that the hook behaved as a guest."""
    env = os.environ | (variables or {})
    done = subprocess.run(program, input=stdin, capture_output=True, timeout=60, env=env, **options)
    assert (done.returncode, done.stderr) == (0, b"")
    reply = json.loads(done.stdout.decode("utf-8") or "{}")
    assert set(reply) <= {"hookSpecificOutput", "systemMessage"}
    assert reply.get("hookSpecificOutput", {}).get("permissionDecision") in (None, "deny")
    return reply


def context(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def rows(sql):
    """Read the store without draining the spool, as a command would."""
    if not ENGINE.is_sqlite:
        with closing(ENGINE.open_store(Home.default(), writable=False)) as held:
            return list(map(tuple, held.database.rows(sql)))
    store = Home.default().store
    if not store.exists():
        return []
    with closing(sqlite3.connect(f"{store.as_uri()}?mode=ro", timeout=30, uri=True)) as connection:
        is_made = connection.execute("PRAGMA user_version").fetchone()[0]
        return connection.execute(sql).fetchall() if is_made else []


def column(sql):
    return [row[0] for row in rows(sql)]


def logged_faults():
    return [str(fault) for fault in faults.since(Home.default(), 0)]


def worker_pid():
    return workers.pid(Home.default(), 60)


def call_worker(verb, *arguments):
    return wire.call(wire.home_path(), verb, *arguments, timeout=60)


def is_alive(pid):
    return system.is_alive(pid) if WINDOWS else _ps("-o", "stat=", "-p", pid).strip()[:1] not in ("", "Z")


def kill(pid):
    os.kill(pid, 9)  # SIGKILL. On Windows it is the status with which the process is ended.


def freeze(pid):
    _on_process("NtSuspendProcess", pid) if WINDOWS else os.kill(pid, signal.SIGSTOP)


def thaw(pid):
    _on_process("NtResumeProcess", pid) if WINDOWS else os.kill(pid, signal.SIGCONT)


def children_of(pid):
    lines = _toolhelp() if WINDOWS else map(str.split, _ps("-A", "-o", "pid=", "-o", "ppid=").splitlines())
    return [int(child) for child, parent in lines if int(parent) == pid]


def _on_process(function, pid):
    handle = ctypes.windll.kernel32.OpenProcess(0x800, False, pid)  # PROCESS_SUSPEND_RESUME
    assert ctypes.windll.ntdll[function](handle) == 0
    ctypes.windll.kernel32.CloseHandle(handle)


def _toolhelp():
    """The id and the parent of each Python, from the words of a 64-bit PROCESSENTRY32."""
    kernel, entry = ctypes.windll.kernel32, (ctypes.c_uint32 * 76)(76 * 4)
    snapshot = kernel.CreateToolhelp32Snapshot(2, 0)
    has_more = kernel.Process32First(snapshot, entry)
    while has_more:
        if bytes(entry)[44:].startswith(b"python"):
            yield entry[2], entry[8]
        has_more = kernel.Process32Next(snapshot, entry)
    kernel.CloseHandle(snapshot)


def _ps(*arguments):
    return subprocess.run(["ps", *map(str, arguments)], capture_output=True, text=True, check=False).stdout
