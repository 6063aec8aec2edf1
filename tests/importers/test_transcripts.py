"""Importing chats, transcripts and commits, as they are and as people save them."""

import codecs
import itertools
import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from fixtures.sources import Transcript, journal, lines, said, write
from harness import FIXTURES, Repository, ask, run, spawn, workspace
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from dormouse.importers import sources
from dormouse.importers.transcripts import BATCH_EVENTS

CHAT = (said("Café opens at nine", id="m1"), said("Noted: 東京", role="assistant", id="m2"))
RECORDED = next((FIXTURES / "claude-code").glob("*-*.jsonl"))


@pytest.fixture
def path(repo, tmp_path):
    return tmp_path / "chat.jsonl"


def counts(*paths, cwd=None):
    report = ask("import", *paths, cwd=cwd)
    return report["events"], report["known"], report["bad_lines"]


def test_the_format_of_each_file_is_detected_whatever_its_name(repo, tmp_path):
    Transcript(tmp_path / "a.txt", repo.root).prompt("From a transcript")
    write(tmp_path / "b.log", said("From a chat"))
    assert run("import", tmp_path / "a.txt", tmp_path / "b.log").stdout == "Imported 2 events from 2 files.\n"
    assert journal("text") == ["From a transcript", "From a chat"]


def test_a_transcript_goes_to_the_project_that_it_names(repo, tmp_path):
    other = Repository.create(tmp_path / "other")
    Transcript(tmp_path / "t.jsonl", other.root / "deleted" / "folder").prompt("About walruses")
    run("import", tmp_path / "t.jsonl")
    assert (len(ask("search", "walruses")), len(ask("search", "walruses", cwd=other.root))) == (0, 1)


def test_hits_carry_the_session_and_id_that_the_source_gave(path):
    run("import", write(path, said("walrus", session="D1", id="D1:3"), said("narwhal", session=7), said("orca", id=12)))
    hits = [ask("search", word)[0] for word in ("walrus", "narwhal", "orca")]
    assert [(hit["type"], hit["session"], hit["source_id"]) for hit in hits] == [
        ("event", "D1", "D1:3"),
        ("event", "7", None),
        ("event", "s1", "12"),
    ]


def test_a_memory_takes_the_session_and_id_of_its_first_evidence(path):
    run("import", write(path, said("We always use pnpm here, never npm.", session="D1", id="D1:3")))
    run("consolidate")
    hit = ask("search", "pnpm")[0]
    assert (hit["type"], hit["session"], hit["source_id"]) == ("memory", "D1", "D1:3")


def test_importing_again_or_importing_a_copy_adds_nothing(path):
    records = (said("yes"), said("yes"), said("yes", session="s2"))
    assert counts(write(path, *records)) == (3, 0, 0)
    assert counts(path) == (0, 0, 0)
    assert counts(write(path.with_name("copy.jsonl"), *records)) == (0, 3, 0)


def test_different_files_may_use_the_same_session_names(path):
    run("import", write(path, said("first", role="tool"), said("ok", time="2026-01-01")))
    assert counts(write(path.with_name("b.jsonl"), said("second", role="tool"), said("ok", time="2026-01-02"))) == (
        2,
        0,
        0,
    )


def test_the_same_chat_can_be_imported_into_two_projects(path, tmp_path):
    other = Repository.create(tmp_path / "other")
    write(path, *CHAT)
    assert (counts(path), counts(path, cwd=other.root)) == ((2, 0, 0), (2, 0, 0))
    assert (len(ask("search", "cafe")), len(ask("search", "cafe", cwd=other.root))) == (1, 1)


def test_a_file_that_grew_is_read_from_where_it_ended(path):
    run("import", write(path, said("yes")))
    assert counts(write(path, said("yes"), said("yes"))) == (1, 0, 0)


def test_a_half_written_last_line_is_read_once_it_is_whole(path):
    path.write_text(lines(*CHAT)[:-12], encoding="utf-8")
    assert counts(path) == (1, 0, 1)
    assert counts(write(path, *CHAT)) == (1, 0, 0)


def test_a_replaced_file_is_read_from_its_start(path):
    run("import", write(path, said("one"), said("two")))
    assert counts(write(path, said("six"), said("two"), said("ten"))) == (2, 1, 0)


def test_mending_a_bad_line_adds_that_line_alone(path):
    assert counts(write(path, said("one"), "{oops", said("three"), said("one"))) == (3, 0, 1)
    assert counts(write(path, said("one"), said("two"), said("three"), said("one"))) == (1, 3, 0)


def test_an_interrupted_import_goes_on_from_its_last_batch(path):
    write(path, *(said(f"message {number % 7}") for number in range(BATCH_EVENTS + 500)))

    def interrupt(done):
        if done:
            raise KeyboardInterrupt

    with workspace() as space, pytest.raises(KeyboardInterrupt):
        sources.import_files(space, [path], git=False, progress=interrupt)
    assert counts(path) == (500, 0, 0)


