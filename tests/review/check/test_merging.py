"""Which findings have one cause."""

from webnn_generator.syntax.span import Span
from webnn_spec.check.causes import merged, without_echoes
from webnn_spec.check.finding import Finding, Location

WITNESS = {"calls": []}


def finding(rule, line, operation="f", **more):
    return Finding(rule, "", Span(line, line), "algorithm", str(line), (operation,), **more)


def test_a_symptom_at_a_related_step_gives_the_cause_its_witness():
    cause = finding("undefined-name", 1, related=(Location(Span(2, 2), "algorithm", "2"),))
    (result,) = merged([cause], [finding("stuck", 2, witness=WITNESS, actual="no answer")])
    assert (result.rule, result.step, result.witness, result.actual) == (
        cause.rule,
        "1",
        WITNESS,
        "no answer",
    )


def test_another_defect_at_the_same_step_or_in_another_operation_stays():
    static = [finding("arity", 1), finding("not-wired", 2)]
    dynamic = [finding("invalid-output", 1), finding("stuck", 3), finding("not-recorded", 4, "g")]
    assert len(merged(static, dynamic)) == 5


def test_operations_that_share_a_defect_share_its_finding():
    (result,) = merged([finding("not-wired", 1, "f"), finding("not-wired", 1, "g")], [])
    assert result.operations == ("f", "g")


def test_an_emulation_is_not_blamed_for_its_operator():
    cause, other = finding("wrong-shape", 1), finding("emulation-differs", 3, "g")
    assert without_echoes([cause, finding("emulation-differs", 2), other]) == [cause, other]
