"""What an error says, word for word, and whose fault it is."""

import ast
import re

import numpy as np
import pytest

import webnn_ref as webnn
from tests.generator.support import helper
from tests.support import PROPOSAL, ROOT
from webnn_generator.sources import Source
from webnn_generator.specs import parse_spec
from webnn_runtime import host
from webnn_runtime.budget import iteration_limit
from webnn_runtime.errors import Cause
from webnn_spec.engine.reference import compile_spec

STEPS = sorted((ROOT / "generated/webnn_ref/steps").glob("*.py"))


def operand(builder, *shape, data_type="float32"):
    return builder.constant(np.zeros(shape, data_type))


def other_builder():
    return webnn.MLGraphBuilder(webnn.ml.create_context())


def read_into(view):
    context = webnn.ml.create_context()
    context.read_tensor(context.create_tensor(data_type="float16", shape=[2], readable=True), view)


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (
            lambda b: b.reduce_sum(operand(b, 2, 3), axes=[9]),
            '"calculate reduction output sizes" returns failure at step 3, as axes[0] (9) is not from 0 to '
            "inputRank (2) - 1, for inputShape [2, 3], where input is <MLOperand float32 [2, 3]>",
        ),
        (
            lambda b: b.expand(operand(b, 2, 3), [3]),
            '"unidirectionally broadcast the shapes" returns failure at step 3, as sizeFrom (2) is greater '
            "than sizeTo (1), for shapeFrom [2, 3] and shapeTo [3], where input is "
            "<MLOperand float32 [2, 3]> and newShape is [3]",
        ),
        (
            lambda b: b.conv2d(operand(b, 1, 1, 3, 3), operand(other_builder(), 1, 1, 1, 1)),
            '"validate operand" is false: filter\'s [[builder]] is not this MLGraphBuilder',
        ),
        (
            lambda b: b.concat([operand(b, 1), operand(other_builder(), 1)], 0),
            '"validate operand" is false: inputs[1]\'s [[builder]] is not this MLGraphBuilder',
        ),
        (lambda b: b.conv2d(operand(b, 5), operand(b, 1, 1, 1, 1)), "input has rank 1 and needs 4"),
        (
            lambda b: b.gelu(operand(b, 1, data_type="int8")),
            "input has dataType 'int8' and needs one of float32, float16",
        ),
        (
            lambda b: b.matmul(operand(b, 2, 3), operand(b, 4, 5)),
            "colsA (3) is not rowsB (4), where a is <MLOperand float32 [2, 3]> and b is "
            "<MLOperand float32 [4, 5]>",
        ),
        (
            lambda b: read_into(np.zeros(1, np.int32)),
            '"validate buffer with descriptor" returns false at step 2.3.3, as bufferSource (<Int32Array of '
            "4 bytes>) is not of type Uint8Array and float16 otherwise takes Float16Array or Uint16Array",
        ),
    ],
)
def test_a_refusal_names_the_part_of_its_condition_that_decided(call, reason):
    with pytest.raises(webnn.ValidationError) as caught:
        call(other_builder())
    assert (caught.value.reason, caught.value.cause) == (reason, Cause.THROWN)


def refusal_in(text):
    module = compile_spec(parse_spec(Source("proposal.bs", text))).module
    builder = module.MLGraphBuilder(module.ml.create_context())
    with pytest.raises(module.ValidationError) as caught:
        builder.space_to_depth(operand(builder, 1, 1, 2, 2), 0)
    return caught.value


def with_first(steps, *helpers):
    first = "    1. If |blockSize| is 0"
    return "\n".join([PROPOSAL.read_text("utf-8").replace(first, f"{steps}\n{first}"), *helpers])


def test_an_error_keeps_its_code_when_its_step_is_renumbered():
    before, after = refusal_in(with_first("")), refusal_in(with_first("    1. Let |one| be 1."))
    other = refusal_in(
        with_first("    1. If |blockSize| is less than 1, [=exception/throw=] a {{TypeError}}.")
    )
    assert (before.step, after.step, other.step) == ("4", "5", "4")
    assert before.code == after.code != other.code