def test_a_killed_import_loses_and_doubles_nothing(path):
    texts = [f"message {number % 7}" for number in range(2 * BATCH_EVENTS + 500)]
    write(path, *map(said, texts))
    script = """if True:
        import os, pathlib, sys
        from dormouse.importers import sources
        from dormouse.startup import new_workspace
        die = lambda done: done and os.kill(os.getpid(), 9)
        sources.import_files(new_workspace().open(), [pathlib.Path(sys.argv[1])], git=False, progress=die)
    """
    assert subprocess.run([sys.executable, "-c", script, path], check=False).returncode in (-9, 9)
    assert counts(path) == (BATCH_EVENTS + 500, 0, 0)
    assert journal("text") == texts


def test_another_writer_gets_its_turn_in_the_middle_of_an_import(path):
    write(path, *(said(f"message {number}") for number in range(BATCH_EVENTS + 1)))
    reminders = ["Deploys go out on Tuesdays."]

    def remember(done):
        if done and reminders:
            run("remember", reminders.pop())

    with workspace() as space:
        sources.import_files(space, [path], git=False, progress=remember)
    assert journal("text")[-2:] == ["Deploys go out on Tuesdays.", f"message {BATCH_EVENTS}"]


def test_each_text_of_a_batch_is_cleaned_as_if_it_were_alone(path):
    cleaned = {
        "İ密 the key is under the mat": "İ密 the key is under the mat",
        "the password is": "the password is",
        "hunter2x": "hunter2x",
        "the password is\u00a0ok, DB_PASSWORD=hunter2x": "the password is\u00a0ok, DB_PASSWORD=[redacted]",
        "ghp_" + "a1b2c3d4" * 4: "[redacted]",
        "mine <PRIVATE>alone": "mine [private]",
        " \x1b[31mred\0ink ": "red ink",
        "ours <dormouse>told</dormouse>": "ours",
    }
    run("import", write(path, *map(said, cleaned)))
    assert journal("text") == list(cleaned.values())


def test_progress_adds_up_to_the_size_of_the_file(path):
    run("import", write(path, said("one")))
    steps = []
    with workspace() as space:
        sources.import_files(space, [write(path, said("one"), said("two"))], git=False, progress=steps.append)
    assert sum(steps) == path.stat().st_size


def test_what_a_pause_left_out_is_imported_after_it(path):
    run("pause")
    assert ask("import", write(path, *CHAT))["paused"] == 2
    run("resume")
    assert counts(path) == (2, 0, 0)


def test_what_was_said_during_a_pause_stays_out_of_a_later_import(repo, path):
    def say(text):
        record = {"type": "user", "sessionId": "s", "uuid": text, "cwd": str(repo.root)}
        return record | {"timestamp": datetime.now(UTC).isoformat(), "message": {"role": "user", "content": text}}

    before = say("Before the pause")
    run("pause")
    during = say("The client is called Walrus")
    run("resume")
    assert ask("import", write(path, before, during, say("After the pause")))["paused"] == 1
    assert journal("text") == ["Before the pause", "After the pause"]


def test_bad_lines_are_counted_named_and_skipped(path):
    bad = ("{oops", "[1]", {"session": "s1", "role": "user"}, said(["a"]), said("when", time="01/02/2026"))
    result = run("import", write(path, said("first"), *bad, said("last")))
    assert result.stdout == "Imported 2 events from 1 file; 5 bad lines skipped.\n"
    assert result.stderr.replace(f"{path}, ", "").splitlines() == [
        "line 2: it is not valid JSON.",
        "line 3: it is not a JSON object.",
        'line 4: it has no "text".',
        'line 5: its "text" is not text.',
        "line 6: its time is not an unambiguous date; write it as 2026-03-14T09:30:00Z.",
        f"`dormouse undo {ask('changes')[0]['id'][:8]}` takes it back.",
    ]


def test_only_the_first_few_bad_lines_are_named(path):
    report = ask("import", write(path, said("first"), *["{oops"] * 1200))
    assert (report["bad_lines"], len(report["problems"])) == (1200, 10)


@pytest.mark.parametrize("content", [b"session,role,text\ns1,user,hi\n", b'{"a": 1}\n'])
def test_a_file_of_another_format_is_refused_and_the_rest_are_imported(path, content):
    path.write_bytes(content)
    result = run("import", path, write(path.with_name("good.jsonl"), *CHAT), status=1)
    assert result.stderr.startswith(f"{path} is neither a host's transcript, a known tool's export nor plain chat")
    assert result.stdout == "Imported 2 events from 1 file.\n"


def test_a_missing_path_and_a_folder_with_nothing_to_import_are_refused(path, repo):
    assert f"{path} is not a file or a folder." in run("import", path, status=1).stderr
    assert (
        f"There is no .jsonl file, or other that can be imported, in {repo.root}."
        in run("import", repo.root, status=1).stderr
    )


