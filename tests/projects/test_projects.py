"""Which folders are one project, and which are not."""

import json
import os
import re
import shutil
import sqlite3
import uuid
from contextlib import closing

import pytest
from fixtures.sources import Transcript, holding, journal, said, write
from harness import Repository, Session, ask, learned, run, spawn

from dormouse.git.places import address, locate
from dormouse.model.ids import derive_id

URL = "https://github.com/acme/api.git"
FACT = "The API listens on port 8000."


@pytest.fixture(params=[None, URL], ids=["local", "remote"])
def api(request, tmp_path):
    """A repository that knows one fact."""
    repository = Repository.create(tmp_path / "a" / "api", request.param)
    run("remember", FACT, cwd=repository.root)
    return repository


def knows(folder):
    return [memory["text"] for memory in ask("list", cwd=folder)] == [FACT]


def clone(repository, path):
    repository.git("clone", repository.root, path)
    return path


@pytest.mark.parametrize("remote", [None, "https://github.com/globex/api.git"])
def test_two_repositories_named_api_are_two_projects(api, tmp_path, remote):
    other = Repository.create(tmp_path / "b" / "api", remote)
    assert (knows(api.root), knows(other.root)) == (True, False)
    assert other.session().prompt("Which port does the API listen on?") == ""


def test_a_subfolder_a_link_and_a_worktree_are_the_same_project(api, tmp_path):
    (api.root / "src").mkdir()
    (api.root / "src" / "package.json").write_text("{}")
    (tmp_path / "link").symlink_to(api.root)
    api.git("worktree", "add", tmp_path / "tree")
    assert [knows(folder) for folder in (api.root / "src", tmp_path / "link", tmp_path / "tree")] == [True] * 3


def test_a_repository_inside_another_is_its_own_project(api):
    assert not knows(Repository.create(api.root / "vendor" / "lib").root)


def test_a_moved_folder_is_the_same_project_and_so_are_its_old_transcripts(api, tmp_path):
    moved = api.root.rename(tmp_path / "renamed")
    assert knows(moved)
    Transcript(tmp_path / "old.jsonl", api.root).prompt("About walruses")
    run("import", tmp_path / "old.jsonl", cwd=moved)
    assert len(ask("search", "walruses", cwd=moved)) == 1


def test_a_repository_restored_from_a_backup_is_the_same_project(api, tmp_path):
    shutil.copytree(api.root.rename(tmp_path / "backup"), api.root)
    assert knows(api.root)


def test_a_clone_of_a_local_path_is_the_same_project(api, tmp_path):
    assert knows(clone(api, tmp_path / "second"))


def test_a_repository_shares_what_its_local_clone_learned_first(tmp_path):
    source = Repository.create(tmp_path / "source")
    run("remember", FACT, cwd=clone(source, tmp_path / "second"))
    assert knows(source.root)


@pytest.mark.parametrize(
    "url",
    [
        "git@github.com:acme/api.git",
        "ssh://git@github.com:22/acme/api",
        "https://GitHub.com/Acme/API/",
        "https://dev:pw@github.com/acme/api.git",
    ],
)
def test_a_second_clone_is_the_same_project_however_its_remote_is_spelled(tmp_path, url):
    run("remember", FACT, cwd=Repository.create(tmp_path / "first", URL).root)
    assert knows(Repository.create(tmp_path / "second", url).root)


def test_a_remote_that_is_added_later_keeps_the_project_and_leads_clones_to_it(tmp_path):
    first = Repository.create(tmp_path / "first")
    run("remember", FACT, cwd=first.root)
    first.git("remote", "add", "origin", URL)
    first.session().end()
    assert (knows(first.root), knows(Repository.create(tmp_path / "second", URL).root)) == (True, True)


def test_a_folder_that_becomes_a_repository_is_the_same_project(tmp_path):
    folder = tmp_path / "plain"
    folder.mkdir()
    run("remember", FACT, cwd=folder)
    Repository(folder).git("init")
    Session(folder).end()
    assert knows(folder)
    assert knows(folder.rename(tmp_path / "moved"))


@pytest.mark.parametrize("remote", [None, "https://github.com/globex/api.git"])
def test_another_repository_at_an_old_path_is_another_project(api, tmp_path, remote):
    moved = api.root.rename(tmp_path / "moved")
    newcomer = Repository.create(api.root, remote)
    assert not knows(newcomer.root)
    newcomer.session().end()
    assert (knows(newcomer.root), knows(moved)) == (False, True)


