"""What the reference cannot do is said so, and is never an outcome of the text."""

import numpy as np
import pytest

import webnn_spec
from tests.generator.support import load
from tests.support import PROPOSAL, new_builder
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge
from webnn_spec.rendering.outcomes import outcome_text

NAMED = PROPOSAL.with_name("named-dimensions.bs")
DYNAMIC = {"data_type": "float32", "shape": [{"name": "n", "maxSize": 4}]}


@pytest.fixture(scope="module")
def named():
    return load(NAMED.read_text("utf-8"))


def test_a_tensor_or_a_constant_with_a_dynamic_dimension_is_refused():
    """As in a draft that lets every descriptor have one."""
    anywhere = "partial dictionary MLOperandDescriptor { required sequence<MLDimension> shape; };\n"
    text = NAMED.read_text("utf-8").replace("typedef record<", anywhere + "typedef record<")
    start, end = text.index("    1. Let |inputShapes| be «[ ]»."), text.index("    1. Enqueue the following")
    webnn = load(text[:start] + text[end:])
    context = webnn.ml.create_context()
    builder, other = webnn.MLGraphBuilder(context), webnn.MLGraphBuilder(context)
    graph = builder.build({"y": builder.relu(builder.input("x", **DYNAMIC))})
    constant = other.build({"y": other.reduce_sum(other.constant(DYNAMIC, np.zeros(4, np.float32)))})
    source, target = context.create_tensor(**DYNAMIC), context.create_tensor(**DYNAMIC)
    for run in (
        lambda: context.dispatch(graph, {"x": source}, {"y": target}),
        lambda: context.compute(constant, {}),
    ):
        with pytest.raises(NotImplementedError, match="cannot compute with data of the dynamic shape"):
            run()


def test_a_recipe_refuses_a_dynamic_dimension(named):
    builder = new_builder(named)
    with pytest.raises(named.ValidationError, match="has a dynamic dimension"):
        named.recipes.flatten(builder, builder.input("x", **DYNAMIC), 0)


def test_running_out_of_memory_is_not_being_stuck():
    def exhausted(_input):
        raise MemoryError

    runner = Runner(webnn_spec.load(kernels={"relu": exhausted}))
    tensor = {"dataType": "float32", "shape": [1], "data": [1]}
    call = {"method": "relu", "arguments": [{"operand": "x"}], "outputs": ["y"]}
    case = {"inputs": {"x": tensor}, "calls": [call], "expect": {"outputs": {"y": tensor}}}
    assert runner.observe(case) == {"unsupported": "there is not enough memory to run it"}
    words = "the reference cannot run it: there is not enough memory to run it"
    assert judge(runner, case) == outcome_text(runner.observe(case)) == words
