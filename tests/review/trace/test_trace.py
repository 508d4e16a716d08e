"""A trace has each step taken, what it set, and where the case threw or got stuck."""

import json
from functools import cache

import pytest

from tests.review.check.samples import SOUND, spec_of, with_steps
from tests.support import PROPOSAL, run_command
from webnn_generator.specs import open_spec
from webnn_spec.analysis.trace.text import as_text
from webnn_spec.analysis.trace.traces import trace_case
from webnn_spec.engine import log
from webnn_spec.engine.reference import compile_spec

pin = cache(lambda: compile_spec(open_spec(), instrumented=True))


def case_of(method, shape, *arguments, **tensor):
    return {
        "name": method,
        "inputs": {"x": {"dataType": "float32", "shape": shape, **tensor}},
        "calls": [{"method": method, "arguments": [{"operand": "x"}, *arguments], "outputs": ["y"]}],
    }


def steps_in(frames):
    for step in (step for frame in frames for step in frame.steps):
        yield step
        yield from steps_in(step.calls)


def values_of(trace, name):
    return [step.variables[name] for step in steps_in(trace.calls) if name in step.variables]


def test_a_loop_shows_each_item_and_calls_nest():
    trace = trace_case(pin(), case_of("slice", [5, 4], [0, 1], [5, 2], {"strides": [2, 1]}))
    (frame,) = trace.calls
    assert frame.arguments["sizes"] == "[5, 2]"
    assert values_of(trace, "index") == ["0", "1"]
    assert values_of(trace, "outputShape") == ["[]", "[3]", "[3, 2]"]
    (corrected,) = (step for step in frame.steps if step.erratum)
    assert [call.algorithm for call in corrected.calls] == ["create an MLOperand"]
    assert trace.outcome == {"outputs": {"y": {"dataType": "float32", "shape": [3, 2]}}}


def test_only_the_step_that_throws_is_marked():
    trace = trace_case(pin(), case_of("argMax", [2, 3], 5))
    (thrower,) = (step for step in steps_in(trace.calls) if step.error)
    assert (thrower.taken, [test.text for test in thrower.tests]) == (True, ["5 >= 2"])
    assert thrower.error.startswith("throws TypeError")
    assert trace.outcome == {"error": "TypeError"}


def test_a_failure_in_the_setup_is_shown():
    trace = trace_case(pin(), case_of("relu", [0]))
    assert [frame.algorithm for frame in trace.calls] == ["MLGraphBuilder.input"]


def test_the_setup_includes_the_steps_that_were_queued():
    trace = trace_case(pin(), case_of("relu", [1], data=-1), with_setup=True)
    assert "steps queued by MLGraphBuilder.build" in [frame.algorithm for frame in trace.calls]
    assert trace.outcome["outputs"]["y"]["data"] == [0]


def test_a_stuck_step_has_its_own_words_and_line():
    text = with_steps("Set |depth| to |outputShape|[9] + 0.")
    trace = trace_case(
        compile_spec(spec_of(text), instrumented=True), case_of("spaceToDepth", [1, 1, 2, 2], 2)
    )
    (stuck,) = (step for step in steps_in(trace.calls) if step.error)
    assert (stuck.file, stuck.text) == ("proposal.bs", "Set depth to outputShape[9] + 0.")
    assert "[9]" in text.split("\n")[stuck.line - 1]
    assert "✗ stuck: " in as_text(trace) and "no index 9" in stuck.error


def test_a_long_trace_is_cut_short_and_keeps_its_outcome(monkeypatch):
    monkeypatch.setattr(log, "MAX_EVENTS", 400)
    trace = trace_case(pin(), case_of("split", [500], 500))
    assert trace.is_cut_short and len(list(steps_in(trace.calls))) < 400
    assert trace.outcome["outputs"]["y"]["shape"] == [1]


def test_the_command_fails_if_a_case_does(tmp_path, capsys):
    wrong = case_of("spaceToDepth", [1, 1, 2, 2], 2) | {"name": "wrong", "expect": {"error": "TypeError"}}
    (tmp_path / "cases.json").write_text(json.dumps({"cases": [case_of("relu", [1]), wrong]}))
    status, out, _ = run_command(
        capsys, "trace", tmp_path / "cases.json", "--spec", PROPOSAL, "--format", "json"
    )
    first, second = json.loads(out)["traces"]
    assert (status, first["failure"]) == (1, None)
    assert "expected a TypeError" in second["failure"]
    assert SOUND.split("\n")[second["calls"][0]["steps"][0]["line"] - 1].strip().startswith("1. If")


@pytest.mark.parametrize(("content", "cause"), [("{", "not JSON"), ('{"cases": []}', "no case to run")])
def test_the_command_names_what_is_wrong_with_its_input(tmp_path, capsys, content, cause):
    (tmp_path / "cases.json").write_text(content)
    status, out, err = run_command(capsys, "trace", tmp_path / "cases.json")
    assert (status, out, cause in err) == (2, "", True)
