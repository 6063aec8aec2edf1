"""On each system that the manual names, every dependency comes as a wheel, so no compiler is needed."""

import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

import pytest
from packaging import tags
from packaging.markers import Marker, default_environment
from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename
from real.installs import REPOSITORY, TOOLS

pytestmark = pytest.mark.real
MINORS = range(11, 16)
WITHOUT_ONNX = ("--override", "scripts/without-onnx.txt")


@dataclass(frozen=True)
class System:
    platform: str
    machine: str
    wheels: list[str]
    version: str = ""
    minors: range = MINORS
    with_onnx: range = range(11, 15)

    def markers(self, minor: int) -> dict[str, str]:
        return default_environment() | {
            "sys_platform": self.platform,
            "platform_machine": self.machine,
            "platform_version": self.version,
            "python_version": f"3.{minor}",
            "python_full_version": f"3.{minor}.0",
        }

    def tags(self, minor: int) -> set[tags.Tag]:
        name = f"cp3{minor}"
        return {
            *tags.cpython_tags((3, minor), [name], self.wheels),
            *tags.compatible_tags((3, minor), name, self.wheels),
        }


def mac(release: int, machine: str, **more) -> System:
    kernel = f"Darwin Kernel Version {release + 9}.6.0: Mon Jul 22 21:13:00 PDT 2024; root:xnu/RELEASE"
    return System("darwin", machine, list(tags.mac_platforms((release, 0), machine)), kernel, **more)


def linux(machine: str) -> System:
    names = ["manylinux1", "manylinux2010", "manylinux2014", *(f"manylinux_2_{glibc}" for glibc in range(5, 29))]
    return System("linux", machine, [f"{name}_{machine}" for name in names])


SYSTEMS = {
    "macOS 13 on Intel": mac(13, "x86_64", with_onnx=range(11, 14)),
    "macOS 15 on Intel": mac(15, "x86_64", with_onnx=range(11, 14)),
    "macOS 13 on Apple silicon": mac(13, "arm64", with_onnx=range(11, 14)),
    "macOS 14 on Apple silicon": mac(14, "arm64"),
    "Windows": System("win32", "AMD64", ["win_amd64"]),
    "Windows on Arm": System("win32", "ARM64", ["win_arm64"], minors=range(12, 16)),  # PyYAML has no wheel for 3.11.
    "Linux": linux("x86_64"),
    "Linux on Arm": linux("aarch64"),
}
MUSL = System("linux", "x86_64", ["musllinux_1_1_x86_64", "musllinux_1_2_x86_64"], with_onnx=range(0))


def resolved(*arguments: str) -> list[dict]:
    """For all systems at once, each package with its marker and its files."""
    command = [Path(sys.executable).with_name("uv"), "pip", "compile", "--cache-dir", TOOLS / "uv", "--universal"]
    options = ["--python-version", "3.11", "--format", "pylock.toml", "--all-extras", "pyproject.toml", *arguments]
    done = subprocess.run([*command, *options], cwd=REPOSITORY, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return tomllib.loads(done.stdout)["packages"]


def needed(packages: list[dict], system: System, minor: int) -> list[dict]:
    return [each for each in packages if "marker" not in each or Marker(each["marker"]).evaluate(system.markers(minor))]


def faults(packages: list[dict], system: System) -> list[str]:
    found = []
    for minor in system.minors:
        wanted, fitting = needed(packages, system, minor), system.tags(minor)
        for each in wanted:
            files = (wheel.get("name") or wheel["url"].rpartition("/")[2] for wheel in each.get("wheels", ()))
            if not any(fitting & parse_wheel_filename(file)[3] for file in files):
                found.append(f"{each['name']} {each['version']} has no wheel for 3.{minor}")
        if any(each["name"] == "onnxruntime" for each in wanted) != (minor in system.with_onnx):
            found.append(f"3.{minor} has ONNX Runtime against the manual, or lacks it")
    return found


@pytest.fixture(scope="module")
def locked():
    return resolved("--constraint", "requirements.lock")


@pytest.fixture(scope="module")
def newest():
    """What `uv tool install` and pipx take, which do not read the lock."""
    return resolved()


@pytest.mark.parametrize("name", SYSTEMS)
def test_the_lock_and_the_newest_versions_are_all_wheels(name, locked, newest):
    assert faults(locked, SYSTEMS[name]) == []
    assert faults(newest, SYSTEMS[name]) == []


def test_musl_has_all_but_onnx_runtime(locked):
    assert any(fault.startswith("onnxruntime") for fault in faults(locked, MUSL))
    assert faults(resolved("--constraint", "requirements.lock", *WITHOUT_ONNX), MUSL) == []


def test_the_lock_pins_one_version_of_all_that_each_system_needs(locked):
    """A constraint whose marker is false holds nothing."""
    lines = (REPOSITORY / "requirements.lock").read_text().splitlines()
    pins = [Requirement(line.rstrip("\\ ")) for line in lines if line[:1].isalpha()]
    for system in SYSTEMS.values():
        for minor in system.minors:
            held = [pin for pin in pins if not pin.marker or pin.marker.evaluate(system.markers(minor))]
            wanted = {f"{each['name']}=={each['version']}" for each in needed(locked, system, minor)}

            assert len(held) == len({pin.name for pin in held})
            assert wanted <= {f"{pin.name}{pin.specifier}" for pin in held}


def test_the_lock_names_no_registry():
    assert "://" not in (REPOSITORY / "requirements.lock").read_text()
