"""A home on a real file system that fills up, or turns read-only."""

import os
import subprocess

import pytest
from fixtures.sources import said, write
from harness import PROGRAM
from processes import RULE, context, event, hook, prompt

pytestmark = pytest.mark.real


class Disk:
    """A small one, mounted where only the commands that are given to it see it."""

    def __init__(self, holder):
        user = [] if os.geteuid() == 0 else ["-U", "--preserve-credentials"]
        self.inside = ("nsenter", "-t", str(holder), "-m", f"--wd={os.getcwd()}", *user)

    def run(self, *command, status=0):
        done = subprocess.run([*self.inside, *map(str, command)], capture_output=True, text=True, timeout=120)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done.stdout + done.stderr

    def dormouse(self, *arguments, status=0):
        return self.run(*PROGRAM, *arguments, status=status)

    def hook(self, stdin):
        return hook(stdin, (*self.inside, *PROGRAM, "hook", "claude-code"))


@pytest.fixture
def disk(repo, home):
    home.mkdir()
    script = 'mount -t tmpfs -o size=6m,mode=700 tmpfs "$0" && echo ready && read never'
    command = ["unshare", "-m" if os.geteuid() == 0 else "-rm", "sh", "-c", script, home]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"ready\n"
        disk = Disk(holder.pid)
        disk.dormouse("remember", RULE)
        disk.hook(prompt("The walrus came before."))
        yield disk


def assert_all_is_well(disk):
    disk.hook(prompt("The walrus came after."))
    disk.dormouse("consolidate")
    assert all(f"walrus came {when}" in disk.dormouse("search", "walrus") for when in ("before", "after"))
    assert RULE in context(disk.hook(event("SessionStart", "later")))
    assert "is sound" in disk.dormouse("doctor", "--fix")


def test_a_full_disk_is_named_and_loses_nothing_that_was_stored(disk, home):
    disk.run("sh", "-c", 'cat /dev/zero > "$0"', home / "filler", status=1)
    assert "space" in disk.hook(event("SessionStart", "two"))["systemMessage"]
    disk.hook(prompt("This finds no room."))
    for arguments in (["remember", "Nor does this."], ["consolidate"], ["backup"], ["doctor", "--fix"]):
        assert "full" in disk.dormouse(*arguments, status=1).replace("No space left", "full")
    disk.run("rm", home / "filler")
    assert_all_is_well(disk)


def test_an_import_that_fills_the_disk_goes_on_where_it_stopped(disk, home, tmp_path):
    lines = (said(f"Line {n} " + f"{n}th " * 30, f"s{n // 50}") for n in range(20_000))
    chat = write(tmp_path / "chat.jsonl", *lines)
    assert "full" in disk.dormouse("import", chat, status=1)
    disk.run("mount", "-o", "remount,size=200m", home)
    disk.dormouse("import", chat)
    assert disk.dormouse("export").count('"Line ') == 20_000


def test_a_store_with_no_log_is_read_where_nothing_can_be_written_and_a_writer_may_come_meanwhile(disk, home, tmp_path):
    disk.dormouse("consolidate")
    assert "store.db-wal" not in disk.run("ls", home)
    (view := tmp_path / "view").mkdir()
    disk.run("mount", "--bind", "-o", "ro", home, view)
    program = f"""
import os, subprocess
from dormouse.startup import new_workspace
writer, os.environ["DORMOUSE_HOME"] = os.environ.copy(), {str(view)!r}
with new_workspace().open() as space:
    print(space.is_read_only, space.store.memories.size())
    subprocess.run([*{PROGRAM!r}, "remember", "The logo is teal."], env=writer, capture_output=True, check=True)
    print(space.store.memories.size())
"""
    assert disk.run(PROGRAM[0], "-c", program).split() == ["True", "1", "2"]


def test_a_read_only_home_is_named_and_its_rules_are_still_told(disk, home):
    disk.run("mount", "-o", "remount,ro", home)
    reply = disk.hook(event("SessionStart", "two"))
    assert ("Read-only" in reply["systemMessage"], RULE in context(reply)) == (True, True)
    for arguments in (["remember", "Not now."], ["consolidate"], ["backup"], ["doctor", "--fix"], ["pause"]):
        assert "read-only" in disk.dormouse(*arguments, status=1).lower()
    disk.run("mount", "-o", "remount,rw", home)
    assert_all_is_well(disk)