def test_a_repository_of_dotfiles_does_not_own_the_folders_below_it(tmp_path):
    Repository(tmp_path / "user").git("init")
    for name in ("one", "two"):
        (tmp_path / "user" / name).mkdir()
    run("remember", FACT, cwd=tmp_path / "user" / "one")
    assert not knows(tmp_path / "user" / "two")


def test_another_projects_better_matches_do_not_use_up_the_limit(repo, tmp_path):
    other = Repository.create(tmp_path / "other")
    run("import", write(tmp_path / "many.jsonl", *[said("walrus walrus")] * 300), cwd=other.root)
    run("import", write(tmp_path / "one.jsonl", said("a long note that names a walrus once")))
    assert [hit["text"] for hit in ask("search", "walrus", "--limit", 1)] == ["a long note that names a walrus once"]


@pytest.mark.parametrize(
    "url",
    [
        "https://dev:quokkaberry@example.com/acme/api.git",
        "https://quokkaberry@example.com/acme/api.git",
        "https://dev:a/quokkaberry@example.com/acme/api.git",
        "https://dev:a@quokkaberry@example.com:8443/acme/api.git",
        "https://example.com/acme/api.git?token=quokkaberry",
        "gcrypt::https://dev:quokkaberry@example.com/acme/api.git",
    ],
)
def test_a_remotes_credentials_are_never_stored(home, tmp_path, url):
    repository = Repository.create(tmp_path / "api", url)
    repository.session().prompt("hello")
    assert holding(home, "quokkaberry") == []
    run("pause", cwd=repository.root)
    run("consolidate", cwd=repository.root)
    assert holding(home, "quokkaberry") == []
    assert '[projects."example.com/acme/api"]' in (home / "config.toml").read_text()


STARTER, CLIENT, RENAMED = (f"https://github.com/{name}.git" for name in ("acme/starter", "client/app", "acme/kit"))
SECRET = "The client's merger with Initech closes in March."


def texts(folder):
    return sorted(memory["text"] for memory in ask("list", cwd=folder) if memory["kind"] != "episode")


def pin(text, repository):
    return ask("remember", text, "--pin", cwd=repository.root)["id"]


def point(repository, url):
    repository.git("remote", "set-url", "origin", url)


def as_an_earlier_release_kept_it(home, *, last):
    """One project for all, with the clues that it knew, and one session for all that was given directly."""
    with closing(sqlite3.connect(home / "store.db")) as db, db:
        [(kept,)] = db.execute("SELECT id FROM projects WHERE id = ?", (derive_id("project", address(STARTER)),))
        for table in ("sessions", "events", "memories", "changes", "project_clues"):
            db.execute(f"UPDATE {table} SET project = ?", (kept,))
        db.execute("DELETE FROM projects WHERE id != ?", (kept,))
        db.execute("UPDATE projects SET root = ?, remote = ?", (str(last.root), locate(str(last.root)).remote))
        db.execute("DELETE FROM project_clues WHERE clue GLOB 'checkout:*' OR clue GLOB 'left:*' OR clue GLOB 'kin:*'")
        shared, place = derive_id("session", kept, "", ""), json.dumps(vars(locate(str(last.root))))
        db.execute(
            "UPDATE events SET session = ? WHERE session IN (SELECT id FROM sessions WHERE name = '')", (shared,)
        )
        db.execute("UPDATE OR REPLACE sessions SET id = ?, place = ? WHERE name = ''", (shared, place))


@pytest.fixture
def client(tmp_path):
    """A clone of a starter that has had one session, and has become a client's."""
    repository = Repository.create(tmp_path / "client", STARTER)
    repository.session().end()
    point(repository, CLIENT)
    pin(SECRET, repository)
    return repository


@pytest.mark.both_engines
def test_the_starter_cloned_again_is_not_told_the_clients_memory(client, tmp_path):
    again = Repository.create(tmp_path / "again", STARTER)
    assert texts(again.root) == []
    pin(FACT, again)
    assert (texts(client.root), texts(again.root)) == ([SECRET], [FACT])
    assert texts(Repository.create(tmp_path / "colleague", CLIENT).root) == [SECRET]


