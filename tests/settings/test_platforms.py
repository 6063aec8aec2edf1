"""Where each system keeps things."""

import os
from pathlib import Path
from unittest import mock

import pytest

from dormouse import wire
from dormouse.settings.home import model_cache


@pytest.mark.parametrize(
    ("platform", "data", "cache"),
    [
        ("linux", ".local/share/dormouse", ".cache/dormouse/models"),
        ("darwin", "Library/Application Support/dormouse", "Library/Caches/dormouse/models"),
        ("win32", "AppData/Local/dormouse", "AppData/Local/dormouse/models"),
    ],
)
def test_state_goes_where_each_system_keeps_it(monkeypatch, platform, data, cache):
    for name in ("DORMOUSE_HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name)
    monkeypatch.setenv("LOCALAPPDATA", str(Path.home() / "AppData/Local"))
    with mock.patch("sys.platform", platform):
        found = Path(wire.home_path()), model_cache()
    assert found == (Path.home() / data, Path.home() / cache)


@pytest.mark.posix
@pytest.mark.parametrize("length", [1, 60, 80, 200])
def test_a_sockets_address_fits_on_macos_however_long_the_home(length):
    assert len(os.fsencode(wire.address("/" + "é" * length))) < 104
