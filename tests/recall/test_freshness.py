"""The worker keeps what it has read of the store, and still tells only what the store holds now."""

import json
import os
import uuid
from contextlib import closing

import pytest
from harness import ask, run
from processes import context, event

from dormouse.hook.calls import Hooks
from dormouse.resources.opener import load_meaning
from dormouse.settings.home import Home
from dormouse.settings.values import Settings

pytestmark = pytest.mark.usefixtures("repo")


@pytest.fixture
def told():
    """What one long-lived `Hooks` tells a new session."""

    def told(name, **fields):
        payload = event(name, str(uuid.uuid4()), **fields)
        return context(json.loads(hooks.answer(["claude-code"], payload, os.getcwd(), {}).reply or "{}"))

    run("remember", "--kind", "rule", "Always use pnpm to install packages.")
    with closing(Hooks(Home.default())) as hooks:
        hooks.meaning = load_meaning(hooks.home, Settings())
        yield told


def test_a_briefing_follows_an_edit_and_a_forget(told):
    assert "pnpm" in told("SessionStart")
    (rule,) = ask("list")
    run("edit", rule["id"], "Always use yarn to install packages.")
    assert "yarn" in (briefing := told("SessionStart"))
    assert "pnpm" not in briefing
    run("forget", ask("list")[0]["id"], "--yes")
    assert "yarn" not in told("SessionStart")


def test_a_prompt_finds_by_meaning_what_was_learned_since_the_last(told):
    question = "Which port does our staging database listen on?"
    assert "5433" not in told("UserPromptSubmit", prompt=question)
    run("remember", "The staging database listens on port 5433.")
    run("consolidate")
    assert "5433" in told("UserPromptSubmit", prompt=question)
    assert "pnpm" in told("UserPromptSubmit", prompt="Should we install packages with pnpm?")
