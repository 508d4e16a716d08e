"""The Action and the workflows are linted, and the commands of the Action are run in a local repository."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.review.test_sources import git
from tests.support import ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text("utf-8"))
WORKFLOWS = sorted((ROOT / ".github/workflows").glob("*.yml"))


def test_no_expression_is_pasted_into_a_script():
    jobs = [job for path in WORKFLOWS for job in yaml.safe_load(path.read_text("utf-8"))["jobs"].values()]
    scripts = [step["run"] for job in [ACTION["runs"], *jobs] for step in job["steps"] if "run" in step]
    assert len(scripts) > 5
    assert [script for script in scripts if "${{" in script] == []


@pytest.mark.slow
def test_actionlint_finds_nothing(tmp_path):
    (example,) = re.findall(
        r"^```yaml\n(.*?)^```", (ROOT / "site/docs/action.md").read_text("utf-8"), re.M | re.S
    )
    assert len(example.splitlines()) <= 10
    # actionlint reads only workflows, so the Action's steps are linted as one.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    as_workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}
    (tmp_path / "example.yml").write_text(example)
    (tmp_path / "steps.yml").write_text(yaml.safe_dump(as_workflow))
    done = subprocess.run(["actionlint", *WORKFLOWS, *tmp_path.iterdir()], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.slow
def test_the_actions_commands_annotate_a_pull_request(pin_source, tmp_path, monkeypatch):
    name, edit = "a $(spec).bs", " + |outputSizeRoundingExcess|"
    (tmp_path / "webnn-spec").mkdir()
    (tmp_path / "webnn-spec/bin").symlink_to(Path(sys.executable).parent)
    monkeypatch.chdir(tmp_path)
    git("init", "--quiet")
    for text in (pin_source, pin_source.replace(edit, "")):
        Path(name).write_text(text, "utf-8")
        git("add", name)
        git("commit", "--quiet", "--message", "Edit")
    given = {"SPEC": name, "BASE": ACTION["inputs"]["base"]["default"], "GITHUB_STEP_SUMMARY": "summary.md"}
    given |= {"RUNNER_TEMP": str(tmp_path), "TRUST": ACTION["inputs"]["trust"]["default"], "STRICT": "yes"}
    command = ["bash", "-e", "-c", ACTION["runs"]["steps"][-1]["run"]]
    done = subprocess.run(command, env=os.environ | given, capture_output=True, text=True)
    line = pin_source[: pin_source.index(edit)].count("\n") + 1
    assert done.returncode == 1
    assert f"::error file={name},line=" in done.stdout
    assert f"::notice file={name},line={line}," in done.stdout
    assert "slice now gives another shape" in Path("summary.md").read_text("utf-8")
