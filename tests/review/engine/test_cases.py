import json
import re
from copy import deepcopy

import numpy as np
import pytest

import webnn_ref
from tests.support import run_command
from webnn_spec.engine.case_files import parse_cases
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge, within

CASE = {
    "name": "négation",
    "inputs": {"x": {"dataType": "float32", "shape": [2], "data": [0, {"number": "NaN"}]}},
    "calls": [{"method": "neg", "arguments": [{"operand": "x"}], "outputs": ["y"]}],
    "expect": {
        "outputs": {"y": {"dataType": "float32", "shape": [2], "data": [{"number": "-0"}, {"number": "NaN"}]}}
    },
}


def changed(path, value):
    case = deepcopy(CASE)
    *parents, last = [int(key) if key.isdigit() else key for key in path.split(".")]
    owner = case
    for key in parents:
        owner = owner[key]
    owner[last] = value
    return case


def test_an_observed_outcome_is_an_expectation():
    assert Runner(webnn_ref).observe(CASE) == CASE["expect"]


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        ("expect.outputs.y.data", [0, 1], "y[1] is nan, not 1.0"),
        ("expect.outputs.y.shape", [1, 2], "y is float32 [2], not float32 [1, 2]"),
        ("expect.outputs.y.dataType", "float16", "not float16"),
        ("expect", {"error": "TypeError"}, "the calls succeed"),
        ("calls.0.method", "noSuchMethod", "it throws"),
        ("inputs.x.foreign", True, "it throws"),
    ],
)
def test_a_wrong_expectation_fails(path, value, words):
    assert words in judge(Runner(webnn_ref), changed(path, value))


def test_an_error_has_the_right_name_and_comes_from_the_last_call():
    runner, refused = Runner(webnn_ref), changed("inputs.x.foreign", True)
    assert judge(runner, refused | {"expect": {"error": "TypeError"}}) is None
    assert "but got" in judge(runner, refused | {"expect": {"error": "InvalidStateError"}})
    twice = refused | {"calls": refused["calls"] * 2, "expect": {"error": "TypeError"}}
    assert "before the last call" in judge(runner, twice)


@pytest.mark.parametrize(
    ("dtype", "pair", "metric", "distance"),
    [
        (np.float16, (-(2.0**-24), 2.0**-24), "ULP", 2),
        (np.float32, (1, 1 + 2**-23), "ULP", 1),
        (np.float32, (1, 3), "ATOL", 2),
        (np.int8, (-128, 127), "ULP", 255),
        (np.int64, (-(2**63), 2**63 - 1), "ULP", 2**64 - 1),
    ],
)
def test_distances(dtype, pair, metric, distance):
    a, b = (np.array([number], dtype) for number in pair)
    assert within(a, b, {"metric": metric, "value": distance}).all()
    assert not within(a, b, {"metric": metric, "value": distance - 1}).any()


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        ("inputs.x.data", [1], "inputs.x.data has 1 values, and the shape needs 2"),
        ("inputs.x.data", [1, "2"], "inputs.x.data must be a number"),
        ("inputs.x.data", {"number": "nan"}, "inputs.x.data has a number that is none of"),
        ("inputs.x.shape", None, "inputs.x.shape is missing"),
        ("calls.0.arguments", [{"operand": "z"}], "calls[0].arguments names the operand 'z'"),
        ("calls.0.arguments", [{"bigint": "1.5"}], "calls[0].arguments has a bigint"),
        ("calls.0.arguments", json.loads("[" * 50 + "]" * 50), "calls[0].arguments is nested deeper"),
        ("calls", {}, "calls must be a list"),
        ("expect", {"stuck": "x"}, "expect needs either"),
        ("expect.tolerance", {"metric": "RTOL", "value": 1}, "expect.tolerance.metric must be"),
    ],
)
def test_a_bad_field_is_named_with_its_case(path, value, words):
    with pytest.raises(ValueError, match=re.escape(f'a.json: case 2 ("négation"): {words}')):
        parse_cases(json.dumps({"cases": [CASE, changed(path, value)]}), "a.json")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_run_counts_the_cases_of_a_file_however_it_was_saved(tmp_path, capsys, encoding):
    cases = [CASE, changed("expect.outputs.y.data", 1), CASE | {"skip": "a reason"}]
    text = json.dumps({"cases": cases}, indent=1, ensure_ascii=False)
    (tmp_path / "my cases.json").write_text(text, encoding, newline="\r\n")
    status, output, _ = run_command(capsys, "run", tmp_path, "--format", "json")
    assert (status, *map(json.loads(output).get, ["passed", "failed", "skipped"])) == (1, 1, 1, 1)


@pytest.mark.parametrize("text", ["", "[]", '{"cases": [', "[" * 100_000])
def test_what_is_no_case_file_gets_one_line(tmp_path, capsys, text):
    (tmp_path / "a.json").write_text(text)
    status, output, errors = run_command(capsys, "run", tmp_path / "a.json")
    assert (status, output, errors.count("\n")) == (2, "", 1)


def test_whole_numbers_may_be_written_with_a_point(tmp_path, capsys):
    (tmp_path / "case.json").write_text(
        """{"inputs": {"x": {"dataType": "int32", "shape": [2.0], "data": [5.0, 6.0]}},
        "calls": [{"method": "tile", "arguments": [{"operand": "x"}, [2.0]], "outputs": ["y"]}],
        "expect": {"outputs": {"y": {"dataType": "int32", "shape": [4.0], "data": [5.0, 6.0, 5.0, 6.0]}}}}"""
    )
    assert run_command(capsys, "run", tmp_path)[:2] == (0, "1 passed, 0 failed, 0 skipped\n")


def test_a_case_whose_skip_is_false_runs(tmp_path, capsys):
    (tmp_path / "case.json").write_text(
        '{"skip": false, "calls": [{"method": "nope"}], "expect": {"error": "TypeError"}}'
    )
    assert run_command(capsys, "run", tmp_path)[:2] == (0, "1 passed, 0 failed, 0 skipped\n")
