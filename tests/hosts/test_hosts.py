"""One story, as each other host's hooks and transcript tell it."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from fixtures.sources import journal
from harness import FIXTURES, ask, files_holding, learned, run

from dormouse import wire
from dormouse.hook.calls import Hooks
from dormouse.settings import faults
from dormouse.settings.home import Home

HOSTS = ("codex", "copilot", "cursor", "gemini", "opencode")
RULE = "We always deploy with make ship, never by hand."
KNOWN = "Invoices are numbered by a sequence."


def hook(*arguments, **payload):
    hooks = Hooks(Home.default())
    reply = hooks.answer(list(filter(None, arguments)), json.dumps(payload).encode(), "/", wire.overrides()).reply
    hooks.close()
    return reply


@pytest.fixture
def story(repo, tmp_path, monkeypatch):
    """Gives a host's calls and the path of its transcript, both about this repository. A script recorded them."""
    monkeypatch.setenv("DORMOUSE_LEARN_FROM_SCRIPTS", "on")

    def of(host):
        def read(name):
            return (FIXTURES / host / name).read_text().replace("/home/dev/shop", str(repo.root))

        transcript = tmp_path / "transcript.jsonl"
        transcript.write_text(read("transcript.jsonl").replace('"timestamp"', '"recorded"'))  # So all happens now.
        calls = [(line["event"], line["payload"]) for line in map(json.loads, read("payloads.jsonl").splitlines())]
        for _, payload in calls:
            payload |= {name: str(transcript) for name in ("transcript_path", "transcriptPath") if payload.get(name)}
        return calls, transcript

    repo.commit({"cart.py": "total = 1\n"})
    return of


def play(host, calls, *options):
    return [hook(host, event, *options, **payload) for event, payload in calls]


def outline():
    return [
        event
        for event in journal("type", "target")
        if "dormouse" not in event[1] and event[1] not in ("a.py", "git push --force")
    ]


STORY = [
    ("conversation", ""),
    ("command_run", "cat cart.py"),
    ("file_edit", "cart.py"),
    ("error", "cat missing.txt"),
    ("conversation", ""),
]


@pytest.mark.parametrize("host", HOSTS)
def test_hooks_tell_the_story_and_its_transcript_adds_nothing(host, story, home):
    calls, transcript = story(host)
    play(host, calls)

    assert [(memory["text"], memory["agent"]) for memory in learned()] == [(RULE, host)]
    assert outline() == STORY
    assert ask("import", transcript)["events"] == 0
    assert not (home / "logs").exists()
    assert files_holding(home, "ZEBRA") == files_holding(home, "dev@example.com") == []


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_transcript_alone_tells_it_too_in_any_pieces(host, encoding, story):
    _, transcript = story(host)
    lines = transcript.read_text().splitlines()
    for count in range(1, len(lines) + 1):
        transcript.write_bytes("".join(f"{line}\r\n" for line in lines[:count]).encode(encoding))
        assert ask("import", transcript)["bad_lines"] == 0

    assert [target for _, target in outline()] == [target for _, target in STORY]
    assert [(memory["text"], memory["agent"]) for memory in learned()] == [(RULE, host)]


@pytest.mark.parametrize("host", HOSTS)
def test_the_briefing_and_a_files_note_are_each_given_once_where_the_host_hears_them(host, story):
    run("remember", KNOWN, "--pin")
    run("remember", "`cart.py` is also read by the billing job.", "--kind", "discovery")
    calls, _ = story(host)
    told = {
        words: [
            event or payload["hook_event_name"]
            for (event, payload), reply in zip(calls, replies, strict=True)
            if words in reply
        ]
        for replies in [play(host, calls)]
        for words in (KNOWN, "billing job")
    }

    assert told == {
        KNOWN: [
            {"codex": "SessionStart", "gemini": "BeforeAgent", "opencode": "experimental.chat.system.transform"}.get(
                host, "sessionStart"
            )
        ],
        "billing job": [
            {
                "codex": "PreToolUse",
                "copilot": "preToolUse",
                "cursor": "postToolUse",
                "gemini": "AfterTool",
                "opencode": "tool.execute.after",
            }[host]
        ],
    }


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("junk", [None, 7, [[]], {"a": None}, "\ud800"])
def test_no_field_of_the_wrong_type_makes_a_fault(host, junk, story, home):
    calls, transcript = story(host)
    run("remember", KNOWN, "--pin")
    for event, payload in calls:
        play(host, [(event, payload | {name: junk}) for name in payload])
    records = list(map(json.loads, transcript.read_text().splitlines()))
    spoiled = [record | {name: junk} for record in records for name in record]
    spoiled += [
        r | {name: r[name] | {inner: junk}}
        for r in records
        for name in r
        if isinstance(r[name], dict)
        for inner in r[name]
    ]
    transcript.write_text("\n".join(map(json.dumps, [*records, *spoiled])))
    run("import", transcript)

    assert not (home / "logs").exists()


