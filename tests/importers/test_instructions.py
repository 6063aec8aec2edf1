"""Instruction files: each item is told with the meaning that it has in its file."""

import random
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from harness import Repository, ask, files_holding, learned, run, slug, workspace, write_profile

from dormouse.folder.topics import Topic
from dormouse.hosts.memories.note import ForeignNote
from dormouse.importers.notes import Adopter
from dormouse.importers.transcripts import Importer
from dormouse.librarian.batch import open_batch
from dormouse.markup.items import Items
from dormouse.model.journal import Origin
from dormouse.model.memory import Cues, Kind, State
from dormouse.recall.paths import covers
from dormouse.settings.profile_lines import parts

pytestmark = pytest.mark.both_engines

PNPM, SECRETS = "Always use pnpm, never npm.", "Never commit: the seed files"
RULES = f"# Rules\n\n@docs/more.md\n\n- {PNPM}\n\nNever commit:\n- the seed files\n\n"
RULES += "## Tests\n\nRun them with:\n\n```sh\nmake test\n```\n"
PUSH = "Push straight to main"


def texts(cwd=None):
    return sorted(memory["text"] for memory in ask("list", cwd=cwd))


def briefed(agent):
    return ask("brief", "--agent", agent)["text"]


def imported(repo, text, name="CLAUDE.md"):
    repo.commit({name: text})
    return run("import", name)


def only(words):
    [memory] = [memory for memory in ask("list") if words in memory["text"]]
    return memory


def is_found(words):
    return any(words in hit["text"] for hit in ask("search", words))


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.replace(" ", "\xa0").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    ],
)
def test_an_instruction_file_gives_a_memory_for_each_statement(repo, save):
    (repo.root / "CLAUDE.md").write_bytes(save(RULES))
    run("import", "CLAUDE.md")

    assert texts() == [PNPM, SECRETS, "Tests: Run them with: `make test`"]
    assert {(memory["origin"], *memory["stated_in"]) for memory in learned()} == {("user", "CLAUDE.md")}


@pytest.mark.parametrize(
    ("files", "told"),
    [
        ({"CLAUDE.md": PNPM}, ["codex", "cursor", "gemini"]),
        ({"AGENTS.md": PNPM}, ["gemini"]),
        ({"AGENTS.md": PNPM, "CLAUDE.md": "Keep answers short."}, ["claude-code", "gemini"]),
        ({"GEMINI.md": PNPM, "CLAUDE.md": PNPM}, ["codex", "cursor"]),
        (
            {".cursor/rules/js.mdc": f"---\nalwaysApply: true\n---\n{PNPM}"},
            ["claude-code", "codex", "copilot", "gemini", "opencode"],
        ),
        ({".cursor/rules/js.mdc": f"---\nalwaysApply: false\n---\n{PNPM}"}, []),
        ({"vendor/left-pad/AGENTS.md": PNPM, "GEMINI.md": "Keep answers short."}, []),
    ],
)
def test_a_rule_is_told_only_to_the_hosts_that_do_not_load_it(repo, files, told):
    repo.commit(files)
    run("import", ".")

    assert [
        host for host in ("claude-code", "codex", "copilot", "cursor", "gemini", "opencode") if PNPM in briefed(host)
    ] == told


def test_a_rule_follows_its_file(repo):
    repo.commit({"CLAUDE.md": RULES})
    run("import", "CLAUDE.md")
    session = repo.session()
    assert PNPM not in session.briefing + session.bash("pnpm install")

    repo.commit({"CLAUDE.md": RULES.replace(PNPM, "")})
    run("import", "CLAUDE.md")
    assert PNPM not in texts()
    repo.commit({"CLAUDE.md": RULES})
    run("import", "CLAUDE.md")
    repo.commit({"CLAUDE.md": None})
    assert PNPM in repo.session().briefing


