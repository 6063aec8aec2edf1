"""Files whose contents are never captured."""

import os

from dormouse.lean.caches import lru_cache
from dormouse.lean.hints import Callable, Iterable, Sequence
from dormouse.lean.memo import by_word

DEFAULT_EXCLUDES: tuple[str, ...] = (
    ".env",
    ".env.*",
    "*.env",
    ".envrc",
    ".dev.vars",
    "*.pem",
    "*.key",
    "*.p8",
    "*.p12",
    "*.pfx",
    "*.ppk",
    "*.jks",
    "*.keystore",
    "*.kdbx",
    "id_rsa*",
    "id_dsa*",
    "id_ecdsa*",
    "id_ed25519*",
    ".netrc",
    "_netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".my.cnf",
    ".htpasswd",
    ".git-credentials",
    ".vault-token",
    ".credentials.json",
    "credentials.json",
    "secrets.json",
    "secrets.toml",
    "secrets.yaml",
    "secrets.yml",
    "*.tfstate",
    "*.tfstate.backup",
    ".ssh/*",
    ".gnupg/*",
    ".aws/credentials",
    ".cargo/credentials*",
    ".codex/auth.json",
    ".config/gh/hosts.yml",
    ".config/gcloud/*",
    ".docker/config.json",
    ".kube/config",
    "!.env*.example",
    "!.env*.sample",
    "!.env*.template",
    "!.env*.dist",
    "!example.env",
    "!sample.env",
    "!id_*.pub",
)

_SHELL_BREAKS = str.maketrans(dict.fromkeys("<>|&;()=,`\"'@{}:", " "))
# Expressions that people search for, and that look like files to `*.env` and `*.key`.
_EXPRESSIONS = frozenset({"process.env", "import.meta.env", "deno.env", "bun.env", "os.env", "c.env", "ctx.env"})
_OWNERS = ("self.", "this.", "e.", "event.", "item.", "props.")


def is_excluded(path: str, patterns: Sequence[str]) -> bool:
    """Whether the last of these gitignore-like patterns to match the path excludes it."""
    return _judge(tuple(patterns))(_plain(path))


def may_hold_excluded(folder: str, names: Iterable[str], patterns: Sequence[str]) -> bool:
    """False if none of these names in this folder can be excluded, which is far quicker to tell for all at once."""
    words = "/".join((_plain(folder), *names)).lower()
    return any(rule.literal in words for rule in _rules(tuple(patterns)))


def names_excluded(command: str, patterns: Sequence[str], folder: str = "") -> bool:
    """Whether a shell command, run in `folder`, names an excluded path."""
    excluded, words = _judge(tuple(patterns)), _possible_paths(command)
    inside = {f"{folder}/{word}" for word in words if folder and not word.startswith(("/", "~"))}
    return any(map(excluded, map(_plain, words | inside)))


def _possible_paths(command: str) -> set[str]:
    command = command.replace("${HOME}", "~").replace("$HOME", "~")
    words = set(command.translate(_SHELL_BREAKS).split())
    words |= {word.replace("\0", " ") for word in command.replace("\\ ", "\0").split() if "\0" in word or ":" in word}
    words |= {quoted for quote in "\"'" for quoted in command.split(quote)[1::2] if "/" in quoted or "\\" in quoted}
    return {word.rstrip("*") for word in words if not _is_expression(word)}


def _is_expression(word: str) -> bool:
    if word.startswith(_OWNERS) and "/" not in word:
        return True
    return word.replace("\\", "").strip("^$.*").lower() in _EXPRESSIONS or word.startswith("\\.")


class _Rule:
    def __init__(self, pattern: str) -> None:
        self.excludes = not pattern.startswith("!")
        self.globs = _segments(pattern.removeprefix("!"))
        self.literal = max(_literals(self.globs), key=len, default="")

    def matches(self, path: str) -> bool:
        """Whether the globs match a run of segments. The run may end early, at a folder that holds the path."""
        segments = path.split("/") if path else []
        starts = set(range(len(segments)))
        for glob in self.globs:
            if glob == "**":
                starts = set(range(min(starts, default=len(segments) + 1), len(segments) + 1))
            else:
                starts = {start + 1 for start in starts if start < len(segments) and _fits(segments[start], glob)}
        return bool(starts)


@lru_cache(maxsize=16)
def _rules(patterns: tuple[str, ...]) -> list[_Rule]:
    return [rule for pattern in reversed(patterns) if (rule := _Rule(pattern.strip())).globs]


@lru_cache(maxsize=16)
def _judge(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """Whether a plain path is excluded. The last rule is the strongest."""
    rules = _rules(patterns)

    def excluded(path: str) -> bool:
        return next((rule.excludes for rule in rules if rule.literal in path and rule.matches(path)), False)

    return by_word(excluded)


def _plain(path: str) -> str:
    return "/".join(_segments(path)) if "/" in path or "\\" in path or path in ("~", ".", "..") else path.lower()


def _segments(path: str) -> list[str]:
    """A path's names in lower case. A leading slash is dropped: the project's root is not known here."""
    path = path.replace("\\", "/")
    if path == "~" or path.startswith("~/"):
        path = os.path.expanduser("~").replace("\\", "/") + path[1:]
    segments: list[str] = []
    for name in path.lower().split("/"):
        if name == ".." and segments:
            segments.pop()
        elif name not in ("", ".", ".."):
            segments.append(name)
    return segments


def _literals(globs: list[str]) -> list[str]:
    return [part for glob in globs for part in glob.partition("[")[0].replace("?", "*").split("*")]


def _fits(name: str, glob: str) -> bool:
    if not any(wildcard in glob for wildcard in "*?["):
        return name == glob
    if "?" not in glob and "[" not in glob and glob.count("*") == 1:
        start, _, end = glob.partition("*")
        return name.startswith(start) and name[len(start) :].endswith(end)
    from fnmatch import fnmatchcase  # It imports `re`, so it waits for a path that holds the rule's literal.

    return name == glob or fnmatchcase(name, glob)
