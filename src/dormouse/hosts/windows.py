"""Another process's parent and command line, on Windows."""

import ctypes
import sys

assert sys.platform == "win32"

_QUERY = 0x1000  # PROCESS_QUERY_LIMITED_INFORMATION, which reads none of its memory.
_BASICS, _COMMAND_LINE = 0, 60
_MOST_WORDS = 20_000  # Of a pointer's size, which is room for the longest command line.


def parent_of(pid: int) -> int:
    return _information(pid, _BASICS, 6)[5] or 0


def words_of(pid: int) -> list[str]:
    """The program comes first. Paths have forward slashes."""
    found = _information(pid, _COMMAND_LINE, _MOST_WORDS)  # It starts with a length and a pointer to the text.
    return split(ctypes.wstring_at(found[1] or 0, ((found[0] or 0) & 0xFFFF) // 2))


def split(line: str) -> list[str]:
    parse, count = ctypes.WinDLL("shell32").CommandLineToArgvW, ctypes.c_int()
    parse.restype = ctypes.POINTER(ctypes.c_wchar_p)
    if not line or not (words := parse(line, ctypes.byref(count))):
        return []
    try:
        return [word.replace("\\", "/") for word in words[: count.value]]
    finally:
        ctypes.WinDLL("kernel32").LocalFree(words)


def _information(pid: int, kind: int, words: int) -> "ctypes.Array[ctypes.c_void_p]":
    import _winapi

    found, handle = (ctypes.c_void_p * words)(), _winapi.OpenProcess(_QUERY, False, pid)
    try:
        query = ctypes.WinDLL("ntdll").NtQueryInformationProcess
        if query(ctypes.c_void_p(handle), kind, found, ctypes.sizeof(found), None):
            raise OSError(f"Windows tells nothing of process {pid}.")
    finally:
        _winapi.CloseHandle(handle)
    return found
