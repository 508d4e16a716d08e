"""A tolerance must let rounding errors pass, and nothing much larger."""

import json
from collections import defaultdict

import numpy as np
import pytest

import webnn_ref
from webnn_generator.problems import UnusableInput
from webnn_spec.engine.case_files import parse_cases, read_cases, write_cases
from webnn_spec.engine.case_values import to_array
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge, outputs_with_values, within
from webnn_spec.suite.tolerances import Tolerances

RUNNER = Runner(webnn_ref)
TOLERANCES = Tolerances(RUNNER)
RANDOM = np.random.default_rng(1)


def graph(inputs, *calls):
    """A call is its result's name, its method and its arguments, where a string is an operand."""
    return {
        "name": "graph",
        "inputs": {
            name: {"dataType": array.dtype.name, "shape": list(array.shape), "data": array}
            for name, array in inputs.items()
        },
        "calls": [
            {
                "method": method,
                "arguments": [{"operand": each} if isinstance(each, str) else each for each in arguments],
                "outputs": [name],
            }
            for name, method, *arguments in calls
        ],
    }


def passes(case, name, values, tolerances=TOLERANCES):
    expected = tolerances.expected(case, [name])[name]
    return within(np.asarray(values).astype(expected.values.dtype), expected.values, expected.tolerance)


def float_cases(shared):
    """WPT's, by operator and float type. Where it has none in float16, those in float32 are converted.

    An operator that it does not test at all has one operand, and gets a case of ours.
    """
    found = defaultdict(list)
    for _, case in read_cases(shared / "wpt/conformance"):
        if "skip" not in case and len(case["calls"]) == 1 and outputs_with_values(case):
            types = (tensor["dataType"] for tensor in case["inputs"].values())
            found[case["calls"][0]["method"], next((t for t in types if "float" in t), None)].append(case)
    for operator in RUNNER.api.operators:
        if not found[operator, "float32"]:
            x = {
                "dataType": "float32",
                "shape": [3],
                "data": [{"number": "NaN"}, {"number": "Infinity"}, 2.5],
            }
            found[operator, "float32"] = [graph({}, ("y", operator, "x")) | {"inputs": {"x": x}}]
        if not found[operator, "float16"]:
            converted = json.dumps(found[operator, "float32"]).replace("float32", "float16")
            found[operator, "float16"] = json.loads(converted)
    return found


@pytest.mark.slow
def test_zeros_fail_for_every_operator_and_float_type_and_so_does_one_percent(shared):
    cases, untried = float_cases(shared), []
    for operator, entry in RUNNER.api.operators.items():
        rows = [row for name, row in entry.table.items() if not name.startswith("output")]
        for data_type in {"float32", "float16"} & {t for row in rows for t in row.allowed_data_types}:
            tried = False
            for case in cases[operator, data_type][:12]:
                for name, expected in TOLERANCES.expected(case, case["calls"][0]["outputs"]).items():
                    values, tolerance = expected.values, expected.tolerance
                    if 0.01 < np.abs(np.nan_to_num(values.astype(float), posinf=0)).max() < 1e30:
                        tried = True
                        assert not within(np.zeros_like(values), values, tolerance).all(), case["name"]
                        if values.dtype == np.float32:
                            assert not within(values * 1.01, values, tolerance).all(), case["name"]
                    if (
                        values.dtype == np.float32 and "expect" in case
                    ):  # WPT's own values are an honest answer
                        theirs = to_array(case["expect"]["outputs"][name])
                        assert within(theirs, values, tolerance).all(), case["name"]
            untried += [] if tried else [(operator, data_type)]
    assert untried == []


def test_a_long_float16_softmax_may_not_be_zeros():
    case = graph({"x": np.float16(RANDOM.uniform(-1, 1, (1, 256)))}, ("y", "softmax", "x", 1))
    assert not passes(case, "y", np.zeros((1, 256))).any()


def test_each_element_has_the_tolerance_of_its_own_terms():
    x = np.float32([[1e6, -1e6, 1], [1e-3, 1e-3, 1e-3]])
    case = graph({"x": x}, ("y", "reduceSum", "x", {"axes": [1]}))
    assert passes(case, "y", [1.1, 3e-3]).all()
    assert passes(case, "y", [100, 3.01e-3]).tolist() == [False, False]


