"""`dormouse index`: what it reads, what it leaves, and how it keeps up."""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from codebase import Graph, indexed, write
from harness import ask, files_holding, run, workspace

from dormouse.model.code import Address
from dormouse.sleep import sequence
from dormouse.store.code_files import CodeFiles

CART = """\
class Cart:
    def total(self):
        net = sum(line.price for line in self.lines)
        return round(net * 1.2, 2)

    def clear(self):
        self.lines = []
        self.coupon = None
"""
GROSS = "def gross(net):\n    rate = rate_today()\n    return net * (1 + rate)\n"
TOKEN = "ghp_" + "R8nK2vQ7xW4mZ9tB6yL3cJ5hF1dS0aP8eG2u"


def with_code(call):
    with workspace() as space:
        return call(space.store.code, space.project)


def went(path, name=""):
    found = with_code(lambda code, project: code.moves.after(project, Address(path, name)))
    return [f"{each.path}#{each.name}".removesuffix("#") for each in found]


def test_a_second_run_reads_only_what_changed_and_keeps_ids(repo):
    before = indexed(repo.root, {"cart.py": CART, "tax.py": GROSS, "old.py": "x = 1"})
    assert "Nothing has changed" in run("index").output
    write(repo.root, {"cart.py": "import tax\n\n" + CART, "tax.py": GROSS, "old.py": None})
    assert "Read 1 file and removed 1 file" in run("index").output
    after = Graph(repo.root)
    assert after.symbols("cart.py") == ["Class Cart 3-10", "Method Cart.total 4-6", "Method Cart.clear 8-10"]
    assert [before.entities[id].name for id in before.entities.keys() - after.entities.keys()] == ["old.py"]


@pytest.mark.parametrize(
    "name", ["total", "Cart.total", "shop.cart.Cart.total", "Cart::total", "shop/cart.py#total", "TOTAL", "total()"]
)
def test_a_symbol_is_found_however_it_is_named(repo, name):
    indexed(repo.root, {"shop/cart.py": CART, "sums.py": "def subtotal(): ..."})
    assert [each.name for each in with_code(lambda code, project: code.named(project, name))] == ["Cart.total"]


def test_known_names_are_exact_and_of_this_project_only(repo, tmp_path):
    indexed(repo.root, {"shop/cart.py": CART, "app.yml": "redis:\n  port: 1\n"})
    indexed(tmp_path / "other", {"tax.py": GROSS})
    names = ["Cart", "cart", "cart.py", "art.py", "gross", "redis", "redis.port", "%", "\ud800", ""]
    assert with_code(lambda code, project: code.known(project, names)) == {"Cart", "cart.py", "redis.port"}


def test_imports_are_resolved_again_when_their_targets_come_go_or_change(repo):
    app = {"app.ts": 'import "./tax"; import "~/cart"', "lib/cart.ts": "", "A.java": "package p; class A { B b; }"}
    assert indexed(repo.root, app | {"C.java": "package p; class C {}"}).links("depends") == []
    assert indexed(repo.root, {"tax/index.ts": ""}).links("depends") == ["app.ts > tax/index.ts"]
    assert indexed(repo.root, {"tax.ts": "", "tsconfig.json": "{"}).links("depends") == ["app.ts > tax.ts"]
    assert indexed(repo.root, {"tax.ts": None}).links("depends") == ["app.ts > tax/index.ts"]
    aliases = '{"compilerOptions": {"paths": {"~/*": ["./lib/*"]}}}'
    assert "app.ts > lib/cart.ts" in indexed(repo.root, {"tsconfig.json": aliases}).links("depends")
    assert "A.java > C.java" in indexed(repo.root, {"C.java": "package p; class B {}"}).links("depends")


@pytest.mark.parametrize("seed", range(12))
def test_ignore_rules_mean_what_they_mean_to_git(repo, seed):
    dice = random.Random(seed)
    folders = ["", "src/", "src/build/", "build/", "build/src/", "a b/"]
    names = ["a.py", "b.log", "src.log", "#c", "keep.log"]
    globs = [
        "*",
        "*/",
        "*.log",
        "keep.log",
        "build",
        "build/",
        "/build",
        "src",
        "/src/*",
        "src/**",
        "**/src/*.py",
        "[ab].*",
        "\\#c",
        "?.py",
        "src/build",
    ]
    write(repo.root, {folder + name: "" for folder in folders for name in names})
    for file in (".git/info/exclude", ".gitignore", "src/.gitignore"):
        write(repo.root, {file: "".join(f"{dice.choice(['', '!'])}{glob} \n" for glob in dice.sample(globs, 4))})
    assert indexed(repo.root).files == sorted(repo.git("ls-files", "-oz", "--exclude-standard").split("\0")[:-1])


