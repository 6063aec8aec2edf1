"""A hook that finds no worker takes its patterns from the one before, and finds the same secrets with them."""

import json

import pytest
from processes import HOOK, command, hook, hook_after, logged_faults

from dormouse.capture import spool
from dormouse.settings.home import Home

pytestmark = pytest.mark.usefixtures("repo")
WITHOUT_RE = hook_after("sys.modules['re'] = None")


def captured(program=HOOK):
    hook(command("export API_TOKEN=hunter2hunter2 && make"), program)
    assert logged_faults() == []
    (waiting,) = spool.waiting(Home.default())
    (event,) = json.loads(waiting.read_bytes())["events"]
    waiting.unlink()
    return event["target"]


@pytest.fixture
def saved(home):
    assert captured() == "export API_TOKEN=[redacted] && make"
    return home / "compiled" / "patterns"


def test_the_next_hook_compiles_nothing_and_writes_nothing(saved):
    before = saved.stat().st_ino
    assert captured(WITHOUT_RE) == "export API_TOKEN=[redacted] && make"
    assert saved.stat().st_ino == before
    assert b"hunter2" not in saved.read_bytes()


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[: len(data) // 2], lambda data: data.replace(b"k\0\0\0", b"q\0\0\0")],
    ids=["cut off", "with other letters"],
)
def test_a_damaged_file_is_made_again(saved, damage):
    saved.write_bytes(damaged := damage(saved.read_bytes()))
    assert captured() == "export API_TOKEN=[redacted] && make"
    assert saved.read_bytes() != damaged


def test_another_python_compiles_its_own(saved):
    before = saved.read_bytes()
    assert captured(hook_after("sys.version += ' (another build)'")) == "export API_TOKEN=[redacted] && make"
    assert saved.read_bytes() != before


def test_a_python_whose_compiler_has_changed_saves_nothing(home):
    program = hook_after("import re; del re._parser")
    assert captured(program) == "export API_TOKEN=[redacted] && make"
    assert not (home / "compiled").exists()
