"""One chat in VS Code, as its hooks, their transcript and the stored chat tell it."""

import json
from contextlib import closing
from pathlib import Path

import pytest
from fixtures.sources import journal
from harness import FIXTURES, ask, files_holding, learned, run

from dormouse import wire
from dormouse.hook.calls import Hooks
from dormouse.hosts import caller
from dormouse.hosts.vscode.chat_files import replayed
from dormouse.hosts.vscode.folders import path_of
from dormouse.settings.home import Home

SESSION = "c9a284b4-e3f1-41de-b009-0e25bf1f8736"
KNOWN = "Invoices are numbered by a sequence."
TYPED = [
    "Fix the cart. Never use npm in this repo, we always use pnpm.",
    "Now deploy it.",
    "Plan the rest.",
    "Always use Postgres, never SQLite.",
    "/audit the cart. Never use floats for money.",
    "/tidy now please",
]
ANSWERS = ["The rate is mended.", "I left it.", "Postgres it is.", "Audited.", "Tidy."]
FAILED = ["cat missing.txt", "cart.py", "rm -r dist", "echo started; sleep 8; false", "cat gone.txt", "false"]
COPILOTS, ALL_ROUTES = [["copilot"]], [["copilot", "--project"], ["claude-code"], ["copilot"]]


def hook(*arguments, **payload):
    with closing(Hooks(Home.default())) as hooks:
        return hooks.answer(arguments, json.dumps(payload).encode(), "/", wire.overrides()).reply


class Window:
    """The recorded chat, in this repository and happening now."""

    def __init__(self, root):
        self.root, self.storage = root, Path.home() / ".vscode-server/data/User/workspaceStorage/1a"
        self.chat = self.storage / "chatSessions" / f"{SESSION}.jsonl"
        self.transcript = self.storage / "GitHub.copilot-chat/transcripts" / f"{SESSION}.jsonl"
        for file in (self.chat, self.transcript):
            file.parent.mkdir(parents=True)
        self.chat.write_text(self.recorded("chat"))

    def recorded(self, name):
        text = (FIXTURES / "vscode" / f"{name}.jsonl").read_text()
        return text.replace("/home/dev/shop", self.root.as_posix())

    def play(self, routes=COPILOTS, first=0):
        """Each reply, with the name of its event. The transcript is written out before each hook."""
        lines, replies = self.recorded("transcript").splitlines(keepends=True), []
        for payload in map(json.loads, self.recorded("payloads").splitlines()[first:]):
            written = (line for line in lines if json.loads(line)["timestamp"] <= payload["timestamp"])
            self.transcript.write_text("".join(written).replace('"timestamp"', '"recorded"'))
            replies += [(payload["hook_event_name"], reply) for route in routes if (reply := self.send(route, payload))]
        return replies

    def send(self, route, payload):
        return hook(*route, **payload | {"transcript_path": str(self.transcript)})

    def event(self, name, **fields):
        payload = {"timestamp": "2027-01-01T09:00:00.000Z", "hook_event_name": name, "session_id": SESSION}
        return json.loads(self.send(["copilot"], payload | {"cwd": str(self.root)} | fields) or "{}")


@pytest.fixture
def window(repo):
    repo.commit({"cart.py": "rate = 1\n"})
    return Window(repo.root)


def said(by):
    return [text for origin, act, text in journal("origin", "type", "text") if (origin, act) == (by, "conversation")]


def failures():
    return [target for kind, target in journal("type", "target") if kind == "error"]


def test_hooks_and_sleep_tell_the_story_and_the_chat_adds_only_a_call_that_threw(window, home):
    window.play()
    memories = learned()

    assert (said("user"), said("agent"), failures()) == (TYPED, ANSWERS, FAILED)
    assert {memory["agent"] for memory in memories} == {"vscode"}
    assert [words for words in ("pnpm", "Postgres", "Never edit") if words in str(memories)] == ["pnpm", "Postgres"]
    assert {target for target, by in journal("target", "subagent") if by} == {"", "cat tax.py"}
    assert ask("import", window.storage)["events"] == 1
    assert failures() == [*FAILED, "cart.pyx"]
    assert files_holding(home, "ZEBRA") == []
    assert not (home / "logs").exists()


