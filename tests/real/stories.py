"""Plays one of the benchmark's stories through the hook, with a sleep after each session."""

import json
import time
from unittest import mock

from harness import Session, run


def replay(story, repo):
    """Its sessions are spread over the last four weeks."""
    steps = list(map(json.loads, filter(str.strip, story.read_text().splitlines())))
    session, clock = None, time.time
    for number, step in enumerate(steps):
        back = 28 * 86400 * (1 - number / len(steps)) // 86400 * 86400
        with mock.patch("time.time", lambda back=back: clock() - back):
            if "files" in step and step.get("in", "main") == "main":
                repo.commit({name: text for name, text in step["files"].items() if text or (repo.root / name).exists()})
            elif "session" in step:
                finish(session)
                session = Session(repo.root) if step["session"] != "other" else None
            elif session:
                play(session, step)
    finish(session)


def finish(session):
    if session:
        session.end()
        run("consolidate")


def play(session, step):
    if "user" in step:
        session.prompt(step["user"])
    elif "say" in step:
        session.say(step["say"])
    elif "run" in step:
        session.bash(step["run"], step.get("out", ""), step.get("exit", 0))
    elif "read" in step and (session.cwd / step["read"]).is_file():
        session.read(step["read"])
    elif "edit" in step and (session.cwd / step["edit"]).is_file():
        session.edit(step["edit"], step["old"], step["new"])
