"""Reading references from git's reftable format, as `git help reftable` describes it. Hooks cannot wait for git."""

import os

from dormouse.lean.hints import TYPE_CHECKING, Iterator

if TYPE_CHECKING:
    from io import FileIO

_GONE, _SYMBOLIC = 0, 3  # Types of a record. Types 1 and 2 hold that many object ids.
_MOST_LOG_BYTES = 1 << 18
_CLONED = b"clone: from "
_DAMAGE = (OSError, ValueError, IndexError, OverflowError)


class Reftable:
    """A stack of tables, in which a later one overrides an earlier."""

    def __init__(self, git: str) -> None:
        self._folder = os.path.join(git, "reftable")

    def lookup(self, *names: str) -> dict[str, str]:
        """Those that exist. Each has the name that it points to, which is empty if it points to an object."""
        for _ in range(3):  # Git may merge the tables between the reading of their list and their own.
            try:
                return self._lookup(names)
            except FileNotFoundError:
                continue
            except _DAMAGE:
                break
        return {}

    def cloned_from(self) -> str:
        """The address in the log's entry for the clone."""
        import zlib

        try:
            for table in self._tables():
                rest = table.log()
                while rest[:1] == b"g":
                    block = zlib.decompressobj()
                    if said := block.decompress(rest[4:], _MOST_LOG_BYTES).partition(_CLONED)[2]:
                        return said.partition(b"\n")[0].decode("utf-8", "replace")
                    rest = block.unused_data
        except (*_DAMAGE, zlib.error):
            pass
        return ""

    def _lookup(self, names: tuple[str, ...]) -> dict[str, str]:
        found: dict[str, str] = {}
        for table in self._tables():
            for name in names:
                type, target = table.record(name.encode())
                if type == _GONE:
                    found.pop(name, None)
                elif type is not None:
                    found[name] = target.decode("utf-8", "replace")
        return found

    def _tables(self) -> Iterator["_Table"]:
        """Oldest first."""
        with open(os.path.join(self._folder, "tables.list"), "rb") as listing:
            names = listing.read(1 << 16).decode().split()
        for name in names:
            with open(os.path.join(self._folder, os.path.basename(name)), "rb", buffering=0) as file:
                yield _Table(file)


class _Table:
    """Its references are sorted, in blocks of one size, so a lookup reads only a few of those."""

    def __init__(self, file: "FileIO") -> None:
        self._file = file
        header = self._read(0, 28)
        if header[:4] != b"REFT":
            raise ValueError("This is no reftable.")
        self._header = 24 if header[4] == 1 else 28
        self._id_bytes = 32 if self._header == 28 and header[24:] == b"s256" else 20
        size = file.seek(0, os.SEEK_END)
        places = self._read(size - 44, 40)  # The footer says where each later section starts.
        index, objects, self._logs = (int.from_bytes(places[at : at + 8]) for at in (0, 8, 24))
        self._end = min(at for at in (index, objects >> 5, self._logs, max(1, size - 44 - self._header)) if at)
        self._block = int.from_bytes(header[5:8]) or self._end

    def record(self, name: bytes) -> tuple[int | None, bytes]:
        """Its type and its target, or None where this table says nothing of it."""
        low, high = 0, -(-self._end // self._block)
        while high - low > 1:
            middle = (low + high) // 2
            first = next(self._records(middle), None)
            low, high = (middle, high) if first and first[0] <= name else (low, middle)
        for key, type, target in self._records(low):
            if key >= name:
                return (type, target) if key == name else (None, b"")
        return None, b""

    def log(self) -> bytes:
        """The start of its blocks of logs, which are compressed."""
        return self._read(self._logs or self._header, _MOST_LOG_BYTES)

    def _records(self, number: int) -> Iterator[tuple[bytes, int, bytes]]:
        block, at = self._read(number * self._block, self._block), 0 if number else self._header
        if block[at : at + 1] != b"r":
            return
        length = int.from_bytes(block[at + 1 : at + 4])
        end, at, key = length - 2 - 3 * int.from_bytes(block[length - 2 : length]), at + 4, b""
        while at < end:
            shared, at = _number(block, at)
            packed, at = _number(block, at)
            own, type = packed >> 3, packed & 7
            key = key[:shared] + block[at : at + own]
            _, at = _number(block, at + own)
            size, at = _number(block, at) if type == _SYMBOLIC else (type * self._id_bytes, at)
            yield key, type, block[at : at + size] * (type == _SYMBOLIC)
            at += size

    def _read(self, at: int, size: int) -> bytes:
        self._file.seek(at)
        return self._file.read(size)


def _number(block: bytes, at: int) -> tuple[int, int]:
    """One of variable length, and where it ends."""
    value = block[at] & 0x7F
    while block[at] & 0x80:
        at += 1
        value = (value + 1) << 7 | block[at] & 0x7F
    return value, at + 1
