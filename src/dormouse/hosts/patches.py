"""The patch format of OpenAI's models, which several hosts take as a tool."""

from dormouse.lean.records import frozen

_HEADS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


@frozen
class Edit:
    path: str
    is_new: bool
    added: str
    removed: str


def edits_in(patch: str) -> list[Edit]:
    """A move is an edit of both of its files."""
    files: list[tuple[str, list[str]]] = []
    for line in patch.splitlines():
        if line.startswith(_HEADS):
            files.append((line, []))
        elif files:
            files[-1][1].append(line)
    return [
        Edit(head.partition(": ")[2].strip(), head.startswith(_HEADS[0]), _side(lines, "+"), _side(lines, "-"))
        for head, lines in files
    ]


def _side(lines: list[str], sign: str) -> str:
    return "\n".join(line[1:] for line in lines if line.startswith(sign))