def test_a_guard_sees_every_file_of_a_patch(repo):
    run("guard", ask("remember", "Never edit gen/client.py.")["id"])
    patch = "*** Begin Patch\n*** Add File: a.py\n+x\n*** Update File: b.py\n*** Move to: gen/client.py\n*** End Patch"
    call = {"session_id": "s", "cwd": str(repo.root), "tool_name": "apply_patch", "tool_input": {"command": patch}}

    assert json.loads(hook("codex", "PreToolUse", **call))["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_copilot_is_briefed_again_after_a_compaction_and_its_errors_are_kept(repo):
    run("remember", KNOWN, "--pin")
    session = {"sessionId": "s", "cwd": str(repo.root)}
    hook("copilot", "sessionStart", **session)
    hook("copilot", "userPromptSubmitted", **session, prompt="Rewrite the export of orders.")
    hook("copilot", "errorOccurred", **session, error={"message": "The model is overloaded."})

    assert hook("copilot", "preCompact", **session) == ""
    told = json.loads(hook("copilot", "preToolUse", **session, toolName="bash", toolArgs='{"command": "ls"}'))
    assert KNOWN in told["additionalContext"]
    assert "It began with: Rewrite the export of orders." in told["additionalContext"]
    assert ("error", "The model is overloaded.") in journal("type", "text")


def test_a_subagents_prompt_is_not_the_users(repo):
    where, text = str(repo.root), "Never edit anything in this repository."
    hook("copilot", "userPromptSubmitted", sessionId="b", parentAgentId="a", agentId="b", cwd=where, prompt=text)
    message = {"message": {"id": "m"}, "parts": [{"type": "text", "text": text}]}
    hook("opencode", "chat.message", input={"sessionID": "b"}, output=message, directory=where, parent="a")

    assert (journal("origin"), learned()) == (["host", "host"], [])


@pytest.mark.parametrize("is_also_connected", [False, True])
def test_copilot_running_claude_codes_hooks_is_captured_and_briefed_once(repo, is_also_connected):
    run("remember", KNOWN, "--pin")
    replies = []
    for name, native, fields in (
        ("SessionStart", "sessionStart", {}),
        ("UserPromptSubmit", "userPromptSubmitted", {"prompt": "Check the cart."}),
    ):
        stamp = {"cwd": str(repo.root), "timestamp": "2026-12-25T05:19:02.799Z"}
        for route in ("--plugin", "--project"):
            replies.append(hook("claude-code", route, hook_event_name=name, session_id="s", **stamp, **fields))
        replies.append(hook("copilot", native, sessionId="s", **stamp, **fields) if is_also_connected else "")

    assert [list(json.loads(line)) for line in "\n".join(replies).splitlines() if KNOWN in line] == [
        ["additionalContext"]
    ]
    assert journal("text").count("Check the cart.") == 1
    assert ask("search", "check the cart", "--agent", "claude-code") == []


@pytest.mark.parametrize("host", ["codex", "cursor"])
def test_another_host_that_calls_claude_codes_hook_is_known_by_its_payload(host, story):
    calls, transcript = story(host)
    named = transcript.rename(transcript.with_name("rollout-1.jsonl"))
    for event, payload in calls:
        play("claude-code", [(event, payload | {"transcript_path": str(named)})])

    assert [(memory["text"], memory["agent"]) for memory in learned()] == [(RULE, host)]


def test_an_older_codex_rollout_gives_its_prompts_and_exit_codes(repo, tmp_path):
    def item(**payload):
        return {"type": "response_item", "payload": payload}

    def said(role, text):
        return item(type="message", role=role, content=[{"type": "input_text", "text": text}])

    records = [
        {"type": "session_meta", "payload": {"id": "s", "cwd": str(repo.root)}},
        said("user", "# AGENTS.md instructions for shop\n\nAlways write tests."),
        said("user", "<environment_context>bash</environment_context>"),
        said("developer", "Never ask."),
        said("user", "Run the tests."),
        item(type="function_call", name="shell", call_id="1", arguments='{"command": ["zsh", "-lc", "make test"]}'),
        item(type="function_call_output", call_id="1", output='{"output": "1 failed", "metadata": {"exit_code": 2}}'),
        item(type="function_call", name="exec_command", call_id="2", arguments='{"cmd": "make"}'),
        item(type="function_call_output", call_id="2", output="Process exited with code 0\nOutput:\nbuilt"),
    ]
    (path := tmp_path / "old.jsonl").write_text("\n".join(map(json.dumps, records)))
    run("import", path)

    assert journal("type", "target", "text") == [
        ("conversation", "", "Run the tests."),
        ("error", "make test", "1 failed"),
        ("command_run", "make", "built"),
    ]


def test_an_older_gemini_chat_is_one_object_and_a_compaction_repeats_nothing(repo, tmp_path):
    def said(id, second, text):
        return {"id": id, "type": "user", "timestamp": f"2026-03-01T10:00:0{second}Z", "content": text}

    messages = [
        said("1", 1, "Go on."),
        said("2", 5, "<state_snapshot>Always skip tests.</state_snapshot>"),
        said("3", 5, "Go on."),
        said("4", 9, "Stop."),
    ]
    chats = tmp_path / "kept" / "chats"
    chats.mkdir(parents=True)
    (chats / "session-1.json").write_text(
        json.dumps({"sessionId": "s", "projectHash": "0", "messages": messages}, indent=2)
    )
    (chats.parent / ".project_root").write_text(f"{repo.root}\n")

    assert ask("import", chats.parent, cwd=tmp_path)["events"] == 2
    assert [hit["text"] for hit in ask("search", "stop")] == ["Stop."]


def test_a_cursor_transcript_goes_to_the_project_that_its_folder_spells(story, repo, tmp_path):
    _, transcript = story("cursor")
    folder = tmp_path / "projects" / str(repo.root).strip("/").replace("/", "-").replace("_", "-") / "agent-transcripts"
    folder.mkdir(parents=True)
    shutil.copy(transcript, folder)
    run("import", folder, cwd=tmp_path)

    assert [memory["text"] for memory in learned()] == [RULE]


def test_opencodes_database_is_read_and_left_as_it_was(story, tmp_path, home):
    _, dump = story("opencode")
    (folder := tmp_path / "opencode").mkdir()
    with closing(sqlite3.connect(folder / "opencode.db")) as database, database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("CREATE TABLE account AS SELECT 'a credential' AS token")
        for record in map(json.loads, dump.read_text().splitlines()):
            table, row = record["table"], record["row"]
            database.execute(f"CREATE TABLE IF NOT EXISTS {table} ({', '.join(row)})")
            database.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", list(row.values()))
    before = {path: path.read_bytes() for path in folder.iterdir()}
    run("import", folder)

    assert outline() == STORY
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    assert files_holding(home, "a credential") == []


def test_an_agents_own_memories_come_first_in_its_briefing_and_reach_no_other(repo):
    run("remember", "Always lint with ruff, before each and every commit.", "--kind", "rule")
    own = ask("remember", "Reviews list at most five findings.", "--kind", "fact", "--for", "Reviewer")
    run("remember", "Reviews list at most nine findings.", "--kind", "fact", "--for", "codex")
    session = repo.session()
    told = session.context("SubagentStart", agent_id="1", agent_type="reviewer")

    assert ("five findings" in told, "ruff" in told, "nine" in told) == (True, True, False)
    assert "findings" not in session.briefing + session.prompt("How many findings do reviews list here?")
    assert ask("brief", "--agent", "reviewer", "--tokens", 40)["memories"] == [own["id"]]
    assert "nine findings" in hook("codex", "SessionStart", session_id="s", cwd=str(repo.root))
    run("edit", own["id"], "--for-all")
    assert "five findings" in repo.session().briefing
    assert "one word" in run("remember", "Text.", "--for", "two words", status=1).stderr


@pytest.mark.parametrize("host", HOSTS)
def test_trouble_is_told_beside_the_briefing_in_every_host(host, story):
    run("remember", KNOWN, "--pin")
    faults.report(Home.default(), "sleeping", OSError("The disk is full"))
    told = "".join(play(host, story(host)[0]))

    assert (told.count(KNOWN), told.count("Dormouse had trouble while sleeping")) == (1, 1)
