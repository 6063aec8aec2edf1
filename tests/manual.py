"""The manual's examples, and running its commands as a reader would."""

import os
import re
import shlex
import socket
import subprocess
import sys
import textwrap
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    return list(map(textwrap.dedent, found))


def shell(script, instead=()):
    """`instead` replaces the ids and addresses of an example. A server is stopped once it has said where it is."""
    for shown, real in dict(instead).items():
        script = script.replace(shown, real)
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    words = shlex.split(script, comments=True)
    if words[1:2] == ["serve"] or ("--port" in words and "--config" not in words):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = str(free.getsockname()[1])
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen([*words, "--port", port], env=env, **pipes) as server:
            said = server.stdout.readline()
            server.terminate()
        assert f"http://127.0.0.1:{port}" in said, said
        return said
    done = subprocess.run(["sh", "-ec", script], env=env, input="y\n", capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, f"{script}\n{done.stdout}{done.stderr}"
    return done.stdout


def follow(block, instead=()):
    """Lines for other programs are left to the tests that install those."""
    for line in block.splitlines():
        if "dormouse " in line and not line.startswith("claude "):
            shell(line, instead)
