"""The history that `init` imports: recent work is usable first, and the end is as if it had been read in order."""

import json
import os
import time
from datetime import UTC, datetime

import pytest
from harness import ask, run, workspace

from dormouse.importers import history
from dormouse.sleep import sequence

NPM, PNPM = "Always use npm in this repo, never pnpm.", "Always use pnpm in this repo, never npm."
TABS, NO_TABS = "Always indent with tabs in this repo.", "Forget the rule about indenting with tabs."
DAYS = 36


class KilledError(BaseException):
    pass


@pytest.fixture
def past(repo, tmp_path):
    """It is given what was said, by day. The other days have small talk."""

    def write(said, name="past", days=range(DAYS)):
        (folder := tmp_path / name).mkdir()
        for day in days:
            at = time.time() - (DAYS - day) * 86_400
            record = {
                "type": "user",
                "sessionId": f"day{day}",
                "cwd": str(repo.root),
                "timestamp": datetime.fromtimestamp(at, UTC).isoformat(),
                "message": {"content": said.get(day, f"What is in file {day}?")},
            }
            (folder / f"{day}.jsonl").write_text(json.dumps(record) + "\n")
            os.utime(folder / f"{day}.jsonl", (at, at))
        return folder

    return write


def work(folder=None, until=lambda status: False):
    """As the worker's child does. It is killed as soon as `until` holds of what `status` says of the history."""
    with workspace() as space:
        catch_up = space.catch_up

        def watched():
            if (status := ask("status")["history"]) and until(status):
                raise KilledError
            catch_up()

        space.catch_up = watched
        if folder:
            history.import_later(space, [folder])
        try:
            sequence.do_chores(space)
        except KilledError:
            return


def rules():
    return sorted(memory["text"] for memory in ask("list") if memory["origin"] == "user")


def test_recent_work_is_usable_first_and_a_new_worker_finishes_the_rest(past):
    work(past({0: NPM, 1: TABS, DAYS - 1: PNPM}), until=lambda status: status["sessions_learned"] == 20)

    assert rules() == [PNPM]
    assert "read 20 of 36 files (0.0 of 0.0 MB); learned from 20 of 20 sessions" in run("status").output

    work(until=lambda status: status["files_read"] == DAYS)
    assert (rules(), ask("search", "tabs")[0]["text"]) == ([PNPM], TABS)

    work()
    status = ask("status")
    assert rules() == [TABS, PNPM]
    assert (status["history"], status["sessions"], status["unslept_sessions"], status["unembedded"]) == (None, 36, 0, 0)
    with workspace() as space:
        [newest] = (each for each in space.store.memories.of_project(space.project) if each.text == PNPM)
        assert space.store.projects.clock(space.project) - newest.refreshed <= 10


def test_a_recent_session_takes_back_a_rule_that_is_read_after_it(past):
    work(past({0: TABS, 1: PNPM, DAYS - 1: NO_TABS}))

    assert rules() == [PNPM]


def test_a_live_session_goes_first_and_has_the_last_word(past, repo):
    work(past({0: TABS, 1: NPM}), until=lambda status: status["files_read"] == DAYS)
    for words in (PNPM, NO_TABS):
        with repo.session() as session:
            session.prompt(words)

    work(until=lambda status: status["sessions_learned"] > 20)
    assert PNPM in rules()
    work()
    assert rules() == [PNPM]


def test_an_old_session_does_not_overturn_a_rule_that_was_said_again_since(past):
    for name, said in (("first", {0: PNPM, 20: PNPM}), ("second", {10: NPM})):
        run("import", past(said, name, said))
        run("consolidate")

    assert rules() == [PNPM]


def test_the_newest_events_are_embedded_first_whichever_were_stored_first(past):
    for name, day in (("recent", 30), ("old", 0)):
        run("import", past({}, name, [day]))

    with workspace() as space:
        assert space.store.journal.at(space.store.vectors.waiting_events(1))[0].text == "What is in file 30?"


@pytest.mark.parametrize(
    ("command", "left"),
    [(("forget", "--yes"), []), (("edit", "Install with `make deps` only."), ["Install with `make deps` only."])],
)
def test_what_the_user_changes_meanwhile_is_not_learned_again(past, command, left):
    said = {DAYS - 4: PNPM, DAYS - 2: "Never use npm in this repo, always pnpm." if not left else PNPM}
    work(past(said), until=lambda status: status["sessions_learned"] == 20)
    (rule,) = (memory["id"] for memory in ask("list") if memory["origin"] == "user")
    run(command[0], rule, *command[1:])
    work()
    assert rules() == left


def test_a_new_import_takes_over_nothing_from_one_that_is_gone(past):
    folder = past({})
    work(folder, until=lambda status: status["sessions_learned"] == 20)
    with workspace() as space:
        space.home.imports.unlink()
        history.import_later(space, [folder])
        assert history.progress(space).after == space.store.sessions.last_seq() > 0
