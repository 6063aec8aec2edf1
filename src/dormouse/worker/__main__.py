"""Started by `wire.launch`, with the number of the descriptor or handle that holds the worker's lock."""

import os
import sys

from dormouse.settings.home import Home
from dormouse.wire.launch import system
from dormouse.worker.process import Worker

if __name__ == "__main__":
    os.chdir(os.sep)  # It starts in a hook's folder, which it must not keep busy.
    Worker(Home.default(), system.inherited_lock(sys.argv[1])).run()
