"""Work that is handed to a new context: after a compaction, and in another host."""

import json

import pytest
from harness import Repository, run, spawn


@pytest.mark.parametrize(
    ("first", "later", "gone", "kept"),
    [
        (
            "Add retries, capped at 30s, with a 5s timeout.",
            ["actually make the cap 60s"],
            ["30s"],
            ["60s", "5s timeout"],
        ),
        ("Cap the backoff at 30s.", ["Actually make it 60s.", "no wait, 90s"], ["30s", "60s"], ["backoff", "90s"]),
        ("Store sessions in Redis.", ["On second thought, keep them in memory."], ["Redis"], ["sessions", "memory"]),
        ("Use jest for the new tests.", ["Let's switch to vitest."], ["jest"], ["vitest"]),
        ("Serve on port 8000 with 4 workers.", ["The port should be 9000."], ["8000"], ["9000", "4 workers"]),
        ("Refactor billing. Don't touch the tests.", ["Actually you can change the tests."], ["Don't"], ["can change"]),
        (
            "Add a price cache.",
            ["We decided to log every request.", "Scratch that."],
            ["log every", "Scratch"],
            ["cache"],
        ),
        ("Set a 5s read timeout.", ["Actually make the write timeout 10s.", "It actually took 45s."], [], ["5s read"]),
        ("Use port 8000 for the api.", ["And change the web port to 3000."], [], ["8000"]),
        ("Add 3 retries to the client.", ["Actually there are 2 clients, do both."], [], ["3 retries"]),
        ("Rename the flag to --fast.", ["no wait, call it --quick"], ["--fast"], ["--quick"]),
        ("Add a CSV exporter.", ["Actually, also add a JSON exporter."], [], ["CSV", "JSON"]),
        ("Use a modal for the login.", ["Use a drawer instead of a modal."], ["Use a modal"], ["drawer"]),
        ("Keep the queue in Celery.", ["Go with Huey instead of Celery."], ["in Celery"], ["Huey"]),
        ("Wait 30 seconds for a reply.", ["Wait 60s instead of 30 seconds."], ["Wait 30"], ["60s"]),
        ("Align the Price column.", ["Show a badge instead of the price."], [], ["the Price column"]),
        (
            "Explain how the old parser works.",
            ["Link to the spec rather than the old parser."],
            [],
            ["old parser works"],
        ),
        ("Fix the crash in form 4100.", ["Make form 4200 open in a tab instead of a popup."], [], ["form 4100"]),
        ("Drop the phone field from table 4100.", ["I only want 1 phone field."], [], ["table 4100"]),
        ("Add 3 retries to the client.", ["Actually make it 5."], ["3 retries"], ["make it 5"]),
        ("Add 3 retries to the client.", ["Raise the retries to 5."], ["3 retries"], ["to 5"]),
        ("Fix all 12 warnings.", ["switch to 731"], [], ["12 warnings"]),
        ("Send the mail with Postmark.", ["Use Mailgun instead."], ["Postmark"], ["Mailgun"]),
        ("Draw the chart with thin lines.", ["let's switch to the release branch"], [], ["thin lines"]),
        ("Use 4 workers for the pool.", ["Bump it to 8."], ["4 workers"], ["to 8"]),
        ("Use polling for updates.", ["Actually use websockets instead."], ["polling"], ["websockets"]),
        ("Sort the rows by date.", ["Sort by name instead of date."], ["rows by date"], ["by name"]),
        ("Let's tackle finding 7.", ["Let's tackle finding 9."], [], ["finding 7"]),
        ("Now review chapter 3.", ["Now review chapter 4."], [], ["chapter 3"]),
        ("Run the pool with 4 workers.", ["I want six workers."], ["4 workers"], ["six workers"]),
        ("Fix the typo in billing_api.", ["Actually switch to release-2."], [], ["in billing_api"]),
        ("Reword the banner in Settings.", ["Actually change it to Welcome."], [], ["in Settings"]),
        ("Name the module Ledger.", ["Actually change it to Journal."], ["Ledger"], ["Journal"]),
        ("Send the mail with Postmark.", ["Actually switch to Mailgun."], ["Postmark"], ["Mailgun"]),
    ],
)
def test_after_a_compaction_the_latest_word_wins(repo, first, later, gone, kept):
    session = repo.session()
    for prompt in (first, *later, "Now update the changelog."):
        session.prompt(prompt)
    told = session.context("SessionStart", source="compact")
    assert [words for words in gone if words in told] == []
    assert [words for words in kept if words not in told] == []


def test_a_task_that_was_planned_before_the_change_does_not_bring_the_old_value_back(repo):
    session = repo.session()
    session.prompt("Add retries with backoff capped at 30s.")
    session.tool("TodoWrite", {"todos": [{"content": "Cap the backoff at 30s", "status": "pending"}]}, {})
    session.prompt("actually make the cap 60s")
    told = session.context("SessionStart", source="compact")
    assert "Still open: Cap the backoff" in told
    assert "30s" not in told


def add_coupons(repo):
    repo.commit({"cart.py": "total = 1\n"})
    session = repo.session()
    session.prompt("Add coupon codes to the checkout.")
    session.edit("cart.py", "1", "2")
    session.say(
        "I added the coupon field.\n\n**Still to do**\n- Reject stacked coupons\n- Show the discount on receipts"
    )
    return session


@pytest.mark.parametrize("state", ["open", "ended", "slept"])
def test_another_host_continues_where_the_user_left_off_with_no_worker(repo, state):
    session = add_coupons(repo)
    if state != "open":
        session.end()
    if state == "slept":
        run("consolidate")
    call = {"session_id": "two", "cwd": str(repo.root), "hook_event_name": "UserPromptSubmit", "turn_id": "1"}
    reply = spawn("hook", "codex", stdin=json.dumps(call | {"prompt": "Continue where I left off"}).encode()).stdout
    told = json.loads(reply)["hookSpecificOutput"]["additionalContext"]
    expected = ("in claude-code on branch main", "Add coupon codes", "Still open: Reject stacked coupons", "cart.py")
    assert [part for part in expected if part not in told] == []


def test_it_is_asked_for_in_ordinary_words_and_other_prompts_get_nothing(repo, tmp_path):
    add_coupons(repo)
    for prompt in (
        "where were we?",
        "Claude ran out of credits, pick up where it stopped",
        "What was I working on yesterday?",
        "continue",
        "let's carry on with the coupons",
    ):
        assert "Reject stacked coupons" in repo.session().prompt(prompt), prompt
    for prompt in ("Where did we get to with the tax report?", "Add a Continue button.", "Where were we logging that?"):
        assert "coupon" not in repo.session().prompt(prompt), prompt
    assert Repository.create(tmp_path / "other" / "shop").session().prompt("where were we?") == ""


def test_in_the_middle_of_a_session_it_means_that_sessions_work(repo):
    add_coupons(repo)
    session = repo.session()
    session.prompt("Rename the login button.")
    session.bash("ls")
    assert session.prompt("continue where you left off") == ""


def test_work_keeps_its_goal_through_two_handovers(repo):
    add_coupons(repo)
    with repo.session() as session:
        session.prompt("Continue where I left off.")
        session.edit("cart.py", "2", "3")
        session.say("Stacked coupons are now rejected.")
    told = repo.session().prompt("Where were we?")
    assert "It began with: Add coupon codes" in told
    assert [line for line in told.splitlines() if "Still open" in line] == [
        "- Still open: Show the discount on receipts"
    ]
