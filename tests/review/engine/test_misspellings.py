import json

import pytest

from tests.support import run_command

X = {"dataType": "float32", "shape": [1], "data": [1]}
WRONG = {"dataType": "float32", "shape": [1], "data": [7]}
THROWS = {"expect": {"error": "TypeError"}}


def run(capsys, tmp_path, method="relu", x=X, **more):
    call = {"method": method, "arguments": [{"operand": "x"}], "outputs": ["y"]}
    (tmp_path / "case.json").write_text(json.dumps({"inputs": {"x": x}, "calls": [call], **more}))
    status, out, err = run_command(capsys, "run", tmp_path / "case.json", "--format", "json")
    report = json.loads(out)
    return status, report["passed"], report["unchecked"], err


@pytest.mark.parametrize(
    ("fields", "meant"),
    [
        ({"method": "slcie", **THROWS}, "slice"),
        ({"method": "slcie"}, "slice"),
        ({"method": "reduce_sum", **THROWS}, "reduceSum"),
        ({"expected": {"outputs": {"y": WRONG}}}, "expect"),
        ({"result": {"outputs": {"y": WRONG}}}, "expect"),
        ({"expect": {"outputs": {"y": {"dataType": "float32", "shape": [1], "values": [7]}}}}, "data"),
        ({"x": X | {"constnat": True}, "expect": {"outputs": {"y": X}}}, "constant"),
    ],
)
def test_a_misspelt_case_does_not_pass(capsys, tmp_path, fields, meant):
    *counts, err = run(capsys, tmp_path, **fields)
    assert counts == [0, 0, 1]
    assert f'did you mean "{meant}"?' in err


def test_a_case_without_an_expectation_is_counted_apart(capsys, tmp_path):
    assert run(capsys, tmp_path) == (0, 0, 1, "")


def test_notes_and_absent_methods_still_pass(capsys, tmp_path):
    assert run(capsys, tmp_path, source="mine", expect={"outputs": {"y": X}}) == (0, 1, 0, "")
    *counts, err = run(capsys, tmp_path, method="fourier", **THROWS)
    assert counts == [0, 1, 0]
    assert 'no method "fourier"' in err


def test_sizes_without_data_are_no_misspelling(capsys, tmp_path):
    tensor = {"dataType": "float32", "shape": [{"name": "n", "maxSize": 4}], "sizes": [2]}
    call = {"method": "relu", "arguments": [{"operand": "x"}], "outputs": ["y"]}
    case = {"inputs": {"x": tensor}, "calls": [call], "expect": {"outputs": {"y": tensor}}}
    (path := tmp_path / "case.json").write_text(json.dumps(case))
    status, out, err = run_command(capsys, "run", path, "--spec", "proposal:named-dimensions")
    assert (status, out.strip(), err) == (0, "1 passed, 0 failed, 0 skipped", "")
