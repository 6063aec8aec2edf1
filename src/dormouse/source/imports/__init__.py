"""Which of the project's files an import means. Each module here has a `resolve` for one family of languages."""

from collections.abc import Iterable
from importlib import import_module

from dormouse.model.code import Outline, SourceFile
from dormouse.source.imports.tree import Tree
from dormouse.source.languages import language_of

_MANIFESTS = (".json", "Cargo.toml", "go.mod")
_OF_THEIR_FOLDER = ("__init__", "index", "mod", "lib", "main")


def dependencies(tree: Tree, path: str, outline: Outline) -> set[str]:
    language = language_of(path)
    if language is None or not (outline.imports or outline.uses):
        return set()
    return set(import_module(f"{__name__}.{language.imports}").resolve(tree, path, outline)) - {path}


def affects_others(old: SourceFile, new: SourceFile) -> bool:
    """Whether other files' imports may mean something else after this change to a file."""
    return new.path.endswith(_MANIFESTS) or _offer(old) != _offer(new)


def spellings(files: Iterable[SourceFile]) -> set[str] | None:
    """In lower case, words of which an import that means one of these files has one. None if any import might."""
    found = set()
    for file in files:
        folder, _, base = file.path.lower().rpartition("/")
        stem, offered = base.partition(".")[0] or base, file.outline
        if file.path.endswith(_MANIFESTS) or any(each.member == "global" for each in offered.imports):
            return None
        found |= {stem} | ({folder.rpartition("/")[2]} if stem in _OF_THEIR_FOLDER or offered.packages else set())
        if offered.packages or offered.uses:
            found |= {each.name.lower() for each in offered.definitions if not each.parent}
    return found if all(word and word.isascii() for word in found) else None


def _offer(file: SourceFile) -> object:
    found = file.outline
    if not found.packages and not found.uses:
        return file.skipped
    shared = {each for each in found.imports if each.member == "global"}
    return found.packages, shared, {each.name for each in found.definitions if not each.parent}
