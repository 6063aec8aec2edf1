"""The instruction files that a host surely gives its model, so that no rule of theirs is told a second time."""

import os

from dormouse.lean import json
from dormouse.lean.caches import cached_property
from dormouse.lean.hints import Iterator
from dormouse.lean.records import frozen
from dormouse.model.ids import derive_id
from dormouse.model.journal import Place
from dormouse.model.memory import Memory, is_within
from dormouse.recall.statements import essence, statements
from dormouse.store import Store

_LARGEST = 32_000  # Bytes of a file that count. Codex reads no more of them all.
_INDEX_LINES, _INDEX_BYTES = 200, 25_000  # Of its `MEMORY.md`, that Claude Code reads.
_DEEPEST, _MOST_FILES = 4, 60
_MOVES_MEMORY = ('"autoMemoryEnabled":false', "autoMemoryDirectory", "DISABLE_AUTO_MEMORY")


@frozen
class _Habits:
    """What one host reads. Of the names that a `|` joins, it takes the first that is there."""

    in_folders: str  # In the root, and in each folder down to that in which the session began.
    at_root: str = ""
    home: str = ""
    at_home: str = ""
    transcripts: str = ""  # Their folder in its home, by which a home that was moved is found.
    rules: str = ""  # A folder of further files.
    includes: bool = False
    opt_outs: tuple[str, ...] = ()  # Settings with which it may read other files than these.


HABITS = {
    "claude-code": _Habits(
        "CLAUDE.md .claude/CLAUDE.md CLAUDE.local.md",
        "CLAUDE.md|.claude/CLAUDE.md|CLAUDE.local.md|AGENTS.md",
        ".claude",
        "CLAUDE.md",
        "projects",
        ".claude/rules",
        includes=True,
        opt_outs=("claudeMdExcludes",),
    ),
    "codex": _Habits("AGENTS.override.md|AGENTS.md", "", ".codex", "AGENTS.override.md|AGENTS.md", "sessions"),
    "copilot": _Habits(
        "",
        "AGENTS.md CLAUDE.md GEMINI.md .github/copilot-instructions.md",
        ".copilot",
        "copilot-instructions.md",
        "session-state",
    ),
    "cursor": _Habits("", "AGENTS.md .cursorrules", rules=".cursor/rules"),
    "gemini": _Habits("GEMINI.md", "", ".gemini", "GEMINI.md", "tmp", includes=True, opt_outs=('"fileName"',)),
    "opencode": _Habits("AGENTS.md", "AGENTS.md|CLAUDE.md", ".config/opencode", "AGENTS.md"),
    "vscode": _Habits(
        "",
        "AGENTS.md CLAUDE.md CLAUDE.local.md .claude/CLAUDE.md .github/copilot-instructions.md",
        ".copilot",
        "copilot-instructions.md",
    ),
}


