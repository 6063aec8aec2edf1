"""A file that cannot be read with certainty is refused by name, and is never written over."""

import codecs
import json
import os
from pathlib import Path

import pytest
from harness import Repository, any_bytes_in_names, ask, run, write_profile

import dormouse
from dormouse.files.text import Saved

pytestmark = pytest.mark.usefixtures("repo")

UNCERTAIN = {
    "shift_jis": "本番に直接デプロイしない",
    "cp1251": "Никогда не трогай боевую базу",
    "cp1250": "Nigdy nie zmieniaj źródeł ręcznie",
    "cp1252": "Never skip the café's tests",
    "gbk": "不要直接推送到主分支",
    "utf-16-le": "Never push to main",  # With no byte order mark.
}


@pytest.fixture(params=UNCERTAIN)
def saved(request):
    """Writes a file with those words in place of `{}`."""

    def saved(path, text):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(data := text.replace("{}", UNCERTAIN[request.param]).encode(request.param))
        return data

    return saved


@pytest.mark.parametrize(
    ("command", "name", "text"),
    [
        ("import", "CLAUDE.md", "# Rules\n\n- Always use tabs.\n- {}.\n"),
        ("ingest", "notes.md", "# Notes\n\nDecision: {}.\n"),
        ("import", "chat.jsonl", '{"session": "a", "role": "user", "text": "{}"}\n'),
        ("import", "mem0.json", '{"results": [\n{"id": "1", "memory": "{}"}]}\n'),
        ("import", "work.ics", "BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:{}\nEND:VEVENT\nEND:VCALENDAR\n"),
    ],
)
def test_a_file_in_another_encoding_is_refused_by_name(saved, command, name, text):
    saved(name, text)
    said = run(command, name, status=1).stderr
    assert name in said
    assert "not saved as UTF-8" in said
    assert ask("list", "--all") == []
    assert ask("status")["events"] == {}


def test_one_such_line_of_a_chat_is_named_and_comes_in_once_the_file_is_saved_anew():
    lines = "".join(
        json.dumps({"session": "a", "role": "user", "text": text}, ensure_ascii=False) + "\n"
        for text in ("Open the shop", "Открой магазин", "Close the shop")
    )
    Path("chat.jsonl").write_bytes(lines.encode("cp1251"))
    assert ask("import", "chat.jsonl")["problems"] == ["chat.jsonl, line 2: it is not saved as UTF-8."]
    Path("chat.jsonl").write_bytes(lines.encode())
    assert ask("import", "chat.jsonl")["events"] == 1
    assert ask("search", "магазин")[0]["text"] == "Открой магазин"


def test_such_a_page_of_the_profile_is_never_written_over(saved, home):
    data = saved(page := home / "profile/identity.md", "# Me\n- {}\n")
    assert f"{page} is not text, or is not saved as UTF-8" in run("remember", "I now work at Initech", status=1).stderr
    assert str(page) in run("profile", "identity", status=1).stderr
    assert page.read_bytes() == data
    assert ask("list", "--all") == []


def test_nor_by_undoing_a_line_that_was_added_before_it_was_saved_so(saved, home):
    run("remember", "I now work at Initech")
    data = saved(page := home / "profile/identity.md", page.read_text() + "- {}\n")
    run("undo")
    assert page.read_bytes() == data


def test_a_session_is_told_the_other_pages_and_its_user_which_one_was_not_read(saved, repo, home):
    write_profile(home, preferences="- Keep answers short.\n")
    saved(page := home / "profile/prohibitions.md", "- {}\n")
    reply = repo.session(start=False).hook("SessionStart", source="startup")
    assert "- Keep answers short." in reply["hookSpecificOutput"]["additionalContext"]
    assert f"{page} is not text" in reply["systemMessage"]


def test_such_a_topic_of_a_memory_folder_is_named_and_left_alone(saved):
    data = saved("memory/rules.md", "- {}.\n")
    run("remember", "Always use pnpm here.")
    assert "rules.md" in run("watch", "memory", "--once").output
    assert Path("memory/rules.md").read_bytes() == data
    assert [memory["text"] for memory in ask("list", "--all")] == ["Always use pnpm here."]


def test_a_page_keeps_the_order_of_its_bytes(home):
    write_profile(home, identity="")
    (page := home / "profile/identity.md").write_bytes(codecs.BOM_UTF16_BE + "Employer: Acme\n".encode("utf-16-be"))
    run("remember", "I now work at Initech")
    assert page.read_bytes() == codecs.BOM_UTF16_BE + "Employer: Initech\n".encode("utf-16-be")


def test_source_with_a_comment_in_another_encoding_is_indexed_and_ignore_rules_hold():
    Path("tax.py").write_bytes("# Налог\ndef tax(): pass\n".encode("cp1251"))
    Path("hidden.py").write_text("def hidden(): pass\n")
    Path(".gitignore").write_bytes("# Скрыто\nhidden.py\n".encode("cp1251"))
    run("index")
    run("graph", "tax")
    run("graph", "hidden", status=1)


def test_such_settings_are_refused_and_never_written_over(saved, home):
    data = saved(home / "config.toml", 'exclude = ["{}"]\n')
    assert "config.toml is not text" in run("pause", status=1).stderr
    assert (home / "config.toml").read_bytes() == data


@any_bytes_in_names
def test_a_project_whose_name_is_not_utf8_is_refused_by_name_and_harms_no_hook(tmp_path):
    shop = Repository(Repository.create(tmp_path / "cafe").root.rename(tmp_path / os.fsdecode(b"caf\xe9")))
    with pytest.raises(dormouse.DormouseError, match=r"caf\? has a name that is not valid UTF-8"):
        dormouse.open(shop.root).search("anything")
    for command in ("list", "pause", "doctor", "index"):
        assert "not valid UTF-8" in run(command, cwd=shop.root, status=1).output
    assert shop.session().prompt("Add a logout button.") == ""


@pytest.mark.parametrize("command", [("watch", "{}", "--once"), ("config", "exclude", "{}")])
@any_bytes_in_names
def test_a_name_that_is_not_utf8_gets_an_error_that_names_it(command):
    (folder := Path(os.fsdecode(b"caf\xe9"))).mkdir()
    (folder / "rules.md").write_text("- Use tabs in Go files.\n")
    said = run(*(word.format(folder) for word in command), status=1).stderr
    assert "caf?" in said
    assert "not valid UTF-8" in said


@pytest.mark.parametrize(
    "data",
    [
        ("- Keep answers short.\n" * 40 + "- main に直接 push しないこと\n").encode("iso2022_jp"),
        "- 메인에 푸시 금지\n".encode("iso2022_kr"),
        "Никогда".encode("utf-16-le"),
    ],
)
def test_a_file_that_is_valid_utf8_only_by_its_control_characters_is_refused(repo, data):
    (repo.root / "CLAUDE.md").write_bytes(data)
    assert "not saved as UTF-8" in run("import", "CLAUDE.md", status=1).stderr
    assert ask("list") == []


def test_a_log_with_a_terminals_codes_is_text():
    log = "\x1b[1;31mfail\x1b(B\x1b[m\x1b]0;title\a\x1b(0lqk\x1b(B\b\n"
    assert Saved.of(log.encode()).text == log
