"""On Windows, hooks and their worker talk over a named pipe that is theirs alone."""

import ctypes
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from subprocess import PIPE
from threading import Event

import pytest
from harness import WINDOWS, eventually

import dormouse
from dormouse import wire
from dormouse.settings.home import Home, append_line
from dormouse.wire import launch
from dormouse.worker.listener import Listener

if not WINDOWS:
    pytest.skip("It is for Windows.", allow_module_level=True)

from dormouse.wire import pipe, windows

HOOK = f"""
import os, sys
sys.path.insert(0, {os.path.dirname(dormouse.__path__[0])!r})
from dormouse.wire import windows
input()
print(windows.spawn([sys.executable, "-c", "import time; time.sleep(60)"], dict(os.environ), (), True).pid)
"""


@pytest.fixture
def echo(home):
    """A home whose worker answers with what it was sent."""
    listener = Listener(
        Home(Home(home).made()), lambda _, verb, arguments: Event().wait(2) if verb == "nap" else arguments
    )
    listener.open()
    yield str(home)
    listener.close()


def test_many_callers_get_their_own_bytes_back(echo):
    sent = [b"\r\n\x1a\0\n" + os.urandom(size) for size in (0, 1, 1 << 16, 3 << 20, *range(20))]
    with ThreadPoolExecutor(len(sent)) as pool:
        assert list(pool.map(lambda data: wire.call(echo, "echo", data, timeout=60)[0], sent)) == sent


def test_a_caller_that_gives_up_harms_no_other(echo):
    assert wire.call(echo, "nap", timeout=0.1) is None
    for _ in range(5):
        pipe.Pipe(pipe._open(pipe.read_key(echo)[0], 60), 1).close()
    assert wire.call(echo, "echo", 1, timeout=60) == (1,)


def test_only_its_user_may_open_it(echo):
    connection, descriptor, text = wire.connect(echo, 60), ctypes.create_string_buffer(1024), ctypes.c_wchar_p()
    rights, api = 4, ctypes.windll.advapi32
    assert api.GetKernelObjectSecurity(connection.handle, rights, descriptor, 1024, ctypes.byref(ctypes.c_ulong()))
    connection.close()
    assert api.ConvertSecurityDescriptorToStringSecurityDescriptorW(descriptor, 1, rights, ctypes.byref(text), None)
    (entry,) = text.value.split("(")[1:]
    assert entry.rpartition(";")[2] in (f"{windows.user_id()})", "LA)")  # The built-in administrator has a short name.


def test_another_pipe_of_a_dead_workers_name_is_told_nothing(home):
    other = windows.Endpoint(Home(home).made())
    other.open()
    other._password = bytes(pipe.PASSWORD_BYTES)
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(wire.call, str(home), "hook", "a prompt", timeout=60)
        with pytest.raises(BrokenPipeError):
            other.accept().recv(1)
    assert answer.result() is None


def test_a_copy_of_a_home_does_not_reach_the_originals_worker(echo, tmp_path):
    assert wire.call(str(shutil.copytree(echo, tmp_path / "copy")), "echo", timeout=60) is None


def test_a_home_may_have_any_name(tmp_path):
    home = Home(tmp_path / "Zoë 東京").made()
    lock = launch.claim_worker_lock(home)
    windows.Endpoint(home).open()
    append_line(os.path.join(home, "log"), "a line")
    assert launch.claim_worker_lock(home) is None
    assert sorted(os.listdir(home)) == ["log", "worker.key", "worker.lock"]
    os.close(lock)


def test_a_process_that_has_a_dead_workers_id_is_not_ended(home):
    (Home(home).make() / "worker.lock").write_text(f"{os.getpid()} 1")
    launch.kill_worker(str(home))
    assert windows.is_alive(os.getpid())


@pytest.mark.parametrize("may_leave", [True, False])
def test_the_worker_outlives_the_hosts_job_if_it_may_and_starts_anyway(may_leave):
    """The job ends its processes when it is closed, as when its host exits."""
    kernel, limits = ctypes.windll.kernel32, (ctypes.c_uint32 * 36)()
    limits[4] = 0x2000 | 0x800 * may_leave  # KILL_ON_JOB_CLOSE and BREAKAWAY_OK
    job = kernel.CreateJobObjectW(None, None)
    assert kernel.SetInformationJobObject(job, 9, limits, ctypes.sizeof(limits))
    with subprocess.Popen([sys._base_executable, "-c", HOOK], stdin=PIPE, stdout=PIPE) as hook:
        assert kernel.AssignProcessToJobObject(job, int(hook._handle))
        worker = int(hook.communicate(b"\n")[0])
    kernel.CloseHandle(job)
    eventually(lambda: windows.is_alive(worker) == may_leave)
    if may_leave:
        assert not windows._ends(worker, 200)
        os.kill(worker, 9)
