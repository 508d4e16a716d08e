"""What the spec leaves open, and what `run` says of a failure."""

import json

import numpy as np
import pytest

import webnn_ref
from tests.support import run_command
from webnn_runtime.data_types import plain
from webnn_spec.engine.case_values import encode_data
from webnn_spec.engine.runner import Runner
from webnn_spec.suite.choices import choices, why_open

RUNNER = Runner(webnn_ref)


def expecting(case, change):
    """The case, expecting `change` of the values of its first output."""
    name = next(iter(case["expect"]["outputs"]))
    run = RUNNER.run(case, [name])
    output = run.descriptors[name] | {"data": encode_data(np.asarray(change(plain(run.values[name]))))}
    return case | {"expect": {"outputs": {name: output}}}


@pytest.mark.parametrize("choice", choices(), ids=lambda choice: choice.id)
def test_each_call_has_values_and_shows_its_own_choice(choice):
    case = choice.case()
    assert why_open(RUNNER, expecting(case, lambda values: values)) == ""
    if choice.when:
        size = RUNNER.run(case, ["y0"]).values["y0"].size
        changes = (lambda v, n=n: np.where(np.arange(size) == n, 77, v.ravel()) for n in range(size))
        assert any(choice.title in why_open(RUNNER, expecting(case, change)) for change in changes)


def test_a_wrong_value_beside_an_open_one_is_a_plain_failure():
    (case,) = (choice.case() for choice in choices() if choice.id == "division-by-zero")
    case["inputs"]["x1"] |= {"shape": [2], "data": [0, 2]}
    assert "division by zero" in why_open(RUNNER, expecting(case, lambda values: np.add(values, [1, 0])))
    assert why_open(RUNNER, expecting(case, lambda values: values + 1)) == ""


def test_rounding_is_open_and_a_larger_error_is_not():
    (case,) = (choice.case() for choice in choices() if choice.id == "accumulation")
    assert "precision" in why_open(RUNNER, expecting(case, lambda values: values - 8))
    assert why_open(RUNNER, expecting(case, lambda values: values - 500)) == ""


def test_run_says_that_a_value_is_open(shared, capsys):
    status, out, _ = run_command(capsys, "run", shared / "faults/window-of-padding.json")
    assert status == 1
    assert "the spec leaves this value open. A pooling window that covers only padding" in out


def test_run_warns_of_an_operand_in_place_of_the_options(shared, capsys):
    _, _, errors = run_command(capsys, "run", "--strict", shared / "faults/positional-bias.json")
    assert "an operand where its options belong, and ignores it; did you mean {bias: ...}?" in errors


def test_run_lists_every_refusal_of_the_limits(tmp_path, capsys):
    x = {"dataType": "int8", "shape": [2], "data": 1}
    calls = [
        {"method": method, "arguments": [{"operand": operand}], "outputs": [result]}
        for method, operand, result in (("neg", "x", "n"), ("abs", "n", "y"))
    ]
    case = {"inputs": {"x": x}, "calls": calls, "expect": {"outputs": {"y": x}}}
    (path := tmp_path / "case.json").write_text(json.dumps(case))
    _, out, _ = run_command(capsys, "run", path, "--limits", "required", "--format", "json")
    (failure,) = json.loads(out)["failures"]
    of_calls = [each.split(": ")[0] for each in failure["refusals"] if ".input." in each]
    assert of_calls == ["call 0, neg", "call 1, abs"]
    assert "\n  call 1, abs: int8 is not in" in run_command(capsys, "run", path, "--limits", "required")[1]
