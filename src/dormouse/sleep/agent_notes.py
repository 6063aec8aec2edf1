"""The line in which an agent that was asked puts what the user has just taught."""

from collections.abc import Iterator

from dormouse.librarian.verifying import names_only_what_was_seen
from dormouse.model.journal import NOTED
from dormouse.model.memory import Kind
from dormouse.sleep.drafting import Claim
from dormouse.sleep.outline import Turn


def noted(turn: Turn, asked: set[str]) -> Iterator[Claim]:
    if turn.prompt is None or turn.prompt.id not in asked:
        return
    for answer in turn.answers:
        for line in answer.text.splitlines():
            if line.startswith(NOTED) and names_only_what_was_seen(note := line[len(NOTED) :].strip(), [turn.prompt]):
                yield Claim(Kind.RULE, note, (turn.prompt, answer), 0.9, "noted by the agent")
