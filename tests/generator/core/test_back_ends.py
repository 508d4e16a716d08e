"""The back ends give a core program one meaning."""

from dataclasses import replace

import pytest

from tests.generator.core.back_ends import BACK_ENDS, compared
from tests.generator.core.programs import SUBJECTS
from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.nodes import Effect, Op
from webnn_generator.core.validation import InvalidCore, validate
from webnn_generator.python import expressions
from webnn_runtime import infra
from webnn_spec.prover import arithmetic
from webnn_spec.prover.values import Items

# What a back end may refuse to model.
NOT_MODELLED = {
    "prover": {Op.STARTS_WITH, Op.ENDS_WITH, Op.HAS_SUBSTRING, Op.LOWERCASE, Op.UPPERCASE, "joined"},
}


def test_the_programs_have_every_primitive_that_an_operator_can_use():
    makers = {maker for _, maker, *_ in SUBJECTS}
    assert set(Op) - makers == {Op.JOINED, Op.CHARACTERS, Op.OPERANDS, Op.VALUES}  # the first three are named
    assert set(n.CHANGES) - makers == {Effect.DEQUEUE}


@pytest.mark.parametrize("back_end", BACK_ENDS)
def test_a_sample_of_programs_runs_alike(back_end):
    differences, agreed = compared(BACK_ENDS[back_end], 0, SUBJECTS[::8])
    assert (differences[:1], len(agreed) > 10) == ([], True)


@pytest.mark.slow
@pytest.mark.parametrize("back_end", BACK_ENDS)
def test_programs_around_every_primitive_run_alike(back_end):
    differences, agreed = compared(BACK_ENDS[back_end], 1, rounds=8)
    assert differences[:1] == []
    assert {maker for _, maker, *_ in set(SUBJECTS) - agreed} <= NOT_MODELLED.get(back_end, set())


@pytest.mark.parametrize(
    ("maker", "plant"),
    [
        (Op.SORTED, lambda patch: patch.setitem(expressions._FUNCTIONS, Op.SORTED, "in_reverse")),
        (Effect.PREPEND, lambda patch: patch.setattr(infra.List, "prepend", infra.List.append)),
        (Op.ROUND, lambda patch: patch.setattr(arithmetic, "rounded", arithmetic.floor)),
        (Op.REVERSED, lambda patch: patch.setattr(Items, "reversed", lambda items: items)),
    ],
    ids=["emitter", "runtime", "prover's numbers", "prover's lists"],
)
def test_a_fault_in_either_back_end_is_caught(monkeypatch, maker, plant):
    subjects = [subject for subject in SUBJECTS if subject[1] is maker][:1]
    assert not compared(BACK_ENDS["prover"], 2, subjects, 3)[0]
    plant(monkeypatch)
    assert compared(BACK_ENDS["prover"], 2, subjects, 3)[0]


_TEXT = n.Constant("1", type=t.STRING)


@pytest.mark.parametrize(
    ("statement", "problem"),
    [
        (n.Do(n.Primitive(Op.ABS, (_TEXT,))), "needs a number, and is given a string"),
        (n.If(_TEXT, ()), "needs a boolean"),
        (n.Return(n.Variable("x", type=t.INTEGER)), "x is never set"),
        (n.Do(n.Call("other", ())), "does not fit other"),
        (n.Do(n.Intrinsic(Effect.NEW_OPERATOR, (_TEXT,) * 3, labels=("a", "a"))), "one label twice"),
        (n.Jump("break"), "is in no loop"),
    ],
)
def test_the_validator_refuses_a_broken_function(statement, problem):
    with pytest.raises(InvalidCore, match=problem):
        validate(n.Function("broken", (), (replace(statement, step="1"),)), {"other": 1})


def test_constants_that_python_takes_for_equal_are_not():
    assert len({n.Constant(value) for value in (0, 0.0, -0.0, False, 0)}) == 4
