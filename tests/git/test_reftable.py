"""Repositories that keep their references in reftable, made by a git that is new enough."""

import os
import subprocess

import pytest
from harness import Repository
from real.installs import from_conda_forge

from dormouse.git.places import cloned_from, locate
from dormouse.git.reftable import Reftable

pytestmark = pytest.mark.real


@pytest.fixture(params=["sha1", "sha256"])
def shop(request, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{from_conda_forge('git', 'git=2.56') / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")
    (shop := Repository(tmp_path / "shop")).root.mkdir()
    shop.git("init", "-b", "main", f"--object-format={request.param}")
    shop.commit({"cart.py": "total = 1\n"})
    assert ".invalid" in (shop.root / ".git" / "HEAD").read_text()
    return shop


def seen(folder):
    place = locate(str(folder))
    return place.branch, place.trunk


def test_the_branch_and_the_trunk_follow_what_git_does(shop, tmp_path):
    assert seen(shop.root) == ("main", "main")
    shop.git("switch", "-c", "fix/größe")
    shop.git("worktree", "add", "-b", "other", tmp_path / "other")
    assert (seen(shop.root), seen(tmp_path / "other")) == (("fix/größe", "main"), ("other", "main"))
    shop.git("branch", "-m", "main", "master")
    shop.git("switch", "--detach")
    assert seen(shop.root) == ("", "master")


def test_a_clone_knows_its_remote_s_trunk_and_where_it_came_from(shop, tmp_path):
    shop.git("branch", "-m", "develop")
    url = "https://example.com/acme/shop.git"
    shop.git("-c", f"url.{shop.root}.insteadOf={url}", "clone", url, tmp_path / "clone")
    clone = Repository(tmp_path / "clone")
    clone.git("switch", "-c", "mine")
    assert (seen(clone.root), cloned_from(locate(str(clone.root)))) == (("mine", "develop"), "example.com/acme/shop")


def test_a_reference_is_found_among_thousands_unless_it_was_deleted(shop):
    shop.git("tag", "-a", "-m", "One", "v1")
    names = [f"refs/{kind}/{number * 7919:x}" for kind in ("heads", "tags") for number in range(1500)]
    commit = shop.git("rev-parse", "HEAD").strip()
    orders = "".join(f"create {name} {commit}\n" for name in names)
    subprocess.run(["git", "update-ref", "--stdin"], input=orders, text=True, cwd=shop.root, check=True)
    shop.git("pack-refs")
    shop.git("update-ref", "-d", names[0])

    some = [*names[::13], "refs/tags/v1"]
    found = Reftable(str(shop.root / ".git")).lookup(*some, *(f"{name}-not" for name in some), "A", "z")
    assert list(found) == some[1:]
    assert seen(shop.root) == ("main", "main")


def test_a_damaged_table_gives_no_branch_and_no_error(shop):
    shop.git("pack-refs")
    (table,) = (shop.root / ".git" / "reftable").glob("*.ref")
    whole = table.read_bytes()
    for size in range(len(whole)):
        for damaged in (whole[:size], whole[:size] + b"\xff" + whole[size + 1 :]):
            table.write_bytes(damaged)
            assert cloned_from(locate(str(shop.root))) == ""
    table.unlink()
    assert seen(shop.root) == ("", "")