@pytest.mark.parametrize("change", [("set-url", "origin", CLIENT), ("remove", "origin")])
def test_nor_is_it_before_any_writer_has_seen_the_new_remote(tmp_path, change):
    client = Repository.create(tmp_path / "client", STARTER)
    pin(SECRET, client)
    client.git("remote", *change)
    again = Repository.create(tmp_path / "again", STARTER)
    assert (SECRET in again.session().briefing, SECRET in client.session().briefing) == (False, True)
    assert (texts(again.root), texts(client.root)) == ([], [SECRET])


def test_a_local_starter_is_not_told_what_its_clone_learns_for_a_client(tmp_path):
    starter = Repository.create(tmp_path / "starter")
    client = Repository(clone(starter, tmp_path / "client"))
    client.session().end()
    point(client, CLIENT)
    pin(SECRET, client)
    assert (texts(starter.root), texts(clone(starter, tmp_path / "again"))) == ([], [])


@pytest.mark.parametrize("last", ["client", "again"])
@pytest.mark.parametrize("first_asked", ["client", "again"])
def test_an_earlier_releases_store_that_mixed_them_is_mended(client, home, tmp_path, last, first_asked):
    again = Repository.create(tmp_path / "again", STARTER)
    with again.session() as session:
        session.prompt("Never use npm in this repo, we always use pnpm.")
    [rule] = [memory["text"] for memory in learned(again.root)]
    own = pin(FACT, again)
    as_an_earlier_release_kept_it(home, last={"client": client, "again": again}[last])

    third = Repository.create(tmp_path / "third", STARTER)
    assert [SECRET in each.session().briefing for each in (again, third, client)] == [False, False, True]
    run("status", cwd=tmp_path / first_asked)
    assert texts(again.root) == texts(third.root) == [rule]
    assert FACT in run("projects", "split", cwd=again.root, stdin="n\n", status=1).output
    run("projects", "split", "--take", own, "--yes", cwd=again.root)
    assert (texts(again.root), texts(client.root)) == (sorted([FACT, rule]), sorted([SECRET, rule]))


@pytest.mark.both_engines
def test_two_checkouts_keep_what_they_knew_when_they_part_and_share_nothing_after(tmp_path):
    one, two = (Repository.create(tmp_path / name, STARTER) for name in ("one", "two"))
    shared = ["Amounts are stored in cents.", "Releases go out on Tuesdays."]
    pin(shared[0], one), pin(shared[1], two)
    point(one, CLIENT)
    pin(SECRET, one), pin(FACT, two)
    assert (texts(one.root), texts(two.root)) == (sorted([*shared, SECRET]), sorted([*shared, FACT]))


@pytest.mark.both_engines
def test_a_renamed_remote_keeps_its_memories_and_so_does_a_clone_that_follows(tmp_path):
    one, two = (Repository.create(tmp_path / name, STARTER) for name in ("one", "two"))
    known = ["Amounts are stored in cents.", "Releases go out on Tuesdays.", "Invoices are numbered by year.", FACT]
    pin(known[0], one), pin(known[1], two)
    point(one, RENAMED)
    pin(known[2], one), pin(known[3], two)
    point(two, RENAMED)
    assert (
        texts(two.root) == texts(one.root) == texts(Repository.create(tmp_path / "new", RENAMED).root) == sorted(known)
    )
    assert len(ask("projects", cwd=one.root)) == 1


@pytest.mark.parametrize("where", [0, 1])
def test_what_one_clone_forgot_or_reworded_meanwhile_holds_when_the_other_follows(home, tmp_path, where):
    clones = [Repository.create(tmp_path / name, STARTER) for name in ("one", "two")]
    pin(SECRET, clones[0]), pin(FACT, clones[1])
    point(clones[0], RENAMED)
    run("status", cwd=clones[0].root)
    ids = {memory["text"]: memory["id"] for memory in ask("list", cwd=clones[where].root)}
    run("forget", ids[SECRET], "--yes", cwd=clones[where].root)
    run("edit", ids[FACT], "The API listens on port 9000.", cwd=clones[where].root)
    point(clones[1], RENAMED)
    assert texts(clones[1].root) == texts(clones[0].root) == ["The API listens on port 9000."]


