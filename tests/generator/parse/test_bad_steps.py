"""A step or cell without exactly one reading is reported where it stands, and costs nothing else."""

import pytest

from tests.generator.operators import ANY_RANK, ANY_TYPE, LIMITS, operator
from tests.generator.support import algorithm, expanded, helper, proposal
from tests.support import new_builder, operand
from webnn_generator import problems
from webnn_generator.parse.clauses import parse_clause
from webnn_generator.parse.document import parse_document
from webnn_generator.syntax.actions import Unparsed
from webnn_generator.syntax.walk import find
from webnn_runtime.errors import Stuck
from webnn_spec.engine.reference import compile_spec
from webnn_spec.generation import unread_parts

KEEP_SHAPE = "\n    1. Let |shape| be |input|'s SHAPE.\n"


def problem_of(step):
    (action,) = parse_clause(expanded(step))
    assert isinstance(action, Unparsed)
    return action


@pytest.mark.parametrize(
    ("step", "start", "fault"),
    [
        (
            "If |n| is 1, or |n| is greater then 2, then THROW.",
            'cannot read "or |n| is greater then 2" at "2". Wordings that are read: "If |n| is not',
            ("2", 0),
        ),
        (
            "If |n| is divisable by 2, then THROW.",
            'cannot read "If |n| is divisable by 2" at "divisable"; did you mean "divisible"?',
            ("divisable", 0),
        ),
        ("Let mismatches be 2.", 'cannot read "Let mismatches be 2" at "mismatches"', ("mismatches", 0)),
        ("Set |n| to |n| |n|.", 'cannot read "Set |n| to |n| |n|" at "|n|"', ("|n|", 2)),
        ("Switch |n|.", 'cannot read "Switch |n|" at "|n|"; expected "on"', ("|n|", 0)),
        (
            "[=list/Append=] |n|.",
            '"[=list/Append=] |n|" ends too soon. Wordings that are read: "[=list/Append=] |n| to |shape|"',
            ("", 0),
        ),
    ],
)
def test_a_refusal_quotes_the_phrase_at_fault_and_suggests_the_nearest_wordings(step, start, fault):
    refusal = problem_of(step)
    assert (refusal.problem[: len(start)], refusal.fault) == (start, fault)
    assert len(refusal.problem) < 250


@pytest.mark.parametrize(
    ("step", "suggested"),
    [
        ("If the first 3 items of |s| disagree with |t|, then THROW.", "If the first 3"),
        ("If |n| is 0, then quietly remove the last item from |s|.", "[=list/Remove=] the last item"),
        ("Let |n| be the product over the items of |s|.", "Let |v| be the product"),
        ("Pad |s| on the left up to |n|.", "Pad |shape|"),
        ("If |n| is not an exact power of 2 at all, then THROW.", "If |n| is not a power of two"),
        ("If |x| is not two-dimensional in shape, then THROW.", ""),
        ("Let |n| be the median of all items of |s|.", ""),
        ("Work it out.", ""),
    ],
)
def test_a_suggested_wording_is_near_in_meaning(step, suggested):
    wordings = problem_of(step).problem.partition('Wordings that are read: "')[2]
    assert wordings.startswith(suggested) and bool(wordings) == bool(suggested)
    assert "Pad" in step or "Pad" not in wordings


@pytest.mark.parametrize(
    "step",
    [
        "If |p| is 1 and |q| is 2 or |r| is 3, then THROW.",
        "If |p| is not 1 or greater than 4, then THROW.",
        "If the RANK of |x| and |n| are equal, then THROW.",
        "Set |p| to |q| if it exists.",
        "If the RANK of |x| or |y| is 0, then THROW.",
        "If the TYPE of |x| or |y| is not one of its [=/allowed data types=], then THROW.",
        "If neither the RANK of |x| nor |y| is 0, then THROW.",
        "If |n| is the RANK of |x| or |y|, then THROW.",
        "If |x| or |y|'s RANK is 0, then THROW.",
        "If |x| and |y|'s TYPE are not equal, then THROW.",
        "If the SIZE of |s| and |x|'s SHAPE differ, then THROW.",
        "If |p| and |q| are not 2, then THROW.",
        "If all items of |s| are not 1, then THROW.",
        "For each index |i| of |s|:",
        "If |i| is 1 for any index |i| of |s|, then THROW.",
        "Return the sum of the [=bounds=] of |p| and 1.",
        "Return the result of [=halving=] given the [=bounds=] of |p| and |q|.",
        "Return the |i|th item of |s|.",
        "If |v| is not 1 for all |v| in |s|, then THROW.",
        "If there is a |v| in |s| such that |v| is 1, or |p| is 0, then THROW.",
        "Return the sum of |p| and |q| divided by 2.",
        "Return the sum of |p| and |q| squared.",
        "Return the product of |p| and |q| plus 1.",
        "Return the maximum of |p| and |q| minus 1.",
        "Return the result of dividing |p| by |q| plus 1.",
        "Return the difference between |p| and |q|.",
        "Return max(65,535, |p|).",
        "Insert 1 into |s| after |p|.",
        "Insert 1 into |s| before it.",
        "Insert 1 into |s| before its last item.",
    ],
)
def test_two_readings_are_an_error(step):
    assert problem_of(step).is_ambiguous


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("Return " + " + ".join(["1"] * problems.MAX_STEP_TOKENS), "longer than the limit"),
        ("Return " + "(" * 20 + "1" + ")" * 20, "brackets are nested deeper than the limit"),
        ("Return " + " + ".join(["1"] * 100), "phrases are nested deeper than the limit"),
        ("Return " + "9" * 5000, "larger than the limit"),
        ("Return |s|" + "'s last item" * 30, "past the limit of 2000 phrases"),
        ("Return floor(1, 2).", "wrong number of arguments"),
        ("[=exception/Throw=] a {{RangeError}}.", "neither a TypeError nor a named DOMException"),
        ("If |x|'s RANK is not one of |y|'s [=/allowed ranks=], then THROW.", "its own limits"),
        ("If any item in |s| is 1 and is odd, then THROW.", "use a loop"),
        ("If any item in |s| is not a positive integer, then THROW.", "use a loop"),
    ],
    ids=lambda value: value[:40],
)
def test_a_step_past_a_limit_or_without_sense_names_the_cause(step, cause):
    assert cause in problem_of(step).problem


