"""A graph with dynamic dimensions is built once, and does at each size what the static graph does."""

from contextlib import suppress
from random import Random

import numpy as np
import pytest

import webnn_ref
import webnn_spec
from tests.review.js.support import in_quickjs
from tests.support import PROPOSAL, run_command
from webnn_generator.sources import Source
from webnn_generator.specs import open_spec, parse_spec
from webnn_runtime.errors import Cause, ValidationError
from webnn_spec.engine.case_files import parse_cases
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge
from webnn_spec.js.host import Host

NAMED = PROPOSAL.with_name("named-dimensions.bs")
BOUND = 6
ROWS, COLUMNS = ({"name": name, "maxSize": BOUND} for name in ("rows", "columns"))


@pytest.fixture(scope="module")
def webnn():
    return compile_spec(open_spec(NAMED), kernels=NAMED.with_name("named_dimensions.py")).module


def ones(builder, *shape):
    return builder.constant(np.ones(shape, np.float32))


def on_image(operation):
    def apply(b, x, given):
        image = operation(b, b.reshape(given["x"], [1, 1, given["rows"], given["columns"]]))
        return b.reduce_sum(image, axes=[0, 1])

    return apply


# Each takes a matrix to a matrix. `given` has the graph's inputs and their dimensions.
STEPS = [
    lambda b, x, given: b.tanh(x),
    lambda b, x, given: b.transpose(x),
    lambda b, x, given: b.add(x, given["y"]),
    lambda b, x, given: b.mul(x, ones(b, 3)),
    lambda b, x, given: b.concat([x, given["y"]], 0),
    lambda b, x, given: b.concat([x, x], 1),
    lambda b, x, given: b.matmul(x, given["y"]),
    lambda b, x, given: b.matmul(x, ones(b, 2, 3)),
    lambda b, x, given: b.slice(x, [1, 0], [1, 2]),
    lambda b, x, given: b.slice(x, [0, 0], [given["rows"], 1], strides=[2, 1]),
    lambda b, x, given: b.expand(b.reduce_max(x, axes=[0]), [given["rows"], given["columns"]]),
    lambda b, x, given: b.reshape(x, [given["columns"], given["rows"]]),
    lambda b, x, given: b.split(x, 2)[1],
    lambda b, x, given: b.split(x, [1, 2], axis=1)[1],
    lambda b, x, given: b.pad(x, [2, 0], [0, 1], mode="reflection"),
    lambda b, x, given: b.tile(x, [2, 1]),
    lambda b, x, given: b.softmax(x, 1),
    lambda b, x, given: b.gather(x, b.constant(np.int32([0, 0])), axis=1),
    lambda b, x, given: b.cast(b.arg_max(x, 0, keep_dimensions=True), "float32"),
    on_image(lambda b, x: b.conv2d(x, ones(b, 2, 1, 3, 2), strides=[2, 1])),
    on_image(lambda b, x: b.conv_transpose2d(x, ones(b, 1, 1, 2, 2), padding=[2, 1, 0, 0])),
    on_image(lambda b, x: b.max_pool2d(x, window_dimensions=[2, 2], output_shape_rounding="ceil")),
    on_image(lambda b, x: b.average_pool2d(x)),
    on_image(lambda b, x: b.l2_pool2d(x, window_dimensions=[1, 1], output_sizes=[2, 3])),
    on_image(lambda b, x: b.resample2d(x, scales=[0.5, 1.5], mode="linear")),
]


def built(webnn, steps, rows, columns, depth):
    context = webnn.ml.create_context()
    builder = webnn.MLGraphBuilder(context)
    given = {"rows": rows, "columns": columns}
    given["x"] = builder.input("x", data_type="float32", shape=[rows, columns])
    given["y"] = builder.input("y", data_type="float32", shape=[depth, columns])
    results = [builder.identity(given["y"]), builder.identity(given["x"])]
    for step in steps:
        results.append(step(builder, results[-1], given))
    return context, builder.build({str(position): one for position, one in enumerate(results)})


def outcome(run):
    with suppress(ValidationError):
        return {name: (array.shape, array.tobytes()) for name, array in run().items()}
    return "refused"


@pytest.mark.parametrize("seeds", [range(25), pytest.param(range(25, 300), marks=pytest.mark.slow)])
def test_a_dynamic_graph_computes_and_refuses_as_the_static_one(webnn, seeds):
    """The static graph is the pin's, so the proposal's own steps are held to it too."""
    endings = []
    for seed in seeds:
        random = Random(seed)
        steps = [STEPS[seed % len(STEPS)], *random.sample(STEPS, random.randint(0, 2))]
        try:
            context, graph = built(webnn, steps, ROWS, COLUMNS, {"maxSize": BOUND})
        except ValidationError:
            context = graph = None
        for _ in range(6):
            rows, columns, depth = sizes = [random.choice([1, 2, 2, 3, 3, 4, BOUND]) for _ in range(3)]
            values = np.random.default_rng(seed).standard_normal((rows + depth, columns), np.float32)
            feeds = {"x": values[:rows], "y": values[rows:]}

            def static(steps=steps, sizes=sizes, feeds=feeds):
                context, graph = built(webnn_ref, steps, *sizes)
                return context.compute(graph, feeds)

            dynamic = outcome(lambda c=context, g=graph, f=feeds: c.compute(g, f)) if graph else "refused"
            assert dynamic == outcome(static), (seed, sizes)
            endings.append(dynamic == "refused")
    assert 0.1 < np.mean(endings) < 0.7


