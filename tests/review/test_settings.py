"""The settings beside a spec, on disk and in a revision."""

import json
import shutil

import pytest

from tests.review.check.samples import SOUND, THROW, with_steps
from tests.review.test_sources import git
from tests.support import PROPOSAL_KERNELS, run_command
from webnn_generator.problems import UnusableInput
from webnn_generator.sources import read_source
from webnn_spec.engine.case_files import read_cases
from webnn_spec.settings import settings_of

DEAD = with_steps(f"If |blockSize| is 0, {THROW}")
WAIVER = '[[waiver]]\nrule = "{}"\nplace = "MLGraphBuilder.spaceToDepth"\nreason = "It is clearer."\n'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spec").mkdir()
    (tmp_path / "spec/index.bs").write_text(SOUND, "utf-8")
    return tmp_path / "spec"


def commit():
    git("init", "--quiet")
    git("add", ".")
    git("commit", "--quiet", "--message", "Edit")


def checked(capsys, *arguments):
    status, out, _ = run_command(capsys, "check", *arguments, "--format=json")
    return status, json.loads(out)


def test_the_waiver_that_a_report_offers_waives_its_finding_in_a_revision(folder, capsys):
    (folder / "index.bs").write_text(DEAD, "utf-8")
    offered = run_command(capsys, "check", "spec", "--static", "--format=markdown")[1].split("```toml\n")[1]
    waiver = offered.partition("```")[0].replace('reason = ""', 'reason = "It is clearer."')
    (folder / "webnn-spec.toml").write_text(waiver, "utf-8-sig", newline="\r\n")
    commit()
    shutil.rmtree(folder)
    status, report = checked(capsys, "HEAD:spec", "--static", "--strict")
    assert (status, [(f["rule"], f["reason"]) for f in report["waived"]]) == (
        0,
        [("dead-step", "It is clearer.")],
    )


def test_a_waiver_is_stale_only_where_its_rule_was_applied(folder, capsys):
    (folder / "webnn-spec.toml").write_text(WAIVER.format("arity") + WAIVER.format("wrong-shape"))
    status, report = checked(capsys, "spec", "--static")
    assert (status, [waiver["rule"] for waiver in report["stale_waivers"]]) == (0, ["arity"])
    assert checked(capsys, "spec", "--static", "--strict")[0] == 1
    assert checked(capsys, "spec", "--static", "--only=relu")[1]["stale_waivers"] == []


@pytest.mark.slow
def test_kernels_run_only_from_the_side_that_is_trusted(folder, capsys):
    (folder / "webnn-spec.toml").write_text('kernels = "../kernels.py"')
    shutil.copy(PROPOSAL_KERNELS, "kernels.py")
    (folder / "index.bs").write_text(DEAD, "utf-8")
    commit()
    (folder / "index.bs").write_text(SOUND, "utf-8")
    (folder.parent / "kernels.py").write_text("raise ValueError('it ran')")
    status, _, errors = run_command(capsys, "check", "spec", "--static")
    assert (status, "--trust spec" in errors) == (0, True)
    status, report = checked(capsys, "spec", "--base=HEAD:./spec/index.bs", "--trust=base")
    assert (status, report["not_examined"]) == (0, [])
    assert "it ran" in run_command(capsys, "check", "spec", "--trust=spec")[2]


@pytest.mark.slow
def test_the_suite_takes_a_tolerance(folder, capsys):
    (folder / "webnn-spec.toml").write_text("[tolerances]\nspaceToDepth = { ulp = [7, 3] }")
    run_command(capsys, "tests", "spec", "--only=spaceToDepth", "--kernels", PROPOSAL_KERNELS, "--out=suite")
    cases = [case for _, case in read_cases(folder.parent / "suite")]
    assert {case["expect"]["tolerance"]["value"] for case in cases if "tolerance" in case["expect"]} >= {7, 3}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("format = 2", "format 2"),
        ("kernel = 'a.py'", "unknown key 'kernel'"),
        ("waiver = [1]", "waiver 1 must be a table"),
        (WAIVER.replace("It is clearer.", " "), "waiver 1 needs a reason"),
        ("tolerances.relu.ulp = [1]", "tolerance of relu takes"),
        ("tolerances.relu = 1", "must be a table"),
        ("= 1", "Invalid"),
    ],
)
def test_broken_settings_are_refused(folder, text, cause):
    (folder / "webnn-spec.toml").write_text(text)
    with pytest.raises(UnusableInput, match=f"webnn-spec.toml: .*{cause}"):
        settings_of(read_source("spec"))
