"""Where Windows differs: open files, paths, encodings and finding programs."""

import ctypes
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Timer

import pytest
from harness import WINDOWS, Session, ask, run, spawn, workspace
from processes import RULE, column

from dormouse.files.folders import remove_tree
from dormouse.git.places import locate, relative
from dormouse.git.program import git_program
from dormouse.hosts.processes import host_process
from dormouse.hosts.slugs import folder_of
from dormouse.settings.home import append_line, write_whole
from dormouse.source.shell import parse

pytestmark = pytest.mark.skipif(not WINDOWS, reason="It is for Windows.")
WINE = WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version")


def spellings(path):
    """As Git Bash, an editor and a careless program write it."""
    drive, rest = path.drive[0].lower(), path.as_posix()[2:]
    return f"/{drive}{rest}", f"/{drive}:{rest}", f"{drive}:{rest}", str(path).upper()


def test_every_spelling_of_a_path_is_the_same_file(repo):
    (repo.root / "src").mkdir()
    (file := repo.root / "src" / "cart.py").write_text("")
    for folder, path in zip(spellings(repo.root), spellings(file), strict=True):
        session = Session(repo.root, start=False)
        session.hook("PostToolUse", cwd=folder, tool_name="Read", tool_input={"file_path": path}, tool_response={})
    run("list")
    assert column("SELECT target FROM events WHERE target != ''") == ["src/cart.py"] * 4
    assert column("SELECT root FROM projects") == [str(repo.root)]


@pytest.mark.parametrize("path", [r"src\cart.py", r"'.\src\cart.py'", "src/cart.py"])
def test_a_commands_path_may_have_backslashes(path):
    (command,) = parse(f"git add {path}")
    assert command.arguments[1].removeprefix("./") == "src/cart.py"


def test_an_excluded_folder_is_excluded_in_git_bash_too(repo, tmp_path):
    run("config", "exclude", (tmp_path / "diary").as_posix())
    repo.session().bash(f"cat {spellings(tmp_path / 'diary' / 'monday.txt')[0]}", "The walrus is ill.")
    assert ask("search", "walrus") == []


def test_a_guard_on_a_folder_elsewhere_holds_for_every_spelling(repo, tmp_path):
    (keys := tmp_path / "keys").mkdir()
    run("guard", ask("remember", "Leave the keys alone.", "--kind", "rule")["id"], "--path", keys)
    for path in spellings(keys / "a.txt"):
        reply = repo.session().hook("PreToolUse", tool_name="Write", tool_input={"file_path": path, "content": "a"})
        assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_a_network_path_is_not_looked_at(repo, monkeypatch):
    place = locate(str(repo.root))
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "realpath", pytest.fail)
        assert relative("//localhost/share/a.txt", place.root, place) == r"\\localhost\share\a.txt"


def test_a_hosts_name_for_a_folder_leads_back_to_it(repo):
    assert folder_of(str(repo.root).replace(":", "-").replace("\\", "-")) == str(repo.root)


def test_a_file_is_replaced_once_its_reader_lets_go(tmp_path):
    (path := tmp_path / "settings").write_text("old")
    Timer(0.05, path.open().close).start()
    write_whole(path, b"new")
    assert path.read_text() == "new"


@pytest.mark.skipif(WINE, reason="Wine appends by a seek and a write.")
def test_lines_that_are_appended_at_once_all_stay(tmp_path):
    lines = [str(number) for number in range(300)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda line: append_line(tmp_path / "log", line), lines))
    assert sorted((tmp_path / "log").read_bytes().decode().split("\n")) == sorted(["", *lines])


def test_a_backup_is_restored_while_a_session_has_the_store_open(repo, home):
    run("remember", RULE)
    run("backup")
    run("remember", "The walrus is grey.")
    with workspace() as session:
        run("restore", "--yes")
        assert session.store.database.is_replaced
        session.catch_up()
        assert session.store.database.column("SELECT text FROM memories") == [RULE]
    assert [memory["text"] for memory in ask("list")] == [RULE]


def test_a_document_may_be_dated_before_1970(repo):
    (repo.root / "notes.md").write_text("---\ndate: 1965-03-01\n---\n\nThe walrus came in 1965.\n")
    run("ingest", "notes.md")
    assert ask("search", "walrus", "in", "1965")


def test_read_only_files_go_with_their_folder(tmp_path):
    (folder := tmp_path / "objects").mkdir()
    (folder / "ab").touch(0o400)
    remove_tree(folder)
    assert not folder.exists()


def test_a_repositorys_own_git_is_not_run(repo, monkeypatch):
    (repo.root / "git.exe").write_text("")
    monkeypatch.setenv("PATH", f".;{os.environ['PATH']}")
    assert not os.path.samefile(git_program(), "git.exe")


def test_words_reach_the_command_and_come_back_as_they_were_typed(repo):
    (repo.root / "a.sql").write_text("")
    words = ["Never", "write", "大小", "or", "%USERPROFILE%", "in", "*.sql"]
    assert " ".join(words).encode() in spawn("remember", *words).stdout + spawn("list").stdout


def test_a_hosts_command_line_is_read_through_its_shells(monkeypatch):
    from dormouse.hosts import windows

    lines = {
        1: r"C:\v\Scripts\python.exe -E",
        2: "PowerShell.exe -c x",
        3: r'"C:\A b\node.exe" C:\n\gemini.js -p "a b"',
    }
    assert windows.parent_of(os.getpid()) == os.getppid()
    monkeypatch.setattr(windows, "words_of", lambda pid: windows.split(lines[pid]))
    monkeypatch.setattr(windows, "parent_of", lambda pid: pid + 1)
    assert host_process({"PPID": "1"}, "gemini").words == ("-p", "a b")


@pytest.mark.skipif(WINE, reason="Wine does not tell.")
def test_another_processs_command_line_is_read():
    from dormouse.hosts import windows

    with subprocess.Popen([sys.executable, "-c", "input()", "a é"], stdin=subprocess.PIPE) as process:
        words = windows.words_of(process.pid)
        process.communicate(b"\n")
    assert words[1:] == ["-c", "input()", "a é"]