def test_a_clone_that_was_away_when_the_remote_changed_is_left_behind(tmp_path):
    one, two = (Repository.create(tmp_path / name, STARTER) for name in ("one", "two"))
    pin(FACT, two), pin(FACT, one)
    away = Repository(two.root.rename(tmp_path / "away"))
    point(one, CLIENT)
    pin(SECRET, one)
    assert SECRET not in away.session().briefing
    assert texts(away.root) == [FACT]


def test_a_checkout_that_goes_back_to_the_starters_remote_brings_it_nothing(client, tmp_path):
    again = Repository.create(tmp_path / "again", STARTER)
    pin(FACT, again)
    for url in (STARTER, CLIENT):
        point(client, url)
        client.session().end()
        assert (texts(client.root), texts(again.root)) == ([SECRET], [FACT])


def test_a_plain_folder_at_a_deleted_repositorys_path_is_a_new_project(api):
    shutil.rmtree(api.root)
    api.root.mkdir()
    assert Session(api.root).prompt("Which port does the API listen on?") == ""
    run("remember", SECRET, cwd=api.root)
    assert texts(api.root) == [SECRET]


def test_a_repository_that_moves_to_another_file_system_is_the_same_project(api, tmp_path):
    shutil.copytree(api.root, tmp_path / "disk")
    shutil.rmtree(api.root)
    assert knows(tmp_path / "disk")


@pytest.fixture
def lib(repo):
    """A repository inside the working one, as a submodule is."""
    return Repository.create(repo.root / "libs" / "ui", "https://github.com/acme/ui.git")


def denial(session, command):
    reply = session.hook("PreToolUse", tool_name="Bash", tool_input={"command": command}, tool_use_id="t")
    return reply.get("hookSpecificOutput", {}).get("permissionDecision")


def test_a_session_keeps_its_project_its_guards_and_its_root_when_its_shell_moves(repo, lib):
    run("guard", ask("remember", "Never run git stash.")["id"])
    run("guard", ask("remember", "Never run git rebase.", cwd=lib.root)["id"], cwd=lib.root)
    lib.commit({"button.js": "old"})
    with repo.session() as session:
        session.cwd = lib.root
        assert [denial(session, each) for each in ("git stash", "git rebase main", "ls")] == ["deny", "deny", None]
        assert "git stash" in session.context("SessionStart", source="compact")
        session.edit("button.js", "old", "new")
        session.prompt("Never use npm in this repo, we always use pnpm.")
    resumed = Session(lib.root, session.id, start=False)
    resumed.context("SessionStart", source="resume")
    assert denial(resumed, "git stash") == "deny"
    assert "libs/ui/button.js" in journal("target")
    assert ["pnpm" in str(learned(folder)) for folder in (repo.root, lib.root)] == [True, False]


@pytest.mark.parametrize(
    ("host", "payload"),
    [
        ("codex", {"hook_event_name": "UserPromptSubmit", "session_id": "s"}),
        ("copilot", {"hook_event_name": "userPromptSubmitted", "sessionId": "s"}),
        ("gemini", {"hook_event_name": "BeforeAgent", "session_id": "s"}),
        ("cursor", {"hook_event_name": "beforeSubmitPrompt", "conversation_id": "s"}),
        ("opencode", {"hook_event_name": "chat.message", "input": {"sessionID": "s"}}),
    ],
)
def test_so_does_every_other_hosts_session(repo, lib, host, payload):
    for folder, text in ((repo.root, "About walruses"), (lib.root, "More about walruses")):
        words = {"prompt": text, "output": {"parts": [{"type": "text", "text": text}]}}
        where = {"cwd": str(folder), "directory": str(folder), "workspace_roots": [str(folder)]}
        spawn("hook", host, stdin=json.dumps(payload | words | where).encode())
    assert [len(ask("search", "walruses", "--kind", "event", cwd=at)) for at in (repo.root, lib.root)] == [2, 0]


@pytest.mark.parametrize("sign", ["transcript", "variable"])
def test_a_session_that_is_first_heard_after_its_shell_has_moved_is_placed_by_the_host(repo, lib, tmp_path, sign):
    Transcript(tmp_path / "t.jsonl", repo.root).prompt("Hello")
    named = {"transcript_path": str(tmp_path / "t.jsonl")} if sign == "transcript" else {}
    payload = Session(lib.root, start=False).payload("UserPromptSubmit", prompt="About walruses", **named)
    variables = {"CLAUDE_PROJECT_DIR": str(repo.root)} if sign == "variable" else {}
    spawn("hook", "claude-code", stdin=json.dumps(payload).encode(), env=os.environ | variables)
    assert [len(ask("search", "walruses", cwd=folder)) for folder in (repo.root, lib.root)] == [1, 0]


