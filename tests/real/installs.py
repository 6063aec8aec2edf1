"""Installs the pinned hosts, and Dormouse the way a user gets it."""

import hashlib
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock

REPOSITORY = Path(__file__).resolve().parents[2]
TOOLS = REPOSITORY / ".tools"
PACKAGES = {
    "axe": ("axe", "axe-core", "4.14.1"),
    "claude": ("claude-code", "@anthropic-ai/claude-code", "2.1.358"),
    "codex": ("codex", "@openai/codex", "0.177.3"),
    "copilot": ("copilot", "@github/copilot", "1.0.102"),
    "gemini": ("gemini", "@google/gemini-cli", "0.72.0"),
    "opencode": ("opencode", "opencode-ai", "1.19.5"),
    "conformance": ("conformance", "@modelcontextprotocol/conformance", "0.1.13"),  # Later ones need Node.js 22.
}
TRAINING_TOOLS = REPOSITORY / "training" / "requirements.txt"
TORCH_FOR_CPUS = "https://download.pytorch.org/whl/cpu/torch/"
# What an installer needs in order to reach its registry, and nothing else of the caller's.
_NETWORK = ("PIP_", "UV_", "SSL_", "REQUESTS_CA", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")


@dataclass(frozen=True)
class Tool:
    """An installed Dormouse, and what its installer printed."""

    home: Path
    output: str

    @property
    def folder(self) -> Path:
        return self.home / ".local" / "lib" / "dormouse"

    @property
    def command(self) -> Path:
        return self.home / ".local" / "bin" / "dormouse"


def pinned(program: str) -> Path:
    """One of `PACKAGES`, which is installed once and kept between runs."""
    if lacking := [tool for tool in ("npm", "unshare") if not shutil.which(tool)]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"Driving {program} needs {' and '.join(lacking)}.")
    name, package, version = PACKAGES[program]
    folder = TOOLS / f"{name}-{version}"
    folder.mkdir(parents=True, exist_ok=True)
    # An interrupted npm leaves the program's name in place, so the name alone proves nothing.
    finished = folder / "installed"
    with FileLock(folder / "install.lock"):
        if not finished.exists():
            command = [
                "npm",
                "install",
                "--prefix",
                folder,
                "--no-audit",
                "--no-fund",
                "--save-exact",
                f"{package}@{version}",
            ]
            subprocess.run(command, check=True, timeout=900)
            finished.touch()
    return folder / "node_modules" / ".bin" / program


def from_conda_forge(name: str, *packages: str, under: Path = TOOLS) -> Path:
    """Its folder, which is installed once and kept between runs."""
    folder = under / name
    folder.parent.mkdir(exist_ok=True)
    with FileLock(folder.with_name(f"{name}.lock")):
        if not (folder / "installed").exists():
            if not shutil.which("micromamba"):
                (pytest.fail if os.environ.get("CI") else pytest.skip)(f"Installing {name} needs micromamba.")
            command = ["micromamba", "create", "-yq", "--always-copy", "-p", folder, "-c", "conda-forge", *packages]
            subprocess.run(command, check=True, capture_output=True, timeout=900)
            (folder / "installed").touch()
    return folder


def pwsh() -> Path:
    """PowerShell. Give it POWERSHELL_TELEMETRY_OPTOUT=1 and POWERSHELL_UPDATECHECK=Off, so that it calls nobody."""
    return from_conda_forge("powershell", "powershell=7.6") / "bin" / "pwsh"


def training_tools() -> Path:
    """A folder for PYTHONPATH that holds PyTorch and the rest, which are installed once and kept between runs."""
    pins = hashlib.sha256(TRAINING_TOOLS.read_bytes()).hexdigest()[:8]
    folder = TOOLS / f"training-{sys.implementation.cache_tag}-{pins}"
    TOOLS.mkdir(exist_ok=True)
    with FileLock(folder.with_name(f"{folder.name}.lock")):
        if not (folder / "installed").exists():
            subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
            command = [folder / "bin/python", "-m", "pip", "install", "--no-compile", "-r", TRAINING_TOOLS]
            # PyTorch's site is asked only if pip's own sources lack the CPU build, as PyPI does.
            for source in ([], ["--find-links", TORCH_FOR_CPUS]):
                done = subprocess.run([*command, *source], capture_output=True, text=True, timeout=900)
                if "No matching distribution found for torch" not in done.stderr:
                    break
            assert done.returncode == 0, done.stderr
            (folder / "installed").touch()
    return next(folder.glob("lib/*/site-packages"))


def chromium() -> str:
    """The system's. CI installs Debian's."""
    with FileLock(TOOLS / "chromium.lock"):
        if not shutil.which("chromium") and os.environ.get("CI"):
            for step in (["update"], ["install", "--yes", "--no-install-recommends", "chromium", "fonts-dejavu-core"]):
                subprocess.run(["apt-get", "-qq", *step], check=True, capture_output=True, timeout=900)
    return shutil.which("chromium") or pytest.skip("Driving the dashboard needs chromium.")


def environment_with(folder: Path, python: str, *requirements: str) -> Path:
    """The Python of an environment, in which these are installed from wheels as their own bounds allow."""
    uv, env = Path(sys.executable).with_name("uv"), os.environ | {"UV_CACHE_DIR": str(TOOLS / "uv")}
    inside = ["--python", folder / "bin" / "python", "--reinstall-package", "dormouse-memory"]
    for step in (["venv", "--allow-existing", "--python", python, folder], ["pip", "install", *inside, *requirements]):
        done = subprocess.run([uv, *step], env=env, capture_output=True, text=True, timeout=900)
        assert done.returncode == 0, done.stderr
    return folder / "bin" / "python"


def install(
    home: Path, *arguments: str, checkout: Path = REPOSITORY, status: int = 0, in_pwsh: bool = False, **env: str
) -> Tool:
    """Run the README's command as a user whose home this is, with only the system's programs on PATH."""
    variables = {name: value for name, value in os.environ.items() if name.upper().startswith(_NETWORK)} | {
        "HOME": str(home),
        "PATH": os.defpath,
        "PYTHON": str(Path(sys.base_prefix, "bin", f"python3.{sys.version_info.minor}")),
        "UV_CACHE_DIR": str(TOOLS / "uv"),
        "HF_HUB_OFFLINE": "1",
    }
    command = [checkout / "scripts" / "install", *arguments]
    if in_pwsh:
        command = [pwsh(), "-NoProfile", "-WorkingDirectory", checkout, "-Command", "scripts/install", *arguments]
        variables |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    done = subprocess.run(command, cwd=home, env=variables | env, input="", capture_output=True, text=True, timeout=900)
    assert done.returncode == status, done.stdout + done.stderr
    return Tool(home, done.stdout + done.stderr)