@pytest.mark.parametrize(
    "last",
    ["Return |n| if |n| is not 0, and failure otherwise.", "If |n| is 0, return failure.\n1. Return 1."],
)
def test_a_failure_that_is_handed_on_is_followed_to_its_cause(last):
    inner = helper(f"1. {last}", "inspect", "integer |n|")
    steps = "1. Let |m| be the result of [=inspect=] given |n|.\n"
    steps += "1. If |m| is failure, return failure.\n1. Return 1."
    call = "    1. If [=relay=] given |blockSize| returns failure, then [=exception/throw=] a {{TypeError}}."
    assert refusal_in(with_first(call, inner, helper(steps, "relay", "integer |n|"))).reason == (
        '"relay" returns failure at step 2, as "inspect" returns failure at step 1, as n (0) is 0'
    )


def outcome_of(step):
    text = with_first(f"    1. {step}")
    module = compile_spec(parse_spec(Source("proposal.bs", text))).module
    builder = module.MLGraphBuilder(module.ml.create_context())
    with pytest.raises(module.Stuck) as caught:
        builder.space_to_depth(operand(builder, 1, 1, 2, 2), 2)
    return caught.value


@pytest.mark.parametrize(
    ("step", "cause", "reason"),
    [
        (
            "Let |v| be |input| + 1.",
            Cause.WRONG_KIND,
            "arithmetic needs a number, and is given <MLOperand float32 [1, 1, 2, 2]>",
        ),
        (
            "Let |v| be the sum of the items in « 1, |options| ».",
            Cause.WRONG_KIND,
            "a sum needs a list of numbers, and is given [1, {layout: 'nchw'}]",
        ),
        ("Let |v| be 1 % (|blockSize| - 2).", Cause.ARITHMETIC, "1 is divided by zero"),
        ("Let |v| be floor(Infinity).", Cause.ARITHMETIC, "there is no arithmetic on inf"),
        (
            "Let |v| be the maximum of the items in « ».",
            Cause.NO_ITEM,
            "an empty list has no least or greatest item",
        ),
        (
            "Let |v| be |input|.{{MLOperand/[[name]]}}.",
            Cause.UNSET,
            "[[name]] of this MLOperand is read, but has no value",
        ),
        ("Let |v| be |depth|.", Cause.UNBOUND, "depth is read before it has a value"),
        ("Let |v| be |nothing|.", Cause.UNRESOLVED, "|nothing| is not bound in this algorithm"),
        ("[=Assert=]: |blockSize| is 3.", Cause.ASSERTION, "the assertion fails: blockSize (2) is not 3"),
    ],
)
def test_text_without_an_answer_is_stuck_for_a_typed_cause(step, cause, reason):
    error = outcome_of(step)
    assert (error.cause, error.reason, error.step) == (cause, reason, "4")


@pytest.mark.parametrize(
    "fault", [KeyError, TypeError, ValueError, AttributeError, NameError, ZeroDivisionError]
)
def test_a_fault_of_the_runtime_is_no_outcome_of_the_text(monkeypatch, fault):
    def broken(_rank):
        raise fault("'rank'")

    builder = other_builder()
    monkeypatch.setattr(host, "is_rank_unsupported", broken)
    with pytest.raises(fault) as caught:
        operand(builder, 1)
    assert type(caught.value) is fault


@pytest.mark.parametrize(
    "step",
    [
        "Let |v| be 2. Repeat 99 times, let |w| be |v| * |v| and set |v| to |w|.",
        "Let |v| be « 1 ». Let |w| be |v|. Repeat 9999 times, set |v|[0] to |w|[0] + |w|[0].",
        "Let |v| be 1 / 3. Repeat 9999 times, set |v| to |v| / 3 + 1.",
        "Let |v| be « ». While |v| is not « 2 », [=list/prepend=] 1 to |v|.",
        "Let |v| be a list of 9999 ones. For each |a| of |v|, if any item of |v| is 2, then return.",
    ],
)
def test_work_that_runs_away_is_stopped(step):
    with iteration_limit(50_000):
        assert outcome_of(step).cause is Cause.ENDLESS


def test_no_signature_in_the_steps_has_any():
    functions = [
        node
        for path in STEPS
        for node in ast.parse(path.read_text("utf-8")).body
        if isinstance(node, ast.FunctionDef)
    ]
    assert len(functions) > 150
    assert [
        node.name for node in functions if "Any" in ast.unparse(node.args) + ast.unparse(node.returns)
    ] == []


def test_guards_stand_only_where_work_can_run_away():
    guarded = [
        path.stem
        for path in STEPS
        for _ in re.findall(r"\b(?:each|bounded|spend)\(", path.read_text("utf-8"))
    ]
    assert 0 < len(guarded) < 10, guarded
