"""What the search cannot reach is not passed in silence, and a fault of the base hides no other."""

import pytest

from benchmarks.answers import patched
from tests.review.check.samples import LAYOUT, SOUND, THROW, WRONG_SHAPE, replaced, spec_of, with_steps
from tests.support import PROPOSAL_KERNELS
from webnn_generator.sources import Source
from webnn_generator.specs import parse_spec
from webnn_spec.check.checker import check

pytestmark = pytest.mark.slow

SLOT = "[=this=].{{MLGraphBuilder/[[isFrozen]]}}"
BUILT = "    1. Set [=this=].{{MLGraphBuilder/[[hasBuilt]]}} to false.\n"
DECLARED = "    : <dfn>\\[[hasBuilt]]</dfn> of type {{boolean}}\n"
LAST_STEP_OF_ELU = "    1. Set |options|.{{MLEluOptions/alpha}} to"


def report_on(text, base):
    return check(spec_of(text), base=spec_of(base), kernels=PROPOSAL_KERNELS)


def test_a_step_behind_a_slot_that_no_call_sets_is_not_examined(pin_source):
    text = replaced(
        DECLARED, f"{DECLARED.replace('hasBuilt', 'isFrozen')}    ::\n        Frozen.\n{DECLARED}", pin_source
    )
    text = replaced(BUILT, f"{BUILT}    1. Set {SLOT} to false.\n", text)
    text = replaced(
        LAST_STEP_OF_ELU,
        f"    1. If {SLOT} is true, then:\n        1. Return |input|.\n{LAST_STEP_OF_ELU}",
        text,
    )
    base, head = (parse_spec(Source("index.bs", one)) for one in (pin_source, text))
    report = check(head, base=base, only=["elu"], families=["dynamic"])
    (gap,) = (gap for gap in report.not_examined if gap.fails_strict)
    assert ("[[isFrozen]]" in gap.message, SLOT in head.text_of(gap.span)) == (True, True)


def test_an_edited_step_that_no_call_reaches_is_not_examined():
    text = with_steps(
        "If |channels| % 1009 is 1000, then:",
        ">If |height| % 1013 is 1001, then:",
        ">>Set |outputShape|[0] to 7.",
    )
    gaps = [gap for gap in report_on(text, SOUND).not_examined if gap.fails_strict]
    assert ["no call of the search reached" in gap.message for gap in gaps] == [True]


def test_a_step_that_is_proved_dead_needs_no_call():
    report = report_on(with_steps("If |blockSize| is 0, then:", f">If |depth| is 7, {THROW}"), SOUND)
    assert [finding.rule for finding in report.findings] == ["dead-step"]
    assert [gap for gap in report.not_examined if gap.fails_strict] == []


def test_a_wrong_shape_of_the_base_does_not_hide_another():
    base = replaced(*WRONG_SHAPE)
    text = with_steps(
        f'If {LAYOUT} is {{{{MLInputOperandLayout/"nhwc"}}}}, then set |outputShape|[0] to 7.', text=base
    )
    (finding,) = report_on(text, base).findings
    assert (finding.rule, "to 7" in text.split("\n")[finding.span.line - 1]) == ("wrong-shape", True)
    assert report_on(with_steps(f"If |depth| is 7, {THROW}", text=base), base).findings == ()


def test_a_slot_that_input_fills_does_not_keep_the_search_from_dynamic_operands(shared, pin_source):
    sound = patched(shared, "../faults/silent-concat.patch")
    both = "the [=MLDimension/upper bounds=] of |left| and |right|"
    text = replaced(both, "|left|'s [=MLDimension/upper bound=] and |right|", sound)
    base, head = (parse_spec(Source("index.bs", one)) for one in (pin_source, text))
    (finding,) = check(head, base=base, only=["concat"], families=["dynamic"]).findings
    assert (finding.rule, "and |right|." in head.text_of(finding.span)) == ("stuck", True)
