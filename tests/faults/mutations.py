"""Small harms to a good file, which keep enough of it that a reader gets far."""

import json
import re

_ODD_VALUES = [
    *(None, True, 0, -1, 1.5, 1e308, 10**30, float("nan"), float("inf")),
    *("", " ", "\ud800", "\0", "x" * 5000, "../..", "9999-12-31T23:59:59-23:59", "0001-01-01", "{", "null"),
    *([], [None], [[]], ["a", 1], [{}], {}, {"type": None}, {"text": {}}),
]
_ODD_BYTES = [
    *(b"\0", b"\xff", b"\xef\xbb\xbf", b"\xff\xfe", b"\r", b"\n", b"\n\n", b"\t", b" ", b"\xe2\x80\xa8", b"\xc2\xb2"),
    *(b"\n---\n", b"\n```", b"\n# ", b"\n- ", b"\n====\n", b"\n.. x::", b"<!--", b"/*", b"//", b"${", b"$(", b"&a *a"),
    *(b"[" * 3000, b"(" * 3000, b"> " * 500, b"9" * 5000, b"-1", b"0", b"99999999", b"\\ud800", b"2026-02-30"),
    *(bytes([mark]) for mark in b"\"'`\\{}[]:;,=|*%<>"),
]


def mutated(data, random):
    for _ in range(random.randint(1, 3)):
        data = (random.random() < 0.7 and _other_json(data, random)) or _other_bytes(data, random)
    return data


def _other_bytes(data, random):
    pieces = re.findall(rb"\w+|\W", data) or [b""]
    at, length = random.randrange(len(pieces)), random.choice((0, 1, 1, 1, 5, 40, len(pieces)))
    pieces[at : at + length] = [random.choice((b"", random.choice(pieces), *random.choices(_ODD_BYTES, k=4)))]
    return b"".join(pieces)


def _other_json(data, random):
    """None if it is neither JSON nor JSON Lines."""
    for parts in ([data], data.splitlines() or [b""]):
        at = random.randrange(len(parts))
        try:
            parts[at] = json.dumps(_other_value(json.loads(parts[at]), random)).encode()
        except (ValueError, RecursionError):
            continue
        return b"\n".join(parts) + b"\n"
    return None


def _other_value(whole, random):
    places = list(_places([whole]))
    holder, key = random.choice(places)
    if random.random() < 0.2:
        del holder[key]
    else:
        holder[key] = random.choice(_ODD_VALUES)
    return next(iter(places[0][0]), None)


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])
