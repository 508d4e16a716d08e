import gc
import tracemalloc

import numpy as np
import pytest

import webnn_ref as webnn
from tests.support import load_without, operand
from webnn_runtime.boundary import run_tasks
from webnn_runtime.budget import iteration_limit

VECTOR = {"data_type": "float32", "shape": [2]}


@pytest.fixture
def context():
    return webnn.ml.create_context()


def doubling_graph(context):
    builder = webnn.MLGraphBuilder(context)
    x = operand(builder, [2])
    return builder.build({"y": builder.add(x, x)})


def build_with_destroyed_constant(module):
    context = module.ml.create_context()
    builder, tensor = (
        module.MLGraphBuilder(context),
        context.create_constant_tensor(VECTOR, np.float32([1, 2])),
    )
    output = builder.neg(builder.constant(tensor))
    tensor.destroy()
    builder.build({"y": output})


def quantize_on_lost_context(module, method, types):
    context = module.ml.create_context()
    builder = module.MLGraphBuilder(context)
    operands = [operand(builder, [1], data_type, f"x{n}") for n, data_type in enumerate(types)]
    context.destroy()
    return getattr(builder, method)(*operands)


def build_diamonds(module):
    builder = module.MLGraphBuilder(module.ml.create_context())
    x = operand(builder, [1])
    for _ in range(30):
        x = builder.add(x, x)
    with iteration_limit(10_000):
        return builder.build({"y": x})


def write_after_loss(module):
    context = module.ml.create_context()
    tensor = context.create_tensor(writable=True, **VECTOR)
    context.destroy()
    context.write_tensor(tensor, np.float32([1, 2]))


def ending_of(program, module):
    try:
        program(module)
    except (webnn.ValidationError, webnn.DOMException) as error:
        return error.name
    except webnn.Stuck:
        return "stuck"
    return "returns"


@pytest.mark.parametrize(
    ("erratum", "program", "corrected", "written"),
    [
        ("build-destroyed-constant", build_with_destroyed_constant, "TypeError", "stuck"),
        ("build-visited-operands", build_diamonds, "returns", "stuck"),
        (
            "constant-tensor-pending-promises",
            lambda module: module.ml.create_context().create_constant_tensor(VECTOR, bytes(8)).destroy(),
            "returns",
            "stuck",
        ),
        (
            "create-tensor-dimensions",
            lambda module: module.ml.create_context().create_tensor(data_type="int8", shape=[2, 0]),
            "TypeError",
            "returns",
        ),
        (
            "dequantize-linear-lost-context",
            lambda module: quantize_on_lost_context(module, "dequantize_linear", ["int8", "float32", "int8"]),
            "InvalidStateError",
            "returns",
        ),
        (
            "quantize-linear-lost-context",
            lambda module: quantize_on_lost_context(
                module, "quantize_linear", ["float32", "float32", "int8"]
            ),
            "InvalidStateError",
            "returns",
        ),
    ],
)
def test_errata_that_no_case_can_witness(erratum, program, corrected, written):
    assert ending_of(program, webnn) == corrected
    assert ending_of(program, load_without(erratum)) == written


def test_write_dispatch_read(context):
    source, target = (context.create_tensor(readable=True, writable=True, **VECTOR) for _ in range(2))
    assert context.read_tensor(target) == bytes(8)
    data = np.float32([1, 2])
    context.write_tensor(source, data)
    data[:] = 9
    context.dispatch(doubling_graph(context), {"x": source}, {"y": target})
    context.read_tensor(target, data)
    assert data.tolist() == [2, 4]


def test_a_constant_tensor_may_be_destroyed_once_the_graph_is_built(context):
    tensor = context.create_constant_tensor(VECTOR, np.float32([1, 2]))
    builder = webnn.MLGraphBuilder(context)
    graph = builder.build({"y": builder.neg(builder.constant(tensor))})
    tensor.destroy()
    assert tensor.constant
    assert context.compute(graph, {})["y"].tolist() == [-1, -2]


