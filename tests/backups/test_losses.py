"""A store that was deleted, emptied or replaced, and the backups that outlast it."""

import gzip
import os
import shutil
import sqlite3
import time
from contextlib import closing

import pytest
from fixtures.releases import REMOTE
from harness import FIXTURES, ask, files_holding, run
from processes import RULE, column

pytestmark = pytest.mark.usefixtures("repo")

SINCE = "Invoices are numbered by a database sequence."
MISSING = "deleted, emptied or replaced"


def delete(home):
    for path in home.glob("store.db*"):
        path.unlink()


def empty(home):
    (home / "store.db").write_bytes(b"")


def replace_with_a_fresh_one(home):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DORMOUSE_HOME", str(fresh := home.with_name("fresh")))
        run("status")
    delete(home)
    shutil.copy(fresh / "store.db", home)


def as_of_an_earlier_release(home):
    (home / "store.json").unlink()
    for path in (*home.glob("store.db"), *home.glob("backups/*.db")):
        times = path.stat()
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute("DELETE FROM facts WHERE name = 'store id'")
        os.utime(path, (times.st_atime, times.st_mtime))


def texts():
    return sorted(memory["text"] for memory in ask("list") if memory["kind"] != "episode")


def warning(repo):
    return repo.session(environ={"DORMOUSE_ANNOUNCE": "off"}).line


def a_day_passes(home, seconds=90_000):
    for path in home.glob("backups/*"):
        os.utime(path, (time.time(), path.stat().st_mtime - seconds))
    run("consolidate")


@pytest.fixture
def used(repo, home):
    with repo.session() as session:
        session.prompt(RULE)
        session.say("The walrus came before.")
    run("consolidate")
    assert warning(repo) == ""


@pytest.mark.parametrize("is_old", [False, True], ids=["this release", "an earlier one"])
@pytest.mark.parametrize("harm", [delete, empty, replace_with_a_fresh_one])
def test_a_lost_store_is_told_of_until_it_is_back_with_what_came_since(used, repo, home, harm, is_old):
    if is_old:
        as_of_an_earlier_release(home)
    harm(home)

    assert MISSING in warning(repo)
    with repo.session() as session:
        assert "doctor --fix" in session.briefing
        session.say("The walrus came after.")
    run("remember", SINCE)
    for _ in range(5):
        a_day_passes(home)
    assert [MISSING in said for said in (warning(repo), run("status").stdout, run("doctor", status=1).stdout)] == [
        1
    ] * 3

    assert "from the backup" in run("doctor", "--fix").stdout

    assert texts() == [SINCE, RULE]
    assert {"The walrus came before.", "The walrus came after."} <= {hit["text"] for hit in ask("search", "walrus")}
    assert (warning(repo), ask("status")["warnings"], column("PRAGMA integrity_check")) == ("", [], ["ok"])
    assert "is sound" in run("doctor", "--fix").stdout


def test_a_loss_that_an_earlier_release_passed_over_is_noticed(used, repo, home):
    (home / "store.json").unlink()
    shutil.move(home / "backups", aside := home.with_name("aside"))
    delete(home)
    (home / "write.lock").unlink(missing_ok=True)
    run("remember", SINCE)
    run("consolidate")
    for path in aside.iterdir():
        os.utime(shutil.copy(path, home / "backups" / "store-daily-20260101-000000-abcd.db"), (1e9, 1e9))
    as_of_an_earlier_release(home)

    assert MISSING in warning(repo)
    run("doctor", "--fix")
    assert texts() == [SINCE, RULE]


@pytest.mark.parametrize("release", ["7", "8"])
def test_a_released_home_raises_no_alarm_until_its_store_goes(repo, home, release):
    repo.git("remote", "add", "origin", REMOTE)
    (home / "backups").mkdir(parents=True)
    for name, target in (("store", "store.db"), ("backup", "backups/store-daily-20260101-000000-abcd.db")):
        (home / target).write_bytes(gzip.decompress((FIXTURES / "released" / release / f"{name}.db.gz").read_bytes()))
    assert warning(repo) == ""
    before = texts()
    assert warning(repo) == ""
    delete(home)
    assert MISSING in warning(repo)
    run("doctor", "--fix")
    assert texts() == before


def test_a_new_home_has_lost_nothing(repo):
    assert (warning(repo), ask("status")["warnings"], warning(repo)) == ("", [], "")
    assert "No store is missing" in run("doctor", "--afresh").stdout


def test_two_losses_in_a_row_both_come_back(used, home):
    delete(home)
    run("remember", SINCE)
    run("backup")
    empty(home)
    run("remember", "Refunds are settled at two.")
    run("doctor", "--fix")
    assert texts() == [SINCE, "Refunds are settled at two.", RULE]


