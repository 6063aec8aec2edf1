"""The README's one command, and the other ways to install."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import Repository
from processes import RULE, context, event, hook, logged_faults, prompt
from real.installs import REPOSITORY, TOOLS, environment_with, from_conda_forge, install

pytestmark = pytest.mark.real
UV = Path(sys.executable).with_name("uv")
LOCK = (REPOSITORY / "requirements.lock").read_text()


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def python(version: str) -> Path:
    return from_conda_forge(f"python{version}", f"python={version}") / "bin" / "python"


def script(path: Path, line: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)
    return path


def path_with(folder: Path, **programs: Path) -> str:
    """A PATH that has no Python or uv but these."""
    folder.mkdir()
    for name, program in ({name: shutil.which(name) for name in ("sh", "dirname", "git")} | programs).items():
        (folder / name).symlink_to(program)
    return str(folder)


def mirror_of_python(folder: Path) -> dict[str, str]:
    """The variables with which uv downloads 3.13 from this folder. The archive starts conda-forge's."""
    real, inside = python("3.13"), folder / "python"
    script(inside / "bin/python3.13", f'exec "{real}" "$@"')
    (inside / "lib/python3.13").mkdir(parents=True)
    shutil.copy(next(real.parents[1].glob("lib/python3.13/_sysconfigdata__*.py")), inside / "lib/python3.13")
    with tarfile.open(archive := folder / "python.tar.gz", "w:gz") as files:
        files.add(inside, "python")
    build = {"name": "cpython", "arch": {"family": platform.machine()}, "os": "linux", "libc": "gnu"}
    release = {"major": 3, "minor": 13, "patch": 0, "url": archive.as_uri()}
    (folder / "downloads.json").write_text(json.dumps({"python": build | release}))
    return {"UV_PYTHON_DOWNLOADS_JSON_URL": str(folder / "downloads.json")}


def copy_of_the_checkout(folder: Path) -> Path:
    for name in ("src", "scripts"):
        shutil.copytree(REPOSITORY / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "requirements.lock", "README.md", "LICENSE"):
        shutil.copy(REPOSITORY / name, folder)
    return folder


def as_version_99(checkout: Path) -> tuple[Path, str]:
    source = checkout / "src/dormouse/__init__.py"
    return source, re.sub(r'__version__ = ".*"', '__version__ = "99.0"', source.read_text())


@contextmanager
def doing_the_main_job(program: Path, query: str):
    """Gives the hook as `init` wrote it, once a rule has gone through it and come back."""
    output_of(program, "init", "--yes", "claude-code")
    handler = json.loads((Path.home() / ".claude/settings.json").read_text())["hooks"]["SessionStart"][0]["hooks"][0]
    written = (handler["command"], *handler["args"]) if "args" in handler else ("sh", "-c", handler["command"])
    try:
        for payload in (prompt(RULE), prompt("My dog was sick all night."), event("SessionEnd")):
            hook(payload, written)
        output_of(program, "consolidate")
        assert "pnpm" in context(hook(event("SessionStart", "two"), written))
        assert "My dog" in output_of(program, "search", query)
        yield written
    finally:
        output_of(program, "worker", "stop")
    assert logged_faults() == []


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    output_of(UV, "build", "--cache-dir", TOOLS / "uv", "--wheel", "--out-dir", folder, REPOSITORY)
    return next(folder.glob("*.whl"))


@pytest.fixture
def old_sqlite():
    """What gives a Python RHEL 9's SQLite. The second library has the few newer functions that it was linked to."""
    old = from_conda_forge("sqlite3.34", "sqlite=3.34") / "lib/libsqlite3.so.0"
    return f"{old} {python('3.13').parents[1] / 'lib/libsqlite3.so.0'}"


def test_one_command_in_powershell_with_only_python_3_9_installs_the_locked_versions_and_upgrades(tmp_path):
    home, checkout = tmp_path / "Ada's home", copy_of_the_checkout(tmp_path / "my clone")
    home.mkdir()
    system = mirror_of_python(tmp_path / "mirror") | {"PYTHON": ""}
    apple = path_with(tmp_path / "bin", python3=python("3.9"))
    tool = install(home, "--yes", checkout=checkout, in_pwsh=True, PATH=apple, **system)

    assert "uv is fetching its own 3.13" in tool.output
    assert f"{home}/.local/bin is not on your PATH." in tool.output
    assert os.listdir(tool.command.parent) == ["dormouse"]
    assert "Connected to claude-code." in tool.output
    assert "SessionStart" in json.loads((home / ".claude" / "settings.json").read_text())["hooks"]
    (packages,) = tool.folder.glob("lib/python3.13/site-packages")
    assert list(packages.glob("dormouse/hook/__pycache__/__init__.*.pyc"))
    held = {path.stem.lower().replace("-", "==").replace("_", "-") for path in packages.glob("*.dist-info")}
    assert [name.partition("==")[0] for name in held - set(re.findall(r"(?m)^\S+==\S+", LOCK))] == ["dormouse-memory"]
    assert not [name for name in held if name.startswith(("pytest", "boto3"))]

    # Now the system has uv and no Python. A move to another Python that fails leaves the install as it was.
    system["PATH"] = f"{tool.command.parent}{os.pathsep}{path_with(tmp_path / 'later', uv=UV)}"
    (checkout / "README.md").rename(readme := tmp_path / "README.md")
    install(home, checkout=checkout, status=1, **system | {"PYTHON": str(python("3.14"))})
    assert packages.exists()
    readme.rename(checkout / "README.md")

    Path.write_text(*as_version_99(checkout))
    again = install(home, "--yes", checkout=checkout, **system)
    shutil.rmtree(checkout)

    assert output_of(tool.command, "--version") == "dormouse 99.0\n"
    assert "it is connected already" in again.output
    assert "not on your PATH" not in again.output
    assert os.listdir(tool.folder.parent) == ["dormouse"]


