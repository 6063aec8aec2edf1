"""The built-in model's file, cut in two, so that a classifier that reads its middle layer pays for only half.

An ONNX file is a protobuf message. Reading its few fields here spares a large dependency.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

Bytes = bytes | memoryview
Field = tuple[int, Bytes]

MIDDLE = "/encoder/layer.2/output/LayerNorm/Add_1_output_0"
LAST = "last_hidden_state"
_MASK = "/Mul_output_0"  # Each layer adds it to hide padding. A text that is read alone has none, so it is all zeros.

_GRAPH, _OPERATOR_SET = 7, 8  # The fields of a model,
_NODE, _WEIGHTS, _INPUT, _OUTPUT, _SHAPE = 1, 5, 11, 12, 13  # of a graph,
_TAKES, _GIVES, _OPERATOR = 1, 2, 4  # and of a node.
_NAME = {_WEIGHTS: 8, _INPUT: 1}  # The field that names each of these.


class _Operation(NamedTuple):
    takes: list[str]
    gives: list[str]
    body: Bytes


def halves(model: bytes) -> Iterator[bytes]:
    """A model from token ids to `MIDDLE`, and then one from there to `LAST`."""
    fields = list(_fields(memoryview(model)))
    graph = list(_fields(dict(fields)[_GRAPH]))
    nodes = [_unmasked(body) for kind, body in graph if kind == _NODE]
    sources = {_name(body, _NAME[kind]): (kind, body) for kind, body in graph if kind in _NAME}
    middle = next(body for kind, body in graph if kind == _SHAPE and _name(body, 1) == MIDDLE)
    sources[MIDDLE] = _INPUT, middle
    version = model[:2]  # Its first field.
    head = version + b"".join(_written(field for field in fields if field[0] == _OPERATOR_SET))
    for end, output in ((MIDDLE, middle), (LAST, dict(graph)[_OUTPUT])):
        parts = _written([*_needed_for(end, nodes, sources), (_OUTPUT, output)])
        yield b"".join([head, _key(_GRAPH, sum(map(len, parts))), *parts])


def _needed_for(end: str, nodes: list[_Operation], sources: dict[str, Field]) -> list[Field]:
    """The nodes that make it, in order, and the weights and inputs that they start from."""
    kept, wanted, used = [], {end}, {}
    for node in reversed(nodes):
        if wanted.intersection(node.gives):
            kept.append((_NODE, node.body))
            wanted.update(name for name in node.takes if name not in sources)
            used.update({name: sources[name] for name in node.takes if name in sources})
    return [*reversed(kept), *used.values()]


def _unmasked(body: Bytes) -> _Operation:
    fields = list(_fields(body))
    takes, gives = ([str(text, "utf-8") for field, text in fields if field == side] for side in (_TAKES, _GIVES))
    if _MASK not in takes:
        return _Operation(takes, gives, body)
    copy = ((_TAKES, takes[0].encode()), (_GIVES, gives[0].encode()), (_OPERATOR, b"Identity"))
    return _Operation(takes[:1], gives, b"".join(_written(copy)))


def _name(message: Bytes, field: int) -> str:
    return next(str(body, "utf-8") for each, body in _fields(message) if each == field)


def _fields(message: Bytes) -> Iterator[Field]:
    """Those that hold bytes. The others here hold one number each."""
    at = 0
    while at < len(message):
        key, at = _read_number(message, at)
        size, at = _read_number(message, at)
        if key & 7 == 2:
            yield key >> 3, message[at : at + size]
            at += size


def _written(fields: Iterable[Field]) -> list[Bytes]:
    return [part for field, body in fields for part in (_key(field, len(body)), body)]


def _key(field: int, size: int) -> bytes:
    return _number(field << 3 | 2) + _number(size)


def _read_number(message: Bytes, at: int) -> tuple[int, int]:
    """And where it ends."""
    if message[at] < 128:
        return message[at], at + 1
    rest, end = _read_number(message, at + 1)
    return message[at] & 127 | rest << 7, end


def _number(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _number(value >> 7)
