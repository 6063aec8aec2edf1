"""Instruction files, which users write for hosts, and the memory folders that Claude Code writes for itself."""

import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from dormouse.files import front_matter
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
_HOSTS_FOLDERS = (".claude", ".codex", ".cursor", ".gemini", ".github")
_GLOB = re.compile(r"(?:\{[^{}]*\}|[^,])+")
_EVERYTHING = frozenset({"**", "**/*", "**/**", "**/*.*"})
_INCLUDE = re.compile(r"(?<![^\s(\[])@((?:\\ |[^\s)\]])+)")
_CWD = re.compile(r'"cwd":\s*"((?:[^"\\]|\\\\)*)"')


@dataclass(frozen=True, slots=True)
class InstructionScope:
    """When a file applies."""

    body: str  # With empty lines in place of its front matter.
    front: str
    description: str
    paths: tuple[str, ...]  # Globs, from the project's root. With none, it is for all.
    is_on_request: bool  # It applies when its description suits the task, or when the user names it.


def agent_of(path: Path) -> str:
    """The host that a file is for, or an empty text if it is no such file."""
    name, folders = path.name.lower(), "/".join(("", *path.parent.parts, "")).lower()
    if name.endswith(".mdc") or (name.endswith(".md") and "/.cursor/rules/" in folders):
        return "cursor"
    if name.endswith(".md") and ("/.claude/rules/" in folders or is_agents_own(path)):
        return "claude-code"
    return "copilot" if name.endswith(".instructions.md") else _AGENTS.get(name, "")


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
    return folder_of(kept_in.name) if re.match(r"([A-Za-z]-)?-", kept_in.name) else ""


def folder_of_rules(source: str) -> str:
    """The folder of the project that a file at this path is confined to. Empty if that is all of it."""
    folders = source.split("/")[:-1]
    if source.startswith(("~", "/")) or re.match(r"\w:", source):
        return ""
    own = next((at for at, name in enumerate(folders) if name in _HOSTS_FOLDERS), None)
    return "/".join(folders[:own]) if own is not None or source.rpartition("/")[2].lower() in _AGENTS else ""


def scope_of(source: str, text: str) -> InstructionScope:
    """Cursor applies a rule always, to its `globs`, when its description suits the task, or only when it is named.

    Copilot applies a `.instructions.md` file to its `applyTo`, or else as Cursor does. All others apply always, or to
    their `paths`.
    """
    front, rest = front_matter.split(text)
    fields, name = front_matter.fields(front), source.lower()
    is_always = fields.get("alwaysapply", "").lower().startswith("true")
    is_optional = name.endswith((".mdc", ".instructions.md")) or ".cursor/rules/" in name or "alwaysapply" in fields
    given = [] if is_always else [glob for key in ("globs", "paths", "applyto") for glob in _globs(fields.get(key, ""))]
    if is_optional:  # To these hosts, a bare name matches in any folder.
        given = [glob if "/" in glob else re.sub(r"^(!?)", r"\1**/", glob) for glob in given]
    paths = [] if set(given) & _EVERYTHING and not any(glob.startswith("!") for glob in given) else given
    if folder := folder_of_rules(source):
        paths = [_within(folder, glob) for glob in paths] or [f"{folder}/**"]
    is_on_request = is_optional and not (is_always or given)
    body = "\n" * front.count("\n") + rest
    return InstructionScope(body, front, fields.get("description", ""), tuple(paths), is_on_request)


def includes(words: str) -> list[str]:
    """The paths after an `@`, outside code."""
    return [path.rstrip(".,;:!?") for path in _INCLUDE.findall(re.sub(r"`[^`]*`", "", words))]


def _globs(value: str) -> list[str]:
    value = re.sub(r"\s#[^,]*", "", value).strip()
    listed = _GLOB.findall(value[1:-1] if value.startswith("[") and value.endswith("]") else value)
    globs = (re.sub(r"^(!?)\.?/", r"\1", each.strip(" \t\"'")) for each in listed)
    return [glob for glob in globs if glob not in ("", "null", "~")]


def _within(folder: str, glob: str) -> str:
    return (
        glob if glob.lstrip("!").startswith(f"{folder}/") else re.sub(r"^!?", lambda sign: f"{sign[0]}{folder}/", glob)
    )
