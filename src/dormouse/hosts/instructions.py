"""Instruction files, which users write for hosts, and the memory folders that Claude Code writes for itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from dormouse.hosts.slugs import folder_of

_AGENTS = {
    "claude.md": "claude-code",
    "claude.local.md": "claude-code",
    "agents.md": "codex",
    "agents.override.md": "codex",
    "gemini.md": "gemini",
    "copilot-instructions.md": "copilot",
    ".cursorrules": "cursor",
}
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_SOMETIMES = re.compile(r"(?im)^(?:alwaysApply:\s*false|paths:)")
_DESCRIPTION = re.compile(r"(?im)^description:[ \t]*(.*)")
_POINTER = re.compile(r"@\S+|\[[^\]]*\]\([^)]*\.md\).*|<!--.*-->", re.DOTALL)
_CWD = re.compile(r'"cwd":\s*"((?:[^"\\]|\\\\)*)"')
_CODE_LINES = 3


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    heading: str
    is_standing: bool  # Its file applies always, and not only to some paths or tasks.


def agent_of(path: Path) -> str:
    """The host that a file is for, or an empty text if it is no such file."""
    name, folders = path.name.lower(), "/".join(("", *path.parent.parts, "")).lower()
    if name.endswith(".mdc") or (name.endswith(".md") and "/.cursor/rules/" in folders):
        return "cursor"
    if name.endswith(".md") and ("/.claude/rules/" in folders or is_agents_own(path)):
        return "claude-code"
    return _AGENTS.get(name, "")


def is_agents_own(path: Path) -> bool:
    is_indexed = path.parent.parent.parent.name == "projects" or path.with_name("MEMORY.md").is_file()
    return path.name == "MEMORY.md" or (
        path.parent.name == "memory" and is_indexed and path.name.lower() not in _AGENTS
    )


def project_of_memory(path: Path) -> str:
    """The transcripts beside a memory folder name its project. Failing those, their folder's own name does."""
    kept_in = path.parent.parent
    for transcript in kept_in.glob("*.jsonl"):
        with transcript.open(encoding="utf-8", errors="replace") as file:
            if found := next(filter(None, map(_CWD.search, islice(file, 50))), None):
                return found[1].replace("\\\\", "\\")
    return folder_of(kept_in.name) if kept_in.name.startswith("-") else ""


def statements(text: str, *, are_paragraphs_one: bool) -> list[Statement]:
    """One for each item, table row and paragraph. A file of Claude Code's with front matter is one memory."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    front = found[1] if (found := _FRONT_MATTER.match(text)) else ""
    about = described[1].strip("\"' ") if (described := _DESCRIPTION.search(front)) else ""
    said = [(heading or about, each) for heading, each in _blocks(text[found.end() if found else 0 :])]
    if are_paragraphs_one and front and said:
        said = [(about, " ".join(each for _, each in said))]
    return [Statement(each, heading, not _SOMETIMES.search(front)) for heading, each in said if len(each.split()) > 1]


def _blocks(text: str) -> Iterator[tuple[str, str]]:
    """Words that end in a colon, as in "Never commit:", lead each item or short command below them."""
    from markdown_it import MarkdownIt  # Every import asks this module about its files' names, and few need more.

    heading, row, leads, above = "", list[str](), list[str](), ""
    tokens = MarkdownIt().enable("table").parse(text)
    for before, token in zip(tokens[-1:] + tokens, tokens, strict=False):
        words = " ".join(token.content.split()).replace("**", "")
        if token.type.endswith("_list_open"):
            leads, above = [*leads, above], ""
        elif token.type.endswith("_list_close"):
            leads, above = leads[:-1], ""
        elif token.type == "fence" and 0 < len(lines := token.content.strip().splitlines()) <= _CODE_LINES:
            if lead := above or (heading and f"{heading}:"):
                yield heading, f"{lead} {'; '.join(f'`{line.strip()}`' for line in lines)}"
            above = ""
        elif token.type == "tr_close" and row:
            yield heading, ": ".join(filter(None, row))
            row = []
        elif token.type != "inline" or before.type == "th_open" or _POINTER.fullmatch(words):
            continue
        elif before.type == "heading_open":
            heading, above = words, ""
        elif before.type == "td_open":
            row.append(words)
        elif words.endswith(":"):
            above = words
        else:
            yield heading, " ".join(filter(None, (*leads, words)))
            above = ""
