"""Private spans and private keys, which may be of any length and so are sought in the whole of a text."""

from dormouse.redact._scan import PRIVATE, REDACTED, Pattern

_OPEN, _CLOSE = b"<private>", b"</private>"
_BEGIN, _END = "---BEGIN ", "---END "

_KEY_HEADER = Pattern(r"---BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-{0,5}")
_KEY_FOOTER = Pattern(r"---END [A-Z0-9 ]{0,50}-{0,5}")
# Lines of base64, however they are quoted, escaped or numbered, and then perhaps one short line.
_KEY_BODY = Pattern(
    r"""(?:(?:[\s"',>#+-]|\\{1,4}[nr]|\d{1,6}[→:|\t]){0,40}?"""
    r"(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}|[A-Za-z0-9+/=]{16,}))*"
    r"""(?:(?:\r?\n|\\n)[A-Za-z0-9+/=]{1,15}(?![^\r\n\\"']))?"""
)


def remove_blocks(text: str) -> str:
    if "<" in text:
        text = _remove_private(text)
    return _remove_keys(text) if _BEGIN in text else text


def may_hold_blocks(text: str) -> bool:
    return _BEGIN in text or ("<" in text and _OPEN in text.encode("ascii", "replace").lower())


def _remove_private(text: str) -> str:
    lower = text.encode("ascii", "replace").lower()  # One byte a character, and far quicker than str.lower.
    parts: list[str] = []
    done = 0
    while (start := lower.find(_OPEN, done)) >= 0:
        parts += text[done:start], PRIVATE
        done = _end_of_private(lower, start)
    return "".join([*parts, text[done:]])


def _end_of_private(lower: bytes, position: int) -> int:
    depth = 0
    while (close := lower.find(_CLOSE, position)) >= 0:
        depth += lower.count(_OPEN, position, close) - 1
        position = close + len(_CLOSE)
        if depth == 0:
            return position
    return len(lower)


def _remove_keys(text: str) -> str:
    parts: list[str] = []
    done = 0
    start = text.find(_BEGIN)
    while start >= 0:
        following = text.find(_BEGIN, start + len(_BEGIN))
        if end := _end_of_key(text, start, following if following >= 0 else len(text)):
            parts += text[done:start].removesuffix("--"), REDACTED
            done = end
        start = following
    return "".join([*parts, text[done:]])


def _end_of_key(text: str, start: int, limit: int) -> int | None:
    """Where the key ends; None for a certificate, or for a header that is only mentioned."""
    header = _KEY_HEADER.at(text, start)
    if not header:
        return None
    footer = text.find(_END, header.end(), limit)
    rest = _KEY_FOOTER.at(text, footer) if footer >= 0 else _KEY_BODY.at(text, header.end())
    return rest.end() if rest and rest.end() > header.end() else None
