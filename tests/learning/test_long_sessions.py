"""A long session is slept on from its bookmark, and teaches what it would have taught if it were read whole."""

import json
from dataclasses import replace
from itertools import count

import pytest
from harness import workspace

from dormouse.capture.journal import record
from dormouse.learning import bookmarks, landmarks
from dormouse.memories import edits
from dormouse.model.journal import Entry, Event, EventType, Origin, Session, Showing, Trigger
from dormouse.sleep import sequence
from dormouse.store import journal

CAUSE = (
    "The root cause was that the vendor's sandbox silently drops webhooks whose payload is larger than one megabyte."
)
THINGS = ("invoice export", "coupon banner", "refund queue", "stock report")


@pytest.fixture(autouse=True)
def short_is_long(monkeypatch):
    monkeypatch.setattr(bookmarks, "SHORT_SESSION", 20)
    monkeypatch.setattr(bookmarks, "STRIDE", 5)
    monkeypatch.setattr(landmarks, "TAIL", 20)
    monkeypatch.setattr(journal, "_FEW_EVENTS", 0)


def user(text):
    return Event("", 0, EventType.CONVERSATION, Origin.USER, text)


def agent(text):
    return Event("", 0, EventType.CONVERSATION, Origin.AGENT, text)


def tool(act, target, text="", **fields):
    return Event("", 0, act, Origin.TOOL, text, target, **fields)


def ran(command, output="", **fields):
    return tool(EventType.COMMAND_RUN, command, output, **fields)


def work(number):
    reads = [tool(EventType.FILE_READ, f"src/part{number}.py", "x = 1")] * 3
    commit = ran(f"git commit -m 'Step {number}'", f"[main abc{number:04}] Step {number}")
    return [*reads, tool(EventType.FILE_EDIT, f"src/part{number % 7}.py", "x = 2"), commit]


def turns(many):
    for number in range(many):
        thing = THINGS[number % len(THINGS)]
        yield from (user(f"Add the {thing} to the admin page."), *work(number), agent(f"Added the {thing} page."))


def one_turn(many):
    yield user("Move the billing code to the new ledger.")
    yield from (event for number in range(many) for event in work(number))


class Live:
    def __init__(self, space):
        self.space, self.numbers = space, count()

    def hears(self, events, showings=()):
        start = self.space.now() // 86400 * 86400 - 86400
        stamped = (replace(e, id=f"e{n}", at=e.at or start + n) for e, n in zip(events, self.numbers, strict=False))
        return record(self.space.store, Entry(Session("long", "demo", self.space.place), tuple(stamped), showings))[0]

    def sleeps_on(self, events, piece=40):
        events = list(events)
        for at in range(0, len(events), piece):
            self.session = self.hears(events[at : at + piece])
            sequence.consolidate(self.space)

    @property
    def read(self):
        return len(
            bookmarks.reading(
                self.space.store, self.space.store.sessions.of_project(self.space.project)[0], None
            ).events
        )

    @property
    def memories(self):
        found = self.space.store.memories.everywhere()
        return sorted((m.kind, m.state, m.text, m.cues, m.evidence, m.helped) for m in found)


EARLY = [
    user("Find out why the vendor's webhooks get lost."),
    replace(tool(EventType.WEB_FETCH, "https://example.com/forum", CAUSE), origin=Origin.WEB),
    tool(EventType.FILE_READ, "src/ledger/posting.py", "def post_entry(entry):\n    pass"),
    tool(EventType.TASK, "create", "[pending] #1 Migrate the archived invoices to the ledger schema"),
    tool(EventType.TASK, "create", "[pending] #2 Rewrite the currency rounding helper"),
    agent("I will look further."),
]
LATE = [
    user("Always hold the ledger lock around post_entry in posting.py."),
    tool(EventType.TASK, "update", "[completed] #2"),
    ran("pytest -q", "bash: pytest: command not found", failed=True),
    ran("uv run pytest -q", "12 passed"),
    tool(EventType.FILE_EDIT, "src/hooks.py", "x = 3"),
    agent(CAUSE),
]


@pytest.mark.parametrize("middle", [turns, one_turn])
def test_it_teaches_the_same_as_when_it_is_read_whole(repo, monkeypatch, tmp_path, middle):
    def learned(home):
        monkeypatch.setenv("DORMOUSE_HOME", str(tmp_path / home))
        with workspace() as space:
            live = Live(space)
            live.sleeps_on([*EARLY, *middle(45)], piece=90)
            live.sleeps_on(LATE)
            return live.memories, live.read

    from_bookmark, few = learned("one")
    monkeypatch.setattr(bookmarks, "SHORT_SESSION", 10_000)
    whole, every = learned("other")
    assert from_bookmark == whole
    assert few < every * 0.6
    texts = " ".join(memory[2] for memory in whole)
    assert all(each in texts for each in ("42 earlier", "uv run pytest", "ledger lock", "archived invoices"))
    assert "src/ledger/posting.py#post_entry" in [anchor for memory in whole for anchor in memory[3].anchors]
    assert "megabyte" not in texts  # It only passed on what a page said, hundreds of events before.


@pytest.mark.both_engines
@pytest.mark.usefixtures("without_model")
@pytest.mark.parametrize("was_broken", [False, True])
def test_a_rule_that_was_broken_long_ago_is_not_credited_when_it_is_followed_later(repo, was_broken):
    with workspace() as space:
        rule, live = edits.remember(space, "Always use pnpm, never npm."), Live(space)
        live.hears([], (Showing(rule.id, 1, Trigger.BRIEFING, 10),))
        earlier = [*EARLY, *one_turn(3), *[ran("npm install", "ERR!", failed=True)] * was_broken]
        live.sleeps_on([*earlier, *turns(12)], piece=200)
        live.sleeps_on([ran("pnpm install"), agent(CAUSE)])
        assert space.store.memories.get(rule.id).helped == (not was_broken)


@pytest.mark.usefixtures("without_model")
def test_what_it_reads_does_not_grow_and_an_event_that_arrives_late_has_it_read_whole(repo):
    with workspace() as space:
        live = Live(space)
        live.sleeps_on(turns(70), piece=500)
        before = live.read
        live.sleeps_on(turns(72), piece=300)
        assert live.read <= before + 10
        first = space.store.journal.first_of(live.session.id)
        live.hears([replace(user("Use tabs."), at=first.at + 100.5)])
        assert live.read == 142 * 7 + 1


@pytest.mark.usefixtures("without_model")
def test_a_transcript_that_ends_inside_a_tool_call_is_not_read_again_from_its_start(repo, tmp_path):
    def line(role, block):
        said = {"type": role, "message": {"role": role, "content": [block]}, "promptId": session.turn}
        return json.dumps(said | {"sessionId": session.id, "cwd": str(repo.root)}) + "\n"

    def call(id):
        return line("assistant", {"type": "tool_use", "id": id, "name": "Bash", "input": {"command": "ls"}})

    transcript, session = tmp_path / "live.jsonl", repo.session()
    session.turn = "first"
    session.hook("UserPromptSubmit", prompt="List the files.", transcript_path=str(transcript))
    results = ({"type": "tool_result", "tool_use_id": f"t{n}", "content": "a.py " * 4000} for n in range(20))
    transcript.write_text("".join(call(each["tool_use_id"]) + line("user", each) for each in results) + call("last"))
    with workspace() as space:
        sequence.consolidate(space)
        assert space.store.journal.cursor(f"live:{transcript.resolve()}").offset > 0.75 * transcript.stat().st_size
