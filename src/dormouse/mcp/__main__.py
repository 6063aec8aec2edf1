"""Runs one tool for a server that would rather not grow, and ends. The request is on stdin, and the reply on stdout."""

import json
import os
import sys

from dormouse.lean.garbage import seldom_collecting
from dormouse.mcp import calls
from dormouse.startup import new_workspace

if __name__ == "__main__":
    folder, *request = json.load(sys.stdin)
    with seldom_collecting(), new_workspace(folder) as space:  # Much of its work is imports, which make no garbage.
        print(calls.answer(space, *request), flush=True)
    os._exit(0)  # The server waits for its end, and there is nothing more to save.
