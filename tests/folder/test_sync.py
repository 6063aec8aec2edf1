"""The memory folder and the store stay in step, and neither loses what the other wrote."""

import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest
import yaml
from harness import ask, files_holding, run, workspace
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dormouse.folder import lock
from dormouse.folder.files import Folder
from dormouse.folder.topics import Topic
from dormouse.model.errors import ConflictError
from dormouse.model.ids import derive_id
from dormouse.store.folders import LineTie

NOTE = """---
name: Deploys
description: Shipping: carefully
type: project
---
# Deploys

We deploy with `make ship`.

**Why:** it tags the release.

Never commit:
- build output
- editor files

```python
def kept():
    one = 1
    two = 2
    return one + two
```
"""


@pytest.fixture
def folder(repo, tmp_path):
    (tmp_path / "memory").mkdir()
    return tmp_path / "memory"


def sync(folder, *options):
    run("watch", folder, "--once", *options)


def live():
    return {memory["text"]: memory for memory in ask("list")}


def statements(folder):
    files = (path for path in folder.glob("*.md") if path.name != "MEMORY.md")
    return sorted(each.text for path in files for each in Topic.of(path.read_text()).statements)


def rewrite(folder, old, new):
    for path in folder.glob("*.md"):
        if path.name != "MEMORY.md":
            path.write_text(path.read_text().replace(old, new))


def test_memories_are_written_by_topic_with_front_matter_and_an_index(folder, either_mode):
    for text in ("Billing stores amounts in cents.", "Billing rounds amounts down.", "Never use npm: it breaks CI."):
        run("remember", text, "--kind", "rule" if "npm" in text else "fact")
    sync(folder)

    fronts = {
        path.name: yaml.safe_load(path.read_text().split("---")[1])
        for path in folder.glob("*.md")
        if path.name != "MEMORY.md"
    }
    assert sorted(front["type"] for front in fronts.values()) == ["feedback", "project"]
    assert all(set(front) == {"name", "description", "type"} for front in fronts.values())
    lines = (folder / "MEMORY.md").read_text().splitlines()
    assert [line.split("](")[1].split(")")[0] in fronts for line in lines] == [True, True]
    assert lines[0].endswith("— Never use npm: it breaks CI")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_new_file_is_learned_as_facts_and_left_as_it_is_and_a_deleted_one_is_archived(folder, encoding):
    saved = NOTE.replace("\n", "\r\n").encode(encoding)
    (folder / "deploys.md").write_bytes(saved)
    sync(folder)
    said = ["Deploys: Never commit: build output", "Deploys: Never commit: editor files"]
    assert sorted(live()) == [*said, "Deploys: We deploy with `make ship`. **Why:** it tags the release."]
    assert {(memory["kind"], memory["origin"]) for memory in live().values()} == {("fact", "agent")}
    assert (folder / "deploys.md").read_bytes() == saved
    assert (folder / "MEMORY.md").read_text() == "- [Deploys](deploys.md) — Shipping: carefully\n"

    (folder / "deploys.md").unlink()
    sync(folder)
    assert {memory["state"] for memory in ask("list", "--all")} == {"archived"}


def test_a_change_in_the_store_touches_only_its_own_lines(folder):
    (folder / "deploys.md").write_text(NOTE)
    sync(folder)
    run("edit", live()["Deploys: Never commit: build output"]["id"], "--archive")
    sync(folder)
    assert Topic.of((folder / "deploys.md").read_text()).body == Topic.of(NOTE).body.replace("- build output\n", "")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("- Use pnpm\n-\xa0Keep it short\n", ["Keep it short", "Use pnpm"]),
        ("# Never do these\n## Git\n- Push to main\n", ["Never do these > Git: Push to main"]),
        ("**Bad**\n- Push to main\n**Good**\n- Open a PR\n", ["**Bad**: Push to main", "**Good**: Open a PR"]),
        ("| Do | Don't |\n|-|-|\n| Open a PR | Push to main |\n", ["Do: Open a PR; Don't: Push to main"]),
        ("## If it hangs\n1. Kill it\n2. Start it\n", ["If it hangs: Kill it 2. Start it"]),
        ("Avoid these.\n\n- Push to main\n", ["Avoid these: Push to main"]),
    ],
)
def test_a_statement_keeps_the_meaning_that_it_has_in_its_file(folder, text, said):
    (folder / "git.md").write_text(text)
    sync(folder)
    sync(folder, "--now")
    assert (sorted(live()), (folder / "git.md").read_text()) == (said, text)


