"""A user's text file, as their editor saved it."""

from dormouse.lean.records import frozen

_MARKS = {b"\xef\xbb\xbf": "utf-8-sig", b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16"}


@frozen
class Saved:
    text: str  # With `\n` at the ends of its lines.
    encoding: str = "utf-8"
    newline: str = "\n"

    @classmethod
    def of(cls, data: bytes) -> "Saved":
        encoding = next((name for mark, name in _MARKS.items() if data.startswith(mark)), "utf-8")
        text = data.decode(encoding, "replace")
        if encoding == "utf-8" and "\ufffd" in text and text.replace("\ufffd", "").isascii():
            encoding, text = "cp1252", data.decode("cp1252", "replace")
        newline = "\r\n" if "\r\n" in text else "\r" if "\r" in text else "\n"
        return cls(text.replace("\r\n", "\n").replace("\r", "\n"), encoding, newline)

    def with_text(self, text: str) -> bytes:
        """Saved in the same way, or in UTF-8 if its encoding lacks a character."""
        try:
            return text.replace("\n", self.newline).encode(self.encoding)
        except UnicodeEncodeError:
            return text.replace("\n", self.newline).encode("utf-8", "replace")