def test_ignore_rules_hold_outside_git_however_they_were_saved(tmp_path):
    files = dict.fromkeys(["a.py", "out/b.py", "lib/c.gen.py", "lib/d.gen.py"], "")
    rules = {".gitignore": "out/\r\n*.gen.py\r\n!\r\n".encode("utf-16"), "lib/.gitignore": "\ufeff!d.gen.py"}
    assert indexed(tmp_path / "plain", files | rules).files == [".gitignore", "a.py", "lib/.gitignore", "lib/d.gen.py"]


def test_no_value_or_secret_reaches_the_store(repo, home, monkeypatch):
    monkeypatch.setenv("DORMOUSE_EXCLUDE", "private/")
    files = {
        "app.yaml": "database:\n  password: correct-horse\n",
        "Dockerfile": "FROM python\nENV PASSWORD=correct-horse\n",
        "users.json": f'{{"{TOKEN}": {{"name": "ada"}}, "size": 1}}',
        "app.js": f'import "https://ada:{TOKEN}@example.com/lib.js"',
        f"{TOKEN}.txt": "",
        "secrets.yaml": "hidden_key: 1\n",
        "private/plan.py": "def hidden_plan(): ...",
    }
    graph = indexed(repo.root, files)
    assert graph.files == ["Dockerfile", "app.js", "app.yaml", "users.json"]
    assert graph.symbols("app.yaml") == ["Config database 1-2", "Config database.password 2-2"]
    assert graph.symbols("users.json") == ["Config size 1-1"]
    assert not [text for text in ("correct-horse", TOKEN, "hidden_") if files_holding(home, text)]


def test_what_is_not_the_projects_own_source_is_skipped(repo, tmp_path):
    write(tmp_path, {"outside/far.py": GROSS})
    (repo.root / "link.py").symlink_to(tmp_path / "outside/far.py")
    (repo.root / "far").symlink_to(tmp_path / "outside")
    (repo.root / "loop").symlink_to(repo.root)
    os.mkfifo(repo.root / "pipe.py")
    os.mkfifo(repo.root / ".gitignore")
    repo.git("worktree", "add", "trees/fix")
    others = dict.fromkeys(["node_modules/a/a.js", "env/pyvenv.cfg", "env/b.py", "trees/fix/c.py"], "")
    unfit = {"blob.py": b"\0\1", "a.min.js": "", "bundle.js": "var a=1;" * 300, "huge.py": GROSS * 20_000}
    assert indexed(repo.root, others | unfit | {"tax.py": GROSS}).files == ["tax.py"]
    assert ask("index")["skipped"] == {"binary": 1, "minified": 2, "huge": 1}


def test_broken_code_odd_names_and_deep_nesting_are_survived(repo):
    odd = dict.fromkeys(["a b#'%.py", "line\nbreak.py", "税.py", "-rf.py", os.fsdecode(b"caf\xe9.py")], GROSS)
    deep = {
        "deep.json": '{"a":\n' * 20 + "1" + "}" * 20,
        "deep.yaml": "".join(" " * level + "a:\n" for level in range(125)),  # Past the guard, and safe without it.
        "d/" * 30 + "tax.py": GROSS,
    }
    graph = indexed(repo.root, odd | deep | {"broken.py": GROSS + "\nif x ==:\n    ?\n\n" + CART})
    assert graph.symbols("broken.py")[:2] == ["Function gross 1-3", "Class Cart 8-15"]
    assert sum(each.name == "gross" for each in graph.entities.values()) == 7
    assert (len(graph.symbols("deep.json")), graph.symbols("deep.yaml")) == (4, [])


