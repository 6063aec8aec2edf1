"""Every reader takes harmed files: it reads them or refuses them in words, and no fault of its own is logged."""

import json
import os
import re
import shutil
from pathlib import Path
from unittest import mock

import pytest
from click.testing import CliRunner
from faults.mutations import mutated
from faults.scale import EXAMPLES, assert_whole, chance
from harness import FIXTURES, ask, run
from processes import RULE, logged_faults

from dormouse import wire
from dormouse.cli import cli
from dormouse.hook.calls import Hooks
from dormouse.hosts import HOSTS
from dormouse.settings.home import Home
from tests.documents.test_ingestion import MINUTES
from tests.folder.test_sync import NOTE
from tests.folder.test_watcher import SESSIONS
from tests.install.test_installer import COMMENTED
from tests.records.test_records import CALENDAR

CHAT = '{"session": "a", "role": "user", "text": "Never use npm.", "time": "2026-03-16T09:30:00Z", "id": "1"}\n' * 2
RST = "Title\n=====\n\n:Date: 2026-03-02\n\nWe decided to use ``Redis``.\n\n.. note:: Ada owns it.\n\n* One\n* Two\n"
CONFIG = 'briefing_tokens = 900\nexclude = ["a/**"]\nentity_types = ["Set: data"]\n[projects."x"]\ninject = false\n'
DAEMON = 'memory_directory = "./memory"\nsession_directory = "${PWD}/s"\nmin_hours = 1\nmax_index_lines = 90\n'
SHARED = "---\nkind: rule\nauthor: Ada\ndate: '2026-03-02T10:00:00+00:00'\nfiles:\n- a.py\n---\n\nNever use npm.\n"
PROFILE = "# Identity\n\n- Name: Sam\n- Employer: Acme <!-- since 2020 -->\n\nI like tea.\n"
SOURCE = FIXTURES / "code/typescript"
IMPORT, WATCH = ("import", "{}"), ("watch", "memory", "s", "--once")
# Where the file goes, the good file, and the command that reads it.
READERS = {
    **{host: ("{n}.jsonl", FIXTURES / host / "transcript.jsonl", IMPORT) for host in HOSTS[1:]},
    HOSTS[0]: ("{n}.jsonl", next(FIXTURES.glob("claude-code/*-*.jsonl")), IMPORT),
    **{path.name: (f"{{n}}{path.suffix}", path, IMPORT) for path in sorted(FIXTURES.glob("tools/*.json*"))},
    **{f"session {name}": (f"s/{name}", text, WATCH) for name, text in SESSIONS.items() if name[0] in "abe"},
    "chat": ("{n}.jsonl", CHAT, IMPORT),
    "instructions": ("CLAUDE.md", NOTE, IMPORT),
    "calendar": ("a.ics", CALENDAR, IMPORT),
    "markdown": ("a.md", MINUTES + NOTE, ("ingest", "{}")),
    "rst": ("a.rst", RST, ("ingest", "{}")),
    "config": ("$DORMOUSE_HOME/config.toml", CONFIG, ("brief",)),
    "profile": ("$DORMOUSE_HOME/profile/identity.md", PROFILE, ("ask", "Where do I work?")),
    "daemon": ("daemon.toml", DAEMON, ("watch", "{}", "--once")),
    "topic": ("memory/deploys.md", NOTE, WATCH),
    "shared": (".dormouse/a1.md", SHARED, ("trust",)),
    "host settings": ("$HOME/.claude/settings.json", COMMENTED, ("init", "--yes", "--no-history", "claude-code")),
    "tsconfig": ("tsconfig.json", SOURCE / "tsconfig.json", ("index",)),
    "source": ("src/orders/store.ts", SOURCE / "src/orders/store.ts", ("index",)),
}


def survives(arguments, data):
    result = CliRunner().invoke(cli, arguments)
    if not isinstance(result.exception, SystemExit | None):
        raise AssertionError(f"{arguments} failed on {data!r}") from result.exception
    assert_no_fault_of_ours(data)
    return result.exit_code


def assert_no_fault_of_ours(data):
    assert [fault for fault in logged_faults() if re.search(r"\.py, line|constraint", fault)] == [], data


@pytest.fixture(autouse=True)
def folders(repo):
    for name in ("memory", "s"):
        Path(name).mkdir()
    with mock.patch.dict(os.environ, PWD=str(repo.root)):
        yield


@pytest.mark.parametrize("name", READERS)
def test_a_harmed_file_is_read_or_refused(name):
    place, sample, command = READERS[name]
    good, random = sample.read_bytes() if isinstance(sample, Path) else sample.encode(), chance(name)
    if command == ("index",):
        shutil.copytree(SOURCE, ".", dirs_exist_ok=True)
    for number in range(EXAMPLES):
        path = Path(os.path.expandvars(place).format(n=number))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data := mutated(good, random) if number else good)
        assert survives([word.format(path) for word in command], data) == 0 or number
    survives(["consolidate"], b"")
    assert_whole()


def test_a_harmed_export_is_restored_or_refused(repo, tmp_path, monkeypatch):
    with repo.session() as session:
        session.prompt(RULE)
    run("record", "task", "Fix the cart")
    run("consolidate")
    good, random = run("export").stdout_bytes, chance("export")
    for number in range(EXAMPLES):
        monkeypatch.setenv("DORMOUSE_HOME", str(tmp_path / f"home{number}"))
        Path("export.jsonl").write_bytes(data := mutated(good, random))
        for command in ("import export.jsonl", "list", "search pnpm", "records", "consolidate"):
            survives(command.split(), data)


@pytest.mark.parametrize("host", HOSTS)
def test_a_harmed_payload_is_heard_or_refused(repo, host):
    text = (FIXTURES / host / "payloads.jsonl").read_text().replace("/home/dev/shop", repo.root.as_posix())
    calls, random = [json.loads(line) for line in text.splitlines()], chance(host)
    run("guard", ask("remember", RULE)["id"])
    for call in random.choices(calls, k=EXAMPLES * 5):
        data, hooks = mutated(json.dumps(call.get("payload", call)).encode(), random), Hooks(Home.default())
        reply = hooks.answer([host, *filter(None, [call.get("event")])], data, str(repo.root), wire.overrides()).reply
        hooks.close()
        assert all(isinstance(json.loads(line), dict) for line in reply.splitlines())
        assert_no_fault_of_ours(data)
    survives(["consolidate"], b"")
    assert_whole()


@pytest.mark.parametrize(
    ("command", "good"),
    [
        (["search", "--"], 'why "pnpm install" failed between 3 March 2026 and 2 weeks ago, in 2025'),
        (["search", "pnpm", "--since"], "2026-03-02T10:00:00+01:00"),
        (["ask", "--"], "What was my average recovery in the last 7 days, and what is due on 3 March?"),
        (
            ["remember", "--"],
            "I work at Initech since 2020, and Priya Raman reports to me. Remind me to call by Friday.",
        ),
        (["record", "task", "Call", "--due"], "in 3 days"),
    ],
    ids=["query", "time", "question", "routing", "due"],
)
def test_harmed_words_are_understood_or_refused(command, good):
    run("remember", RULE)
    random = chance(good)
    for _ in range(EXAMPLES):
        data = mutated(good.encode(), random).replace(b"\0", b"")  # No command line can hold one.
        survives([*command, os.fsdecode(data)], data)
