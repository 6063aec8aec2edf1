"""What sleep keeps of the agent's own work: fixes, findings, episodes and procedures."""

import pytest
from harness import ask, learned, run

pytestmark = pytest.mark.both_engines

NO_TABLE = "sqlite3.OperationalError: no such table: customers"
CAUSE = (
    "The root cause was that the cart total was rounded before tax was added. "
    "I fixed it by rounding once, after tax, in cart.py."
)


both_modes = pytest.mark.usefixtures("either_mode")


def texts(kind=None):
    return [memory["text"] for memory in learned() if kind in (None, memory["kind"])]


def run_commands(repo, *commands):
    """A command that comes with an output fails with it."""
    with repo.session() as session:
        session.prompt("Run the test suite for the billing service.")
        for command, *error in commands:
            session.bash(command, *error, status=len(error))
        session.say("Done.")


@both_modes
def test_a_commit_message_teaches_its_decision_and_routine_commits_nothing(repo):
    repo.commit({"a.py": "a = 1\n"}, "Fix typo in the README")
    reasoned = "We chose Redis instead of Memcached because sessions must survive a restart."
    repo.commit({"b.py": "b = 1\n"}, f"Store sessions in Redis\n\n{reasoned}")
    repo.commit({"c.py": "c = 1\n"}, "Bump version to 1.2.0")
    run("import", "--git")

    [memory] = learned()
    assert (memory["kind"], memory["origin"]) == ("decision", "commit")
    assert reasoned in memory["text"]


@both_modes
@pytest.mark.parametrize(
    "cause",
    [CAUSE, "The root cause is that `round_total` in cart.py rounds before tax. The fix is to round after tax."],
    ids=["in words", "naming code"],
)
def test_a_root_cause_is_kept_with_its_fix(repo, cause):
    repo.commit({"cart.py": "total = round(net) + tax\n"})
    with repo.session() as session:
        session.prompt("Find out why the cart total is off by one cent, and fix it.")
        session.read("cart.py")
        session.edit("cart.py", "round(net) + tax", "round(net + tax)")
        session.say(cause)

    [memory] = learned()
    assert (memory["kind"], memory["origin"], memory["text"]) == ("discovery", "agent", cause)


@both_modes
@pytest.mark.parametrize(("threshold", "kept"), [(500, 1), (50_000, 0)])
def test_a_location_is_kept_only_after_a_costly_search(repo, monkeypatch, threshold, kept):
    monkeypatch.setenv("DORMOUSE_COSTLY_SEARCH_TOKENS", str(threshold))
    repo.commit({"lib/net/gate.py": "def throttle():\n    pass\n"})
    with repo.session() as session:
        session.prompt("Where is the rate limiting implemented?")
        for word in ("ratelimit", "limiter", "quota", "throttle"):
            session.bash(f"grep -rn {word} .", "docs/notes.md:1: nothing of use here\n" * 20)
        session.read("lib/net/gate.py")
        session.say("The rate limiting is implemented in `lib/net/gate.py`.")

    assert ["lib/net/gate.py" in text for text in texts("location")] == [True] * kept


def test_a_location_found_at_the_first_look_is_not_kept(repo):
    repo.commit({"limits.py": "def throttle():\n    pass\n"})
    with repo.session() as session:
        session.prompt("Where is the rate limiting implemented?")
        session.read("limits.py")
        session.say("The rate limiting is implemented in `limits.py`.")
    assert texts() == []


@both_modes
def test_the_variant_of_a_command_that_worked_is_kept(repo):
    run_commands(repo, ["pytest tests", "ModuleNotFoundError: No module named 'billing'"], ["uv run pytest tests"])
    [fix] = texts("fix")
    assert "`pytest tests`" in fix
    assert "`uv run pytest tests`" in fix


@both_modes
def test_the_step_that_a_command_needed_first_is_kept(repo):
    run_commands(repo, ["pytest", NO_TABLE], ["make migrate"], ["pytest"])
    [fix] = texts("fix")
    assert "no such table" in fix
    assert "`make migrate`" in fix


