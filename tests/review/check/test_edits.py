"""A finding that an edit brings in stands at that edit, once."""

import pytest

from tests.review.check.samples import SOUND, replaced, spec_of, with_helper, without_line
from tests.support import PROPOSAL_KERNELS
from webnn_generator.sources import Source
from webnn_generator.specs import parse_spec
from webnn_spec.check.checker import check

WITH_HELPER = with_helper(
    "To <dfn>measure a block</dfn> given |side|, perform the following steps.",
    "Let |length| be |side|.",
    "Let |area| be |length| * |side|.",
    "Return |area|.",
    text=replaced(
        "|channels| * |blockSize| * |blockSize|",
        "|channels| * (the result of [=measuring a block=] given |blockSize|)",
    ),
)


def findings(text, base):
    return check(spec_of(text), base=spec_of(base), kernels=PROPOSAL_KERNELS).findings


def line_of(finding, text):
    return text.split("\n")[finding.span.line - 1]


@pytest.mark.slow
def test_a_wrong_value_is_blamed_on_the_edit_and_not_on_the_step_that_uses_it():
    text = replaced("|length| be |side|", "|length| be |side| + 1", WITH_HELPER)
    (finding,) = findings(text, WITH_HELPER)
    assert (finding.rule, line_of(finding, text)) == ("wrong-shape", "    1. Let |length| be |side| + 1.")
    assert finding.related


def test_a_removed_check_is_reported_where_it_stood():
    text = without_line("If |blockSize| is 0")
    (finding,) = findings(text, SOUND)
    assert "If |blockSize| is 0" in line_of(finding, SOUND)


@pytest.mark.slow
def test_without_a_base_the_pin_shows_what_was_edited(pin_source):
    text = replaced("the maximum of |sizeA| and |sizeB|", "the minimum of |sizeA| and |sizeB|", pin_source)
    (finding,) = check(parse_spec(Source("index.bs", text)), only=["add", "matmul"]).findings
    assert "the minimum of" in line_of(finding, text)
    assert set(finding.operations) == {"add", "matmul"}
