"""What one file defines and imports. Nothing here reads a project's files or the store."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path

import tree_sitter
from tree_sitter import Node

from dormouse.code.fingerprints import blanked, fingerprint
from dormouse.code.languages import Language, language_of
from dormouse.code.text import as_utf8, why_skipped
from dormouse.model.code import CLASS, CONFIG, ENUM, FUNCTION, INTERFACE, METHOD, TYPES, Definition, Import, Outline

_ROLES = {type.lower(): type for type in (CLASS, INTERFACE, ENUM, FUNCTION, METHOD, CONFIG)}
_SCOPE, _EXTENSION, _OPAQUE = "scope", "extension", "opaque"
_ROLES |= {role: role for role in (_SCOPE, _EXTENSION, _OPAQUE)}
_LONGEST_NAME = 300  # A qualified name grows with its depth, so this bounds nesting too.


@dataclass(slots=True)
class _Mark:
    """A part of the source that a query marked."""

    role: str
    node: Node
    name: Node | None
    owner: Node | None


def outline(path: str, data: bytes) -> Outline | None:
    """None for a file in no known language, or a binary, minified or huge one. Broken code gives what can be read."""
    language, source = language_of(path), as_utf8(data)
    if language is None or why_skipped(path, source):
        return None
    grammar, query = _compiled(language)
    tree = tree_sitter.Parser(grammar).parse(source)
    marks: dict[tuple[int, int], _Mark] = {}
    imports: list[Import] = []
    others: dict[str, list[Node]] = defaultdict(list)
    for _, captured in tree_sitter.QueryCursor(query).matches(tree.root_node):
        if role := next((role for role in captured if role in _ROLES), None):
            node = captured[role][0]
            mark = _Mark(_ROLES[role], node, *(captured.get(part, [None])[0] for part in ("name", "owner")))
            marks.setdefault((node.start_byte, -node.end_byte), mark)
        elif "import" in captured:
            imports.append(
                Import(*(_text(source, captured[part][0]) for part in ("import", "member") if part in captured))
            )
        else:
            for role, nodes in captured.items():
                others[role] += nodes
    definitions = _definitions(source, [marks[span] for span in sorted(marks)], others)
    packages, uses = (tuple(sorted({_text(source, node) for node in others[role]})) for role in ("package", "use"))
    return Outline(tuple(definitions), tuple(dict.fromkeys(imports)), packages, uses)


@cache
def _compiled(language: Language) -> tuple[tree_sitter.Language, tree_sitter.Query]:
    module, _, function = language.grammar.partition(":")
    grammar = tree_sitter.Language(getattr(import_module(module), function or "language")())
    files = (Path(__file__).with_name("queries") / f"{name}.scm" for name in language.queries.split())
    return grammar, tree_sitter.Query(grammar, "\n".join(file.read_text("utf-8") for file in files))


def _definitions(source: bytes, marks: list[_Mark], others: dict[str, list[Node]]) -> Iterator[Definition]:
    comments = {node.end_byte: node.start_byte for node in others["comment"]}
    decorated = {node.children[-1].start_byte: node.start_byte for node in others["decorated"]}
    code = blanked(source, (node.byte_range for node in others["comment"] + others["docstring"]))
    around: list[tuple[int, str, str]] = [(len(source) + 1, "", "")]  # Each open scope's end, role and name.
    for mark in marks:
        start, end = mark.node.byte_range
        while around[-1][0] <= start:
            around.pop()
        _, outer, parent = around[-1]
        if mark.owner:
            parent = f"{parent}.{_text(source, mark.owner)}".lstrip(".")
        bare = _text(source, mark.name) if mark.name else ""
        name = f"{parent}.{bare}" if parent else bare
        if not mark.name or not bare or outer == _OPAQUE or len(name) > _LONGEST_NAME:
            around.append((end, _OPAQUE, ""))
            continue
        around.append((end, mark.role, name))
        if mark.role not in (_SCOPE, _EXTENSION):
            type = METHOD if mark.role == FUNCTION and outer in (*TYPES, _EXTENSION) else mark.role
            first, (left, right) = decorated.get(start, start), mark.name.byte_range
            body = fingerprint(code[first:left], code[left:right], code[right:end], is_type=type in TYPES)
            yield Definition(type, name, _lines(source, mark.node, comments), body, parent)


def _lines(source: bytes, node: Node, comments: dict[int, int]) -> tuple[int, int]:
    """A block that no bracket closes takes in the comments and blank lines after it. They are left out."""
    start, end = node.byte_range
    while end > start and (end in comments or source[end - 1] in b" \t\n"):
        end = min(comments.get(end, end), end - 1)
    first = node.start_point[0] + 1
    return first, first + source.count(b"\n", start, end)


def _text(source: bytes, node: Node) -> str:
    return source[node.start_byte : node.end_byte].decode("utf-8", "replace").strip("\"'` \n")