@pytest.mark.parametrize(
    "commands",
    [
        pytest.param([["pytest", "ConnectionResetError: peer hung up"], ["pytest"]], id="a flaky retry"),
        pytest.param([["pytest", NO_TABLE], ["ls"], ["git status"], ["pytest"]], id="a retry after looking around"),
        pytest.param(
            [["git push", "error: pre-push hook rejected: eslint found problems"], ["git push --no-verify"]],
            id="a bypassed check",
        ),
        pytest.param([["pytest", NO_TABLE], ["make migrate"], ["pytest", NO_TABLE]], id="a failure that stayed"),
    ],
)
def test_no_fix_is_learned_from(repo, commands):
    run_commands(repo, *commands)
    assert texts("fix") == []


def test_a_command_that_passes_after_the_code_was_mended_is_no_fix(repo):
    repo.commit({"cart.py": "total = subtotl\n"})
    with repo.session() as session:
        session.prompt("Get the cart tests passing.")
        session.bash("pytest", "NameError: name 'subtotl' is not defined", status=1)
        session.edit("cart.py", "subtotl", "subtotal")
        session.bash("pytest -q", "3 passed")
    assert texts("fix") == []


def leave_work_open(repo):
    repo.commit({"export.py": "formats = []\n"})
    with repo.session() as session:
        session.prompt("Add CSV and Excel export to the reports page.")
        session.edit("export.py", "[]", "['csv']")
        session.say("CSV export is done. The Excel export is not implemented yet and still needs to be done.")
    run("consolidate")


@both_modes
def test_unfinished_work_is_told_until_a_session_takes_it_up(repo):
    leave_work_open(repo)
    [episode] = ask("list")
    assert episode["kind"] == "unfinished"

    with repo.session() as session:
        assert "Excel export is not implemented" in session.briefing
        session.prompt("Finish the Excel export on the reports page.")
        session.edit("export.py", "'csv'", "'csv', 'excel'")
        session.say("I added the Excel export, and all tests pass.")
    assert texts("unfinished") == []
    assert "not implemented" not in repo.session().briefing


def test_other_work_leaves_unfinished_work_open(repo):
    leave_work_open(repo)
    repo.commit({"login.py": "label = 'Login'\n"})
    with repo.session() as session:
        session.prompt("Rename the login button.")
        session.edit("login.py", "Login", "Sign in")
    assert len(texts("unfinished")) == 1


def test_a_session_has_one_episode_however_often_sleep_reads_it(repo):
    repo.commit({"header.py": "old\n", "footer.py": "old\n"})
    with repo.session() as session:
        for name in ("header", "footer"):
            session.prompt(f"Update the copyright notice in the {name}.")
            session.edit(f"{name}.py", "old", "new")
            session.say("Done.")
            run("consolidate")

    [episode] = ask("list", "--kind", "episode")
    assert "header.py" in episode["text"]
    assert "footer.py" in episode["text"]


@both_modes
def test_steps_that_three_sessions_repeat_become_a_procedure(repo):
    for version in range(3):
        assert texts("procedure") == []
        with repo.session() as session:
            session.prompt(f"Release version 1.{version} of the package.")
            for command in ("make changelog", "uv build", "twine upload dist/*"):
                session.bash(command, "ok")

    [procedure] = texts("procedure")
    assert procedure.index("make changelog") < procedure.index("uv build") < procedure.index("twine upload")


def test_files_that_keep_changing_together_become_one_fact(repo):
    repo.commit({"schema.py": "# end\n", "client.ts": "# end\n"})
    for field in ("email", "phone", "address", "country"):
        with repo.session() as session:
            session.prompt(f"Add the {field} field to the customer API.")
            for name in ("schema.py", "client.ts"):
                session.edit(name, "# end", f"{field}\n# end")

    [fact] = texts("fact")
    assert "schema.py" in fact
    assert "client.ts" in fact
