"""`check` finds a wrong rule for dynamic dimensions by its search, where there is no prover."""

import pytest

from tests.generator.support import proposal
from tests.reference.test_dynamic_graphs import NAMED, without_deferred_validation
from webnn_spec.check.checker import check
from webnn_spec.check.dynamic.rules import check_dynamically

pytestmark = pytest.mark.slow

BOUND = "'s [=MLDimension/upper bound=]"
# Each leaves the static rule as it is.
ERRORS = {
    "tile": ("* |repetitions|[|axis|] and « |dimension| »", "* |repetitions|[|axis|] and « »"),
    "concat": ("given |total| and |parts|", "given |total| and « |first|'s [=MLOperand/shape=][|axis|] »"),
    "conv2d": ("floor(|outputWidth|) and « |width| »", "floor(|outputWidth|) and « |height| »"),
    "add": (f"max(|a|{BOUND}, |b|{BOUND}) and « |a| »", f"min(|a|{BOUND}, |b|{BOUND}) and « |a| »"),
    "mul": ("Otherwise, if |a| is [=MLDimension/dynamic=], then", "Otherwise, if |a| is 1, then"),
    "split": ("/ |splits|) and « |dimension| »", "/ |splits|) and « »"),
}


@pytest.fixture
def no_prover(monkeypatch):
    monkeypatch.setattr("webnn_spec.check.dynamic.operators.is_available", lambda: False)


def rules_found(spec, operator):
    return {finding.rule for finding in check_dynamically(spec, [operator]).findings}


@pytest.mark.parametrize("operator", ERRORS)
def test_a_planted_error_is_found(no_prover, operator):
    text, (right, wrong) = NAMED.read_text("utf-8"), ERRORS[operator]
    assert right in text
    assert "differs-from-static" in rules_found(proposal(text.replace(right, wrong)), operator)


def test_the_search_finds_a_size_that_dispatch_lets_through(no_prover):
    assert "differs-from-static" in rules_found(without_deferred_validation(), "split")


def test_the_proposal_has_no_finding_in_a_sample():
    only = ["input", "dispatch", "relu", "pad"]
    assert check(proposal(NAMED.read_text("utf-8")), only=only).findings == ()