def test_a_run_that_is_cut_short_is_finished_by_the_next(repo, monkeypatch):
    indexed(repo.root, {"cart.py": "import levy\n", "tax.py": GROSS})
    write(repo.root, {"tax.py": None, "levy.py": GROSS})
    with monkeypatch.context() as patch:
        patch.setattr(CodeFiles, "delete", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        run("index", status=1)
    graph = indexed(repo.root)
    assert (graph.files, graph.links("depends")) == (["cart.py", "levy.py"], ["cart.py > levy.py"])
    assert went("tax.py") == ["levy.py"]


def test_moves_and_renames_are_followed_along_their_chain(repo):
    indexed(repo.root, {"cart.py": CART, "tax.py": GROSS + "\nRATE = 0.2\n"})
    write(repo.root, {"cart.py": None, "shop/basket.py": CART.replace("1.2", "1.25")})
    assert "cart.py is now shop/basket.py" in run("index").output
    indexed(repo.root, {"shop/basket.py": CART.replace("Cart", "Basket")})
    indexed(repo.root, {"tax.py": "RATE = 0.2\n", "money.py": GROSS.replace("gross", "with_tax")})
    assert went("cart.py", "Cart.total") == ["shop/basket.py#Cart.total", "shop/basket.py#Basket.total"]
    assert (went("tax.py", "gross"), went("tax.py")) == (["money.py#with_tax"], [])


def test_a_deletion_beside_an_unrelated_addition_is_no_move(repo):
    indexed(repo.root, {"cart.py": CART, "a/__init__.py": "", "hooks.py": "def on_start():\n    pass\n"})
    write(repo.root, {"cart.py": None, "a/__init__.py": None, "hooks.py": ""})
    write(repo.root, {"tax.py": GROSS, "b/__init__.py": "", "jobs.py": "def nightly():\n    pass\n"})
    assert ask("index")["moved"] == []


def test_worktrees_share_one_index_which_shows_the_one_last_indexed(repo, tmp_path):
    repo.commit({"cart.py": CART, "tax.py": GROSS})
    repo.git("worktree", "add", tmp_path / "fix")
    indexed(repo.root)
    write(tmp_path / "fix", {"tax.py": None, "levy.py": GROSS})
    assert ask("index", cwd=tmp_path / "fix")["read"] == 1
    assert Graph(repo.root).files == ["cart.py", "levy.py"]
    assert indexed(repo.root).files == ["cart.py", "tax.py"]
    assert (went("tax.py"), went("levy.py")) == (["levy.py"], ["tax.py"])


def test_sleep_indexes_the_checkout_that_a_session_worked_in(repo, tmp_path):
    write(repo.root, {"tax.py": GROSS})
    with repo.session() as session:
        session.prompt("Where is tax worked out?")
    run("consolidate", "--dry-run")
    assert Graph(repo.root).files == []
    with workspace(tmp_path) as space:
        sequence.do_chores(space)
    assert Graph(repo.root).symbols("tax.py") == ["Function gross 1-3"]


@pytest.mark.parametrize("reason", ["switched off", "no project"])
def test_sleep_leaves_alone_what_only_the_command_indexes(repo, monkeypatch, reason):
    write(repo.root, {"tax.py": GROSS, "cart.py": CART})
    if reason == "switched off":
        monkeypatch.setenv("DORMOUSE_INDEX_CODE", "off")
    else:
        shutil.rmtree(repo.root / ".git")
    run("consolidate")
    assert Graph(repo.root).files == []
    assert indexed(repo.root).files == ["cart.py", "tax.py"]


def test_a_home_folder_is_never_indexed():
    write(Path.home(), {"tax.py": GROSS, ".git/HEAD": "ref: refs/heads/main"})
    run("consolidate", cwd=Path.home())
    assert "whole home folder" in run("index", cwd=Path.home(), status=1).output
    assert Graph(Path.home()).files == []


def test_a_file_that_kills_the_parser_stops_only_one_run(repo, tmp_path):
    write(tmp_path, {"grammars/tree_sitter_bicep.py": "import os\nos._exit(139)\n"})
    write(repo.root, {"main.bicep": "param size int\n", "tax.py": GROSS})
    env = os.environ | {"PYTHONPATH": str(tmp_path / "grammars")}
    runs = [subprocess.run([sys.executable, "-m", "dormouse", name], env=env) for name in ("index", "consolidate")]
    assert [done.returncode for done in runs] == [139, 0]
    graph = Graph(repo.root)
    assert (graph.symbols("main.bicep"), graph.symbols("tax.py")) == ([], ["Function gross 1-3"])


def test_a_file_is_not_blamed_for_a_run_that_was_killed_while_it_was_read(repo, tmp_path):
    write(tmp_path, {"grammars/tree_sitter_python.py": "import os\nos._exit(137)\n"})
    write(repo.root, {"tax.py": GROSS})
    env = os.environ | {"PYTHONPATH": str(tmp_path / "grammars")}
    assert subprocess.run([sys.executable, "-m", "dormouse", "index"], env=env).returncode == 137
    assert indexed(repo.root).symbols("tax.py") == ["Function gross 1-3"]