def test_float16_arithmetic_with_any_precision_between_operators_passes():
    a, b, c = (np.float16(RANDOM.uniform(1, 1.1, 2000)) for _ in range(3))
    calls = ("p", "mul", "a", "b"), ("q", "mul", "a", "c"), ("y", "sub", "p", "q")
    case = graph({"a": a, "b": b, "c": c}, *calls)
    exact = a.astype(float) * b - a.astype(float) * c
    assert passes(case, "y", exact).all()
    assert not passes(case, "y", exact + 0.01).any()


def test_a_cast_to_float32_inherits_the_error_of_float16():
    x = np.float16(RANDOM.uniform(1, 2, 100))
    case = graph({"x": x}, ("s", "sqrt", "x"), ("y", "cast", "s", "float32"))
    case["calls"][1]["arguments"][1] = "float32"
    assert passes(case, "y", np.sqrt(x.astype(float))).all()
    assert not passes(case, "y", np.sqrt(x.astype(float)) * 1.02).any()


def test_only_an_element_near_a_tie_may_go_either_way():
    case = graph({"x": np.float32([1.5, 1.25])}, ("s", "add", "x", "x"), ("y", "floor", "s"))
    assert passes(case, "y", [2, 1]).tolist() == [True, False]


def test_the_logarithm_of_a_sum_that_cancels_may_be_anything():
    case = graph({"x": np.float32([[4, -4, 1e-7], [4, 4, 1]])}, ("y", "reduceLogSum", "x", {"axes": [1]}))
    assert passes(case, "y", [np.nan, np.nan]).tolist() == [True, False]


def test_a_scalar_that_may_be_anything_is_valid_json():
    case = graph({"x": np.float32([4, -4, 1e-7])}, ("n", "add", "x", "x"), ("y", "reduceLogSum", "n"))
    written = json.loads(json.dumps(TOLERANCES.expectation(case, ["y"]), allow_nan=False))
    assert written["outputs"]["y"]["tolerance"]["value"] == [{"number": "Infinity"}]


def test_a_result_may_equal_its_operand_where_the_tolerance_allows():
    case = graph({"x": np.float32([4.8, 1])}, ("g", "gelu", "x"), ("y", "equal", "g", "x"))
    assert passes(case, "y", [1, 1]).tolist() == [True, False]


def test_each_output_has_its_own_tolerance(tmp_path):
    inputs = {"x": np.float32(RANDOM.uniform(1, 9, 5000)), "s": np.float32([0.1]), "z": np.uint8([3])}
    case = graph(inputs, ("f", "log", "x"), ("q", "quantizeLinear", "x", "s", "z"))
    case["expect"] = TOLERANCES.expectation(case, ["f", "q"])
    for levels, problem in ((1, False), (1, True)):
        case["expect"]["outputs"]["q"]["data"] = case["expect"]["outputs"]["q"]["data"] + np.uint8(levels)
        write_cases(tmp_path / "case.json", [case])
        ((_, stored),) = read_cases(tmp_path / "case.json")
        assert bool(judge(RUNNER, stored)) == problem
    stored["expect"]["outputs"] = {"f": stored["expect"]["outputs"]["f"]}
    stored["expect"]["outputs"]["f"]["data"] = stored["expect"]["outputs"]["f"]["data"] + np.float32(0.5)
    assert "5000 of 5000 differ" in judge(RUNNER, stored)


def test_a_tolerance_in_the_settings_is_the_whole_tolerance():
    case = graph({"x": np.float32([[1e6, -1e6, 5]])}, ("y", "reduceSum", "x"))
    for own, expected in (
        ({"ulp": [7, 3], "of_largest": False}, {"metric": "ULP", "value": 7}),
        ({"ulp": [4, 3], "of_largest": True}, {"metric": "ATOL", "value": 1.91e-06}),
    ):
        assert Tolerances(RUNNER, {"reduceSum": own}).expectation(case, ["y"])["tolerance"] == expected


@pytest.mark.parametrize(("value", "words"), [([1], "one for each element"), ([1, -1], "not negative")])
def test_a_bad_list_of_tolerances_is_refused(value, words):
    x = {"dataType": "float32", "shape": [2], "data": 1}
    y = x | {"tolerance": {"metric": "ATOL", "value": value}}
    case = graph({}, ("y", "relu", "x")) | {"inputs": {"x": x}, "expect": {"outputs": {"y": y}}}
    with pytest.raises(UnusableInput, match=f"expect.outputs.y.tolerance.value .*{words}"):
        parse_cases(json.dumps(case), "file")


def test_only_the_least_normal_results_may_be_flushed_to_zero():
    case = graph({"x": np.float32([-87, -80])}, ("y", "exp", "x"))
    assert passes(case, "y", [0, 0]).tolist() == [True, False]