def test_a_transcript_and_its_subagents_stay_where_they_began_however_they_are_read(repo, lib, tmp_path):
    transcript = Transcript(tmp_path / "t1.jsonl", repo.root)
    transcript.prompt("Hello")
    run("import", transcript.path)
    transcript.cwd = lib.root
    transcript.tool("Write", {"file_path": str(lib.root / "walrus.js"), "content": "walrus"})
    (tmp_path / "t1" / "subagents").mkdir(parents=True)
    helper = Transcript(tmp_path / "t1" / "subagents" / "agent-a.jsonl", lib.root)
    helper.add("assistant", isSidechain=True, agentId="a", message={"content": "I found the walrus."})
    run("import", helper.path, transcript.path)
    assert "libs/ui/walrus.js" in journal("target")
    assert [(each["root"], each["sessions"], each["events"]) for each in ask("projects")] == [(str(repo.root), 1, 3)]


def test_a_session_that_enters_a_worktree_has_its_paths_and_keeps_them_when_it_is_deleted(repo):
    repo.commit({"cart.py": "old"})
    repo.git("worktree", "add", tree := repo.root / ".claude" / "worktrees" / "fix")
    with repo.session() as session:
        session.cwd = tree
        session.edit("cart.py", "old", "new")
    with Session(tree) as session:
        repo.git("worktree", "remove", "--force", tree)
        session.tool("Write", {"file_path": str(tree / "till.py"), "content": "x"}, {})
    assert (journal("target"), len(ask("projects"))) == (["cart.py", "till.py"], 1)


def test_a_paused_session_stays_paused_wherever_it_goes(repo, lib, home, tmp_path):
    run("pause")
    with repo.session() as session:
        session.cwd = lib.root
        session.prompt("About walruses")
    transcript = Transcript(tmp_path / "t.jsonl", repo.root)
    transcript.prompt("Hello")
    transcript.cwd = lib.root
    transcript.prompt("About walruses")
    run("import", transcript.path)
    assert holding(home, "walruses") == []


@pytest.mark.parametrize("setting", [("capture", "off"), ("exclude", "customers/**")])
def test_a_session_that_reaches_into_another_project_obeys_its_pause_and_exclusions(repo, home, tmp_path, setting):
    other = Repository.create(tmp_path / "work" / "the bank")
    other.commit({"customers/all.csv": "walrus"})
    run("config", *setting, "--here", cwd=other.root)
    file = other.root / "customers" / "all.csv"
    calls = [
        (repo.root, "Read", {"file_path": str(file)}),
        (repo.root, "Bash", {"command": f"cat '{file}'"}),
        (repo.root, "Bash", {"command": r"cd ../the\ bank && cat customers/all.csv"}),
        (file.parent, "Bash", {"command": "cat all.csv"}),
    ]
    transcript = Transcript(tmp_path / "t.jsonl", repo.root)
    transcript.prompt("Hello")
    with repo.session() as session:
        session.bash("ls ..", "a narwhal")
        for cwd, tool, given in calls:
            session.cwd = transcript.cwd = cwd
            session.tool(tool, given, "walrus")
            transcript.tool(tool, given, "walrus")
    run("import", transcript.path)
    assert (holding(home, "walrus"), "a narwhal" in journal("text")) == ([], True)


def is_captured(folder):
    word = f"walrus{uuid.uuid4().hex[:6]}"
    Session(folder).prompt(f"About the {word}")
    return any(word in text for text in journal("text"))


def moved(repository):
    return repository.root.rename(repository.root.with_name("moved"))


def copied_away(repository):
    shutil.copytree(repository.root, target := repository.root.with_name("disk"))
    shutil.rmtree(repository.root)
    return target


def with_a_new_remote(repository):
    repository.git("config", "remote.origin.url", CLIENT)
    return repository.root


def started_again(repository):
    shutil.rmtree(repository.root / ".git")
    repository.git("init")
    return repository.root


CHANGES = [moved, copied_away, with_a_new_remote, started_again, lambda it: moved(Repository(with_a_new_remote(it)))]


