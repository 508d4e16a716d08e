"""The symbolic semantics is held to the emitted code: on a searched call, the formulas give its outcome."""

import pytest

from tests.review.prover.support import OutOfBounds, fixed_to, pinned
from webnn_generator.specs import open_spec
from webnn_spec.prover.behaviours import Behaviour
from webnn_spec.prover.decisions import is_as_predicted, replay
from webnn_spec.search.explorer import Search

OTHER_CALLS = 40


def assert_agrees(compiled, operator):
    """On a call for each way through the steps and each odd value, and on an even sample of the rest."""
    behaviour, found = Behaviour(compiled, operator), Search(compiled, operator).explore()
    compared = []
    for trial in (*found.corpus, *found.trials[:: len(found.trials) // OTHER_CALLS + 1]):
        try:
            at = fixed_to(behaviour, trial.call)
        except OutOfBounds:
            continue
        assert at(behaviour.assumed), trial.call
        can_build = compiled.spec.errata or trial.call.builder != "built"
        if can_build and not any(map(at, behaviour.overruns)):
            outcome = replay(behaviour, behaviour.program(at))
            assert is_as_predicted(behaviour, at), trial.call
            assert type(outcome.error) is type(trial.error), trial.call
            assert trial.error or outcome.outputs[-len(trial.outputs) :] == trial.outputs, trial.call
            compared.append(trial)
    return compared


@pytest.mark.slow
@pytest.mark.parametrize("operator", list(open_spec().resolved.index.operators))
def test_the_formulas_give_the_outcome_of_the_emitted_code(operator):
    compared = assert_agrees(pinned(instrumented=True), operator)
    assert any(trial.is_accepted for trial in compared)
    assert any(trial.is_rejected for trial in compared)


@pytest.mark.slow
@pytest.mark.parametrize("operator", ["tile", "transpose"])
def test_they_also_do_where_the_text_as_written_is_stuck_or_wrong(operator):
    compared = assert_agrees(pinned(instrumented=True, errata=False), operator)
    assert any(trial.is_stuck if operator == "tile" else trial.is_accepted for trial in compared)
