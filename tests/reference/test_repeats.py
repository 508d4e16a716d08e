"""From its third run on, `compute()` may leave out the context's steps. Nobody must be able to tell."""

import numpy as np
import pytest

import webnn_ref
from tests.generator.support import load
from webnn_generator.specs import pinned_model
from webnn_generator.syntax.printer.steps import print_algorithm
from webnn_runtime import additions
from webnn_runtime.errors import DOMException

X = np.arange(6, dtype=np.float32).reshape(2, 3)


def after_two_runs(webnn=webnn_ref):
    context = webnn.ml.create_context()
    builder = webnn.MLGraphBuilder(context)
    x = builder.input("x", data_type="float32", shape=X.shape)
    negative = builder.neg(x)
    outputs = {"same": builder.identity(x), "negative": negative, "flat": builder.reshape(negative, [6])}
    graph = builder.build(outputs | {"turned": builder.transpose(x)})
    for _ in range(2):
        context.compute(graph, {"x": X})
    return context, graph


def test_later_runs_take_no_steps(monkeypatch):
    context, graph = after_two_runs()
    monkeypatch.delattr(additions, "_compute_by_steps")
    assert context.compute(graph, {"x": X + 1})["negative"].tolist() == (-X - 1).tolist()


@pytest.mark.parametrize("x", [X * 2, np.asfortranarray(X), np.broadcast_to(X[0], X.shape), X[::-1]])
def test_each_output_is_an_array_of_its_own(x):
    context, graph = after_two_runs()
    outputs, values = context.compute(graph, {"x": x}), np.array(x)
    expected = {"same": values, "negative": -values, "flat": -values.ravel(), "turned": values.T}
    assert {name: one.tolist() for name, one in outputs.items()} == {
        n: v.tolist() for n, v in expected.items()
    }
    arrays = [np.asarray(x), *outputs.values()]
    assert not any(np.shares_memory(one, other) for n, one in enumerate(arrays) for other in arrays[:n])
    assert all(one.flags.writeable and one.flags.c_contiguous for one in outputs.values())


@pytest.mark.parametrize("inputs", [{}, {"y": X}, {"x": X, "y": X}, {"x": X.T}, {"x": X.astype(np.float64)}])
def test_wrong_inputs_are_still_refused(inputs):
    context, graph = after_two_runs()
    with pytest.raises(TypeError):
        context.compute(graph, inputs)


def test_another_context_is_still_refused():
    with pytest.raises(TypeError):
        webnn_ref.ml.create_context().compute(after_two_runs()[1], {"x": X})


@pytest.mark.parametrize("position", [0, 1])
def test_what_is_destroyed_computes_no_more(position):
    context, graph = objects = after_two_runs()
    context.compute(graph, {"x": X})
    objects[position].destroy()
    with pytest.raises(DOMException):
        context.compute(graph, {"x": X})


def test_steps_that_change_a_slot_are_taken_each_time():
    slot = "[=this=].{{MLContext/[[powerPreference]]}}"
    low, high = (f'{{{{MLPowerPreference/"{name}"}}}}' for name in ("low-power", "high-performance"))
    steps = [
        f"If {slot} is {low}, then [=exception/throw=] a {{{{TypeError}}}}.",
        f"If {slot} is {high}, then set {slot} to {low}.",
        f"Otherwise, set {slot} to {high}.",
        "Let |allTensors|",
    ]
    text = print_algorithm(pinned_model().by_name["MLContext.dispatch"])
    context, graph = after_two_runs(load(text.replace(steps[-1], "\n    1. ".join(steps))))
    with pytest.raises(TypeError):
        context.compute(graph, {"x": X})
