"""The rule for dynamic dimensions is proved to agree with the static one, or refuted with the sizes."""

import pytest

from tests.generator.support import proposal
from tests.reference.test_dynamic_graphs import NAMED, without_deferred_validation
from webnn_generator.specs import open_spec
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge
from webnn_spec.prover.behaviours import Behaviour
from webnn_spec.prover.claims import AGREES, claims_about

pytestmark = pytest.mark.slow

BOUND = "'s [=MLDimension/upper bound=]"


def decision(spec, operator):
    compiled = compile_spec(spec, operators=[operator])
    (claim,) = claims_about(Behaviour(compiled, operator, is_loose=False), [AGREES])
    return claim.decision


@pytest.mark.parametrize("operator", ["relu", "transpose", "pad", "split"])
def test_the_proposal_agrees(operator):
    assert decision(open_spec(NAMED), operator).result == "proved"


@pytest.mark.parametrize(
    ("operator", "right", "wrong"),
    [
        ("pad", f"|before| + |dimension|{BOUND} + |after|", f"|before| + |dimension|{BOUND}"),
        ("pad", "+ |after| and « |dimension| »", "+ |after| and « »"),
        (
            "tile",
            "If |repetitions|[|axis|] is not 1, then",
            "If |repetitions|[|axis|] is greater than 2, then",
        ),
        ("prelu", "Otherwise, if |a| is [=MLDimension/dynamic=], then", "Otherwise, if |a| is 1, then"),
    ],
    ids=["a bound", "a static size", "a name that is kept", "a broadcast"],
)
def test_a_wrong_rule_is_refuted(operator, right, wrong):
    text = NAMED.read_text("utf-8")
    assert right in text
    if "« »" not in wrong:  # only for a dynamic dimension, or the static call would be as wrong
        line = next(line for line in text.split("\n") if right in line)
        indent, step = line.split("1. ", 1)
        dynamic = f"{indent}1. If |dimension| is [=MLDimension/dynamic=], then:\n{indent}    1. "
        both = f"{dynamic}{step.replace(right, wrong)}\n{indent}1. Otherwise:\n{indent}    1. {step}"
        text = text.replace(line, both) if "|dimension|" in line else text
    found = decision(proposal(text if wrong in text else text.replace(right, wrong)), operator)
    assert found.result == "refuted"
    assert "but has the sizes" in found.witnesses[0].fault
    assert found.witnesses[0].program.has_sizes


def test_running_the_steps_again_does_not_count_unless_a_call_is_refused():
    """Its dispatch() gets to them only for a graph with no inputs."""
    step = "    1. Let |outputShapes| be the result"
    skipping = "    1. If |inputs| is not empty, then return.\n"
    spec = proposal(NAMED.read_text("utf-8").replace(step, skipping + step))
    assert decision(spec, "split").result != "proved"


def test_without_deferred_validation_a_size_that_the_static_call_refuses_refutes_it():
    spec = without_deferred_validation()
    assert decision(spec, "transpose").result == "proved"
    (witness,) = decision(spec, "split").witnesses
    assert "dispatch() accepts it" in witness.fault
    assert "no result" in judge(Runner(compile_spec(spec).module), witness.program.case())