def test_new_words_are_not_written_under_a_heading_that_would_turn_them_round(folder):
    (folder / "git.md").write_text("## Never\n- Push to main\n- Skip the tests\n")
    sync(folder)
    run("edit", live()["Never: Push to main"]["id"], "Always open a pull request.")
    run("edit", live()["Never: Skip the tests"]["id"], "Never: Skip the slow tests")
    for _ in range(2):
        sync(folder)
        assert sorted(live()) == statements(folder) == ["Always open a pull request.", "Never: Skip the slow tests"]
    assert (folder / "git.md").read_text() == "## Never\n- Skip the slow tests\n"


def test_lines_that_an_earlier_release_tied_gain_their_heading_unless_they_are_the_users(folder):
    rule = ask("remember", "Always use pnpm.", "--kind", "rule")
    (folder / "git.md").write_text("- Push to main\n- Always use pnpm.\n")
    sync(folder)
    with workspace() as space:
        ties = [LineTie("git.md", derive_id(text), each["id"], derive_id(text)) for text, each in live().items()]
        space.store.folders.keep(str(folder.resolve()), ties)
    (folder / "git.md").write_text("## Never\n- Push to main\n## Tools\n- Always use pnpm.\n")
    sync(folder)
    assert sorted(live()) == ["Always use pnpm.", "Never: Push to main"]
    assert live()["Always use pnpm."]["id"] == rule["id"]


def test_an_edited_rule_is_replaced_and_stays_in_the_briefing(folder):
    run("remember", "Always run the tests on port 8000.", "--kind", "rule")
    sync(folder)
    rewrite(folder, "8000", "8001")
    sync(folder)
    assert list(live()) == ["Always run the tests on port 8001."]
    assert "8001" in ask("brief")["text"]


def test_when_both_sides_changed_neither_is_lost(folder):
    id = ask("remember", "The cache lives in Redis.")["id"]
    sync(folder)
    rewrite(folder, "in Redis.", "in Redis, on the second node.")
    run("edit", id, "The cache is warmed at boot.")
    sync(folder)
    both = ["The cache is warmed at boot.", "The cache lives in Redis, on the second node."]
    assert (sorted(live()), statements(folder)) == (both, both)


def test_a_guard_outlasts_its_line_and_a_folder_that_has_gone_archives_nothing(folder):
    run("guard", ask("remember", "Never use npm.")["id"])
    run("remember", "The cache lives in Redis.")
    sync(folder)
    rewrite(folder, "- Never use npm.\n", "")
    sync(folder)
    assert "Never use npm." in statements(folder)
    folder.rename(folder.with_name("unmounted"))
    sync(folder)
    assert len(live()) == len(statements(folder)) == 2


def test_consolidating_merges_duplicates_fixes_dates_and_retires_what_is_contradicted(folder):
    old = time.mktime((2026, 3, 14, 12, 0, 0, 0, 0, -1))
    (folder / "a.md").write_text(
        "- The API listens on port 8000.\n- Invoices are sent monthly.\n- Search broke yesterday.\n"
    )
    os.utime(folder / "a.md", (old, old))
    (folder / "b.md").write_text("- The API now listens on port 9000.\n- invoices are sent monthly\n")
    sync(folder, "--now")
    assert statements(folder) == sorted(live())
    assert sorted(live()) == [
        "Invoices are sent monthly.",
        "Search broke on 2026-03-13.",
        "The API now listens on port 9000.",
    ]


