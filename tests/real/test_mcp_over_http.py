"""The official conformance suite against the installed server, in a network namespace of their own."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from real.installs import pinned
from real.offline import Job, run_offline

pytestmark = pytest.mark.real

# The others call tools, prompts and resources that only the suite's own server has.
SCENARIOS = ("server-initialize", "ping", "tools-list", "server-sse-multiple-streams", "dns-rebinding-protection")
PORT = 8900


def test_it_conforms_and_serves_nobody_without_the_token(installed, repo, home):
    env = {name: value for name, value in os.environ.items() if name.startswith("DORMOUSE_") or name == "HOME"}
    env |= {"PATH": os.path.dirname(shutil.which("node")), "PYTHONPATH": str(Path(__file__).parents[1])}
    command = [sys.executable, "-m", "real.test_mcp_over_http", str(installed.command), str(pinned("conformance"))]
    outcome = run_offline(Job(command, "", str(repo.root), env, []))

    assert outcome.status == 0, outcome.stdout + outcome.stderr
    assert json.loads(outcome.stdout) == {
        **dict.fromkeys(SCENARIOS, "passed"),
        "token": 200,
        "no token": 401,
        "wrong token": 401,
        "other origin": 403,
        "other host": 421,
    }
    assert (home / "http.token").stat().st_mode & 0o077 == 0


def drive(dormouse, suite):
    import httpx2
    from harness import eventually

    serving = [dormouse, "mcp", "--port", str(PORT)]
    entry = json.loads(subprocess.check_output([*serving, "--config"]))["mcpServers"]["dormouse"]
    client = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}

    def status(headers):
        body = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}
        accept = {"Accept": "application/json, text/event-stream"}
        return httpx2.post(entry["url"], json=body, headers=accept | headers, timeout=60).status_code

    def verdict(scenario):
        url = f"{entry['url']}?token={entry['headers']['Authorization'].split()[1]}"
        done = subprocess.run([suite, "server", "--url", url, "--scenario", scenario], capture_output=True, text=True)
        return "passed" if done.returncode == 0 and " 0 failed" in done.stdout else done.stdout + done.stderr

    with subprocess.Popen(serving, stderr=subprocess.PIPE, text=True) as server:
        try:
            eventually(lambda: "Serving" in server.stderr.readline())
            return {scenario: verdict(scenario) for scenario in SCENARIOS} | {
                "token": status(entry["headers"]),
                "no token": status({}),
                "wrong token": status({"Authorization": "Bearer guess"}),
                "other origin": status(entry["headers"] | {"Origin": "http://example.com"}),
                "other host": status(entry["headers"] | {"Host": "example.com"}),
            }
        finally:
            server.terminate()


if __name__ == "__main__":
    json.dump(drive(*sys.argv[1:]), sys.stdout)