class LoadedFiles:
    """One look at them, taken when it is first needed. Nothing is kept, so an edit counts at once."""

    def __init__(self, host: str, place: Place, began_in: str = "", transcript: str = "") -> None:
        self._host, self._place, self._began_in, self._transcript = host, place, began_in, transcript
        self._habits = HABITS[host]
        self._restated: dict[str, list[str]] | None = None

    def on_opening(self, path: str) -> "LoadedFiles":
        """Claude Code adds the files of the folders above one that it reads."""
        folder = path.rpartition("/")[0]
        is_deeper = self._host == "claude-code" and not os.path.isabs(path) and is_within(folder, self._began_in)
        return LoadedFiles(self._host, self._place, folder, self._transcript) if is_deeper else self

    def hold(self, words: str) -> bool:
        """For all of the project."""
        return essence(words) in self.statements.get("", ())

    def say(self, memory: Memory, store: Store, project: str) -> bool:
        """In its own words, or in others that sleep has found to say all that it does."""
        held = [found for folder, found in self.statements.items() if is_within(memory.folder, folder)]
        if not any(held):
            return False
        wordings = [memory.text, *[f"In `{memory.folder}/`: {memory.text}"] * bool(memory.folder)]
        if any(essence(wording) in found for wording in wordings for found in held):
            return True
        if self._restated is None:
            self._restated = json.loads(store.database.fact(restated_in(project)) or "{}")
        marks = self._restated.get(mark_of(memory.id + memory.text), [])
        return bool(marks) and any(mark_of(each) in marks for found in held for each in found)

    @cached_property
    def statements(self) -> dict[str, dict[str, str]]:
        """By the folder that they are for, and then by their essence."""
        found: dict[str, dict[str, str]] = {}
        names = names_of(self._place)
        for folder, text in self._texts():
            found.setdefault(folder, {}).update((essence(each), each) for each in statements(text, names))
        if any(found.values()) and any(word in self._settings for word in self._habits.opt_outs):
            return {}
        return found

    def _texts(self) -> Iterator[tuple[str, str]]:
        seen: set[str] = set()
        left = _LARGEST
        for folder, path in self._files():
            for text in self._read(path, seen, 0):
                yield folder, _start(text, left) if self._host == "codex" else text
                left -= len(text.encode())
        if self._host == "claude-code" and (index := self._memory_index()):
            yield "", index

    def _files(self) -> Iterator[tuple[str, str]]:
        habits, root = self._habits, self._place.root
        if self._place.is_elsewhere:
            return
        yield from (("", path) for path in _present(self._home, habits.at_home) if self._home)
        yield from (("", path) for path in _present(root, habits.at_root))
        parts = self._began_in.split("/") if self._began_in else []
        for folder in ("/".join(parts[:depth]) for depth in range(len(parts) + 1)):
            yield from ((folder, path) for path in _present(os.path.join(root, folder), habits.in_folders))
        if habits.rules:
            for rules in (os.path.join(root, habits.rules), *[os.path.join(self._home, "rules")] * bool(self._home)):
                yield from (("", path) for path in _standing_rules(rules, is_optional=self._host == "cursor"))

    def _read(self, path: str, seen: set[str], depth: int) -> Iterator[str]:
        """With the files that it includes outright. One outside its own tree needs the user's leave."""
        if (real := os.path.realpath(path)) in seen or len(seen) >= _MOST_FILES:
            return
        seen.add(real)
        yield (text := _text_of(real))
        if self._habits.includes and depth < _DEEPEST and "@" in text:
            tree = self._place.root if real.startswith(self._place.root + os.sep) else os.path.realpath(self._home)
            lines = (each.split() for each in statements(text, names_of(self._place)))
            for word in (word for words in lines if all(each[0] == "@" for each in words) for word in words):
                named = os.path.realpath(os.path.join(os.path.dirname(path), os.path.expanduser(word[1:])))
                if named.startswith(tree + os.sep) and named.endswith(".md"):
                    yield from self._read(named, seen, depth + 1)

    def _memory_index(self) -> str:
        """Of Claude Code's own notes, only the index is always read. An entry says what follows its link."""
        slug = "".join(each if each.isascii() and each.isalnum() else "-" for each in self._place.main)
        text = _text_of(os.path.join(self._home, "projects", slug, "memory", "MEMORY.md"))
        if not text or any(word in self._settings for word in _MOVES_MEMORY):
            return ""
        lines = _start(text, _INDEX_BYTES).split("\n")[:_INDEX_LINES]
        entries = (line.partition(".md)")[2].lstrip(" —–-:") if line.startswith("- [") else "" for line in lines)
        return "\n".join(f"- {entry}" if entry else line for line, entry in zip(lines, entries, strict=True))

    @cached_property
    def _home(self) -> str:
        moved, found, _ = self._transcript.rpartition(f"{os.sep}{self._habits.transcripts}{os.sep}")
        if found and self._habits.transcripts:
            return moved
        return self._habits.home and os.path.join(os.path.expanduser("~"), self._habits.home)

    @cached_property
    def _settings(self) -> str:
        folders = (self._home, os.path.join(self._place.root, self._habits.home))
        files = (os.path.join(folder, f"settings{kind}.json") for folder in folders for kind in ("", ".local"))
        return "".join("".join(map(_text_of, files)).split())


def restated_in(project: str) -> str:
    """The name of the store's fact that holds, for each rule's mark, the marks of the statements that say the same."""
    return f"restated:{project}"


def mark_of(text: str) -> str:
    return derive_id(text)[:12]


def names_of(place: Place) -> tuple[str, ...]:
    return (os.path.basename(place.root), os.path.basename(place.main), place.remote.rpartition("/")[2])


def _present(folder: str, names: str) -> Iterator[str]:
    for choice in names.split():
        paths = (os.path.join(folder, name) for name in choice.split("|"))
        if path := next(filter(os.path.isfile, paths), ""):
            yield path


def _standing_rules(folder: str, *, is_optional: bool) -> Iterator[str]:
    """Those whose front matter does not keep them for some paths or tasks."""
    for name in (
        sorted(os.listdir(folder))[:_MOST_FILES] if os.access(folder, os.R_OK) and os.path.isdir(folder) else ()
    ):
        text = _text_of(os.path.join(folder, name)) if name.endswith(".mdc" if is_optional else ".md") else ""
        front = "".join(text[3:].partition("\n---")[0].split()) if text.startswith("---") else ""
        if text and ("alwaysApply:true" in front if is_optional else "paths:" not in front):
            yield os.path.join(folder, name)


def _text_of(path: str) -> str:
    """Hosts read UTF-8 only. A pipe would never end."""
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, "rb") as file:
            text = file.read(_LARGEST + 4).decode("utf-8", "replace").removeprefix("\ufeff")
    except OSError:
        return ""
    return "" if "\0" in text else _start(text.replace("\r\n", "\n").replace("\r", "\n"), _LARGEST - text.count("\r"))


def _start(text: str, size: int) -> str:
    """Cut before a block, so that no statement loses its end."""
    data = text.encode()
    if len(data) <= size:
        return text
    kept = data[: max(size, 0)].decode("utf-8", "ignore")
    return kept[: max(kept.rfind("\n\n"), kept.rfind("\n- "), 0)]
