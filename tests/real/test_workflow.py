"""The workflow that GitHub runs."""

import os
import re
import subprocess

import pytest
import yaml
from real.installs import REPOSITORY, from_conda_forge

pytestmark = pytest.mark.real
WORKFLOWS = REPOSITORY / ".github" / "workflows"


@pytest.fixture(scope="module")
def actionlint():
    """It hands the workflow's scripts to ShellCheck."""
    programs = from_conda_forge("actionlint", "actionlint=1.7", "shellcheck") / "bin"
    command = [programs / "actionlint", "-shellcheck", programs / "shellcheck", "-pyflakes", "", "-"]
    return lambda text: subprocess.run(command, input=text, capture_output=True, text=True, timeout=60)


def test_actionlint_finds_nothing_wrong(actionlint):
    findings = {path.name: actionlint(path.read_text()) for path in WORKFLOWS.iterdir()}

    assert "ci.yml" in findings
    assert [(name, done.stdout + done.stderr) for name, done in findings.items() if done.returncode] == []


@pytest.mark.parametrize(
    ("right", "wrong", "finding"),
    [("runner.arch", "runner.arc", '"arc" is not defined'), ("run: .ci/run", "run: .ci/run $1", "SC2086")],
)
def test_actionlint_would_find_a_mistake(actionlint, right, wrong, finding):
    done = actionlint((WORKFLOWS / "ci.yml").read_text().replace(right, wrong))

    assert (done.returncode, finding in done.stdout) == (1, True)


def test_it_runs_the_checks_with_pinned_actions_that_can_only_read():
    workflow = yaml.safe_load((WORKFLOWS / "ci.yml").read_text())
    steps = [step for job in workflow["jobs"].values() for step in job["steps"]]

    assert workflow["permissions"] == {"contents": "read"}
    assert [step["uses"] for step in steps if "uses" in step and not re.search(r"@[0-9a-f]{40}$", step["uses"])] == []
    assert ".ci/run" in [step.get("run") for step in steps]
    assert os.access(REPOSITORY / ".ci" / "run", os.X_OK)


def test_it_installs_and_runs_the_quick_tests_on_macos_and_windows():
    job = yaml.safe_load((WORKFLOWS / "ci.yml").read_text())["jobs"]["quick"]
    commands = {(step.get("shell"), line) for step in job["steps"] for line in step.get("run", "").splitlines()}

    assert {system.partition("-")[0] for system in job["strategy"]["matrix"]["system"]} == {"macos", "windows"}
    assert {("bash", "scripts/test --quick"), ("powershell", "scripts/install --dry-run")} <= commands
