"""Programs on any interface, as cases."""

import json

import pytest

import webnn_ref
from tests.support import run_command
from webnn_generator.problems import UnusableInput
from webnn_spec.engine.case_files import parse_cases
from webnn_spec.engine.programs import Program
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge
from webnn_spec.rendering.javascript import as_javascript

TENSOR = {"object": "t"}
DESCRIPTOR = {"dataType": "uint8", "shape": [2], "readable": True, "writable": True}
CREATE = {"on": "context", "method": "createTensor", "arguments": [DESCRIPTOR], "outputs": ["t"]}
ITEMS = {"new": "Uint8Array", "arguments": [[1, 255]], "outputs": ["items"]}
WRITE = {"on": "context", "method": "writeTensor", "arguments": [TENSOR, {"object": "items"}]}
READ = {"on": "context", "method": "readTensor", "arguments": [TENSOR], "outputs": ["read"]}
INTERRUPTED = [CREATE, READ | {"wait": False}, {"on": "t", "method": "destroy"}, {"await": "read"}]
LOST = [{"on": "context", "get": "lost", "outputs": ["lost"]}, {"await": "lost"}]


@pytest.mark.parametrize(
    ("calls", "outcome"),
    [
        ([CREATE, ITEMS, WRITE, READ], {"returns": {"bytes": "01ff"}}),
        ([CREATE], {"returns": {"instanceOf": "MLTensor"}}),
        ([CREATE, {"on": "t", "get": "shape"}], {"returns": [2]}),
        (INTERRUPTED, {"error": "InvalidStateError"}),
        ([{"new": "MLGraphBuilder", "arguments": [{"object": "ml"}]}], {"error": "TypeError"}),
        (LOST, {"stuck": "the promise is pending, and no step is left to settle it"}),
    ],
)
def test_a_program_has_its_outcome_and_survives_its_case(calls, outcome):
    (case,) = parse_cases(json.dumps({"calls": calls}), "test")
    assert Runner(webnn_ref).observe(case) == outcome
    assert Program.of(case).case()["calls"] == calls


def test_what_is_returned_is_judged():
    case = {"calls": [CREATE, READ], "expect": {"returns": {"bytes": "0000"}}}
    assert judge(Runner(webnn_ref), case) is None
    assert "01ff" in judge(Runner(webnn_ref), case | {"calls": [CREATE, ITEMS, WRITE, READ]})


def test_an_input_may_have_the_name_of_a_given_object():
    inputs = {name: {"dataType": "float32", "shape": [], "data": [1]} for name in ("builder", "context")}
    call = {"method": "add", "arguments": [{"operand": name} for name in inputs], "outputs": ["ml"]}
    assert Runner(webnn_ref).observe({"inputs": inputs, "calls": [call]})["outputs"]["ml"]["data"] == [2]


@pytest.mark.parametrize(
    "call", [{"on": "u", "method": "destroy"}, {"await": "u"}, READ | {"arguments": [{"object": "u"}]}]
)
def test_an_object_that_nothing_makes_is_refused(call):
    with pytest.raises(UnusableInput, match="names the object 'u'"):
        parse_cases(json.dumps({"calls": [CREATE, call]}), "test")


def test_a_program_reads_as_javascript():
    assert as_javascript({"calls": INTERRUPTED}).split("\n")[2:] == [
        "const read = context.readTensor(t);",
        "await t.destroy();",
        "await read;",
    ]


def test_trace_follows_a_program(capsys, tmp_path):
    (path := tmp_path / "case.json").write_text(json.dumps({"calls": INTERRUPTED}))
    status, output, _ = run_command(capsys, "trace", path)
    assert (status, "MLTensor.destroy(" in output, "steps queued by MLContext.readTensor" in output) == (
        0,
        True,
        True,
    )


def test_want_of_memory_fails_one_case_and_is_no_fault_of_the_text(monkeypatch):
    def greedy(_x):
        raise MemoryError

    runner = Runner(webnn_ref)
    monkeypatch.setitem(runner.api.kernels, "relu", greedy)
    x = {"dataType": "float32", "shape": [], "data": [1]}
    call = {"method": "relu", "arguments": [{"operand": "x"}], "outputs": ["y"]}
    case = {"inputs": {"x": x}, "calls": [call], "expect": {"outputs": {"y": x}}}
    assert runner.run(case, ["y"]).is_unsupported
    assert "not enough memory" in judge(runner, case)