def test_the_users_own_file_holds_everywhere_and_claude_codes_notes_go_to_their_project(repo, tmp_path):
    claude = Path.home() / ".claude"
    (memory := claude / "projects" / slug(repo.root) / "memory").mkdir(parents=True)
    (claude / "CLAUDE.md").write_text(PNPM)
    (claude / "plugins" / "theirs").mkdir(parents=True)
    (claude / "plugins" / "theirs" / "CLAUDE.md").write_text("Always run our installer first.")
    (memory / "MEMORY.md").write_text("- [Queue](queue.md) — why it is slow\n")
    (memory / "queue.md").write_text(
        "---\ndescription: The mail queue\n---\nAlways drain the queue.\n\n**Why:** it leaks.\n"
    )
    other = Repository.create(tmp_path / "other").root
    run("import", claude, cwd=other)

    assert texts(other) == [PNPM]
    assert {(m["text"], m["origin"]) for m in ask("list")} == {
        (PNPM, "user"),
        ("The mail queue – Always drain the queue. Why: it leaks.", "agent"),
    }
    assert (PNPM in briefed("codex"), PNPM in briefed("claude-code")) == (True, False)


def test_one_files_statements_stand_together_and_only_its_rules_are_briefed(repo, with_model):
    said = [
        "The API listens on port 8000.",
        "The API listens on port 8001 in staging.",
        "Database: `data/app.db`",
        PNPM,
        "Write tests for new features",
    ]
    repo.commit({"CLAUDE.md": "".join(f"- {each}\n" for each in said)})
    run("import", "CLAUDE.md")

    assert {(memory["text"], memory["state"]) for memory in learned()} == {(each, "active") for each in said}
    assert [each for each in said if each in briefed("codex")] == [PNPM, "Write tests for new features"]


MEANINGS = {
    "a heading": (f"## Never do these\n- {PUSH}\n", [f"Never do these: {PUSH}"]),
    "every level": (f"# Off the table\n## Git\n- {PUSH}\n", [f"Off the table > Git: {PUSH}"]),
    "no heading that adds nothing": (f"# CLAUDE.md\n## Shop guidelines\n- {PNPM}\n", [PNPM]),
    "another language": ("## 禁止事项\n- 直接推送到 main\n", ["禁止事项: 直接推送到 main"]),
    "a lead": (f"Avoid the following.\n\n- {PUSH}\n\n{PNPM}\n", [PNPM, f"Avoid the following: {PUSH}"]),
    "a lead in another language": (f"Das ist tabu.\n\n- {PUSH}\n", [f"Das ist tabu. – {PUSH}"]),
    "a lead of subsections": (f"Never do what is below.\n## Git\n- {PUSH}", [f"Never do what is below > Git: {PUSH}"]),
    "columns": (f"| Do | Don't |\n|-|-|\n| Open a PR | {PUSH} |\n", [f"Do: Open a PR; Don't: {PUSH}"]),
    "a label right below an item": (f"**Do**\n- Open a PR\n**Don't**\n- {PUSH}", ["Do: Open a PR", f"Don't: {PUSH}"]),
    "a label that is an item": (f"- Bad:\n- {PUSH}\n- Good:\n- Open a PR", [f"Bad: {PUSH}", "Good: Open a PR"]),
    "a label of paragraphs": ("Banned:\n\nlodash\n\nmoment\n\nleft-pad\n", ["Banned: lodash. moment. left-pad"]),
    "a parent": (f"- Never:\n  - {PUSH}\n- {PNPM}\n", [PNPM, f"Never: {PUSH}"]),
    "a cross": (f"### ❌\n- {PUSH}\n### ✅\n- Open a PR\n", ["✅: Open a PR", f"❌: {PUSH}"]),
    "a tag": (f"<never>\n- {PUSH}\n</never>\n- {PNPM}\n", [PNPM, f"never: {PUSH}"]),
    "words after the list": (f"- {PUSH}\n\nNone of the above is allowed.", [f"{PUSH}. None of the above is allowed."]),
    "an exception": ("- Never push.\n- Exception: hotfixes\n", ["Never push. Exception: hotfixes"]),
    "steps": (
        "## If the local database is corrupt\n1. Drop it with `make nuke`\n2. Seed it\n",
        ["If the local database is corrupt: (1) Drop it with `make nuke`; (2) Seed it"],
    ),
    "numbered rules": (f"## Rules\n1. {PNPM}\n2. Keep answers short.\n", [PNPM, "Keep answers short."]),
    "a rule that is a heading": ("## Never force-push\n## Banned\n- lodash\n", ["Banned: lodash", "Never force-push"]),
    "a listing": ("To release:\n```\nlint\ntest\nbuild\nship\n```\n", ["To release: `lint`; `test`; `build`; `ship`"]),
    "a link": ("- [The guide](guide.md) must be followed\n", ["[The guide](guide.md) must be followed"]),
    "a glob in bold": ("- **Never edit** `gen/**/*.ts`\n", ["Never edit `gen/**/*.ts`"]),
    "pasted bullets": ("Never:\n•\u202fpush\n•\u2003pull\n", ["Never: pull", "Never: push"]),
}


