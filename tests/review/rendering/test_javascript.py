"""A case as JavaScript makes the same calls with the same values."""

import json

import pytest
import quickjs

from webnn_spec.rendering.javascript import as_javascript, call_text

# A stand-in for a browser, which records each call.
RECORDER = """
const calls = [];
const shown = (_, v) => typeof v === "bigint" ? `${v}n` : ArrayBuffer.isView(v) ? [v.constructor.name, ...v]
    : typeof v === "number" && (!Number.isFinite(v) || Object.is(v, -0)) ? `#${1 / v}` : v;
const recording = (owner) => new Proxy({}, {get: (_, method) => method === "then" ? null : (...given) => {
    calls.push(JSON.parse(JSON.stringify([owner, method, ...given], shown)));
    const id = `result ${calls.length}`;
    return method === "split" ? [`${id}.0`, `${id}.1`] : method === "readTensor" ? new ArrayBuffer(8) : id;
}});
let builders = 0;
globalThis.navigator = {ml: {createContext: async () => recording("context")}};
globalThis.MLGraphBuilder = function () { return recording(`builder ${++builders}`); };
globalThis.console = {log() {}};
"""
TENSOR = {"dataType": "float32", "shape": [2]}


def calls_made(case):
    context = quickjs.Context()
    context.eval(RECORDER)
    context.eval(f"(async () => {{\n{as_javascript(case)}\n}})().catch((e) => calls.push(String(e)));")
    while context.execute_pending_job():
        pass
    return json.loads(context.eval("JSON.stringify(calls)"))


def call(method, *arguments, outputs=("y",)):
    return {"method": method, "arguments": list(arguments), "outputs": list(outputs)}


def test_operands_come_from_their_own_builder_and_values_keep_their_kind():
    inputs = {
        "x": TENSOR | {"foreign": True},
        "w": {"dataType": "int64", "shape": [2], "constant": True, "data": [1, {"bigint": "-5"}]},
    }
    options = {"low": {"number": "-0"}, "high": {"bigint": "7"}, "w": {"operand": "w"}, "none": None}
    assert calls_made({"inputs": inputs, "calls": [call("clamp", {"operand": "x"}, options)]}) == [
        ["builder 2", "input", "x", TENSOR],
        ["builder 1", "constant", {"dataType": "int64", "shape": [2]}, ["BigInt64Array", "1n", "-5n"]],
        [
            "builder 1",
            "clamp",
            "result 1",
            {"low": "#-Infinity", "high": "7n", "w": "result 2", "none": None},
        ],
    ]


@pytest.mark.parametrize(
    "name", ["builder", "class", "a b", '");boom("', "</script>\u2028", "__proto__", "Math"]
)
def test_any_name_stays_text(name):
    case = {"inputs": {name: TENSOR}, "calls": [call(name, {name: {"operand": name}}, outputs=[name])]}
    assert calls_made(case) == [["builder 1", "input", name, TENSOR], ["builder 1", name, {name: "result 1"}]]
    assert "</script" not in as_javascript(case)


def test_a_sequence_of_one_result_is_unpacked():
    case = {"calls": [call("split", 1), call("relu", {"operand": "y"}, outputs=["z"])]}
    assert calls_made(case)[-1] == ["builder 1", "relu", "result 1.0"]


def test_expected_values_are_computed_from_the_inputs_that_are_used():
    case = {
        "inputs": {"x": TENSOR | {"data": 3}, "spare": TENSOR},
        "calls": [call("relu", {"operand": "x"})],
        "expect": {"outputs": {"y": TENSOR | {"data": [3, 3]}}},
    }
    assert calls_made(case)[3:] == [
        ["builder 1", "build", {"y": "result 3"}],
        ["context", "createTensor", TENSOR | {"writable": True}],
        ["context", "createTensor", TENSOR | {"readable": True}],
        ["context", "writeTensor", "result 5", ["Float32Array", 3, 3]],
        ["context", "dispatch", "result 4", {"x": "result 5"}, {"y": "result 6"}],
        ["context", "readTensor", "result 6"],
    ]


def test_a_call_on_one_line():
    case = {"inputs": {"x": TENSOR}, "calls": [call("slice", {"operand": "x"}, [0], {"strides": [2]})]}
    assert call_text(case) == "slice(float32[2], [0], {strides: [2]})"
