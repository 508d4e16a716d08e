"""A graph that runs again reuses its tensors and what follows from its constants. Nothing else shows it."""

import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import webnn_ref as webnn
from tests.runtime.kernels.support import assert_same_bits, normal
from webnn_runtime import kernels
from webnn_runtime.kernels import constants, quantization

LEVELS, SCALE, ZERO = np.arange(16, dtype=np.int8).reshape(4, 4), np.float32([[0.3]]), np.int8([[2]])
WEIGHTS = kernels.dequantize_linear(LEVELS, SCALE, ZERO)


def quantized_layer():
    context = webnn.ml.create_context()
    builder = webnn.MLGraphBuilder(context)
    weights = builder.dequantize_linear(*map(builder.constant, (LEVELS, SCALE, ZERO)))
    y = builder.matmul(builder.input("x", data_type="float32", shape=[1, 4]), weights)
    return context, builder.build({"y": y, "weights": weights, "turned": builder.reshape(weights, [16])})


def count_calls(monkeypatch, module, name):
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: calls.append(name) or function(*arguments))
    return calls


@pytest.mark.parametrize(("room", "dequantized", "widened"), [(0, 5, 0), (64, 2, 0), (1000, 2, 1)])
def test_constants_are_worked_out_again_only_beyond_the_limit(monkeypatch, room, dequantized, widened):
    monkeypatch.setattr(constants, "MOST_KEPT_BYTES", room)
    calls = count_calls(monkeypatch, quantization, "map_blocks"), count_calls(monkeypatch, constants, "widen")
    context, graph = quantized_layer()
    for seed in range(5):
        outputs = context.compute(graph, {"x": (x := normal(1, 4, seed=seed))})
        assert_same_bits(outputs["y"], kernels.matmul(x, WEIGHTS))
        assert_same_bits(outputs["weights"], WEIGHTS)
        for output in outputs.values():
            output[...] = 0  # each is the caller's own
    assert list(map(len, calls)) == [dequantized, widened]


def test_a_kernel_that_is_not_ours_runs_each_time(monkeypatch):
    context, graph = quantized_layer()
    calls = []
    theirs = {"dequantize_linear": lambda *_: calls.append(1) or WEIGHTS * len(calls)}
    monkeypatch.setattr(context.__api__, "kernels", {**context.__api__.kernels, **theirs})
    for count in range(1, 5):
        assert_same_bits(context.compute(graph, {"x": normal(1, 4)})["weights"], WEIGHTS * count)


def test_a_graph_lets_go_of_inputs_and_outputs():
    context, graph = quantized_layer()
    for _ in range(2):
        x = normal(1, 4)
        y = context.compute(graph, {"x": x})["y"]
        while isinstance(getattr(y, "base", getattr(y, "obj", None)), np.ndarray | memoryview):
            y = getattr(y, "base", getattr(y, "obj", None))
        held = weakref.ref(x), weakref.ref(y)
        del x, y
        assert [reference() for reference in held] == [None, None]


@pytest.mark.parametrize("destroyed", ["context", "graph", "neither"])
def test_a_later_run_is_refused_as_a_first_one_is(destroyed):
    errors = []
    for runs in (0, 3):
        context, graph = quantized_layer()
        for _ in range(runs):
            context.compute(graph, {"x": normal(1, 4)})
        if destroyed == "neither":
            context = webnn.ml.create_context()
        else:
            (context if destroyed == "context" else graph).destroy()
        with pytest.raises((webnn.DOMException, webnn.ValidationError)) as caught:
            context.compute(graph, {"x": normal(1, 4)})
        errors.append((caught.type, str(caught.value)))
    assert errors[0] == errors[1]


def test_threads_share_a_graph():
    context, graph = quantized_layer()
    inputs = [normal(1, 4, seed=seed) for seed in range(300)]
    with ThreadPoolExecutor(4) as pool:
        outputs = list(pool.map(lambda x: context.compute(graph, {"x": x})["y"], inputs))
    assert_same_bits(np.concatenate(outputs), kernels.matmul(np.concatenate(inputs), WEIGHTS))
