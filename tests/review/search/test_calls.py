import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webnn_generator.sources import Source
from webnn_generator.specs import parse_spec, pinned_model
from webnn_generator.syntax.printer.steps import print_algorithm
from webnn_spec.engine.case_values import to_array
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.values import Options, Tagged, Tensor
from webnn_spec.search.calls import Call
from webnn_spec.search.data import with_data
from webnn_spec.search.shrinker import shrink
from webnn_spec.search.trials import Caller

DATA_TYPES = ["float32", "float16", "int64", "uint64", "int8", "uint8"]
shapes = st.lists(st.integers(1, 6), max_size=4).map(tuple)
scalars = st.integers(-3, 2**33) | st.booleans() | st.just(Tagged("number", "NaN"))
options = st.dictionaries(st.sampled_from(["axes", "alpha"]), scalars | shapes, min_size=1).map(Options.of)


def tensor(*shape, name="x", data_type="float32"):
    return Tensor(data_type, shape, name=name)


@given(shapes, st.booleans(), scalars, options, st.sampled_from(["open", "built", "lost"]))
def test_a_call_survives_its_case(shape, is_foreign, number, given_options, builder):
    call = Call("any", (Tensor("int8", shape, is_foreign, "x"), number, given_options), builder)
    assert Call.from_case(call.case()) == call


def test_different_tensors_of_one_name_stay_apart():
    inputs = Call("add", (tensor(1), tensor(2), tensor(1))).case()["inputs"]
    assert [operand["shape"] for operand in inputs.values()] == [[1], [2]]


def test_the_case_of_a_lost_context_loses_it(reference):
    case = Call("relu", (tensor(1),), "lost").case()
    assert Caller(reference).runner.observe(case) == {"error": "InvalidStateError"}


def test_an_operand_that_cannot_be_made_is_not_the_calls_error(reference):
    assert not Caller(reference).attempt(Call("relu", (tensor(0),))).is_made


def test_sizes_that_must_agree_shrink_together(reference):
    caller = Caller(reference)
    operands = tensor(3, 5, 7), tensor(2, 12, 7, name="w"), tensor(2, 12, 4, name="r")
    call = Call("gru", (*operands, 3, 4, Options.of({"direction": "both", "resetAfter": False})))
    smallest = shrink(call, lambda call: caller.attempt(call).is_accepted and call.at((3,)) > 1)
    assert [t.shape for t in smallest.tensors()] == [(2, 1, 1), (2, 3, 1), (2, 3, 1)]
    assert smallest.arguments[3:] == (2, 1, Options.of({"direction": "both"}))


def test_an_axis_moves_up_when_a_dimension_before_it_is_dropped(reference):
    def is_over_a_long_axis(call):
        return Caller(reference).attempt(call).is_accepted and call.at((0, "shape", call.at((1,)))) == 9

    assert shrink(Call("softmax", (tensor(3, 9), 1)), is_over_a_long_axis).arguments == (tensor(9), 0)


@given(st.sampled_from(DATA_TYPES), shapes, st.integers(0, 9))
def test_data_is_exact_in_its_type(data_type, shape, seed):
    filled = with_data(Call("relu", (Tensor(data_type, shape),)).case(), seed, positive=True)["inputs"]["x"]
    assert to_array(filled).ravel().tolist() == filled["data"]
    assert min(filled["data"]) > 0
    assert len(set(filled["data"])) >= min(math.prod(shape), 9)


def test_edge_data_holds_the_limits():
    case = Call("add", (tensor(8), tensor(3, name="i", data_type="int64"))).case()
    floats, integers = map(to_array, with_data(case, edges=True)["inputs"].values())
    assert np.isnan(floats).any() and np.isinf(floats).sum() == 2
    assert {-(2**63), 2**63 - 1} <= set(integers.tolist())


def test_a_call_on_other_calls_is_a_graph_that_makes_each_once(reference):
    negated = Call("neg", (tensor(2),), name="negated")
    call = Call("mul", (negated, Call("add", (negated, tensor(1, name="w")), name="sum")))
    assert [statement.subject for statement in call.program().statements] == ["neg", "add", "mul"]
    assert Caller(reference).attempt(call).outputs == (Tensor("float32", (2,)),)
    assert call.with_value((1, 1, "shape"), (3,)).tensors() == [tensor(2), tensor(3, name="w")]
    assert not Caller(reference).attempt(call.with_value((1, 1, "shape"), (3,))).is_made
    smallest = shrink(call, lambda other: Caller(reference).attempt(other).is_accepted)
    assert smallest.calls() == [smallest]


def test_a_built_builder_has_really_built(reference):
    trial = Caller(reference).attempt(Call("relu", (tensor(1),), "built"))
    assert trial.as_json() == Caller(reference).runner.observe(trial.case()) == {"error": "InvalidStateError"}


@pytest.mark.parametrize(
    "step",
    [
        "Set [=this=].{{MLGraphBuilder/[[hasBuilt]]}} to true.",
        "Set |input|.{{MLOperand/[[descriptor]]}}.{{MLOperandDescriptor/shape}} to « ».",
    ],
)
def test_a_call_leaves_no_trace_in_the_next(step):
    steps = print_algorithm(pinned_model().by_name["MLGraphBuilder.softmax"])
    edited = parse_spec(Source("edit.bs", steps.replace("    1. Return", f"    1. {step}\n    1. Return")))
    caller = Caller(compile_spec(edited, instrumented=True, operators=["softmax"]))
    call = Call("softmax", (tensor(2), 0))
    assert caller.attempt(call).is_accepted and caller.attempt(call).is_accepted
