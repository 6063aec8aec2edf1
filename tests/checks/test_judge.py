"""Each form of check fires on what it names, and on nothing that only looks like it."""

import json
import os
import subprocess
import sys
import time

import pytest

from dormouse.checks.actions import recorded_action
from dormouse.checks.check import parse
from dormouse.checks.circumstances import Circumstances
from dormouse.checks.judge import breaches
from dormouse.git.places import locate
from dormouse.hosts.tools import tool_events
from dormouse.settings.home import Home

TRAILER = "Fix it\n\nCo-authored-by: Bot <bot@example.com>"
# Each check, the lines that break it, and the lines that do not. The branch is main.
LINES = {
    "command:git push --force": (
        ["git -C . push -uf", "git push origin +work", "cd . && sudo bash -lc 'git push --force'", '"git" push -f'],
        ["git push --force-with-lease", "git push -f --dry-run", "echo git push -f", "git commit -m 'git push -f'"],
    ),
    "command:git push -f": (["git push --force"], ["git push --follow-tags"]),
    "command:--no-verify": (["git commit -anm x", "git push --no-verify"], ["git commit -m -n", "git commit -mnew"]),
    "command:rm -rf": (["rm -fR logs", "rm --force --recursive a", "pwsh -Command rm -r -f a"], ["rm -f a"]),
    "command:npm install -g": (["npm i --global x", "npm add -g x"], ["npm install x", "pnpm add -g x"]),
    "command:npm run dev": (["npm run dev -- --port 1"], ["npm run build", "npm install dev"]),
    "command:pip install": (["pip3 install x", "python3 -m pip install x"], ["uv pip install x"]),
    "command:sudo": (["sudo ls", "env A=1 sudo -u a bash -c 'ls'"], ["ls sudo", "env ls sudo"]),
    "command:sudo rm": (["sudo rm a"], ["sudo ls", "rm a"]),
    "command:git stash": (["git stash", "git stash pop"], ["git stash list"]),
    "command:pytest; unless:uv run": (["pytest -q", "uv run ruff && pytest"], ["uv run pytest"]),
    "command:npm; in:web/": (["cd web && npm i"], ["npm i", "(cd web && ls); npm i", "cd web; cd -; npm i"]),
    "command:git commit; on:main": (
        ["git commit -am x", "git checkout -- a && git commit", "git switch -c a; git switch main; git commit"],
        ["git checkout -b work && git commit", "git -C /elsewhere commit", "cd $TMP && git commit", "git log"],
    ),
    "command:git push; to:main": (
        ["git push", "git push -u origin HEAD", "git push origin a:refs/heads/main", "git push --all"],
        ["git push origin work", "git push origin main:work", "git push --tags", "git switch -c a && git push"],
    ),
    "message:Co-Authored-By": (
        [
            f"git commit -m '{TRAILER}'",
            f"git commit -m \"$(cat <<'EOF'\n{TRAILER}\nIt's done.\nEOF\n)\"",
            f"git add . && git commit -F - <<EOF\n{TRAILER}\nEOF",
            f"cat > /tmp/m <<EOF\n{TRAILER}\nEOF\ngit commit -F /tmp/m",
            "git commit -m x --trailer Co-authored-by=Bot",
        ],
        ["git commit -m x && git log --grep Co-Authored-By", f"echo '{TRAILER}' > a; git commit -m x"],
    ),
    "path:src/gen/": (
        ["bash -c 'echo x > src/gen/a'", "cd src && sed -i s/a/b/ gen/a", "rm -rf src", "ls && cat a >src/gen/b"],
        ["cat src/gen/a > b", "(cd src/gen && ls); touch a", "rm /tmp/src/gen/a", "cp src/gen/a ."],
    ),
    "read:.env": (
        ["cat .env", "grep -i key web/.env", "source .env", "wc < .env", "cp .env /tmp/a", "cat .env*"],
        ["cat .env.example", "grep .env .gitignore", "ls -l .env", "cp .env.example .env", "grep -A 2 .env a"],
    ),
    "stage:dist/": (["git add -f dist", "cd dist && git add a.js"], ["git add src", "git rm --cached dist/a"]),
    "call:console.log": (
        ["cat > a.ts <<'EOF'\nconsole.log(1)\nEOF", "echo 'console.log(1)' | tee -a a.js"],
        ["node -e 'console.log(1)'", "echo 'console.log(1)' > /tmp/a.js", "echo 'console.log(1)' > a.md"],
    ),
}
# Each check, and the files that break it and that do not.
FILES = {
    "call:console.log": (
        ["a.ts console.log(1)", "a.js console\n  .log(1)", "a.tsx `${console?.log(1)}`", "a.js window.console.log(1)"],
        ["a.ts // console.log(1)", "a.ts 'console.log(1)'", "a.tsx <p>console.log(1)</p>", "a.js myconsole.log(1)"],
    ),
    "call:console.*": (["a.js console.warn(1)"], ["a.js f(console.warn)"]),
    "call:print": (
        ["a.py print(1)"],
        ["a.py pprint(1)", "a.py o.print(1)", "a.py def print(x): ...", "a.py 'print()'"],
    ),
    "call:unwrap": (["a.rs fn f() { a.unwrap(); }"], ["a.rs fn f() { a.unwrap_or(1); }", "a.rs fn unwrap() {}"]),
    "call:println": (["a.rs fn f() { println!(); }", "A.java class A { void f() { System.out.println(); } }"], []),
    "call:fmt.Println": (["a.go package a\nfunc f() { fmt.Println() }"], ["a.go package a\n// fmt.Println()"]),
    "call:Console.WriteLine": (["a.cs Console.WriteLine(1);"], ['a.cs var a = "Console.WriteLine(1)";']),
    "import:lodash": (
        ["a.ts import a from 'lodash/fp'", "a.js require('lodash')", "a.js export * from 'lodash'"],
        ["a.ts import a from 'not-lodash'", "a.js f('lodash')", "a.ts import lodash from './lodash'"],
    ),
    "import:os.path": (
        ["a.py import sys, os.path", "a.py from os import path", "a.py from os.path import join"],
        ["a.py import os", "a.py from .os import path", "a.py from sys import path"],
    ),
    "import:anyhow": (["a.rs use anyhow::{Result};"], ["a.rs use crate::anyhow;"]),
    "import:github.com/pkg/errors": (['a.go package a\nimport "github.com/pkg/errors"'], ['a.go import "errors"']),
    "type:any": (
        ["a.ts let a: any", "a.ts f(a as any)", "a.ts let a: Map<string, any[]>", "a.go package a\nvar a any"],
        ["a.ts Promise.any(a)", "a.ts let any = 'any' // any", "a.py any(a)", "a.ts expect.any(A)"],
    ),
    "type:Any": (["a.py def f() -> dict[str, t.Any]: ..."], ["a.py from typing import Any"]),
    "code:export default": (["a.ts export  default 1"], ["a.ts // export default"]),
    "comment:@ts-ignore": (["a.ts // @ts-ignore\nf()"], ["a.ts f('@ts-ignore')"]),
    "comment:*": (["a.py a = 1  # One.", "a.rs /// One."], ["a.py #!/bin/python\na = '#'", "a.js f('http://a')"]),
    "text:—; in:*.md": (["a.md a — b"], ["a.md a - b", "a.py '—'"]),
    "call:print; except:tests": (["src/a.py print()"], ["src/test_a.py print()", "tests/a.py print()"]),
}