def test_a_wheel_does_the_main_job_with_the_old_libraries_that_an_intel_mac_gets(wheel, repo, tmp_path, with_model):
    oldest = [re.findall(rf"(?m)^{name}==\S+", LOCK)[0] for name in ("onnxruntime", "cryptography")]
    (overrides := tmp_path / "intel.txt").write_text("\n".join(oldest))
    inside = environment_with(tmp_path / "env", python("3.13"), "--only-binary=:all:", "--override", overrides, wheel)

    assert not [name for name in ("torch", "psycopg", "boto3", "openai") if list(tmp_path.glob(f"env/lib/*/*/{name}"))]
    assert list(tmp_path.glob("env/lib/*/*/onnxruntime-1.23.*"))
    with doing_the_main_job(inside.with_name("dormouse"), "ill puppy"):
        output_of(inside, "-c", "import dormouse.mcp.server, jwt.algorithms as a; assert a.has_crypto")


def test_a_wheel_does_the_main_job_by_keywords_on_the_newest_python(wheel, repo, tmp_path, with_model):
    program = environment_with(tmp_path / "env", python("3.15"), "--only-binary=:all:", wheel).with_name("dormouse")

    with doing_the_main_job(program, "dogs"):
        assert "no ONNX Runtime" in output_of(program, "doctor")


def test_uv_tool_installs_from_a_git_url_and_the_hooks_survive_its_upgrade(repo, tmp_path, with_model, monkeypatch):
    clone, program = Repository.create(tmp_path / "clone"), Path.home() / ".local/bin/dormouse"
    copy_of_the_checkout(clone.root)
    clone.commit({clone.root / "NEWS": ""})
    monkeypatch.setenv("UV_CACHE_DIR", str(TOOLS / "uv"))
    monkeypatch.delenv("DORMOUSE_WORKER")
    output_of(UV, "tool", "install", "--python", python("3.14"), f"git+{clone.root.as_uri()}")

    with doing_the_main_job(program, "ill puppy") as written:
        clone.commit(dict([as_version_99(clone.root)]))
        output_of(UV, "tool", "upgrade", "dormouse-memory")

        assert "pnpm" in context(hook(event("SessionStart", "three"), written, {"PYTHONDONTWRITEBYTECODE": "1"}))
        assert list(Path.home().glob(".local/share/uv/tools/*/lib/*/*/dormouse/hook/__pycache__/__init__.*.pyc"))
        assert output_of(program, "--version") == "dormouse 99.0\n"
        assert "was stored and found" in output_of(program, "doctor")
    output_of(UV, "tool", "uninstall", "dormouse-memory")
    assert subprocess.run(written, input=prompt("Hello"), capture_output=True).returncode == 0


def test_with_an_old_sqlite_commands_name_the_remedy_and_hooks_lose_nothing(repo, old_sqlite):
    program, old = Path(sys.executable).with_name("dormouse"), {"LD_PRELOAD": old_sqlite}
    if "_sqlite3" in sys.builtin_module_names or not sysconfig.get_config_var("MODULE__SQLITE3_LDFLAGS"):
        pytest.skip("This Python has SQLite built in.")
    for payload in (prompt(RULE), event("SessionEnd")):
        hook(payload, variables=old)

    done = subprocess.run([program, "list"], env=os.environ | old, capture_output=True, text=True)

    assert done.stderr.startswith("Error: This Python has SQLite 3.34.0, and Dormouse needs 3.35 or later. Install")
    assert "pnpm" in output_of(program, "consolidate")


def test_a_python_with_an_old_sqlite_is_passed_over_and_with_no_other_the_remedy_is_named(tmp_path, old_sqlite):
    old = script(tmp_path / "old", f'exec "{python("3.13")}" "$@"')
    system = {"PATH": path_with(tmp_path / "bin", python3=old, uv=UV), "UV_PYTHON_DOWNLOADS": "never"}

    tool = install(tmp_path, status=1, PYTHON="", LD_PRELOAD=old_sqlite, **system)

    assert "which has SQLite 3.34.0, and Dormouse needs 3.35 or later." in tool.output
    assert tool.output.endswith("Install Python 3.13 from https://www.python.org or conda-forge, and try again.\n")
    assert not tool.folder.exists()


def test_a_python_with_neither_pip_nor_ensurepip_gets_one_sentence_of_advice(tmp_path):
    """As on Debian, where making an environment with pip fails until python3-venv is installed."""
    output_of(sys.executable, "-m", "venv", "--without-pip", bare := tmp_path / "bare")
    (next(bare.glob("lib/*/site-packages")) / "debian.pth").write_text("import sys; sys.modules['venv'] = None")

    tool = install(tmp_path, status=1, PYTHON=str(bare / "bin/python"))

    assert tool.output.endswith("run `sudo apt install python3-venv` and try again.\n")
    assert not tool.folder.exists()


@pytest.mark.parametrize(
    ("variables", "error"),
    [
        ({"PYTHON": "false"}, "false is not Python 3.11 or later."),
        ({"EXTRAS": "postgres,mysql"}, "EXTRAS can name bedrock and postgres, but not mysql."),
    ],
)
def test_a_bad_choice_is_refused_by_name(tmp_path, variables, error):
    assert f"Error: {error}" in install(tmp_path, status=1, **variables).output


def test_with_neither_python_nor_uv_the_remedy_is_named(tmp_path):
    output = install(tmp_path, status=1, PYTHON="", PATH=path_with(tmp_path / "bin")).output

    assert output == "Error: Dormouse needs Python or uv. Install uv from https://docs.astral.sh/uv/ and try again.\n"