def test_a_json_array_is_refused_with_the_way_to_convert_it(path):
    path.write_text(json.dumps(CHAT, indent=2))
    assert f"{path} is a JSON array; put one object on each line" in run("import", path, status=1).stderr


def test_only_a_role_that_names_the_user_gives_the_users_own_words(path):
    run("import", write(path, *(said(role, role=role) for role in ("Human:", "AI", "system", "tool", "Caroline"))))
    assert journal("origin") == ["user", "agent", "host", "tool", "tool"]


def test_an_empty_file_is_no_error(path):
    assert counts(write(path)) == (0, 0, 0)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        lambda text: ("\n \n" + text.replace("\n", "\n\n")).encode(),
        lambda text: text.rstrip().encode(),
        lambda text: text.replace('"text"', '"Text"').replace('"role": "user"', '"ROLE": "User"').encode(),
    ],
    ids=["bom", "crlf", "cr", "utf-16", "utf-16-be", "blank-lines", "no-last-newline", "letter-case"],
)
def test_a_chat_reads_the_same_however_it_was_saved(path, save):
    path.write_bytes(save(lines(*CHAT)))
    assert counts(path) == (2, 0, 0)
    assert journal("origin", "text") == [("user", "Café opens at nine"), ("agent", "Noted: 東京")]


def test_dates_are_read_in_any_unambiguous_spelling(path):
    spellings = (
        *("2026-03-14T09:30:00Z", "2026-03-14 10:30:00+01:00", "2026-03-14t09:30:00.000z", "2026/3/14 9:30 UTC"),
        *("14/03/2026 09:30 UTC", "3/14/2026 9:30 AM UTC", "Sat, 14 Mar 2026 09:30:00 GMT", "March 14, 2026 09:30 UTC"),
        *(1773480600, 1773480600000, None),
    )
    run("import", write(path, *(said(f"at {time}", time=time) for time in spellings)))
    assert journal("at") == [1773480600] * len(spellings)


def test_commit_messages_are_imported_once(repo):
    repo.commit({}, "Retry the walrus feed")
    assert (counts("--git"), counts("--git")) == ((2, 0, 0), (0, 2, 0))
    [hit] = ask("search", "walrus")
    assert (hit["origin"], hit["source_id"]) == ("commit", repo.git("rev-parse", "HEAD").strip())


def test_commits_cannot_be_imported_outside_a_repository(tmp_path):
    assert "is not a git repository" in run("import", "--git", cwd=tmp_path / "user", status=1).stderr


def _without_turns(text):
    return lines(*({k: v for k, v in json.loads(line).items() if k != "promptId"} for line in text.splitlines() * 2))


_REPEATS = lines(
    *(said("東京"[n % 2], f"s{n % 3}", **({"time": 1773480600 + n} if n % 5 < 3 else {})) for n in range(30))
)
_homes = itertools.count()


@pytest.mark.parametrize(
    "data",
    [
        _REPEATS.encode(),
        _REPEATS.encode("utf-16"),
        RECORDED.read_bytes(),
        _without_turns(RECORDED.read_text()).encode(),
    ],
    ids=["chat", "utf-16", "transcript", "transcript-without-turns"],
)
@settings(
    max_examples=6,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(cuts=st.lists(st.integers(0, 1000), min_size=1, max_size=5))
def test_importing_a_file_in_any_pieces_equals_importing_it_whole(path, monkeypatch, data, cuts):
    def imported(ends):
        monkeypatch.setenv("DORMOUSE_HOME", str(path.with_name(f"home-{next(_homes)}")))
        with workspace() as space:
            for end in ends:
                path.write_bytes(data[: len(data) * end // 1000])
                sources.import_files(space, [path], git=False, progress=lambda _: None)
        return sorted(journal("id", "at", "type", "turn", "target", "text"))

    assert imported([*sorted(cuts), 1000]) == imported([1000]) != []


def test_a_large_file_read_by_a_second_process_gives_the_same_events_and_cursor(path, tmp_path, monkeypatch):
    said = [{"session": f"s{at // 50}", "role": "user", "text": f"Note {at}. {'word ' * 40}"} for at in range(6000)]
    path.write_text("\n".join([*map(json.dumps, said[:5000]), "{broken", *map(json.dumps, said[5000:]), ""]))
    assert path.stat().st_size > 1 << 20

    apart = json.loads(spawn("import", path, "--json").stdout)
    assert (apart["events"], apart["problems"]) == (6000, [f"{path}, line 5001: it is not valid JSON."])
    assert ask("import", path)["known"] == 0
    copy = tmp_path / "copy.jsonl"
    copy.write_bytes(path.read_bytes())
    monkeypatch.setattr("dormouse.importers.transcripts.ahead", iter)
    assert (ask("import", copy)["known"], len(journal("text"))) == (6000, 6000)
