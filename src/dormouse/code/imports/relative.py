"""An import that is a path from its file's folder, as in Bicep."""

from dormouse.code.imports.tree import Tree, folder_of, joined
from dormouse.model.code import Outline


def resolve(tree: Tree, path: str, outline: Outline) -> set[str]:
    return {joined(folder_of(path), each.source) for each in outline.imports} & tree.paths