@pytest.mark.parametrize("change", CHANGES)
def test_no_move_or_new_remote_lifts_a_pause_or_an_exclusion(api, repo, change):
    run("pause", cwd=api.root)
    run("config", "exclude", "customers/**", "--here", cwd=api.root)
    folder = change(api)
    assert not is_captured(folder)
    run("resume", cwd=folder)
    assert (is_captured(folder), ask("config", cwd=folder)["exclude"]) == (True, ["customers/**"])


@pytest.mark.parametrize("change", [moved, lambda it: moved(Repository(with_a_new_remote(it)))])
def test_nor_one_from_a_table_that_no_hook_has_seen(api, repo, home, change):
    key = locate(str(api.root)).remote or api.root
    (home / "config.toml").write_text(text := f"[projects.'{key}']\ncapture = false  # Under NDA.\n")
    assert not is_captured(change(api))
    assert (home / "config.toml").read_text() == text


def test_nor_does_a_clone_that_changes_its_remote_before_its_first_session(repo, home, tmp_path):
    starter = Repository.create(tmp_path / "starter", STARTER)
    run("pause", cwd=starter.root)
    starter.git("-c", f"url.{starter.root}.insteadOf={STARTER}", "clone", STARTER, tmp_path / "client")
    log = tmp_path / "client" / ".git" / "logs" / "HEAD"
    log.write_text(log.read_text().replace(str(starter.root), STARTER))
    assert not is_captured(with_a_new_remote(Repository(tmp_path / "client")))


def test_a_plain_folder_that_moves_stays_paused(repo, tmp_path):
    (tmp_path / "notes").mkdir()
    run("pause", cwd=tmp_path / "notes")
    assert not is_captured((tmp_path / "notes").rename(tmp_path / "diary"))


def test_a_new_clone_of_a_paused_projects_new_remote_is_paused(repo, tmp_path):
    first = Repository.create(tmp_path / "first", STARTER)
    run("pause", cwd=first.root)
    point(first, RENAMED)
    first.session().end()
    assert not is_captured(Repository.create(tmp_path / "second", RENAMED).root)


@pytest.mark.parametrize("resumed", [0, 1])
def test_resuming_one_of_two_checkouts_that_have_parted_leaves_the_other_paused(api, repo, tmp_path, resumed):
    run("pause", cwd=api.root)
    if remote := locate(str(api.root)).remote:
        folders = [with_a_new_remote(api), Repository.create(tmp_path / "again", f"https://{remote}").root]
    else:
        folders = [moved(api), Repository.create(api.root).root]
    run("resume", cwd=folders[resumed])
    assert [is_captured(folder) for folder in folders] == [resumed == 0, resumed == 1]


def test_learning_from_an_old_session_does_not_pause_a_checkout_that_was_resumed(repo, tmp_path):
    client, again = (Repository.create(tmp_path / name, STARTER) for name in ("client", "again"))
    client.session().prompt("Hello")
    run("pause", cwd=again.root)
    run("resume", cwd=with_a_new_remote(client))
    run("consolidate")
    assert [is_captured(each.root) for each in (client, again)] == [True, False]


def test_what_was_said_in_a_pause_is_not_filled_in_after_a_new_remote(repo, home, tmp_path):
    transcript, session = Transcript(tmp_path / "t.jsonl", repo.root, "t1"), Session(repo.root, "t1")
    session.turn = "turn"
    session.hook("UserPromptSubmit", prompt="Hello", transcript_path=str(transcript.path))
    transcript.prompt("Hello", "turn")
    run("pause")
    transcript.say("About walruses")
    run("resume", cwd=with_a_new_remote(repo))
    transcript.say("About narwhals")
    session.end()
    run("consolidate")
    assert (holding(home, "walruses"), "About narwhals" in journal("text")) == ([], True)


def rollout(path, cwd, **git):
    meta = {"id": path.stem, "cwd": str(cwd), "git": git}
    message = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "About walruses"}]}
    return write(path, {"type": "session_meta", "payload": meta}, {"type": "response_item", "payload": message})


