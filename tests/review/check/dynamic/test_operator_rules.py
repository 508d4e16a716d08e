"""Each rule finds a defect that is put into the example proposal, once, and at its step."""

import pytest

from tests.review.check.samples import SOUND, THROW, WRONG_SHAPE, replaced, spec_of, with_steps, without_line
from tests.support import PROPOSAL_KERNELS
from webnn_spec.check.dynamic.rules import check_dynamically
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge

NHWC = '{{MLInputOperandLayout/"nhwc"}}'
LAYOUT = "|options|.{{MLSpaceToDepthOptions/layout}}"
CREATION = "Let |output| be"
DEFECTS = {
    "wrong-shape": (replaced(*WRONG_SHAPE), "Let |depth|"),
    "wrong-type": (
        replaced("given |input|'s [=MLOperand/dataType=]", 'given {{MLOperandDataType/"int8"}}'),
        "Let |desc|",
    ),
    "stuck": (replaced("Let |depth| be |channels|", "Let |depth| be |chanels|"), "Let |depth|"),
    "not-recorded": (replaced("given |blockSize| and |options|", "given |options|"), "Let |operator|"),
    "wrong-values": (
        replaced("    1. *Make graph", f"    1. Set {LAYOUT} to {NHWC}.\n    1. *Make graph"),
        f"Set {LAYOUT}",
    ),
    "rejects-valid": (with_steps(f"If {LAYOUT} is {NHWC}, {THROW}"), f"is {NHWC}"),
    "changes-argument": (with_steps("Set |input|'s [=MLOperand/shape=][0] to 7."), "[0] to 7"),
    "foreign-operand": (without_line("validating operand"), "can not build"),
    "closed-builder": (without_line("can not build"), "validating operand"),
}


def examined(text, kernels=PROPOSAL_KERNELS):
    return check_dynamically(spec_of(text), ["spaceToDepth"], kernels)


def runner_for(text):
    return Runner(compile_spec(spec_of(text), kernels=PROPOSAL_KERNELS).module)


def line_of(text, finding):
    return text.split("\n")[finding.span.line - 1]


@pytest.fixture(scope="module")
def sound():
    return runner_for(SOUND)


def test_a_sound_operator_has_no_finding():
    result = examined(SOUND)
    assert (result.findings, result.gaps) == ([], [])


@pytest.mark.parametrize("rule", DEFECTS)
def test_a_defect_is_found_at_its_step(rule, sound):
    text, cause = DEFECTS[rule]
    findings = [f for f in examined(text).findings if f.rule != "invalid-output"]
    assert {finding.rule for finding in findings} == {rule}
    assert [cause in line_of(text, finding) for finding in findings] == [True]
    assert judge(runner_for(text), findings[0].witness)
    assert judge(sound, findings[0].witness) is None


def test_the_witness_is_the_smallest():
    (finding,) = examined(replaced(*WRONG_SHAPE)).findings
    assert finding.witness["inputs"] == {"input": {"dataType": "float32", "shape": [1, 1, 2, 2]}}
    assert (finding.expected, finding.actual) == ("float32 [1, 4, 1, 1]", "float32 [1, 2, 1, 1]")


def test_a_defect_does_not_hide_those_behind_it():
    text = replaced(*WRONG_SHAPE)
    text = replaced("given [=this=] and |desc|", "given |desc|", text)
    text = replaced("If |blockSize| is 0,", "If |blockSize| happens to be naught,", text)
    assert [finding.rule for finding in examined(text).findings] == ["stuck", "wrong-shape", "stuck"]


def test_an_endless_loop_is_a_finding():
    text = with_steps("While |depth| is greater than 0:", ">Set |depth| to 1.")
    (finding,) = examined(text).findings
    assert "have not ended" in finding.message


def test_without_a_kernel_the_other_rules_run_and_the_rest_say_so():
    result = examined(without_line("validating operand", replaced(*WRONG_SHAPE)), kernels=None)
    assert [finding.rule for finding in result.findings] == ["foreign-operand"]
    assert "did not run: spaceToDepth has no kernel" in result.gaps[0].message


def test_an_operator_that_rejects_everything_is_found_without_a_kernel():
    text = with_steps(f"If |depth| is greater than 0, {THROW}")
    (finding,) = examined(text, kernels=None).findings
    assert finding.rule == "rejects-valid" and "greater than 0" in line_of(text, finding)
