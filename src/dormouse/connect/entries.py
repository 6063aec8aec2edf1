"""Finds, adds and removes Dormouse's entries in a settings document."""

from dormouse.connect.document import Address, Document
from dormouse.hosts.wiring import Hooks, Server, SettingsFile


def add_entries(document: Document, file: SettingsFile) -> Document:
    if file.hooks:
        document = _add_hooks(document, file.hooks)
    if file.server:
        document = _add_server(document, file.server)
    return document


def remove_entries(document: Document, file: SettingsFile, original: Document) -> Document:
    """Take our entries out, and with them the containers that they leave empty and `original` did not have."""
    if file.hooks:
        for address in reversed(find_hooks(document, file.hooks)):
            document = _remove_hook(document, address, original)
    if file.server and has_server(document, file.server):
        document = _remove_server(document, file.server, original)
    return document


def has_entries(document: Document, file: SettingsFile) -> bool:
    if file.hooks and find_hooks(document, file.hooks):
        return True
    return file.server is not None and has_server(document, file.server)


def check_shape(document: Document, file: SettingsFile) -> None:
    if file.hooks:
        document.expect((file.hooks.key,), dict)
        for event in file.hooks.events:
            document.expect((file.hooks.key, event), list)
    if file.server:
        document.expect((file.server.key,), dict)


def find_hooks(document: Document, hooks: Hooks) -> list[Address]:
    """The address of each of our handlers, in order: key, event, group, group key and position."""
    return [
        handler
        for event in document.children((hooks.key,))
        for group in document.children(event)
        for handler in document.children((*group, hooks.group_key))
        if hooks.marker in str(document.get((*handler, "command")))
    ]


def has_server(document: Document, server: Server) -> bool:
    """Whether some install wrote the entry under our name. One that the user wrote has other arguments."""
    return bool(document.get((server.key, server.name, "args")) == server.entry["args"])


def _add_hooks(document: Document, hooks: Hooks) -> Document:
    """Leave exactly one current handler for each event, where an earlier install put its own if there is one."""
    missing = list(hooks.events)
    for address in reversed(find_hooks(document, hooks)):
        event = str(address[1])
        if event not in missing:
            document = _remove_hook(document, address, Document(document.path, b""))
            continue
        missing.remove(event)
        if document.get(address) != hooks.handler:
            document = document.put(address, hooks.handler)
    for event in missing:
        document = document.append((hooks.key, event), {hooks.group_key: [hooks.handler]})
    return document


def _add_server(document: Document, server: Server) -> Document:
    address = (server.key, server.name)
    return document if document.get(address) == server.entry else document.put(address, server.entry)


def _remove_hook(document: Document, address: Address, original: Document) -> Document:
    handlers, group, event = address[:-1], address[:-2], address[:-3]
    document = document.remove(address)
    if document.is_empty(handlers):
        document = document.remove(group)
    return _prune(document, event, original)


def _remove_server(document: Document, server: Server, original: Document) -> Document:
    address = (server.key, server.name)
    if original.has(address) and not has_server(original, server):
        return document.put(address, original.get(address))
    return _prune(document.remove(address), address[:-1], original)


def _prune(document: Document, address: Address, original: Document) -> Document:
    while address and document.is_empty(address) and not original.has(address):
        document, address = document.remove(address), address[:-1]
    return document
