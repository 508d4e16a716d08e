"""One mistake gives one finding, and two mistakes give two."""

import pytest

from tests.review.check.samples import SOUND, THROW, WRONG_SHAPE, replaced, spec_of, with_steps, without_line
from tests.support import PROPOSAL_KERNELS
from webnn_generator.syntax.span import Span
from webnn_spec.check.checker import check
from webnn_spec.check.families import rules_by_family
from webnn_spec.check.finding import Location, joined
from webnn_spec.check.roots import by_root

RULES = {name: rule for family in rules_by_family().values() for name, rule in family.items()}
WITNESS = {"calls": []}
MISTAKES = {
    "variable": replaced("Let |depth| be", "Let |dpeth| be"),
    "member": replaced('MLInputOperandLayout layout = "nchw"', 'MLInputOperandLayout layuot = "nchw"'),
    "argument": replaced("unsigned long blockSize", "unsigned long blokSize"),
    "row": replaced("<td>{{input}}</td>", "<td>{{inputs}}</td>"),
    "check": without_line("If |blockSize| is 0"),
    "validation": without_line("validating operand"),
    "connection": without_line("[=operator/input=]"),
}


def place(line):
    return Location(Span(line, line), "algorithm", str(line))


def finding(rule, line, operation="f", **more):
    return RULES[rule].at(place(line), "", operations=(operation,), **more)


def findings(text, base):
    return check(spec_of(text), base=base and spec_of(base), kernels=PROPOSAL_KERNELS).findings


def test_a_symptom_gives_its_witness_to_the_nearest_cause_in_its_slice():
    far, near = finding("type-mismatch", 1), finding("undefined-name", 2)
    symptom = finding("stuck", 3, witness=WITNESS, actual="no answer", causes=(place(2), place(1)))
    results = {result.step: result for result in by_root([symptom, far, near])}
    assert (results.keys(), results["1"].witness) == ({"1", "2"}, None)
    assert (results["2"].witness, results["2"].actual) == (WITNESS, "no answer")
    assert (results["2"].related, results["2"].consequences) == ((place(3),), (symptom,))


def test_a_cause_is_rated_by_the_worst_that_comes_of_it():
    (result,) = by_root([finding("unhandled-failure", 1), finding("stuck", 1, witness=WITNESS)])
    assert (result.rule, result.rating.severity) == ("unhandled-failure", "major")


@pytest.mark.parametrize(
    "others",
    [
        [finding("arity", 1), finding("invalid-output", 1, witness=WITNESS, causes=(place(1),))],
        [finding("arity", 1), finding("wrong-shape", 2, witness=WITNESS, causes=(place(1),))],
        [finding("dead-step", 1), finding("stuck", 2, witness=WITNESS, causes=(place(1),))],
        [
            finding("not-wired", 1, names=("a",)),
            finding("not-recorded", 2, "g", witness=WITNESS, names=("a",)),
        ],
        [finding("not-wired", 1, names=("bias",)), finding("missing-check", 2, names=("scale",))],
    ],
)
def test_findings_with_other_roots_stay_apart(others):
    assert len(by_root(others)) == 2


def test_operations_that_share_a_defect_share_its_finding():
    (result,) = joined([finding("not-wired", 1, "f"), finding("not-wired", 1, "g")], lambda one: one.location)
    assert result.operations == ("f", "g")


@pytest.mark.slow
@pytest.mark.parametrize("base", [SOUND, None], ids=["edited", "new"])
@pytest.mark.parametrize("mistake", MISTAKES)
def test_one_mistake_gives_one_finding(mistake, base):
    found = findings(MISTAKES[mistake], base)
    assert len(found) == 1, [one.message for one in found]


@pytest.mark.slow
def test_two_edits_of_one_operator_give_two_findings_at_their_steps():
    text = replaced(*WRONG_SHAPE, without_line("validating operand"))
    text = with_steps(f"If |channels| is 1000, {THROW}", "Let |spare| be |depth|.", text=text)
    rules = {one.rule: text.split("\n")[one.span.line - 1] for one in findings(text, SOUND)}
    assert rules.keys() == {"wrong-shape", "missing-check", "unused-name"}
    assert "Let |depth|" in rules["wrong-shape"]
