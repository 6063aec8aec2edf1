"""Many hooks at once, while other work goes on."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from faults.scale import EVENTS, SENDERS, assert_whole
from fixtures.sources import said, write
from harness import run, spawn
from processes import column, command, hook, logged_faults, prompt


def send(number):
    session = f"s{number % SENDERS}-{number // 1000}"
    if number % 5:
        return hook(command(f"echo mark {number}", session=session, tool_use_id=f"call-{number}"))
    return hook(prompt(f"echo mark {number}", session=session, prompt_id=f"turn-{number}"))


def test_no_event_is_lost_or_stored_twice_while_sleep_import_search_and_backup_run(repo, tmp_path, monkeypatch):
    monkeypatch.delenv("DORMOUSE_WORKER")
    is_over = threading.Event()

    def chat(turn):
        lines = (said(f"Imported line {n} of {turn}.", f"old-{turn}") for n in range(200))
        return "import", write(tmp_path / f"{turn}.jsonl", *lines)

    def repeat(arguments):
        turn = 0
        while not (turn and is_over.is_set()):
            done = spawn(*arguments(turn := turn + 1), timeout=1800)
            assert done.returncode == 0, done.stderr
        return turn

    others = (chat, lambda _: ["consolidate"], lambda _: ["search", "mark"], lambda _: ["backup", tmp_path / "b.db"])
    with ThreadPoolExecutor(len(others)) as beside, ThreadPoolExecutor(SENDERS) as senders:
        turns = [beside.submit(repeat, other) for other in others]
        try:
            list(senders.map(send, range(EVENTS)))
        finally:
            is_over.set()
    run("worker", "stop")
    run("status")

    stored = Counter(column("SELECT iif(target = '', text, target) FROM events WHERE text || target LIKE 'echo mark%'"))
    assert [n for n in range(EVENTS) if stored[f"echo mark {n}"] != 1] == []
    imported, *_ = [each.result() for each in turns]
    assert column("SELECT count(*) FROM events WHERE text LIKE 'Imported line%'") == [200 * imported]
    assert logged_faults() == []
    assert_whole()


@pytest.mark.parametrize("worker", ["on", "off"])
def test_hooks_go_on_while_a_backup_is_restored(repo, home, monkeypatch, worker):
    """What they record before the swap is in the store that was put aside, and the rest in the new one."""
    monkeypatch.setenv("DORMOUSE_WORKER", worker)
    run("backup")
    with ThreadPoolExecutor(3) as senders:
        sent = [senders.submit(send, number) for number in range(60)]
        sent[15].result()
        assert spawn("restore", "--yes").returncode == 0
        [each.result() for each in sent]
    send(60)
    run("worker", "stop")
    run("status")
    assert_whole()

    marks = "SELECT text || target FROM events WHERE text || target LIKE 'echo mark%'"
    after = column(marks)
    run("restore", "--yes", *home.glob("backups/store-before-restore-*"))
    assert "echo mark 60" in after
    assert {*after, *column(marks)} == {f"echo mark {number}" for number in range(61)}