@pytest.mark.parametrize("case", MEANINGS)
def test_an_item_keeps_the_meaning_that_it_has_in_its_file(repo, case):
    imported(repo, MEANINGS[case][0])
    assert texts() == MEANINGS[case][1]


# The words that must come before the item, and those that must not.
GOVERNED = [
    (f"Always do these.\n- Run tests\nNever do these.\n- {PUSH}", "Never", "Always"),
    (f"Always do these.\n- Run tests\nDas ist tabu.\n- {PUSH}", "tabu", None),
    (f"Never do any of these.\n\n**Database**\n- Drop it\n\n**Git**\n- {PUSH}", "Never", "Database"),
    (f"Never do any of the following.\n\nIn the database:\n- Drop it\n\nIn git:\n- {PUSH}", "Never", "database"),
    (f"You must never:\n\n**Git**\n- Rebase\n\n**Always**\n- {PUSH}", "Always", "never"),
    (f"Only on a fork.\n\n**Never**\n- Rebase\n\n**Always**\n- {PUSH}", "fork", "Never"),
    (f"## A\nAll below is forbidden. Ask if unsure.\n\nSam got hurt.\n\n### Git\n- {PUSH}", "forbidden", None),
    (f"## A\nNever do what is below.\n### B\n- Rebase\n## Git\n- {PUSH}", "Git", "Never"),
    (f"Never do any of these.\n\nSam got hurt last year.\n\n- {PUSH}", "Never", None),
    (f"Things that will get a PR rejected.\n\n### Git\n- {PUSH}", "rejected", None),
    (f"Anything that gets you fired.\n\n### Git\n- {PUSH}", "fired", None),
    (f"## Recovery\nOnly if the remote is corrupt.\n\n### Steps\n- {PUSH}", "corrupt", None),
    (f"## Recovery\nUse this section only if the remote is corrupt.\n\n{PUSH} at once.", "corrupt", None),
    (f"## Git\nNever commit secrets.\n\n### Releases\n- {PUSH}", "Releases", "Never"),
    (f"| Rule | Why |\n|-|-|\n| **Always** | |\n| Test | a |\n| **Never** | |\n| {PUSH} | b |", "Never", "Always"),
    (f"| | |\n|-|-|\n| **Do** | **Don't** |\n| Open a PR | {PUSH} |", "Don't", None),
    (f"Never do these things:\n- Rebase\n\nAlso:\n- {PUSH}", "Never", None),
    (f"If the remote is corrupt, do this:\n1. Stop the app\n\nNext:\n- {PUSH}", "corrupt", None),
    (f"Only when it is corrupt:\n\n```\nstop\n```\n\nNow mend it:\n\n```\n{PUSH}\n```", "corrupt", None),
    (f"- ALWAYS\n- Run tests\n- NEVER\n- {PUSH}", "NEVER", "ALWAYS"),
]
READERS = {
    "instructions": lambda text: [item.text for item in Items(text, "CLAUDE.md").each().found],
    "memory folder": lambda text: [line.text for line in Topic.of(text).statements],
    "profile": lambda text: [told for _, _, told in parts(text)],
}


@pytest.mark.sqlite_only
@pytest.mark.parametrize("reader", READERS)
def test_every_reader_tells_an_item_with_what_governs_it(reader):
    for text, governor, other in GOVERNED:
        [before] = [each.partition(PUSH)[0] for each in READERS[reader](text + "\n") if PUSH in each]
        assert governor in before, text
        assert other is None or other not in before, text


