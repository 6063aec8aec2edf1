"""A topic's file in a memory folder: front matter, and statements that can be changed one by one.

Whatever is not changed stays as it was written, to the byte.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import yaml
from markdown_it import MarkdownIt

from dormouse.language.sentences import leans_back
from dormouse.language.words import shorten

_FRONT = re.compile(r"\A\s*---[ \t]*\n((?:[ \t]*\n)*[\w\"'#][^\n]*\n(?:[^\n]*\n)*?)??---[ \t]*(?:\n|\Z)")
_FIELD = re.compile(r"(?m)^([\w-]+)[ \t]*:[ \t]*(.*)$")
_DESCRIPTION = re.compile(r"(?im)^description[ \t]*:.*\n(?:[ \t]+.*\n)*")
_MARKER = re.compile(r"\s*(?:[-*+]|\d{1,9}[.)])\s+")
_ELABORATES = re.compile(r"\W{0,2}(?:why|how to apply|reason|because|context|example)\b[^:\n]{0,12}:", re.IGNORECASE)
_LONGEST_FRONT = 8000
_LONGEST_DESCRIPTION = 140
_CODE_LINES = 3


@dataclass(frozen=True, slots=True)
class Statement:
    text: str  # With the words that lead its list, as in "Never commit:".
    first: int  # Its lines in the body.
    end: int
    heading: str = ""
    marker: str = ""  # Its bullet.


@dataclass(frozen=True, slots=True)
class Topic:
    front: str  # As written, with its fences.
    body: str
    statements: tuple[Statement, ...]

    @classmethod
    def of(cls, text: str) -> "Topic":
        found = _FRONT.match(text[:_LONGEST_FRONT])
        front = found[0] if found and _FIELD.search(found[0]) else ""
        return cls(front, text[len(front) :], tuple(_statements(text[len(front) :])))

    @classmethod
    def new(cls, name: str, type: str) -> "Topic":
        return cls(f"---\n{_yaml(name=name, description='', type=type)}---\n", "\n", ())

    @property
    def text(self) -> str:
        return self.front + self.body

    @property
    def fields(self) -> dict[str, str]:
        return _fields(self.front)

    @property
    def summary(self) -> str:
        return shorten("; ".join(each.text.rstrip(".") for each in self.statements[:8]), _LONGEST_DESCRIPTION)

    @property
    def is_bare(self) -> bool:
        """Nothing is left but headings, and words that led a list."""
        return all(
            line.startswith("#") or line.rstrip().endswith(":") for line in self.body.split("\n") if line.strip()
        )

    def changed(self, texts: Mapping[Statement, str | None], added: Sequence[str] = ()) -> "Topic":
        """None removes a statement. The description follows, unless it is the writer's own and nothing was taken."""
        lines = self.body.split("\n")
        for statement in sorted(texts, key=lambda each: -each.first):
            text, end = texts[statement], statement.end
            is_apart = not "".join(lines[statement.first - 1 : statement.first]).strip()
            end += text is None and is_apart and end < len(lines) - 1 and not lines[end].strip()
            lines[statement.first : end] = [] if text is None else [(statement.marker or "- ") + one_line(text)]
        body = "\n".join(lines)
        if added:
            last = body.rstrip().rpartition("\n")[2]
            body = body.rstrip() + ("\n" if last.startswith("- ") or not last else "\n\n")
            body += "".join(f"- {one_line(text)}\n" for text in added)
        new = Topic.of(self.front + body)
        if texts or self.fields.get("description", "") in ("", self.summary):
            front = _DESCRIPTION.sub(lambda _: _yaml(description=new.summary), self.front, 1)
            return replace(new, front=front)
        return new


def one_line(text: str) -> str:
    return " ".join(text.split())


def _fields(front: str) -> dict[str, str]:
    """People write front matter that is not valid YAML, as with a colon in a description."""
    inner = front.strip().strip("-")
    try:
        found = yaml.load(inner, yaml.BaseLoader)  # Every value is text, and nothing is constructed.
    except (yaml.YAMLError, RecursionError):
        found = None
    pairs = found.items() if isinstance(found, dict) else _FIELD.findall(inner)
    return {str(name).lower(): one_line(value) for name, value in pairs if isinstance(value, str)}


def _yaml(**fields: str) -> str:
    return str(yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=10_000))


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt().enable("table").disable("inline")


def _statements(body: str) -> list[Statement]:
    """An item with all under it, a paragraph with those that elaborate it and a short command after it, or a row."""
    found: list[Statement] = []
    heading, lead, lines = "", "", body.split("\n")
    for sort, first, end in _blocks(body):
        while end > first + 1 and not lines[end - 1].strip():
            end -= 1
        raw = "\n".join(lines[first:end])
        marker = match[0] if sort == "list_item" and (match := _MARKER.match(raw)) else ""
        words = _words(sort, raw[len(marker) :])
        follows = bool(found) and not "".join(lines[found[-1].end : first]).strip()
        if sort == "heading":
            heading, lead = one_line(raw.strip("#=- \n")), ""
        elif sort == "paragraph" and words.rstrip("*").endswith(":"):
            lead = words
        elif words and follows and not marker and (sort == "fence" or _ELABORATES.match(words) or leans_back(words)):
            found[-1] = replace(found[-1], text=f"{found[-1].text} {words}", end=end)
        elif any(map(str.isalnum, words)) and (lead or sort != "fence"):
            is_led = sort in ("list_item", "fence")
            found.append(Statement(f"{lead * is_led} {words}".strip(), first, end, heading, marker.lstrip("\n")))
            lead *= sort == "list_item"
    return found


def _blocks(body: str) -> Iterator[tuple[str, int, int]]:
    tokens: list[Any] = _parser().parse(body)
    in_head = False
    for token in tokens:
        sort = token.type.removesuffix("_open")
        in_head = (in_head or sort == "thead") and sort != "tbody"
        is_outer = token.level == {"list_item": 1, "tr": 2}.get(sort, 0)
        is_wanted = sort in ("heading", "paragraph", "blockquote", "fence", "list_item") or (
            sort == "tr" and not in_head
        )
        if token.map and is_outer and is_wanted:
            yield sort, token.map[0], token.map[1]


def _words(sort: str, raw: str) -> str:
    if sort == "fence":
        code = [
            line.strip() for line in raw.split("\n")[1:] if line.strip() and not line.strip().startswith(("```", "~~~"))
        ]
        return "; ".join(f"`{line}`" for line in code) if len(code) <= _CODE_LINES else ""
    if sort == "tr":
        return ": ".join(filter(None, map(one_line, raw.split("|"))))
    return one_line(re.sub(r"(?m)^\s*>+", "", raw) if sort == "blockquote" else raw)
