"""The real text from which the corpus is made: this repository's examples, and names from the standard library."""

import json
import re
import sysconfig
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
TUNING_STORIES = ("ledger", "trails", "clinic", "sensor", "fleet", "claims")
LASTING = ("rule", "fact", "pick", "cause", "where")
JOINTS = ("and", "but", "so", "because", "when", "in", "on", "for", "with", "from", "to", "after", "that", "is")
# A word in such a place is taken for a noun, which another noun can replace.
NOUN = re.compile(r"\b(?:[Tt]he|[Aa]n?|[Ee]very|[Ee]ach|[Oo]ur|its|their) ([a-z]{3,})\b")
_SURE_NOUN = re.compile(r"\b(?:[Tt]he|[Ee]very|[Ee]ach|[Oo]ur) (?:[a-z]+ )?([a-z]{3,}) (?:is|are|was|has|of|for|in)\b")
_QUESTION = re.compile(r"(?i)(?:wh|how|is |are |do|did|can |should|would)[^.]*\b(?:the|an?) ")


@dataclass(frozen=True)
class Material:
    sentences: dict[str, list[str]]  # By use: user, assistant, lasting and question.
    outputs: list[str]  # What commands printed.
    commands: list[str]
    nouns: list[str]  # The commonest first, then the words of the standard library's names.
    names: list[str]
    errors: list[str]


@cache
def material() -> Material:
    sentences: dict[str, list[str]] = defaultdict(list)
    for role, label, sentence in _labelled():
        sentences[role].append(sentence)
        if label in LASTING and len(sentence.split()) >= 8:
            sentences["lasting"].append(sentence)
        if label == "ask" and _QUESTION.match(sentence):
            sentences["question"].append(sentence)
    facts = crowd_lines("memories-*.txt")
    sentences["assistant"] += facts
    sentences["lasting"] += facts
    sentences["user"] += crowd_lines("*related.txt")
    steps = [step for step in _story_steps() if "run" in step and "{{" not in json.dumps(step)]
    names, errors = _standard_library()
    nouns = Counter(_SURE_NOUN.findall(" ".join(sentences["user"] + sentences["assistant"])))
    parts = Counter(part.lower() for name in names for part in re.findall(r"[A-Z]?[a-z]{3,}", name))
    words = dict.fromkeys(word for counts in (nouns, parts) for word, _ in counts.most_common())
    return Material(
        sentences=dict(sentences),
        outputs=sorted({text for step in steps for key in ("out", "err") if (text := step.get(key))}),
        commands=sorted({step["run"] for step in steps}),
        nouns=[word for word in words if word not in (*JOINTS, "are", "was", "has", "the", "one")],
        names=names,
        errors=errors,
    )


def crowd_lines(pattern: str) -> list[str]:
    return [line.partition(" | ")[0] for line in _lines(f"benchmarks/crowd/{pattern}")]


def _lines(pattern: str) -> Iterator[str]:
    for path in sorted(REPOSITORY.glob(pattern)):
        yield from filter(str.strip, path.read_text("utf-8").splitlines())


def _labelled() -> Iterator[tuple[str, str, str]]:
    """The role, label and text of each sentence that the classifiers are trained on."""
    for folder in ("user", "agent", "sessions"):
        for line in _lines(f"training/{folder}/*.txt"):
            role = "user" if line.startswith(("first:", "later:")) else "assistant"
            _, *pieces = re.split(r" \[([a-z]+)\] ", line)
            yield from ((role, label, text) for label, text in zip(pieces[::2], pieces[1::2], strict=True))


def _story_steps() -> Iterator[dict[str, str]]:
    for name in TUNING_STORIES:
        yield from map(json.loads, _lines(f"benchmarks/stories/{name}.jsonl"))


def _standard_library() -> tuple[list[str], list[str]]:
    """The names that it defines, and the errors that it raises."""
    root = Path(sysconfig.get_path("stdlib"))
    paths = sorted(path for path in [*root.glob("*.py"), *root.glob("*/*.py")] if not _is_foreign(path))
    source = "\n".join(path.read_text("utf-8", "replace") for path in paths)
    names = re.findall(r"(?:def|class) _*([A-Za-z]\w{3,30}[a-z])[(:]", source)
    errors = re.findall(r"""raise (\w+Error)\(f?["']([^"'\n]{12,90})["']""", source)
    return sorted(set(names)), sorted({f"{kind}: {message.strip()}" for kind, message in errors})


def _is_foreign(path: Path) -> bool:
    """These differ between installs of one Python."""
    return path.parent.name in ("test", "site-packages", "dist-packages", "idlelib", "tkinter", "turtledemo")
