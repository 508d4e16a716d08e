"""A new operator is described, and listed among the categories."""

import pytest

from tests.review.check.samples import SOUND, replaced, spec_of, without_line
from tests.support import ROOT
from webnn_generator.sources import Source
from webnn_generator.specs import open_spec, parse_spec
from webnn_spec.check.checker import check
from webnn_spec.check.completeness import undescribed


@pytest.mark.parametrize("path", sorted(ROOT.glob("spec/proposals/*.bs")), ids=lambda path: path.stem)
def test_our_proposals_are_complete(path):
    assert list(undescribed(open_spec(path))) == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("<dfn>blockSize<", "nothing describes blockSize of spaceToDepth()"),
        ("<dfn>layout<", "nothing describes layout of MLSpaceToDepthOptions"),
        ("<dfn>spaceToDepth<", "nothing describes spaceToDepth of MLOpSupportLimits"),
        ("Tensor manipulation", "spaceToDepth() is not in the table of categories"),
    ],
)
def test_each_part_is_asked_for(line, message):
    assert [finding.message for finding in undescribed(spec_of(without_line(line)))] == [message]


def test_a_draft_passes_but_not_strictly():
    report = check(spec_of(SOUND.partition("<div dfn-for")[0]), families=["static"])
    assert (len(report.to_do), report.passes(), report.passes(strict=True)) == (4, True, False)


def test_in_the_spec_itself_it_is_a_finding(pin_source):
    text = replaced("double alpha = 1;", "double alpha = 1; double gamma = 1;", pin_source)
    report = check(parse_spec(Source("index.bs", text)), only=["elu"], families=["static"])
    assert "nothing describes gamma of MLEluOptions" in [finding.message for finding in report.findings]