def test_a_tensor_is_used_only_as_it_was_declared(context):
    tensor = context.create_tensor(**VECTOR)
    with pytest.raises(webnn.ValidationError, match="readable"):
        context.read_tensor(tensor)
    with pytest.raises(webnn.ValidationError, match="writable"):
        context.write_tensor(tensor, bytes(8))
    with pytest.raises(webnn.ValidationError, match="duplicates"):
        context.dispatch(doubling_graph(context), {"x": tensor}, {"y": tensor})


def test_a_buffer_has_the_tensors_length_and_type(context):
    tensor = context.create_tensor(readable=True, writable=True, data_type="float16", shape=[2])
    context.write_tensor(tensor, np.uint16([0x3C00, 0x7E01]))
    assert np.frombuffer(context.read_tensor(tensor), np.uint16).tolist() == [0x3C00, 0x7E01]
    for buffer in (bytes(3), np.int16([1, 2]), np.float32([1])):
        with pytest.raises(webnn.ValidationError):
            context.write_tensor(tensor, buffer)


def test_destroying_a_tensor_rejects_its_pending_reads(context):
    tensor = context.create_tensor(readable=True, **VECTOR)
    pending = webnn.bindings.API.invoke(context, "readTensor", [tensor])
    webnn.bindings.API.invoke(tensor, "destroy", [])
    run_tasks()
    assert pending.error.name == "InvalidStateError"


def test_a_builder_builds_once(context):
    builder = webnn.MLGraphBuilder(context)
    y = builder.neg(operand(builder, [2]))
    builder.build({"y": y})
    with pytest.raises(webnn.DOMException, match="InvalidStateError"):
        builder.neg(y)


def test_a_destroyed_graph_does_not_run(context):
    graph = doubling_graph(context)
    graph.destroy()
    with pytest.raises(webnn.DOMException, match="InvalidStateError"):
        context.compute(graph, {"x": np.float32([1, 2])})


def test_losing_a_context_destroys_what_is_its_own_and_no_more(context):
    other = webnn.ml.create_context()
    graph = doubling_graph(other)
    assert not context.lost.is_settled
    context.destroy()
    assert context.lost.result().message
    with pytest.raises(webnn.DOMException, match="InvalidStateError"):
        webnn.MLGraphBuilder(context)
    assert ending_of(write_after_loss, webnn) == "TypeError"
    assert other.compute(graph, {"x": np.float32([1, 2])})["y"].tolist() == [2, 4]


def test_a_tensor_keeps_what_was_written_when_the_arrays_change(context):
    tensor = context.create_tensor(**VECTOR, readable=True, writable=True)
    source = np.float32([1, 2])
    context.write_tensor(tensor, source)
    source[:] = 7
    context.read_tensor(tensor)[:] = bytes(8)
    assert np.frombuffer(context.read_tensor(tensor), np.float32).tolist() == [1, 2]


@pytest.mark.parametrize("destroyed", ["each", "context"])
def test_destroying_frees_without_the_cycle_collector(destroyed):
    size = 2**18
    descriptor, ones = {"data_type": "float32", "shape": [size]}, np.ones(size, np.float32)
    gc.disable()
    tracemalloc.start()
    try:
        context = webnn.ml.create_context()
        builder = webnn.MLGraphBuilder(context)
        weights = context.create_constant_tensor(descriptor, ones)
        builder.constant(ones)  # which no output needs
        graph = builder.build({"y": builder.add(builder.constant(ones), builder.constant(weights))})
        result = context.create_tensor(**descriptor, readable=True)
        context.dispatch(graph, {}, {"y": result})
        context.read_tensor(result)
        assert tracemalloc.get_traced_memory()[0] > 4 * ones.nbytes
        for holder in [graph, weights, result] if destroyed == "each" else [context]:
            holder.destroy()
        assert tracemalloc.get_traced_memory()[0] < ones.nbytes / 2
    finally:
        tracemalloc.stop()
        gc.enable()