def test_steps_nest_only_so_deep():
    steps = "\n".join(f"{'    ' * depth}1. If |n| is 1:" for depth in range(100))
    (problem,) = find(parse_document(helper(steps)), Unparsed)
    assert f"limit of {problems.MAX_STEP_DEPTH}" in problem.problem


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        (
            "1. If 1 is 0, return.\n" + "1. Otherwise, if 1 is 0, return.\n" * 150,
            "branches are nested deeper",
        ),
        (
            "".join(
                f"{'    ' * n}1. For each |d| of « 1 », if 1 is 1, for each |e| of « 1 »:\n"
                for n in range(15)
            ),
            "loops are nested deeper",
        ),
        (
            f"1. If {' + '.join(f'(any of {n} or 1)' for n in range(2, 20))} is 1, return.",
            "limit of 256 tests",
        ),
    ],
    ids=["branches", "loops", "tests"],
)
def test_steps_too_involved_for_python_are_stuck(steps, cause):
    text = operator("MLOperand odd(MLOperand input)", "\n" + steps + "\n1. Let |shape| be « ».\n")
    builder = new_builder(compile_spec(proposal(text), instrumented=True).module)
    with pytest.raises(Stuck, match=cause):
        builder.odd(operand(builder, [3]))


def test_a_bad_step_costs_only_the_calls_that_reach_it():
    text = operator(
        "MLOperand odd(MLOperand input)", f"\n    1. If |input|'s RANK is 2:\n        1. Wibble.{KEEP_SHAPE}"
    )
    spec = proposal(text)
    (part,) = unread_parts(spec)
    assert (part.algorithm, part.step, spec.text_of(part.span).strip()) == (
        "MLGraphBuilder.odd",
        "1.1",
        "1. Wibble.",
    )
    builder = new_builder(compile_spec(spec).module)
    assert builder.odd(operand(builder, [3])).shape == (3,)
    with pytest.raises(Stuck, match=r"step 1\.1: this step could not be parsed"):
        builder.odd(operand(builder, [3, 3], name="y"))


@pytest.mark.parametrize(
    ("ranks", "cause"),
    [
        ("two-ish", 'cannot read "two-ish"'),
        ("1, 3", "follow one another"),
        ("1<td>2", "4 cells for 3"),
    ],
)
def test_a_bad_cell_costs_only_the_calls_that_read_it(ranks, cause):
    spec = proposal(
        operator("MLOperand odd(MLOperand input)", LIMITS + KEEP_SHAPE, rows={"input": (ANY_TYPE, ranks)})
    )
    part = unread_parts(spec)[-1]
    assert cause in part.problem
    assert ranks in spec.text_of(part.span)
    builder = new_builder(compile_spec(spec).module)
    x = operand(builder, [3])
    assert builder.relu(x).shape == (3,)
    with pytest.raises(Stuck, match="does not give the allowed"):
        builder.odd(x)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (algorithm("The steps are:", "1. Return 1."), "has no <dfn>"),
        (algorithm("To <dfn>wait</dfn>, run these steps:", ""), "has no steps"),
        (helper("1. Release |s|."), "host primitive release is not listed for this algorithm"),
    ],
    ids=["no name", "no steps", "host primitive"],
)
def test_a_bad_algorithm_leaves_the_others(text, cause):
    good = operator("MLOperand odd(MLOperand input)", KEEP_SHAPE, rows={"input": (ANY_TYPE, ANY_RANK)})
    (part,) = unread_parts(proposal(good + text))
    assert cause in part.problem