def test_a_rule_that_was_changed_after_the_loss_outdates_the_one_that_comes_back(used, repo, home):
    delete(home)
    run("remember", "We now use npm here, never pnpm.")
    run("doctor", "--fix")
    assert texts() == ["We now use npm here, never pnpm."]


def test_a_project_that_got_its_remote_before_the_loss_is_one_project_afterwards(used, repo, home):
    repo.git("remote", "add", "origin", REMOTE)
    delete(home)
    run("remember", SINCE)
    run("doctor", "--fix")
    assert (texts(), column("SELECT count(*) FROM projects")) == ([SINCE, RULE], [1])


def test_starting_afresh_ends_the_warning_and_the_old_data_never_comes_back_unasked(used, repo, home):
    [old] = home.glob("backups/*")
    delete(home)
    assert str(old) in "".join(each["detail"] for each in ask("doctor", "--afresh"))
    run("remember", SINCE)
    for _ in range(5):
        a_day_passes(home)
    assert (warning(repo), old.exists()) == ("", True)
    delete(home)
    run("doctor", "--fix")
    assert texts() == [SINCE]


def test_with_no_backup_at_home_one_from_elsewhere_is_merged_in(repo, home, tmp_path):
    run("remember", RULE)
    run("backup", tmp_path / "mine.db")
    delete(home)
    run("remember", SINCE)
    assert "no backup" in run("doctor", "--fix", status=1).stdout
    run("import", tmp_path / "mine.db")
    assert (texts(), warning(repo)) == ([SINCE, RULE], "")


def test_a_store_that_is_put_back_by_hand_settles_it(used, repo, home):
    shutil.move(home / "store.db", home / "away")
    run("status")
    delete(home)
    shutil.move(home / "away", home / "store.db")
    assert (warning(repo), texts(), warning(repo)) == ("", [RULE], "")


def test_restore_chooses_the_lost_stores_backup_over_newer_empty_ones(used, repo, home):
    delete(home)
    a_day_passes(home)
    run("restore", "--yes")
    assert (texts(), warning(repo)) == ([RULE], "")


@pytest.mark.parametrize("seconds", [90_000, -10 * 365 * 86400], ids=["forward", "backward"])
def test_the_last_good_backup_outlasts_any_count_clock_and_damage_to_later_ones(used, home, seconds):
    run("config", "backups_kept", "2")
    run("remember", SINCE)
    a_day_passes(home, seconds)
    run("remember", "This one is only in the damaged backup.")
    a_day_passes(home, seconds)
    [damaged] = home.glob("backups/*-n3.db")
    damaged.write_bytes(damaged.read_bytes()[:50_000])
    run("config", "backups_kept", "1")
    empty(home)
    for _ in range(3):
        a_day_passes(home, seconds)
    run("doctor", "--fix")
    assert texts() == [SINCE, RULE]


def test_a_store_whose_rows_were_deleted_does_not_rotate_the_good_backup_out(used, home):
    [good] = home.glob("backups/*")
    with closing(sqlite3.connect(home / "store.db")) as connection, connection:
        connection.execute("DELETE FROM memories")
    for _ in range(5):
        a_day_passes(home)
    assert good.exists()


def test_what_was_forgotten_stays_forgotten_though_the_store_that_knew_it_is_gone(used, home, tmp_path):
    id = ask("remember", "The quokkaberry cluster is in Oslo.")["id"]
    run("backup", tmp_path / "outside.db")
    run("forget", id, "--yes")
    delete(home)
    run("restore", tmp_path / "outside.db", "--yes")
    assert (texts(), files_holding(home, "quokkaberry")) == ([RULE], [])


@pytest.mark.parametrize("command", [("restore", "--yes"), ("import",)], ids=lambda command: command[0])
def test_what_was_forgotten_stays_so_when_only_a_backup_outside_the_home_is_left(home, tmp_path, command):
    id = ask("remember", "The merger with Quillfeather closes in March.")["id"]
    run("remember", SINCE)
    run("backup", tmp_path / "outside.db")
    run("forget", id, "--yes")
    delete(home)
    run(*command, tmp_path / "outside.db")
    assert (texts(), files_holding(home, "Quillfeather")) == ([SINCE], [])


@pytest.mark.parametrize("forgets", ["before the backup", "after it", "under an earlier release"])
def test_what_was_taught_again_during_the_loss_is_kept(home, forgets):
    id = ask("remember", RULE)["id"]
    run("remember", SINCE)
    steps = [("forget", id, "--yes"), ("backup",)]
    for step in reversed(steps) if forgets == "after it" else steps:
        run(*step)
    if forgets == "under an earlier release":
        (home / "tombstones.txt").unlink()
    delete(home)
    run("remember", RULE)
    run("doctor", "--fix")
    assert texts() == sorted([RULE, SINCE])