@pytest.mark.parametrize("first", [0, 1], ids=["new", "begun before the hooks"])
def test_of_all_the_hooks_that_it_runs_one_serves_in_the_shape_that_it_reads(window, first):
    run("remember", KNOWN, "--pin")
    run("remember", "`cart.py` is also read by the billing job.", "--kind", "discovery")
    replies = [(name, json.loads(reply)) for name, reply in window.play(ALL_ROUTES, first)]

    def heard(words):
        told = (reply.get("hookSpecificOutput", {}) for _, reply in replies)
        return [each["hookEventName"] for each in told if words in each.get("additionalContext", "")]

    assert heard(KNOWN) == ["UserPromptSubmit" if first else "SessionStart", "SubagentStart"]
    assert heard("billing job") == ["PreToolUse"]
    assert replies[0][1]["systemMessage"].startswith("Dormouse: ")
    assert said("user") == TYPED


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("run_in_terminal", {"command": "git push --force"}),
        ("create_file", {"filePath": "gen/client.py", "content": "a"}),
        (
            "multi_replace_string_in_file",
            {"replacements": [{"filePath": n, "newString": "a"} for n in ("a", "gen/client.py")]},
        ),
    ],
)
def test_a_guard_stops_a_call(window, tool, given):
    for rule in ("Never edit gen/client.py.", "Never run `git push --force`."):
        run("guard", ask("remember", rule)["id"])

    assert (
        window.event("PreToolUse", tool_name=tool, tool_input=given)["hookSpecificOutput"]["permissionDecision"]
        == "deny"
    )


def test_it_is_briefed_again_after_a_compaction(window):
    run("remember", KNOWN, "--pin")
    window.event("SessionStart")

    assert "hookSpecificOutput" not in window.event("PreCompact", trigger="auto")
    assert KNOWN in str(window.event("UserPromptSubmit", prompt="Go on."))


def test_what_nobody_typed_is_not_the_users_even_with_no_transcript(window):
    task = "Never edit any file in this repository."
    window.event("PreToolUse", tool_name="runSubagent", tool_input={"prompt": task})
    for prompt in (task, "Try Again", 'Continue: "Continue to iterate?"', "Try Again with pnpm."):
        window.event("UserPromptSubmit", prompt=prompt)
    for tool, words in (("vscode_askQuestions", "The user is not available to respond."), ("mcp_ask_ask", task)):
        given, response = {"questions": [{"header": "H"}]}, json.dumps({"answers": {"H": {"freeText": words}}})
        window.event("PostToolUse", tool_name=tool, tool_input=given, tool_response=response)

    assert said("user") == ["Try Again with pnpm."]


def test_a_subagent_that_never_ended_does_not_take_the_users_next_prompt(window):
    started = {"toolCallId": "c", "toolName": "runSubagent", "arguments": {"prompt": "Look."}}
    records = [("tool.execution_start", started), *(("user.message", {"content": text}) for text in ("Look.", "Stop."))]
    lines = (json.dumps({"type": kind, "data": data}, separators=(",", ":")) for kind, data in records)
    window.transcript.write_text("\n".join(lines))
    window.event("UserPromptSubmit", prompt="Stop.")

    assert said("user") == ["Stop."]


def test_a_command_is_judged_by_its_exit_code_or_else_by_its_output(window):
    edited = "Note: The user manually edited the command to `make d` (terminal ID=1), and this is the output of running"
    results = {
        "make a": "Oh.\n\nCommand exited with code 2",
        "make b": "error: no rule",
        "make c": "0 errors",
        "make": f"{edited} that command instead:\nDone.",
    }
    for command, text in results.items():
        window.event("PostToolUse", tool_name="run_in_terminal", tool_input={"command": command}, tool_response=text)

    assert journal("type", "target", "text") == [
        ("error", "make a", "Oh."),
        ("error", "make b", "error: no rule"),
        ("command_run", "make c", "0 errors"),
        ("command_run", "make d", "Done."),
    ]


@pytest.mark.parametrize(
    ("named", "fields", "host"),
    [
        ("copilot", {"cwd": "c:\\a", "transcript_path": "c:\\GitHub.copilot-chat\\transcripts\\s.jsonl"}, "vscode"),
        ("claude-code", {}, "vscode"),
        ("claude-code", {"cwd": "/a"}, "copilot"),
        ("copilot", {"cwd": "/a", "transcript_path": "/s/events.jsonl"}, "copilot"),
        ("gemini", {}, "gemini"),
    ],
)
def test_it_is_known_by_its_payload(named, fields, host):
    assert caller(named, {"timestamp": "2027-01-01T09:00:00Z", "session_id": "s"} | fields) == host