def test_notes_written_into_the_index_get_a_file_and_the_index_keeps_its_limits(folder):
    (folder / "MEMORY.md").write_text("# Memory\n- [Gone](gone.md) — no more\n- The staging host is slow on Mondays.\n")
    for number in range(230):
        (folder / f"t{number}.md").write_text(
            f"---\nname: {'größer ' * 7}{number}\ndescription: {'g' * 200}\ntype: user\n---\n"
        )
    sync(folder)
    index = (folder / "MEMORY.md").read_bytes()
    assert statements(folder) == list(live()) == ["The staging host is slow on Mondays."]
    assert len(index) <= 25_000
    assert index.count(b"\n") <= 200
    assert b"gone.md" not in index
    assert index.endswith(b"more topics are in this folder. -->\n")


def test_nothing_is_read_or_written_outside_the_folder(folder, tmp_path):
    (tmp_path / "outside.md").write_text("- The vault is in the cellar.\n")
    for name in ("link.md", "MEMORY.md", "etc-passwd.md"):
        (folder / name).symlink_to(tmp_path / "outside.md")
    run("remember", "../../etc passwd")
    before = sorted(tmp_path.iterdir())
    sync(folder)
    assert (tmp_path / "outside.md").read_text() == "- The vault is in the cellar.\n"
    assert (list(live()), sorted(tmp_path.iterdir())) == (["../../etc passwd"], before)


def test_a_file_saved_during_a_sync_is_not_overwritten(folder):
    (folder / "a.md").write_text("- One thing.\n")
    seen = Folder(folder)
    seen.read()
    (folder / "a.md").write_text("- Another thing.\n")
    assert not seen.put("a.md", None)
    assert (folder / "a.md").read_text() == "- Another thing.\n"


def test_forgetting_clears_the_folder_and_secrets_never_reach_the_store(folder, home):
    (folder / "keys.md").write_text("- Staging needs DB_PASSWORD=hunter2hunter2 to start.\n")
    id = ask("remember", "the zanzibarian host is in the cellar")["id"]
    sync(folder)
    run("forget", id, "--yes")
    assert (
        files_holding(home, "hunter2")
        == files_holding(folder, "zanzibarian")
        == files_holding(home, "zanzibarian")
        == []
    )
    assert list(folder.glob("*zanzibarian*")) == []


def test_a_folder_belongs_to_one_project(folder, tmp_path):
    sync(folder)
    assert "Watch it from there" in run("watch", folder, "--once", cwd=tmp_path / "user", status=1).stderr


class Died(BaseException):
    pass


def dying_after(function):
    def dying(*arguments):
        function(*arguments)
        raise Died

    return dying


WORDS = """apple brick cloud delta ember flint grove harbor island jungle kettle lantern meadow nickel orchid pepper
quartz river saddle timber umbrella velvet walnut yarrow zephyr anchor bison cactus dagger eagle falcon glacier hammer
igloo jasper koala lemon mango nectar otter parrot quiver raven salmon tulip urchin violin willow""".split()  # noqa: SIM905
STEPS = ["remember", "reword", "archive", "write", "edit", "delete", "remove file", "rename", "sync", "crash"]


