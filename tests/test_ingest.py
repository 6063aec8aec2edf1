"""`dormouse ingest` reads notes, minutes and decision records, and keeps up with their files."""

from harness import ask

from dormouse.api.workspace import Workspace

MINUTES = """# Payments weekly, 4 March 2025

Attendees: Priya Raman, Tom Okafor

## Queues

Tom Okafor works at Northgate Bank. The settlement job uses RabbitMQ for its retries.

## Decisions

- Refunds are settled nightly, in one batch.
"""


def write(repo, name, text):
    path = repo.root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def passages(query):
    return [hit["text"] for hit in ask("search", query) if hit["type"] == "event"]


def memories():
    return sorted(memory["text"] for memory in ask("list"))


def named(name):
    with Workspace() as space:
        return space.store.entities.named(space.project, name)


def test_minutes_give_passages_people_and_a_decision(repo, either_mode):
    write(repo, "notes/payments.md", MINUTES)

    assert ask("ingest", "notes")["read"] == ["notes/payments.md"]

    assert "The settlement job uses RabbitMQ" in passages("rabbitmq retries")[0]
    assert memories() == ["Refunds are settled nightly, in one batch."]
    assert [(entity.name, entity.type) for entity in named("priya raman")] == [("Priya Raman", "Person")]