def third_row(webnn):
    context = webnn.ml.create_context()
    builder = webnn.MLGraphBuilder(context)
    x = builder.input("x", data_type="float32", shape=[ROWS, 2])
    row = builder.slice(x, [2, 0], [1, 2], label="third")
    return context, builder.build({"row": row, "pairs": builder.reshape(x, [{"maxSize": 3}, 4])})


def test_a_refusal_names_the_operator_its_label_and_its_step(webnn):
    context, graph = third_row(webnn)
    with pytest.raises(webnn.ValidationError, match=r"slice\(\) cannot take \[2, 2\]") as caught:
        context.compute(graph, {"x": np.ones((2, 2), np.float32)})
    error = caught.value
    assert (error.label, error.stack[0].algorithm) == ("third", "MLContext.dispatch")
    assert (error.algorithm, error.step) == ("MLGraphBuilder.slice", "7.4")
    assert context.compute(graph, {"x": np.ones((4, 2), np.float32)})["pairs"].shape == (2, 4)


@pytest.mark.parametrize("shape", [[BOUND + 2, 2], [5, 2], [4, 3], [4], [0, 2]])
def test_shapes_are_worked_out_without_computing(webnn, shape):
    graph = third_row(webnn)[1]
    assert graph.compute_shapes({"x": [6, 2]}) == {"row": [1, 2], "pairs": [3, 4]}
    with pytest.raises(webnn.ValidationError):
        graph.compute_shapes({"x": shape})


def test_one_name_has_one_size_and_a_constant_follows_it(webnn):
    context = webnn.ml.create_context()
    builder = webnn.MLGraphBuilder(context)
    x, y = (builder.input(name, data_type="float32", shape=[ROWS]) for name in "xy")
    filled = builder.expand(ones(builder), [ROWS])
    graph = builder.build({"sizes": builder.shape(builder.concat([x, y], 0)), "filled": filled})
    for size in (2, 2, 2, 3):
        results = context.compute(graph, dict.fromkeys("xy", np.zeros(size, np.float32)))
        assert (results["sizes"].tolist(), results["filled"].tolist()) == ([2 * size], [1] * size)
    with pytest.raises(webnn.ValidationError, match="bindings"):
        context.compute(graph, {"x": np.zeros(2, np.float32), "y": np.zeros(1, np.float32)})


def without_deferred_validation():
    """Its dispatch() checks no shape."""
    text = NAMED.read_text("utf-8")
    start, end = text.index("    1. Let |inputShapes| be «[ ]»."), text.index("    1. Enqueue the following")
    return parse_spec(Source("draft.bs", text[:start] + text[end:]))


def test_a_draft_is_not_given_deferred_validation():
    context, graph = third_row(module := compile_spec(without_deferred_validation()).module)
    assert context.compute(graph, {"x": np.ones((4, 2), np.float32)})["row"].tolist() == [[1, 1]]
    with pytest.raises(module.Stuck, match="accepts sizes for which the graph has no result") as caught:
        context.compute(graph, {"x": np.ones((2, 2), np.float32)})
    assert caught.value.cause is Cause.NOT_VALIDATED


def test_a_case_gives_the_sizes(webnn):
    def case(sizes, expect):
        x = f'{{"dataType": "int8", "shape": [{{"maxSize": 4}}], "sizes": {sizes}, "data": 1}}'
        call = '{"method": "tile", "arguments": [{"operand": "x"}, [2]], "outputs": ["y"]}'
        return parse_cases(f'{{"inputs": {{"x": {x}}}, "calls": [{call}], "expect": {expect}}}', "a test")[0]

    runner = Runner(webnn)
    y = '{"dataType": "int8", "shape": [{"maxSize": 8}], "sizes": [4], "data": [1, 1, 1, 1]}'
    doubled = f'{{"outputs": {{"y": {y}}}}}'
    assert judge(runner, case([2], doubled)) is None
    assert runner.observe(case([2], doubled)) == case([2], doubled)["expect"]
    assert judge(runner, case([3], doubled)) == "y has the sizes [6], not [4]"
    assert judge(runner, case([5], '{"error": "TypeError"}')) is None
    assert "calls succeed" in judge(runner, case([4], '{"error": "TypeError"}'))


def test_javascript_runs_one_graph_at_several_sizes(webnn):
    body = """const rows = builder.input("rows", {dataType: "float32", shape: [{name: "n", maxSize: 3}]});
        const y = builder.tile(rows, [2]), graph = await builder.build({y}), results = [y.shape];
        for (const n of [1, 3]) {
          const input = await tensor({shape: [n]});
          const output = await tensor({shape: graph.computeShapes({rows: [n]}).y});
          context.writeTensor(input, new Float32Array(n).fill(n));
          context.dispatch(graph, {rows: input}, {y: output});
          results.push([...new Float32Array(await context.readTensor(output))]);
        }
        return [...results, await thrown(() => graph.computeShapes({rows: [4]}))];"""
    assert in_quickjs(body, Host(webnn)) == [[{"maxSize": 6}], [1, 1], [3] * 6, "TypeError"]


@pytest.mark.slow
def test_a_recording_keeps_the_sizes_for_run_inspect_and_trace(webnn, tmp_path, capsys):
    with webnn_spec.Recording(webnn) as recording:
        context, graph = third_row(webnn)
        for rows in (6, 4):
            context.compute(graph, {"x": np.arange(2 * rows, dtype=np.float32).reshape(rows, 2)})
    assert recording.read("third").tolist() == [[4, 5]]
    recording.save(path := tmp_path / "graph.json")
    for command, words in [("run", "1 passed"), ("inspect", "[2, 4] 0"), ("trace", "resolve the shapes")]:
        options = ["--setup"] * (command == "trace")
        status, printed, _ = run_command(capsys, command, path, "--spec", NAMED, *options)
        assert (status, words in printed) == (0, True), printed