@settings(max_examples=40, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(st.sampled_from(STEPS), st.integers(0, 9)), min_size=4, max_size=16))
def test_folder_and_store_converge_under_any_order_of_edits(repo, tmp_path, monkeypatch, steps):
    root = Path(tempfile.mkdtemp(dir=tmp_path))
    monkeypatch.setenv("DORMOUSE_HOME", str(root / "home"))
    (folder := root / "memory").mkdir()
    (folder / "MEMORY.md").touch()
    fresh = (" ".join(three) + "." for three in zip(*[iter(WORDS)] * 3, strict=True))
    wanted, ever = set(), set()  # What was written and never taken back on either side; and all that was written.

    def new():
        wanted.add(text := next(fresh))
        ever.add(text)
        return text

    for step, pick in steps:
        memories, lines = list(live().values()), statements(folder)
        files = sorted(path for path in folder.glob("*.md") if path.name != "MEMORY.md")
        if step == "remember":
            run("remember", new(), "--kind", "fact")
        elif step in ("reword", "archive") and memories:
            wanted.discard((memory := memories[pick % len(memories)])["text"])
            run("edit", memory["id"], new() if step == "reword" else "--archive")
        elif step == "write":
            with (folder / f"topic-{pick % 3}.md").open("a") as file:
                file.write(f"- {new()}\n")
        elif step in ("edit", "delete") and lines:
            wanted.discard(line := lines[pick % len(lines)])
            rewrite(folder, f"- {line}\n", f"- {new()}\n" if step == "edit" else "")
        elif step == "remove file" and files:
            wanted -= {each.text for each in Topic.of(files[pick % len(files)].read_text()).statements}
            files[pick % len(files)].unlink()
        elif step == "rename" and files:
            files[pick % len(files)].rename(folder / f"moved-{len(ever)}-{files[pick % len(files)].name}")
        elif step == "sync":
            sync(folder)
        elif step == "crash":
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(Folder, "put", dying_after(Folder.put))
                with suppress(Died):
                    sync(folder)
    sync(folder)
    settled = {path.name: path.read_bytes() for path in folder.glob("*.md")}

    assert sorted(set(statements(folder))) == sorted(live())
    assert wanted <= set(live()) <= ever
    assert any(step == "crash" for step, _ in steps) or set(live()) == wanted
    sync(folder)
    assert {path.name: path.read_bytes() for path in folder.glob("*.md")} == settled


FRIDAYS = "Never deploy on Fridays"
OUTAGE = f"---\nname: deploys\ndescription: {FRIDAYS}\n---\n- Checkout broke in March.\n- Staging is slow.\n"


def test_a_description_is_learned_and_outlasts_every_change_to_the_lines(folder):
    (note := folder / "deploys.md").write_text(OUTAGE)
    sync(folder)
    assert ask("search", "Fridays")[0]["text"] == FRIDAYS

    run("edit", live()["Checkout broke in March."]["id"], "Checkout broke in April.")
    sync(folder, "--now")
    assert note.read_text() == OUTAGE.replace("March", "April")
    for text in ("Checkout broke in April.", "Staging is slow."):
        run("forget", live()[text]["id"], "--yes")
    sync(folder)
    assert FRIDAYS in note.read_text()
    assert list(live()) == [FRIDAYS]


def test_a_description_follows_its_own_memory(folder):
    (note := folder / "deploys.md").write_text(OUTAGE)
    sync(folder)
    run("edit", live()[FRIDAYS]["id"], "Never deploy on Mondays")
    sync(folder)
    assert note.read_text() == OUTAGE.replace("Fridays", "Mondays")

    run("forget", live()["Never deploy on Mondays"]["id"], "--yes")
    sync(folder)
    assert files_holding(folder, "Mondays") == []
    assert sorted(live()) == ["Checkout broke in March.", "Staging is slow."]


def test_a_description_that_repeats_a_line_does_not_bring_it_back(folder):
    (note := folder / "deploys.md").write_text(OUTAGE.replace(FRIDAYS, "Checkout broke in March; Staging is slow"))
    sync(folder)
    note.write_text(note.read_text().replace("- Staging is slow.\n", "- Invoices go out monthly.\n"))
    sync(folder)
    assert sorted(live()) == ["Checkout broke in March.", "Invoices go out monthly."]

    run("forget", live()["Checkout broke in March."]["id"], "--yes")
    sync(folder)
    assert files_holding(folder, "Checkout") == []


def test_a_description_that_is_only_a_title_stays_and_can_be_searched(folder):
    (note := folder / "deploys.md").write_text(OUTAGE.replace(FRIDAYS, "Wombat incidents"))
    sync(folder)
    run("forget", live()["Staging is slow."]["id"], "--yes")
    sync(folder)
    assert "Wombat incidents" in note.read_text()
    assert [hit["text"] for hit in ask("search", "wombat")] == ["Wombat incidents"]


def test_a_pass_leaves_the_lock_that_it_holds(folder):
    with lock.held(folder, 60):
        Folder(folder).read()
        with pytest.raises(ConflictError, match="Another Dormouse"), lock.held(folder, 60):
            pass
