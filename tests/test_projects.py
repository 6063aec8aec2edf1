"""Which folders are one project, and which are not."""

import shutil

import pytest
from fixtures.sources import Transcript, holding, said, write
from harness import Repository, Session, ask, run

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