def lost(way, api, tmp_path):
    """A rollout from a folder that is gone, and that only this `way` ties to the repository."""
    folder, git = tmp_path / "scratch" / "one", {}
    if way in ("record", "seen"):
        api.git("worktree", "add", folder)
        if way == "seen":
            Session(folder).end()
        shutil.rmtree(folder)
        api.git("worktree", "prune") if way == "seen" else None
        folder /= "src"
    elif way == "url":
        git = {"repository_url": "git@github.com:acme/api.git"}
    elif way == "commit":
        api.commit({"own.txt": "Only here."})
        git = {"commit_hash": api.git("rev-parse", "HEAD").strip()}
    elif way == "branch":
        api.git("branch", "fix/cart")
        folder, git = api.root.with_name("api-cart"), {"branch": "fix/cart"}
    else:
        folder = way.format(api=api.root, user=tmp_path / "user")
    return rollout(tmp_path / "lost.jsonl", folder, **git)


WAYS = [
    "url",
    "commit",
    "record",
    "seen",
    "branch",
    "{api}/.claude/worktrees/x",
    "{api}-worktrees/x",
    "{api}.worktrees/x/src",
]
WAYS += ["{user}/.codex/worktrees/1f2e/api", "{user}/.cursor/worktrees/api/abc"]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("order", ["known", "later in the import", "later import"])
def test_a_session_from_a_deleted_worktree_joins_its_repository(repo, tmp_path, way, order):
    api = Repository.create(tmp_path / "a" / "api", URL)
    gone, live = lost(way, api, tmp_path), rollout(tmp_path / "live.jsonl", api.root)
    imports = {"known": [[live], [gone]], "later in the import": [[gone, live]], "later import": [[gone], [live]]}
    reports = [ask("import", *files) for files in imports[order]]
    assert (len(ask("search", "walruses", cwd=api.root)), reports[-1]["unplaced"]) == (2, {})
    assert [each["root"] for each in ask("projects")] == [str(api.root)]
    assert ask("import", shutil.copy(gone, tmp_path / "copy.jsonl"))["events"] == 0


@pytest.mark.parametrize("way", WAYS)
def test_a_deleted_worktree_of_a_paused_repository_is_not_imported(repo, home, tmp_path, way):
    api = Repository.create(tmp_path / "a" / "api", URL)
    gone = lost(way, api, tmp_path)
    run("pause", cwd=api.root)
    assert (ask("import", gone)["paused"], holding(home, "walruses")) == (1, [])


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 0, 2), (1, 2, 0)])
def test_worktrees_of_a_repository_that_is_not_here_are_one_project_in_any_order(repo, tmp_path, order):
    files = [rollout(tmp_path / f"{name}.jsonl", tmp_path / name, repository_url=URL) for name in ("one", "two")]
    files.append(rollout(tmp_path / "bare.jsonl", tmp_path / "one" / "src"))
    for at in order:
        run("import", files[at])
    assert len(ask("projects")) == 1
    assert len(ask("search", "walruses", cwd=Repository.create(tmp_path / "api", URL).root)) == 3


@pytest.mark.parametrize("is_repository", [False, True])
def test_a_rollout_does_not_go_to_what_has_taken_its_repositorys_path(repo, tmp_path, is_repository):
    api, folder = Repository.create(tmp_path / "api", URL), tmp_path / "scratch"
    Repository.create(folder) if is_repository else folder.mkdir()
    for each in (api.root, folder):
        run("remember", FACT, cwd=each)
    run("import", rollout(tmp_path / "r.jsonl", folder, repository_url=URL, commit_hash="1" * 40))
    assert [len(ask("search", "walruses", cwd=each)) for each in (api.root, folder)] == [1, 0]


def test_a_deleted_folder_in_a_repository_that_is_named_after_worktrees_stays_its_own(repo, tmp_path):
    tool = Repository.create(tmp_path / "git-worktree")
    run("import", rollout(tmp_path / "r.jsonl", tool.root / "old" / "src"))
    assert [each["root"] for each in ask("projects")] == [str(tool.root)]


@pytest.mark.parametrize("git", [{}, {"branch": "main"}, {"repository_url": CLIENT}])
def test_import_says_where_a_lost_session_went_and_how_to_merge_it(api, git, tmp_path):
    result = run("import", rollout(tmp_path / "r.jsonl", api.root.with_name("api-gateway"), **git), cwd=api.root)
    assert ask("search", "walruses", cwd=api.root) == []
    [command] = re.findall(r"api-gateway is gone.*`dormouse (.*)`", result.stderr)
    run(*command.split(), "--yes", cwd=api.root)
    assert len(ask("search", "walruses", cwd=api.root)) == 1
