"""`webnn-spec check`, as it is called."""

import re

import pytest

from tests.review.check.samples import without_line
from tests.support import PROPOSAL, run_command


def test_strict_fails_a_sound_proposal_that_has_no_kernel(capsys):
    status, out, _ = run_command(capsys, "check", PROPOSAL, "--strict")
    assert status == 1
    assert re.fullmatch("No new findings; .*not all was examined", out.splitlines()[-1])
    assert out.startswith("not examined: ")
    assert "spaceToDepth has no kernel" in out.splitlines()[0]


def test_strict_does_not_fail_what_was_asked_to_be_left_out(capsys):
    assert run_command(capsys, "check", PROPOSAL, "--strict", "--static")[0] == 0


def test_a_finding_fails_the_command_and_is_added_to_the_summary(tmp_path, capsys):
    proposal, summary = tmp_path / "proposal.bs", tmp_path / "summary.md"
    proposal.write_text(without_line("[=operator/output=]"), "utf-8")
    summary.write_text("earlier\n")
    status, out, _ = run_command(
        capsys, "check", proposal, "--static", "--format=github", "--summary", summary
    )
    assert (status, "\n::error file=" in out) == (1, True)
    assert summary.read_text("utf-8").startswith("earlier\n## Spec check\n\n1 new finding (1 major)")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--only", "relu,nothing"], "no operation 'nothing'"),
        (["--base", "missing.bs"], "missing.bs"),
        (["--kernels", "missing.py"], "missing.py"),
        (["--summary", "missing/summary.md"], "summary.md"),
        (["--watch"], "--watch needs a SPEC"),
    ],
)
def test_a_wrong_call_gets_one_line(capsys, arguments, cause):
    status, out, err = run_command(capsys, "check", *arguments)
    assert (status, out, err.count("\n"), cause in err) == (2, "", 1, True)
