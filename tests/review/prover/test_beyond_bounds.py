"""What holds only because lists are short, or operands few, is not proved."""

import pytest

from tests.review.prover.test_one_core import decision_on
from webnn_generator.sources import Source
from webnn_generator.specs import open_spec, parse_spec
from webnn_spec.engine.reference import compile_spec
from webnn_spec.prover.branches import reach_of
from webnn_spec.prover.equivalence import OTHER_TABLE

pytestmark = pytest.mark.slow

THROW = "then [=exception/throw=] a {{TypeError}}."
SIZE, RANK = "|inputs|'s [=list/size=]", "|first|'s [=MLOperand/rank=]"
BUILDER = "{{MLOperand/[[builder]]}}"
AXIS = "    1. Let |desc| be the result of [=creating an MLOperandDescriptor=] given |first|"


def concat_with(source, *steps):
    """After the check of the axis."""
    assert source.count(AXIS) == 1
    added = "".join(f"    {step}\n" if step.startswith(" ") else f"    1. {step}\n" for step in steps)
    return compile_spec(
        parse_spec(Source("index.bs", source.replace(AXIS, added + AXIS))), operators=["concat"]
    )


def is_dead(compiled, step):
    reach = reach_of(compiled, "concat", lambda one: (one.place.step, one.outcome) == (step, True))
    return any(branch.place.algorithm == "MLGraphBuilder.concat" for branch in reach.dead)


@pytest.mark.parametrize(
    "condition",
    [
        f"{SIZE} / 2 is greater than 4",
        f"floor({SIZE} / 4) is 5",
        f"{SIZE} % 4 is 3 and {SIZE} is greater than 3",
        f"{SIZE} * {SIZE} is 400",
        f"{SIZE} is greater than {RANK} + 30",
        f"min({SIZE}, 40) is 40",
        "|axis| / 2 is greater than 20",
        f"{RANK} is greater than 20 and |first|'s [=MLOperand/shape=][20] is 1",
    ],
)
def test_a_check_of_longer_lists_is_neither_dead_nor_harmless(pin_source, condition):
    edited = concat_with(pin_source, f"If {condition}, {THROW}")
    assert not is_dead(edited, "6")
    assert decision_on(compile_spec(open_spec(), operators=["concat"]), edited, "concat").result != "proved"


def test_a_counter_grows_with_its_list(pin_source):
    steps = "Let |n| be 0.", "[=list/For each=] |one| of |inputs|:", "    1. Increment |n| by 1."
    assert not is_dead(concat_with(pin_source, *steps, f"If |n| is 50, {THROW}"), "8")
    assert is_dead(concat_with(pin_source, *steps, f"If |n| is not {SIZE}, {THROW}"), "8")


@pytest.mark.parametrize("condition", [f"{SIZE} / 2 is greater than 4096", f"|axis| * 2 is {RANK} * 2"])
def test_what_holds_for_lists_of_any_length_is_still_proved(pin_source, condition):
    assert is_dead(concat_with(pin_source, f"If {condition}, {THROW}"), "6")


def test_foreign_operands_need_not_have_one_builder(pin_source):
    start = pin_source.index("<dfn method for=MLGraphBuilder>matmul(")
    check = pin_source.index("    1. If [=MLGraphBuilder/validating operand=]", start)
    a, b = f"|a|.{BUILDER}", f"|b|.{BUILDER}"
    added = f"    1. If {a} is not [=this=] and {b} is not [=this=] and {a} is not {b}, then "
    added += '[=exception/throw=] an "{{InvalidStateError}}" {{DOMException}}.\n'
    edited = parse_spec(Source("index.bs", pin_source[:check] + added + pin_source[check:]))
    old, new = (compile_spec(spec, operators=["matmul"]) for spec in (open_spec(), edited))
    assert decision_on(old, new, "matmul").result == "refuted"


def test_an_operator_with_other_limits_is_not_the_same(pin_source):
    table = pin_source.index("tensor-limits-relu")
    cell = pin_source.index("<td>0 to 5</td>", table)
    edited = pin_source[:cell] + "<td>0 to 4</td>" + pin_source[cell + len("<td>0 to 5</td>") :]
    old, new = (
        compile_spec(s, operators=["relu"]) for s in (open_spec(), parse_spec(Source("index.bs", edited)))
    )
    assert decision_on(old, new, "relu").reason == OTHER_TABLE