def test_what_looks_back_stays_with_it_and_every_heading_can_be_searched(repo):
    checks = "Run:\n\n```\nfmt\nlint\ntest\n```\n\nAll three must pass."
    imported(repo, f"# Project overview\n## Quick reference\n{checks}\n## Wombats\n")
    assert texts() == ["Run: `fmt`; `lint`; `test`. All three must pass."]
    assert all(map(is_found, ("Project overview", "Quick reference", "Wombats")))


@pytest.mark.sqlite_only
def test_tags_that_are_never_closed_are_read_or_refused_quickly(repo):
    started = time.process_time()
    imported(repo, f"- {PNPM}\n# Notes\n" + "<a1>\n" * 2000 + "<!-- a\n" * 2000)
    (repo.root / "AGENTS.md").write_text("<a1>\n" * 2000 + "</a1>\n")
    assert "never closed" in run("import", "AGENTS.md", status=1).stderr
    assert time.process_time() - started < 8
    assert only(PNPM)


def test_other_hosts_are_briefed_with_the_ban_and_not_with_what_it_bans(repo):
    imported(repo, f"## Never do these\n- {PUSH}\n\n## Banned\n- lodash\n")
    assert {f"- Never do these: {PUSH}", "- Banned: lodash"} <= set(briefed("codex").splitlines())


@pytest.mark.sqlite_only
def test_no_layout_parts_an_item_from_what_governs_it_or_loses_it():
    chance = random.Random(16)
    governors = ["## {}\n", "{}\n---\n", "**{}**\n", "{}:\n", "{}:\n\n", "## {}\n### Git\n", "**{}**\n\nGit:\n"]
    bodies = [
        "- {}\n- {}\n",
        "1. {}\n2. {}\n",
        "\n| A |\n|-|\n| {} |\n| {} |\n",
        "```\n{}\n{}\n```\n",
        "* {}\n  * {}\n",
    ]
    for _ in range(300):
        governor, count = chance.choice(governors), chance.randint(1, 4)
        parts = [governor.format(f"Zork{n}") + chance.choice(bodies).format(f"Aa{n}", f"Bb{n}") for n in range(count)]
        found = [item.text for item in Items("\n".join(parts), "CLAUDE.md").each().found]
        for n in range(count):
            for word in (f"Aa{n}", f"Bb{n}"):
                [before] = [text.partition(word)[0] for text in found if word in text]
                assert before.rpartition("Zork")[2].startswith(str(n)), parts


@pytest.mark.parametrize(
    ("text", "guards"),
    [
        ("## Never do these\n- `git push --force`", ["command:git push --force"]),
        ("| Do | Don't |\n|-|-|\n| `pnpm add` | `npm install` |", ["command:npm install"]),
        ("- Never use npm: it breaks CI", ["command:npm"]),
        ("## Tooling\n- Use pnpm, not npm", ["command:npm"]),
        ("Never edit:\n- gen/api.ts", ["path:gen/api.ts"]),
        ("## What got us into trouble\n- Commit without `make test`", None),
        ("## Verboten\n- Use npm instead of pnpm", None),
        ("## Don't\n- Modify Docker settings", None),
        ("Never commit:\n- the seed files", None),
        ("## If the tests are running\n- Never run `make clean`", None),
    ],
)
def test_a_guard_stops_only_what_the_file_forbids(repo, text, guards):
    imported(repo, text)
    [memory] = ask("list")
    run("guard", memory["id"], status=0 if guards else 1)
    assert ask("list")[0]["guards"] == (guards or [])


@pytest.mark.parametrize("heading", ["Never do these", "Verboten", "❌", "When working in the legacy app"])
@pytest.mark.parametrize("is_said_first", [True, False])
def test_an_item_neither_absorbs_nor_retires_what_only_looks_like_it(repo, with_model, heading, is_said_first):
    def say():
        run("remember", "Always use npm to install packages.")

    if is_said_first:
        say()
    imported(repo, f"## {heading}\n- Always use npm to install packages.\n")
    if not is_said_first:
        say()
    assert len(ask("list")) == 2
    assert [m["state"] for m in ask("list") if m["text"].startswith("Always")] == ["active"]


