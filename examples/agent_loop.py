"""A plain agent loop: start a task, work with what is remembered, report what was learned, and rate the memories."""

from collections.abc import Callable

import dormouse

Model = Callable[[str], str]


def work(memory: dormouse.Client, model: Model, request: str) -> str:
    task = memory.start_task(request)
    notes = "".join(f"- {note.text}\n" for note in task.memories)
    answer = model(f"{memory.brief()}\nFrom earlier work:\n{notes}\nRequest: {request}")
    for line in answer.splitlines():
        if line.startswith("Learned: "):
            memory.report(line.removeprefix("Learned: "), task=task.id)
    memory.end_task(task.id, {note.id: 3 if note.text in answer else 1 for note in task.memories})
    return answer


def scripted_model(prompt: str) -> str:
    """Put a call to your own model here."""
    fact = "Refunds are written to the ledger by the billing worker."
    return f"I knew it already. {fact}" if fact in prompt else f"I searched for a while.\nLearned: {fact}"


if __name__ == "__main__":
    with dormouse.open() as memory:
        for _ in range(2):
            print(work(memory, scripted_model, "Where are refunds written to the ledger?"))
