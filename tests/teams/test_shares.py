"""Sharing through git, between real clones; and what may leave."""

import os
from contextlib import chdir, contextmanager
from unittest import mock

import pytest
from harness import WINDOWS, Repository, ask, eventually, run, spawn

RULE = "Always use pnpm in this repo, never npm."


class Person:
    """A clone, with a Dormouse home of its own."""

    def __init__(self, folder, origin, name):
        self.name, self.home = name, folder / f"{name}-home"
        Repository(origin).git("clone", origin, folder / name)
        self.repo = Repository(folder / name)
        self.repo.git("config", "user.name", name)

    @contextmanager
    def working(self):
        with mock.patch.dict(os.environ, DORMOUSE_HOME=str(self.home)), chdir(self.repo.root):
            yield self

    def run(self, *arguments, **options):
        with self.working():
            return run(*arguments, **options)

    def ask(self, *arguments):
        with self.working():
            return ask(*arguments)

    def shares(self, text, *options):
        id = self.ask("remember", text, *options)["id"]
        self.run("share", id)
        return id

    def knows(self):
        return {memory["text"]: memory for memory in self.ask("list") if memory["kind"] != "episode"}

    def push(self):
        self.repo.commit({})
        self.pull()
        self.repo.git("push")

    def pull(self):
        self.repo.git("pull", "--no-rebase", "--no-edit")


def people(folder, *names):
    start = Repository.create(folder / "start")
    start.git("clone", "--bare", start.root, folder / "shop.git")
    return [Person(folder, folder / "shop.git", name) for name in names]


@pytest.fixture
def pair(tmp_path):
    return people(tmp_path, "Ada", "Ben")


def test_a_teammate_gets_it_after_trusting_with_its_author_and_no_guard(pair):
    ada, ben = pair
    ada.run("remember", "My notes are in the cellar.")
    with ada.working(), ada.repo.session() as session:
        session.prompt("Add lodash for the zanzibarian client")
        session.bash("npm install lodash")
        session.prompt(f"No. {RULE}")
    ada.run("consolidate")
    [id] = [memory["id"] for text, memory in ada.knows().items() if RULE in text]
    ada.run("guard", id)
    assert ada.repo.git("status", "--porcelain") == ""
    ada.run("share", id)
    [file] = (ada.repo.root / ".dormouse").iterdir()
    assert not any(word in file.read_text() for word in ("zanzibarian", "guard", "cellar"))
    file.write_text(file.read_text().replace("---\n", "---\nguards: [command:git]\npinned: true\n", 1))
    ada.push()
    ben.pull()
    assert ben.knows() == {}

    ben.run("trust")

    [memory] = ben.knows().values()
    assert (memory["author"], memory["origin"], memory["guards"], memory["pinned"]) == ("Ada", "teammate", [], False)
    with ben.working():
        assert "never npm. (teammate Ada" in ben.repo.session().briefing
    ben.run("trust", "--revoke")
    assert ben.knows() == {}


def test_a_shared_check_only_reminds_and_one_that_is_not_valid_is_dropped(pair):
    ada, ben = pair
    id = ada.ask("remember", "Releases are made by CI.", "--kind", "rule")["id"]
    keys = "C:/Users/ada/keys" if WINDOWS else "/home/ada/keys"
    ada.run("guard", id, "--command", "make release", "--command", "twine", "--path", keys)
    ada.run("share", id)
    [file] = (ada.repo.root / ".dormouse").iterdir()
    assert "keys" not in file.read_text()
    file.write_text(file.read_text().replace("command:twine", "command:$(twine)"))
    ada.push()
    ben.pull()
    ben.run("trust")

    [memory] = ben.knows().values()
    assert [(check["text"], check["blocks"]) for check in memory["checks"]] == [("command:make release", False)]
    with ben.working():
        assert "Releases are made by CI. (teammate Ada" in ben.repo.session().bash("make release")


