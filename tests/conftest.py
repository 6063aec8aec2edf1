"""Every test gets its own user's home, Dormouse home and repository, with no worker.

The tests of learning, recall and sleep have the embedding model, as users do. Others ask for it with `with_model`.
"""

import os
import shutil
import time
from functools import cache
from pathlib import Path

import pytest
from filelock import FileLock
from harness import ENGINE, WINDOWS, Repository, can_link

from dormouse.embeddings import embedder, models
from dormouse.embeddings.embedder import MiniLM

TESTS = Path(__file__).parent
MODEL_CACHE = TESTS.parent / ".tools" / "cache"
WITH_MODEL = ("learning", "recall", "sleep")
SLOWEST = ("real", "faults")
# These import what only POSIX has, so no mark could be read from them.
collect_ignore = ["real", "benchmark", "faults/test_limits.py"] if WINDOWS else []


def pytest_configure(config):
    config.addinivalue_line("markers", "posix: is about what Windows lacks, such as signals, modes and `sh`")
    if WINDOWS:  # Tests' own files are then the same everywhere. The source names its encodings.
        read, write = Path.read_text, Path.write_text
        Path.read_text = lambda path, encoding="utf-8", errors=None: read(path, encoding, errors)
        Path.write_text = lambda path, text, encoding="utf-8", errors=None, newline="\n": write(
            path, text, encoding, errors, newline
        )


def pytest_runtest_setup(item):
    if WINDOWS and item.get_closest_marker("posix"):
        pytest.skip("It is not for Windows.")


def pytest_collection_modifyitems(items):
    """Slow files go first, so that one process is not left with them at the end while the other has nothing to do."""
    items.sort(key=lambda item: item.path.parent.name not in SLOWEST)


@pytest.fixture(scope="session")
def model_cache():
    """A cache folder that holds the real embedding model. It is downloaded once, and kept between runs."""
    MODEL_CACHE.mkdir(parents=True, exist_ok=True)
    with pytest.MonkeyPatch.context() as patch, FileLock(MODEL_CACHE / "lock"):
        patch.setenv("XDG_CACHE_HOME", str(MODEL_CACHE))
        patch.setenv("HF_HOME", str(MODEL_CACHE / "hub"))
        models.download()
    return MODEL_CACHE


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The Dormouse home, which does not exist yet."""
    for name in [
        name
        for name in os.environ
        if name.startswith(("DORMOUSE_", "XDG_", "CLAUDE", "CODEX_", "COPILOT_", "GEMINI_", "GIT_DIR"))
    ]:
        monkeypatch.delenv(name)
    user = tmp_path / "user"
    user.mkdir()
    variables = {
        "HOME": user,
        "USERPROFILE": user,
        "APPDATA": user / "AppData" / "Roaming",
        "LOCALAPPDATA": user / "AppData" / "Local",
        "GIT_CONFIG_NOSYSTEM": "1",  # Git for Windows has one that changes line ends.
        "XDG_CACHE_HOME": tmp_path / "cache",
        "DORMOUSE_HOME": tmp_path / "dormouse",
        "DORMOUSE_WORKER": "off",
        "DORMOUSE_EMBEDDINGS": "off",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    return tmp_path / "dormouse"


@pytest.fixture(autouse=True)
def _links_or_skip(tmp_path, monkeypatch):
    """It follows `tmp_path`, for which pytest makes a link of its own."""
    if not can_link():
        monkeypatch.setattr(os, "symlink", lambda *_, **__: pytest.skip("This user cannot make symbolic links."))


@pytest.fixture(scope="session")
def postgres():
    from real.postgres import running

    with running() as server:
        yield server


@pytest.fixture
def database(postgres):
    """The URL of an empty database."""
    return postgres.new_database()


def pytest_generate_tests(metafunc):
    marks = {mark.name for mark in metafunc.definition.iter_markers()}
    if "both_engines" in marks and "sqlite_only" not in marks:
        metafunc.parametrize("engine", ["sqlite", pytest.param("postgres", marks=pytest.mark.real)], indirect=True)


@pytest.fixture(autouse=True)
def engine(request, home, tmp_path):
    """A test that is marked `both_engines` runs again with each home's store in a real PostgreSQL."""
    if getattr(request, "param", "") != "postgres":
        yield
        return
    from real.postgres import store_opener

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ENGINE, "open_store", store_opener(request.getfixturevalue("postgres")))
        patch.setattr("dormouse.sdk.client.new_workspace", ENGINE.new_workspace)  # `dormouse.open` takes no opener.
        yield
    in_sqlite = [store for store in tmp_path.rglob("store.db") if store.stat().st_size]
    assert not in_sqlite, "This ran on SQLite. Open stores through the harness, or mark the test `sqlite_only`."


@cache
def _loaded_model(*files):
    return MiniLM()


def _shared_model():
    """It is loaded again only from other files, such as a test's damaged copy."""
    stamps = (os.stat(file.path) for file in (models.WEIGHTS, models.TOKENIZER))
    return _loaded_model(*((stamp.st_ino, stamp.st_mtime_ns) for stamp in stamps))


@pytest.fixture
def with_model(home, model_cache, monkeypatch):
    """The test's own cache gets the embedding model, and none of the others that the shared one may hold."""
    own = models.WEIGHTS.path.parent
    own.parent.mkdir(parents=True)
    shared = model_cache / own.relative_to(os.environ["XDG_CACHE_HOME"])
    own.symlink_to(shared) if can_link() else shutil.copytree(shared, own, copy_function=os.link)
    monkeypatch.delenv("DORMOUSE_EMBEDDINGS")
    monkeypatch.setattr(embedder, "MiniLM", _shared_model)


@pytest.fixture
def without_model():
    """For a test of learning, recall or sleep that is about doing without it."""


@pytest.fixture(params=["keywords", "model"])
def either_mode(request):
    if request.param == "model":
        request.getfixturevalue("with_model")


@pytest.fixture(autouse=True)
def usual_mode(request, home):
    if request.path.parent.name in WITH_MODEL and not {"either_mode", "without_model"} & {*request.fixturenames}:
        request.getfixturevalue("with_model")


@pytest.fixture
def zone():
    """Sets the user's time zone."""
    if WINDOWS:
        pytest.skip("A process cannot change its time zone on Windows.")
    with pytest.MonkeyPatch.context() as patch:
        yield lambda name: (patch.setenv("TZ", name), time.tzset())
    time.tzset()


@pytest.fixture
def repo(home, tmp_path, monkeypatch):
    """A git repository, which is the working folder."""
    repository = Repository.create(tmp_path / "work" / "shop")
    monkeypatch.chdir(repository.root)
    return repository
