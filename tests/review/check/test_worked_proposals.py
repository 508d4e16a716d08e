"""Our proposals pass, and a slip in one is found."""

import pytest

from tests.review.check.samples import replaced, spec_of
from tests.support import ROOT
from webnn_spec.check.checker import check

MOMENTS = (ROOT / "spec/proposals/moments.bs").read_text("utf-8")
KERNELS = ROOT / "spec/proposals/moments.py"


@pytest.mark.slow
def test_an_operator_with_named_outputs_is_examined_in_full():
    assert check(spec_of(MOMENTS), kernels=KERNELS).passes(strict=True)
    second = "|variance| be the result of [=creating an MLOperand=] given [=this=] and |desc|"
    faulty = replaced(second, "|variance| be the result of [=copying an MLOperand=] given |input|", MOMENTS)
    (finding,) = check(spec_of(faulty), kernels=KERNELS).findings
    assert (finding.rule, list(finding.witness["expect"]["outputs"])) == ("wrong-shape", ["mean", "variance"])
