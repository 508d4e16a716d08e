"""Our proposals pass, and a mistake in one is found."""

import pytest

from tests.bikeshed import Published
from tests.review.check.samples import replaced, spec_of
from tests.support import ROOT
from webnn_generator.specs import open_spec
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


@pytest.mark.slow
def test_named_dimensions_have_no_finding():
    findings = check(open_spec(ROOT / "spec/proposals/named-dimensions.bs"), only=["pad", "split"]).findings
    assert not findings


@pytest.mark.slow
@pytest.mark.parametrize("name", ["4-bit-quantization.bs", "named-dimensions.bs"])
def test_bikeshed_takes_the_markup_that_changes_the_pin(tmp_path, name):
    """Only links to the pin's definitions fail, since a proposal does not repeat them."""
    head = (
        "<pre class=metadata>\nTitle: P\nShortname: p\nLevel: None\nStatus: DREAM\nURL: https://example.org\n"
        "Editor: The editors\nAbstract: None.\nMarkup Shorthands: markdown yes\n</pre>\n## All ## {#all}\n"
    )
    (tmp_path / name).write_text(head + (ROOT / "spec/proposals" / name).read_text("utf-8"), "utf-8")
    messages = Published(tmp_path / name).messages
    errors = [m["text"] for m in messages if m["messageType"] == "fatal" or "IDL SYNTAX" in m["text"]]
    assert [text for text in errors if "target anchor" not in text] == []