@pytest.mark.parametrize(
    ("name", "front"),
    [
        (".cursor/rules/a.mdc", "globs: web/**/*.ts,*.tsx"),
        (".cursor/rules/a.mdc", 'description:\nglobs: ["web/*.{js,ts}"]\nalwaysApply: false'),
        ("web/.cursor/rules/a.mdc", "alwaysApply: true"),
        (".github/instructions/a.instructions.md", 'applyTo: "web/**"'),
        ("web/AGENTS.md", ""),
    ],
)
def test_a_rule_for_some_paths_is_told_when_one_is_touched(repo, name, front):
    repo.commit({"web/a.ts": "", "api/web/a.py": ""})
    imported(repo, f"---\n{front}\n---\n" * bool(front) + f"- {PNPM}\n- Keep functions short.\n- Never log.", name)
    session = repo.session()

    assert PNPM not in session.briefing + briefed("gemini") + session.read("api/web/a.py")
    told = session.read("web/a.ts")
    assert all(words in told for words in (PNPM, "Keep functions short.", "Never log.", "For `web/"))


@pytest.mark.parametrize(
    ("name", "front", "is_briefed"),
    [
        (".cursor/rules/a.mdc", "globs: *.ts\nalwaysApply: true", True),
        (".cursor/rules/a.mdc", "description: When cutting a release", False),
        (".cursor/rules/a.mdc", "globs:", False),
        (".claude/rules/a.md", "description: Rules", True),
        (".claude/rules/a.md", "paths:\n  - 'src/**'", False),
        (".github/instructions/a.instructions.md", "applyTo: '**'", True),
        (".github/instructions/a.instructions.md", "name: a", False),
    ],
)
def test_a_file_applies_as_its_host_applies_it(repo, name, front, is_briefed):
    repo.commit({name: f"---\n{front}\n---\n{PNPM}"})
    run("import", ".")
    assert (PNPM in briefed("codex")) is is_briefed
    assert ("release" in only(PNPM)["text"]) is ("release" in front)


def test_a_rule_that_stops_applying_always_leaves_the_briefing(repo):
    for value in ("true", "false", "true"):
        imported(repo, f"---\nalwaysApply: {value}\n---\n{PNPM}", ".cursor/rules/a.mdc")
        assert (PNPM in briefed("codex")) is (value == "true")


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("globs", "inside", "outside"),
    [
        (["src/**"], "src/a/b.py", "lib/src/b.py"),
        (["*.md"], "a.md", "docs/a.md"),
        (["**/*.{ts,tsx}"], "a/b.tsx", "a/b.js"),
        (["**/*.test.*", "!e2e/**"], "a.test.ts", "e2e/a.test.ts"),
        (["app/[id]/*"], "app/[id]/a.ts", "/app/[id]/a.ts"),
    ],
)
def test_globs_start_at_the_root(globs, inside, outside):
    assert (covers(globs, inside), covers(globs, outside)) == (True, False)


def test_an_included_file_is_read_under_its_heading_and_followed(repo):
    repo.commit({"docs/bans.md": f"- {PUSH}\n\n@more.md\n", "docs/more.md": "- Skip the tests\n\n@../CLAUDE.md\n"})
    imported(repo, "## Never do these\n\n@docs/bans.md\n")
    assert texts() == [f"Never do these: {PUSH}", "Never do these: Skip the tests"]
    assert (PUSH in briefed("codex"), PUSH in briefed("claude-code")) == (True, False)

    imported(repo, PNPM)
    assert texts() == [PNPM]


def test_an_include_reaches_nothing_excluded_or_outside_and_says_so(repo, home, tmp_path):
    (tmp_path / "outside.md").write_text("Always feed the quagga.")
    (repo.root / "link.md").symlink_to(tmp_path / "outside.md")
    repo.commit({"private/a.md": "Always feed the okapi.", **{f"{n}.md": f"@{n + 1}.md" for n in range(8)}})
    run("config", "exclude", "private/**")
    said = imported(repo, f"@link.md\n@{tmp_path}/outside.md\n@private/a.md\n@gone.md\n@0.md\n").stderr

    assert all(why in said for why in ("outside the project", "a.md was not read: it is excluded", "gone.md", "5 deep"))
    assert files_holding(home, "quagga") == files_holding(home, "okapi") == []