def write(path, text="x"):
    return "Write", {"file_path": path, "content": text}


def edit(path, old, new, **more):
    return "Edit", {"file_path": path, "old_string": old, "new_string": new, **more}


@pytest.mark.parametrize("check", LINES)
def test_shell_lines(judged, check):
    broken, fine = LINES[check]
    assert [line for line in broken + fine if judged(check, line)] == broken


@pytest.mark.parametrize("check", FILES)
def test_new_files(judged, check):
    broken, fine = FILES[check]
    assert [file for file in broken + fine if judged(check, write(*file.split(" ", 1)))] == broken


def test_old_code_does_not_count_and_the_file_says_what_a_fragment_is(repo, judged):
    (repo.root / "a.ts").write_bytes(b"\xef\xbb\xbfconsole.log(1)\r\n/* one\r\n */\r\none()\r\nlast()\r\n")
    check = "call:console.log"

    assert not judged(check, edit("a.ts", "console.log(1)", "console.log(2)"))
    assert not judged(check, write("a.ts", "first()\nconsole.log(1)\n"))
    assert not judged(check, edit("a.ts", "one", "console.log(2)"))
    assert judged(check, edit("a.ts", "one", "console.log", replace_all=True))
    (breach,) = judged(check, edit("a.ts", "one()\nlast()", "one()\nconsole.log(2)"))
    assert (breach.path, breach.evidence) == ("a.ts", "console.log(2)")


PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n one = 1\n+print(one)\n*** End Patch\n"
SWAP = {"old_string": "one = 1", "new_string": "print(1)"}


@pytest.mark.parametrize(
    "call",
    [
        ("MultiEdit", {"file_path": "a.py", "edits": [{"old_string": "two", "new_string": "one"}, SWAP]}),
        ("replace", {"file_path": "a.py", **SWAP}),
        ("StrReplace", {"path": "a.py", **SWAP}),
        ("edit", json.dumps({"path": "a.py", "old_str": "one = 1", "new_str": "print(1)"})),
        ("multi_replace_string_in_file", {"replacements": [{"filePath": "a.py", "newString": "print(1)"}]}),
        ("mcp__files__edit_file", {"path": "a.py", "edits": [{"oldText": "one = 1", "newText": "print(1)"}]}),
        ("create", {"path": "a.py", "file_text": "print(1)"}),
        ("Write", {"path": "a.py", "contents": "print(1)"}),
        ("apply_patch", PATCH),
        ("apply_patch", {"command": PATCH}),
        ("apply_patch", {"patchText": PATCH.replace("@@", "*** Move to: b.py\n@@")}),
        ("shell", {"command": ["bash", "-lc", f"apply_patch <<'EOF'\n{PATCH}EOF"]}),
        ("shell", {"command": ["apply_patch", PATCH]}),
        ("mcp__desk__start_process", {"command": "echo 'print(1)' >> a.py"}),
    ],
)
def test_every_hosts_way_to_change_a_file(repo, judged, call):
    (repo.root / "a.py").write_text("one = 1\ntwo = 2\n")
    assert judged("call:print", call)
    assert judged("path:a.py", call)
    assert not judged("read:a.py", call)


def test_a_notebooks_cell_is_python(repo, judged):
    (repo.root / "a.ipynb").write_text(json.dumps({"cells": [{"id": "c", "source": ["print(1)\n"]}]}))
    given = {"notebook_path": "a.ipynb", "cell_id": "c", "new_source": "print(2)"}

    assert not judged("call:print", ("NotebookEdit", given))
    assert judged("call:print", ("NotebookEdit", given | {"edit_mode": "insert"}))


def test_tools_that_read_and_tools_that_say_where_they_run(judged):
    assert judged("read:.env", ("view", {"path": ".env"}))
    assert judged("read:.env", ("Grep", {"pattern": "KEY", "path": ".env"}))
    assert not judged("path:.env", ("Read", {"file_path": ".env"}))
    assert judged("path:gen/", ("exec_command", {"cmd": "touch a", "workdir": "gen"}))
    assert judged("path:gen/", "touch a", cwd="gen")


def test_only_a_committed_migration_is_kept_from_change(repo, judged):
    repo.commit({"migrations/1.sql": "a"})
    (repo.root / "migrations/2.sql").write_text("a")
    repo.git("add", "-A")

    assert [n for n in "123" if judged("committed:migrations/", write(f"migrations/{n}.sql"))] == ["1"]


