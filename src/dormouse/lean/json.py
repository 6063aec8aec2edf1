"""JSON through the C half of `json`, without the half that imports `re`."""

import _json

from dormouse.lean.hints import Any

_SPACE = " \t\n\r"


class _Reading:
    strict = False
    parse_int, parse_float, parse_constant = int, float, float

    def __getattr__(self, _: str) -> None:
        """No hook is set, whichever ones this Python asks for."""


_scan = _json.make_scanner(_Reading())  # type: ignore[arg-type]


def loads(text: str) -> Any:
    """`json.loads(text, strict=False)`: a string may hold raw line breaks."""
    try:
        value, end = _scan(text, len(text) - len(text.lstrip(_SPACE)))
        if not text[end:].strip(_SPACE):
            return value
    except (StopIteration, ValueError, SystemError):  # The last, when it cannot find `json`'s own error to raise.
        pass
    import json

    return json.loads(text, strict=False)


def dumps(value: object) -> str:
    """`json.dumps(value, ensure_ascii=False)`, with a frozen value as an object of its fields."""
    return "".join(_encode(value, 0))


def _fields(value: object) -> dict[str, object]:
    if not hasattr(value, "__match_args__"):
        raise TypeError(f"{type(value).__name__} has no form in JSON.")
    return vars(value)


_encode = _json.make_encoder(None, _fields, _json.encode_basestring, None, ": ", ", ", False, False, True)