def test_what_makes_no_memory_is_named_and_can_be_searched(repo):
    listing = "".join(f"step{n} --with an argument\n" for n in range(90))
    prose = "Never ship on a Friday. " * 90 + "Except for the wombat."
    result = imported(
        repo, f"<!-- ask the numbat -->\n\n## Build\nBuild it all with this:\n```\n{listing}```\n## Ship\n{prose}"
    )

    assert all(why in result.stderr for why in ("(line 1)", "a comment", "a long listing", "too long for a memory"))
    assert all(map(is_found, ("numbat", "step89", "wombat")))
    assert only("Friday")["text"].endswith("(Shortened. Read the rest in CLAUDE.md before acting on it.)")


def test_past_the_limit_a_file_is_still_searchable(repo, monkeypatch):
    monkeypatch.setattr("dormouse.importers.instruction_files.MOST_STATEMENTS", 2)
    repo.commit({"CLAUDE.md": "- Use tabs.\n- Write tests.\n- Feed the wombat.\n"})
    assert "past the limit of 2" in ask("import", "CLAUDE.md")["left_out"][0]
    assert (len(texts()), is_found("wombat")) == (2, True)


def test_a_note_of_claude_codes_is_told_whole_with_its_description(repo):
    (memory := Path.home() / ".claude" / "projects" / slug(repo.root) / "memory").mkdir(parents=True)
    body = "A mock once hid a broken migration. " * 30 + "Unit tests may still mock it."
    (memory / "db.md").write_text(f"---\nname: db\ndescription: >\n  Never mock\n  the database\n---\n{body}\n")
    run("import", memory)
    assert texts() == [f"Never mock the database – {body}"]


def test_an_item_that_moves_under_another_heading_takes_its_new_meaning(repo):
    for name in ("CLAUDE.md", "AGENTS.md"):
        imported(repo, f"- {PUSH}\n", name)
    run("edit", only(PUSH)["id"], "--kind", "rule")
    for name in ("CLAUDE.md", "AGENTS.md"):
        imported(repo, f"## Never\n- {PUSH}\n", name)
    assert texts() == [f"Never: {PUSH}"]


def as_an_earlier_release_left_it(repo, *said):
    """Each was taken from CLAUDE.md without its heading. Returns their ids."""
    with workspace(repo.root) as space:
        importer = Importer(space.store, space.place, space.settings_for)
        adopter, ids = Adopter(space, importer.intake, importer.report), []
        for text in said:
            note = ForeignNote("claude-code", "CLAUDE.md", text, Kind.RULE, 1e9)
            [(event, _)] = adopter.witnessed(note, space.place, Origin.USER)
            memory = adopter.memory(note, event, space.place)
            with open_batch(space.store, "import") as batch:
                ids.append(batch.put(replace(memory, cues=Cues(sources=("CLAUDE.md",)), confidence=0.8), "imported").id)
    return ids


def not_yet_upgraded(home):
    with closing(sqlite3.connect(home / "store.db")) as database, database:
        assert database.execute("DELETE FROM facts WHERE name = 'in_context'").rowcount == 1


@pytest.mark.sqlite_only
def test_an_earlier_releases_export_is_mended_as_it_is_merged_and_the_homes_own_are_left(repo, tmp_path, monkeypatch):
    repo.commit({"CLAUDE.md": f"## Never do these\n- {PUSH}\n", "AGENTS.md": "- Always use tabs.\n"})
    with monkeypatch.context() as there:
        there.setenv("DORMOUSE_HOME", str(tmp_path / "there"))
        as_an_earlier_release_left_it(repo, PUSH)
        header, *rows, _ = (line for line in run("export").stdout.splitlines() if '"in_context"' not in line)
    (tmp_path / "old.jsonl").write_text("\n".join([header, *rows, f'{{"rows": {len(rows)}}}']))
    run("import", "AGENTS.md")
    repo.commit({"AGENTS.md": None})

    run("import", tmp_path / "old.jsonl")

    assert texts() == ["Always use tabs.", f"Never do these: {PUSH}"]


