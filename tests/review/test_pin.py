"""Every test moves the pin of a copy."""

import hashlib
import json
import os
import shutil
from pathlib import Path

import pytest

import webnn_ref
from tests.support import PROPOSAL, ROOT, run_command
from webnn_generator.pin import Pin, read_pin
from webnn_spec.engine.reference import api_of
from webnn_spec.pinning import project
from webnn_spec.pinning.kernels import kernel_problems


@pytest.fixture
def copy(tmp_path, monkeypatch):
    for name in ("spec", "generated"):
        shutil.copytree(ROOT / name, tmp_path / "copy" / name, ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.chdir(tmp_path / "copy")
    return tmp_path / "copy"


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.slow
def test_a_move_regenerates_and_reports_what_is_left_to_do(copy, pin_source, capsys):
    text = pin_source.replace("double alpha = 0.01;", "double slope = 0.01;")
    text = text.replace("If |inputs| [=list/size=]", "If |inputs|'s [=list/size=]")
    text += PROPOSAL.read_text("utf-8")
    (copy.parent / "new.bs").write_bytes(text.encode())
    status, output, _ = run_command(capsys, "pin", "../new.bs", "--commit", "abc1234", "--format", "json")
    report = json.loads(output)
    assert status == 1
    assert report["stale_errata"] == ["concat-count-typo: fixed by this revision"]
    assert report["kernels"] == [
        "the kernel of leakyRelu has another signature; write def leaky_relu(input, *, slope)",
        "spaceToDepth has no kernel; write def space_to_depth(input, block_size, *, layout)",
    ]
    assert any("alpha" in effect["summary"] for effect in report["for_callers"])
    assert {"leakyRelu", "spaceToDepth"} <= {change["operation"] for change in report["changes"]}
    pin = read_pin((copy / "spec/pin.toml").read_text())
    assert (pin.commit, pin.sha256) == ("abc1234", hashlib.sha256(text.encode()).hexdigest())
    assert [path.name for path in (copy / project.RETIRED).iterdir()] == ["concat-count-typo.toml"]
    assert run_command(capsys, "generate", "../new.bs", "--check")[0] == 0


def test_the_pinned_text_changes_nothing(copy, shared, capsys):
    before = (copy / "spec/pin.toml").read_bytes()
    status, output, _ = run_command(capsys, "pin", shared / "spec", "--dry-run", "--format", "markdown")
    assert (status, (copy / "spec/pin.toml").read_bytes()) == (0, before)
    assert "The pin stays at" in output


@pytest.mark.parametrize("failure", [OSError("the disk is full"), KeyboardInterrupt()])
def test_a_failed_move_changes_nothing(copy, monkeypatch, failure):
    def fail(draft, target):
        if target.name == "pin.toml":
            raise failure
        os.replace(draft, target)

    before = contents(copy)
    monkeypatch.setattr(Path, "replace", fail)
    with pytest.raises(type(failure)):
        project.Project(copy).move(Pin("a/b", "c", "d"), {}, ["gemm-c-shape"])
    assert contents(copy) == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([PROPOSAL], "is a proposal"),
        (["spec/pin.toml"], "not a WebNN spec"),
        ([PROPOSAL, "--commit", "main"], "hash"),
        ([PROPOSAL, "--project", "spec"], "no checkout"),
    ],
)
def test_unusable_input_changes_nothing(copy, capsys, arguments, cause):
    before = contents(copy)
    status, output, errors = run_command(capsys, "pin", *arguments)
    assert (status, output, errors.count("\n"), contents(copy)) == (2, "", 1, before)
    assert cause in errors


def test_the_kernels_fit_the_pin():
    assert list(kernel_problems(api_of(webnn_ref))) == []
