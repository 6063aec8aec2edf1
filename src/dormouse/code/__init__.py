"""Parsing source code and shell commands, with tree-sitter."""