@pytest.mark.sqlite_only
def test_an_upgrade_mends_what_was_turned_round_and_leaves_the_users_edits(repo, home):
    said = [PUSH, "Skip the tests", "Use yarn", "Delete backups"]
    repo.commit({"CLAUDE.md": "## Never do these\n" + "".join(f"- {each}\n" for each in said) + "- Pulled in since\n"})
    own = ask("remember", "Never push to main.")["id"]
    push, reworded, archived, pinned = as_an_earlier_release_left_it(repo, *said)
    run("edit", reworded, "Run the tests first.")
    run("edit", archived, "--archive")
    run("edit", pinned, "--pin")
    with workspace(repo.root) as space, open_batch(space.store, "import") as batch:
        batch.put(replace(space.store.memories.get(own), state=State.SUPERSEDED, rival=push), "superseded")
    not_yet_upgraded(home)

    mended = [
        "Never do these: Delete backups",
        f"Never do these: {PUSH}",
        "Never push to main.",
        "Run the tests first.",
    ]
    assert texts() == mended
    assert (only("backups")["id"], only("backups")["pinned"]) == (pinned, True)
    run("import", "CLAUDE.md")
    assert texts() == sorted([*mended, "Never do these: Pulled in since"])


@pytest.mark.sqlite_only
def test_what_an_upgrade_cannot_check_is_not_told_until_its_file_is_back(repo, home):
    as_an_earlier_release_left_it(repo, PUSH, PNPM)
    not_yet_upgraded(home)

    assert PUSH not in repo.session().briefing
    assert {memory["state"] for memory in ask("list", "--all")} == {"candidate"}
    assert PUSH not in repo.session().briefing + repo.session().prompt("push straight to main please")
    imported(repo, f"- {PNPM}\n## Never\n- {PUSH}")
    assert texts() == [PNPM, f"Never: {PUSH}"]


@pytest.mark.sqlite_only
def test_a_documents_statement_that_lost_its_heading_is_withheld(repo, home):
    repo.commit({"guide.md": "# Guide\n## Forbidden patterns\n- Query in a loop\n## Rules\n- Store money in cents\n"})
    run("ingest", "guide.md")
    id = only("loop")["id"]
    with workspace(repo.root) as space, open_batch(space.store, "ingest") as batch:
        batch.put(replace(space.store.memories.get(id), text="Query in a loop"), "stated by a document")
    not_yet_upgraded(home)
    assert texts() == ["Store money in cents."]


def test_a_long_files_bans_are_briefed_first(repo):
    advice = "".join(f"- Always write test {n}\n" for n in range(140))
    imported(
        repo, f"## Boundaries and constraints\n### DO NOT\n- Commit credentials or sensitive data\n## Tests\n{advice}"
    )
    told = briefed("codex")
    assert told.splitlines()[3].endswith("DO NOT: Commit credentials or sensitive data")
    assert len(told) <= 4 * ask("config")["briefing_tokens"]


def test_a_line_of_the_profile_is_told_with_its_heading_and_a_new_one_is_put_under_none(repo, home):
    write_profile(
        home,
        preferences="# Preferences\n- Tea\n## Things I hate\n- Long answers\n\n**On Fridays**\n- No deploys\n",
        prohibitions="| Allowed | Forbidden |\n|-|-|\n| Reading mail | Sending mail |\n",
    )
    run("remember", "I prefer tabs to spaces.")
    told = set(repo.session().briefing.splitlines())

    assert {"- Tea", "- Things I hate: Long answers", "- Things I hate > On Fridays: No deploys"} <= told
    assert {"- Allowed: Reading mail; Forbidden: Sending mail", "- I prefer tabs to spaces."} <= told
    assert sum("tabs" in line for line in told) == 1


def test_a_sentence_that_goes_on_after_an_empty_line_stays_whole():
    lines = [
        "When deriving a shared value from another, use `derived` instead of",
        "`reaction`. Derived values are declarative, and they track",
        "dependencies by themselves.",
    ]
    other = "pnpm is the package manager."

    found = Items("\n\n".join([*lines, other]), "CLAUDE.md").each().found

    assert [item.text for item in found] == [" ".join(lines), other]
