"""A real PostgreSQL with pgvector, from conda-forge, on a socket in a folder of its own."""

import os
import shutil
import stat
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg
from real.installs import TOOLS, from_conda_forge

from dormouse.web.team_server import open_store_of, open_team

_AS = {"user": "nobody"} if os.geteuid() == 0 else {}  # PostgreSQL refuses to run as root.


class Server:
    def __init__(self, folder, programs, settings):
        self.folder, self._programs, self._settings, self._count = folder, programs, settings, 0
        self.url = self._url("postgres")

    def control(self, *arguments):
        options = f"-k {self.folder} -c listen_addresses= {self._settings}"
        command = [self._programs / "bin/pg_ctl", "-D", "data", "-l", "log", "-o", options, "-w"]
        subprocess.run([*command, *arguments], check=True, stdout=subprocess.DEVNULL, cwd=self.folder, **_AS)

    def new_database(self):
        self._count += 1
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE d{self._count}")
        return self._url(f"d{self._count}")

    def _url(self, name):
        return f"postgresql://dormouse@/{name}?host={self.folder}"


@contextmanager
def running(settings="-c fsync=off -c max_connections=300 -c max_locks_per_transaction=256"):
    """POSTGRES_VERSION runs the tests on another version than the newest."""
    version = os.environ.get("POSTGRES_VERSION", "18")
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        if _AS:
            shutil.chown(name, _AS["user"])
        # PostgreSQL knows the path that it was installed at, so a checkout that `nobody` cannot enter will not do.
        is_shut_out = _AS and not all(folder.stat().st_mode & stat.S_IXOTH for folder in TOOLS.parents)
        under = Path(name) if is_shut_out else TOOLS
        programs = from_conda_forge(f"postgres{version}", f"postgresql={version}", "pgvector=0.8", under=under)
        command = [programs / "bin/initdb", "-D", f"{name}/data", "-U", "dormouse", "-E", "UTF8", "--locale=C", "-N"]
        subprocess.run(command, check=True, capture_output=True, cwd=name, **_AS)
        server = Server(Path(name), programs, settings)
        server.control("start")
        try:
            open_team(server.url).close()
            yield server
        finally:
            server.control("stop", "-m", "immediate")


def store_opener(server):
    def open_store(home, *, writable, clock=time.time):
        (home.make() / "store.db").touch(0o600)  # By it, hooks know that there is a store.
        return open_store_of(server.url, str(home.path), home, clock=clock)

    return open_store