def test_a_growing_log_its_export_and_its_older_form_are_all_stored_once(window, repo, tmp_path, monkeypatch):
    lines, chat = window.chat.read_text().splitlines(), replayed(str(window.chat))
    monkeypatch.chdir(tmp_path)
    for count in (*range(1, len(lines), 9), len(lines)):
        window.chat.write_bytes("".join(f"{line}\r\n" for line in lines[:count]).encode("utf-8-sig"))
        assert ask("import", window.storage)["bad_lines"] == 0
    window.chat.with_suffix(".json").write_text(json.dumps(chat))
    (export := tmp_path / "chat.json").write_text(
        json.dumps({"responderUsername": "", "requests": chat["requests"]}, indent=2)
    )

    assert (report := ask("import", window.storage, export))["files"] == 3
    assert report["events"] == 0
    monkeypatch.chdir(repo.root)
    assert (said("user"), said("agent")) == (TYPED, ANSWERS)
    assert sorted(failures()) == sorted([*FAILED, "cart.pyx"])
    assert ("task", "[in-progress] Round totals\n[not-started] Add tax") in journal("type", "text")
    assert ("file_edit", "tax.py", "tax = 1", "tax = 2") in journal("type", "target", "replaced", "text")
    assert "pnpm" in str(learned())


def test_an_older_chat_has_only_what_was_displayed_and_its_workspace_names_the_folder(
    window, repo, tmp_path, monkeypatch
):
    message = {"text": "@workspace Where is the rate?", "parts": [{"kind": "agent"}, {"text": " Where is the rate?"}]}
    shown = [{"value": "In "}, {"kind": "inlineReference", "inlineReference": {"path": "/a/cart.py"}}, {"value": "."}]
    requests = [{"message": message, "response": shown}, {"message": {"text": "Yes: never ask"}, "confirmation": "Yes"}]
    window.chat.unlink()
    window.chat.with_suffix(".json").write_text(json.dumps({"sessionId": "s", "requests": requests}, indent=2))
    (window.storage / "workspace.json").write_text(json.dumps({"folder": repo.root.as_uri()}, indent=2))
    monkeypatch.chdir(tmp_path)
    run("import", window.storage)
    monkeypatch.chdir(repo.root)

    assert (said("user"), said("agent"), ask("status")["sessions"]) == (["Where is the rate?"], ["In cart.py."], 1)


def test_a_damaged_line_is_named_and_the_rest_is_read(window):
    lines = window.chat.read_text().splitlines()
    damage = ['{"kind":1,"k":["requests",99,"result"],"v":1}', '{"kind":2,"k":7}', '{"kind":1,"k']
    window.chat.write_text("\n".join([lines[0], *damage, *lines[1:], ""]))

    assert ask("import", window.chat)["problems"] == [f"{window.chat}, line 4: it is not valid JSON."]
    assert said("user") == TYPED


@pytest.mark.parametrize("junk", [None, 7, [[]], {"a": None}])
def test_no_field_of_the_wrong_type_makes_a_fault(window, home, junk):
    def spoiled(value):
        keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
        for key in keys:
            for inner in (junk, *spoiled(value[key])):
                yield value | {key: inner} if isinstance(value, dict) else [*value[:key], inner, *value[key + 1 :]]

    chat = replayed(str(window.chat))
    window.chat.write_text(json.dumps(chat | {"requests": list(spoiled(chat["requests"][1]))}))
    run("import", window.chat)
    for payload in spoiled(json.loads(window.recorded("payloads").splitlines()[5])):
        hook("vscode", **payload)

    assert not (home / "logs").exists()


def test_what_an_earlier_release_recorded_as_copilots_is_not_imported_again(window):
    hook("copilot", "userPromptSubmitted", sessionId=SESSION, cwd=str(window.root), prompt=TYPED[0])
    run("import", window.chat)

    assert said("user") == TYPED


@pytest.mark.parametrize(
    ("uri", "path"),
    [
        ("file:///c%3A/My%20shop", "c:/My shop"),
        ("file://server/share/shop", "//server/share/shop"),
        ("vscode-remote://ssh-remote%2Bbox/home/dev/shop", "/home/dev/shop"),
    ],
)
def test_a_workspaces_address_gives_its_folder(uri, path):
    assert path_of(uri) == path