def test_a_worktree_has_its_own_branch(repo, judged, tmp_path):
    repo.commit({})
    repo.git("worktree", "add", "-b", "work", tmp_path / "tree")

    assert not judged("command:git commit; on:main", f"git -C {tmp_path}/tree commit")
    assert judged("command:git commit; on:wo*", f"cd {tmp_path}/tree && git commit")


def test_a_step_is_owed_after_the_last_edit(judged):
    check, code, commit = "run:npm run lint; before:commit", write("a.ts"), "git commit -m x"

    assert judged(check, code, commit)[0].path == "a.ts"
    assert judged(check, code, "npm run lint", code, commit)
    assert judged(check, code, f"{commit} && npm run lint")
    assert judged(check, code, "echo npm run lint", commit)
    assert not judged(check, code, "npm run lint 2>&1 | tee lint.log", write("README.md"), commit)
    assert not judged(check, code, f"npm run lint && {commit}")
    assert not judged(check, code, commit, write("README.md"), commit)
    assert not judged(check, code, "git push")
    assert not judged(check, commit)


def test_any_tool_for_the_job_pays_for_it(judged):
    paid = ["uv run pytest -q", "go test ./...", "pnpm test:unit", "make check", "./scripts/test.sh"]
    unpaid = ["cat tests/a.py", "ruff check tests", "git add test", "npm install x@latest", "test -f a"]

    assert [
        line for line in paid + unpaid if judged("run:tests", write("a.py"), line, "git commit", "git push")
    ] == unpaid


def test_a_file_must_change_with_others(judged):
    check = "update:CHANGELOG.md; after:src/"

    assert judged(check, write("src/a.ts"), "gh pr create")
    assert not judged(check, write("CHANGELOG.md"), write("src/a.ts"), "git commit")
    assert not judged(check, write("docs/a.ts"), "git commit")


def test_a_past_edit_is_judged_in_the_file_as_it_is_now(repo):
    (repo.root / "a.ts").write_text("/*\nconsole.log(1)\n*/\nconsole.log(2)\n")
    around = Circumstances(locate(str(repo.root)), at=time.time())

    def is_broken(new):
        (event,) = tool_events(*edit("a.ts", "old", new), "", at=0)
        return bool(breaches([parse("call:console.log")], recorded_action(event, str(repo.root)), around))

    assert [is_broken(f"console.log({n})") for n in (1, 2, 3)] == [False, True, True]


@pytest.mark.posix
def test_files_that_would_harm_the_parser_are_passed_over(repo, judged, home):
    deep = "".join(f"{' ' * n}if a:\n" for n in range(600)) + " " * 600 + "print(1)\n"
    os.mkfifo(repo.root / "pipe.py")

    for text in (deep, "print(1)\n" * 200_000, "print(1)\0"):
        assert not judged("call:print", write("a.py", text), home=Home.default())
    assert judged("call:print", write("pipe.py", "print('\ud800')"), home=Home.default())
    assert not list((home / "parsing").iterdir())


@pytest.mark.parametrize("given", [None, [], "{", {"command": 1}, {"file_path": "\0", "edits": [1], "content": 2}])
def test_odd_input_breaks_nothing(judged, given):
    assert not any(judged("path:a", (tool, given)) for tool in ("Bash", "Edit", "apply_patch", "Read"))


def test_an_edit_far_from_any_check_loads_no_parser():
    program = (
        "import sys; from dormouse.checks import actions, check, circumstances as c, judge;"
        "action = actions.action_of('Write', {'file_path': 'a.py', 'content': 'a = 1'});"
        "checks = map(check.parse, ['command:npm', 'call:print', 'path:gen/', 'run:tests']);"
        "judge.breaches(checks, action, c.Circumstances(c.Place('/p', '/p'))); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "dormouse.checks.judge" in loaded
    assert not {"tree_sitter", "dataclasses", "subprocess", "typing"} & set(loaded)
