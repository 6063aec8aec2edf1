"""Seeded coding sessions in the plain chat format, with questions, prompts and memories about them.

    python -m benchmarks.suite.corpus events 100000 > chat.jsonl
    python -m benchmarks.suite.corpus questions 200 [--size 100000]
    python -m benchmarks.suite.corpus prompts 200
    python -m benchmarks.suite.corpus memories 10000

Each stream is endless, and the same for one seed and one Python, so a smaller corpus is the start of a larger one.
"""

import argparse
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count, islice
from random import Random

from .material import material
from .writer import Writer, topic, zipf

START = datetime(2023, 1, 2, 9, tzinfo=UTC)
SESSION_GAP = timedelta(minutes=45)  # A million events then span two years.
EVENTS_A_SESSION = 42  # The mean.
OPENINGS = (
    "Why did we change the {0} {1} in",
    "What went wrong with the {0} when the {1} called",
    "How did we fix the {0} {1} error in",
    "What did we decide about the {0} and the {1} for",
    "Where is the {0} handled, and does the {1} still use",
    "When did the {0} {1} start failing in",
)
Message = dict[str, str]


@dataclass(frozen=True)
class Session:
    name: str
    start: datetime
    length: int
    writer: Writer


def session(number: int, seed: int = 0) -> Session:
    """A few topics come back all the time, and new ones never stop."""
    chance = Random(f"session {seed} {number}")
    writer = Writer(chance, topic(zipf(chance, 30)))
    start = START + SESSION_GAP * (number + chance.random())
    return Session(f"session-{seed}-{number}", start, 2 + writer.count(29), writer)


def messages(of: Session) -> Iterator[Message]:
    chance, time, role = of.writer.chance, of.start, "user"
    for place in range(of.length):
        stamp = time.isoformat(timespec="seconds")
        yield {"session": of.name, "id": str(place), "time": stamp, "role": role, "text": _turn(of.writer, role)}
        time += timedelta(seconds=of.writer.count(20))
        role = "assistant" if role != "assistant" else chance.choice(("user", "user", "tool"))


def events(seed: int = 0) -> Iterator[Message]:
    for number in count():
        yield from messages(session(number, seed))


def questions(size: int, seed: int = 0) -> Iterator[str]:
    """Distinct questions of 8 to 20 words about the first `size` events. One in five names a date."""
    chance = Random(f"questions {seed} {size}")
    asked = (session(chance.randrange(1 + size // EVENTS_A_SESSION), seed) for _ in count())
    texts = (_question(Writer(chance, about.writer.topic), about.start) for about in asked)
    return _distinct(text for text in texts if 8 <= len(text.split()) <= 20)


def prompts(seed: int = 0) -> Iterator[str]:
    """Distinct things that a user might say next, from one word to several paragraphs."""
    return _distinct(_turn(writer, "user") for writer in _writers(f"prompts {seed}"))


def memories(seed: int = 0) -> Iterator[str]:
    """Distinct claims of one sentence. Each names something in the project."""
    return _distinct(map(_claim, _writers(f"memories {seed}")))


def _writers(seed: str) -> Iterator[Writer]:
    chance = Random(seed)
    return (Writer(chance, topic(zipf(chance, 30))) for _ in count())


def _turn(writer: Writer, role: str) -> str:
    if role == "tool":
        return f"$ {writer.command()}\n{writer.output()}"
    text = " ".join(writer.sentence(role) for _ in range(writer.count(1.4 if role == "user" else 2.2)))
    roll = writer.chance.random()
    if roll < 0.04:
        return f"{text}\n{writer.error() if role == 'user' else writer.code()}"
    if roll < 0.2:
        return f"{text} ({writer.chance.choice((writer.path, writer.path, writer.name, writer.hash))()})"
    return text


def _question(writer: Writer, day: datetime) -> str:
    chance = writer.chance
    if chance.random() < 0.6:
        text = writer.reworded(chance.choice(material().sentences["question"])).rstrip("?.")
        text += f" for the {writer.noun()} {writer.noun()}" if chance.random() < 0.5 else ""
    else:
        subject = chance.choice((writer.name(), writer.name(), writer.path(), f"the {writer.noun()}"))
        text = f"{chance.choice(OPENINGS).format(writer.noun(), writer.noun())} {subject}"
    if chance.random() < 0.25:
        text += chance.choice((f" in {day:%B %Y}", f" on {day.day} {day:%B %Y}", f" on {day:%Y-%m-%d}"))
    return f"{text}?"


def _claim(writer: Writer) -> str:
    text = writer.sentence("lasting")
    places = (f"In {writer.path()}", f"For `{writer.name()}`", f"About the {writer.noun()} {writer.noun()}")
    return f"{writer.chance.choice(places)}: {text}"


def _distinct(texts: Iterable[str]) -> Iterator[str]:
    seen = set()
    for text in texts:
        if text not in seen:
            seen.add(text)
            yield text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("events", "questions", "prompts", "memories"))
    parser.add_argument("count", type=int)
    parser.add_argument("--size", type=int, default=10_000, help="how many events the questions are about")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    streams: dict[str, Iterator[str]] = {
        "events": map(json.dumps, events(options.seed)),
        "questions": questions(options.size, options.seed),
        "prompts": (" ".join(prompt.split()) for prompt in prompts(options.seed)),
        "memories": memories(options.seed),
    }
    for line in islice(streams[options.what], options.count):
        print(line)


if __name__ == "__main__":
    main()