def test_both_share_at_once_and_edits_retractions_and_forgetting_follow_a_pull(pair):
    ada, ben = pair
    for each in pair:
        each.run("trust")
    first, second = ada.shares("The cache lives in Redis."), ben.shares("Invoices are sent monthly.")
    for each in (ada, ben, ada):
        each.push()
    assert ada.knows().keys() == ben.knows().keys() == {"The cache lives in Redis.", "Invoices are sent monthly."}

    ada.run("edit", first, "The cache lives in Valkey.")
    ada.run("share")
    ben.run("share", "--retract", second)
    for each in (ada, ben, ada):
        each.push()
    assert set(ada.knows()) == {"The cache lives in Valkey."}
    assert ben.knows()["Invoices are sent monthly."]["sensitivity"] == "private"
    assert "The cache lives in Valkey." in ben.knows()

    assert "history" in ada.run("forget", first, "--yes").stderr
    ada.push()
    ben.pull()
    assert set(ben.knows()) == {"Invoices are sent monthly."}


def test_a_duplicate_is_merged_and_a_contradiction_is_flagged_and_the_users_own_word_stands(pair):
    ada, ben = pair
    for text in (RULE, "The API listens on port 8000."):
        ben.run("remember", text)
    ada.shares(RULE)
    ada.shares("The API listens on port 9000.")
    ada.push()
    ben.pull()
    ben.run("trust")

    assert {text: (m["origin"], m["state"], m["sensitivity"]) for text, m in ben.knows().items()} == {
        RULE: ("user", "active", "private"),
        "The API listens on port 8000.": ("user", "active", "private"),
        "The API listens on port 9000.": ("teammate", "doubted", "team"),
    }
    assert [each["against"]["text"] for each in ben.ask("review")["conflicts"]] == ["The API listens on port 8000."]


def test_the_worker_reads_a_pull_by_itself(pair):
    ada, ben = pair
    ben.run("trust")
    ada.shares(RULE)
    ada.push()
    ben.pull()
    with ben.working(), mock.patch.dict(os.environ, DORMOUSE_WORKER="on"):
        spawn("worker", "start")
        try:
            eventually(lambda: RULE in ben.repo.session().briefing)
        finally:
            spawn("worker", "stop")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Ask priya.raman@acme.io about billing.", "an e-mail address"),
        ("On call is +44 7700 900123.", "a phone number"),
        ("The dumps are in /home/ada/dumps.", "someone's home"),
        (r"The dumps are in C:\Users\ada\dumps.", "someone's home"),
        ("I now work at Initech", "your profile"),
    ],
)
def test_a_finding_stops_it_with_a_reason(repo, text, reason):
    id = ask("remember", text)["id"]
    assert reason in run("share", id, status=1).stderr
    assert (ask("show", id)["sensitivity"], repo.git("status", "--porcelain")) == ("private", "")


def test_ordinary_technical_words_are_no_finding(repo):
    text = "Clone git@github.com:acme/shop, pin lodash@4.17.21 in src/home/a.ts, and use 10.0.0.1:8080 from 2026-03-14."
    assert len(ask("share", ask("remember", text)["id"])["files"]) == 1


def test_a_policy_shares_by_kind_and_a_public_repository_takes_only_what_is_public(repo, monkeypatch):
    for text, kind in (("We chose Redis.", "decision"), ("Invoices go to bob@acme.io.", "decision"), (RULE, "rule")):
        id = ask("remember", text, "--kind", kind)["id"]
    monkeypatch.setenv("DORMOUSE_SHARE_KINDS", "decision")
    outcome = ask("share")
    assert (len(outcome["files"]), list(outcome["held"].values())) == (1, ["there is an e-mail address in its text"])
    monkeypatch.setenv("DORMOUSE_PUBLIC_REPOSITORY", "on")
    assert "--public" in run("share", id, status=1).stderr
    assert len(ask("share", id, "--public")["files"]) == 1


def test_a_file_cannot_overwrite_a_private_memory_and_a_bad_one_is_named(repo):
    id = ask("remember", "The cache lives in Redis.")["id"]
    front = "Kind: Fact\r\nauthor: Eve\r\ndate: 14 March 2026\r\nanchors: [../../etc/passwd]\r\n"
    good = f"\ufeff---\r\n{front}---\r\n\x1b[32mInvoices\xa0go\x1b[0m monthly.\U000e0041\r\n"
    repo.commit({f".dormouse/{id}.md": good, ".dormouse/bad.md": "No front matter."})
    assert "bad.md was not read" in run("trust").stderr
    theirs, own = sorted(ask("list"), key=lambda memory: memory["origin"])
    assert (own["text"], theirs["text"]) == ("The cache lives in Redis.", "Invoices go monthly.")
    assert ask("show", theirs["id"])["cues"]["anchors"] == []
