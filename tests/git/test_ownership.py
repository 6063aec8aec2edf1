"""A repository that belongs to another user, as in a container, which git refuses to read."""

import pytest
from harness import ask, run


@pytest.fixture
def strangers(repo, monkeypatch):
    repo.commit({"cart.py": "def total(): ...\n"}, "Add the cart")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return repo


def test_what_needs_its_commits_names_the_remedy_and_works_after_it(strangers):
    for said in (run("import", "--git", status=1).output, run("history", "cart.py").stderr, run("doctor").stdout):
        assert "git config --global --add safe.directory" in " ".join(said.split())

    strangers.git("config", "--global", "--add", "safe.directory", strangers.root.as_posix())
    after = run("history", "cart.py")
    assert ("Add the cart" in after.stdout, after.stderr) == (True, "")


def test_it_is_still_learned_from_and_indexed_without_what_the_user_ignores(strangers, tmp_path):
    (strangers.root / ".git" / "info" / "exclude").write_text("mine.py\n")
    (tmp_path / "ignore").write_text("scratch.py\n")
    strangers.git("config", "--global", "core.excludesFile", tmp_path / "ignore")
    for name in ("mine.py", "scratch.py"):
        (strangers.root / name).write_text("def private(): ...\n")
    with strangers.session() as session:
        session.prompt("Always use pnpm in this repo, never npm.")
    run("consolidate")

    assert "pnpm" in strangers.session().briefing
    assert ask("index")["entities"]["File"] == 1
