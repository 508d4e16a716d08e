"""Decides whether a case's expectation holds."""

import json
import math
from typing import Any

import numpy as np

from webnn_runtime.data_types import Array, plain, type_of
from webnn_runtime.probe import Listener
from webnn_spec.engine.case_values import to_array
from webnn_spec.engine.cases import Case, Expectation
from webnn_spec.engine.outcomes import COMPUTING, Outcome
from webnn_spec.engine.programs import Program
from webnn_spec.engine.runner import Runner

_EXACT = {"metric": "ULP", "value": 0}


def judge(runner: Runner, case: Case, listener: Listener | None = None) -> str | None:
    """Why the case fails, or None. Without an expectation, it fails only if the text gives no answer."""
    expected = case.get("expect", {})
    run = runner.run(case, outputs_with_values(case), listener)
    if run.is_unsupported:
        return f"the reference cannot run it: {run.reason}"
    if "error" in expected:
        return _judge_error(run, expected["error"], len(case["calls"]) - 1)
    if run.error and (expected or not run.is_rejected):
        return f"{'it throws' if run.is_rejected else 'stuck'}: {run.error}"
    if case.get("outputCount", run.output_count) != run.output_count and not run.error:
        return f"the last call's number of outputs is {run.output_count}, not {case['outputCount']}"
    if "returns" in expected and run.returned != (expected["returns"],):
        return f"the last call gives {json.dumps(run.as_json())}, not {json.dumps(expected)}"
    outputs = expected.get("outputs", {}).items()
    problems = (_judge_output(run, name, output, tolerance_of(expected, name)) for name, output in outputs)
    return next(filter(None, problems), None)


def outputs_with_values(case: Case) -> list[str]:
    outputs = case.get("expect", {}).get("outputs", {}).items()
    named = [name for name, output in outputs if "data" in output or "sizes" in output]
    return named or (program.observed if (program := Program.of(case)).has_sizes else [])


def tolerance_of(expected: Expectation, name: str) -> dict[str, Any] | None:
    """An output's own, or else the case's."""
    tolerance: dict[str, Any] | None = expected["outputs"][name].get("tolerance") or expected.get("tolerance")
    return tolerance


def _judge_error(run: Outcome, name: str, last_call: int) -> str | None:
    if run.error is None:
        return f"expected a {name}, but the calls succeed"
    if run.as_json() != {"error": name}:
        return f"expected a {name}, but got {type(run.error).__name__}: {run.error}"
    return (
        None if run.stage in (last_call, COMPUTING) else f"the {name} comes before the last call: {run.error}"
    )


def _judge_output(
    run: Outcome, name: str, expected: dict[str, Any], tolerance: dict[str, Any] | None
) -> str | None:
    actual = run.descriptors.get(name)
    if actual is None:
        return f"no call returns {name}"
    if any(actual[key] != expected[key] for key in actual):
        return f"{name} is " + ", not ".join(f"{t['dataType']} {t['shape']}" for t in (actual, expected))
    if not expected.keys() & {"data", "sizes"}:
        return None
    if name not in run.values:
        return f"the graph that the case builds has no output {name}"
    if (sizes := list(run.values[name].shape)) != expected.get("sizes", expected["shape"]):
        return f"{name} has the sizes {sizes}, not {expected.get('sizes', expected['shape'])}"
    if "data" not in expected:
        return None
    computed, wanted = run.values[name].ravel(), to_array(expected).ravel()
    wrong = np.flatnonzero(~within(computed, wanted, tolerance))
    if not wrong.size:
        return None
    first = wrong[0]
    values = f"{plain(computed)[first]}, not {plain(wanted)[first]}"
    return f"{name}[{first}] is {values} ({wrong.size} of {wanted.size} differ)"


def within(actual: Array, expected: Array, tolerance: dict[str, Any] | None = None) -> Array:
    """Which items of two arrays of one type agree. An infinite tolerance allows any value, even NaN."""
    tolerance = tolerance or _EXACT
    value = tolerance["value"]
    most = value if isinstance(value, int) else bounds_of(tolerance, expected.shape)
    has_one_nan = np.isnan(plain(actual)) != np.isnan(plain(expected))
    return np.where(has_one_nan, most == math.inf, _distances(actual, expected, tolerance) <= most)


@np.errstate(all="ignore")
def share_used(actual: Array, expected: Array, tolerance: dict[str, Any] | None = None) -> float:
    """The largest of the errors, each as a share of its tolerance."""
    tolerance = tolerance or _EXACT
    shares = _distances(actual, expected, tolerance) / bounds_of(tolerance, expected.shape)
    return float(np.nan_to_num(shares).max(initial=0))


@np.errstate(all="ignore")
def _distances(actual: Array, expected: Array, tolerance: dict[str, Any]) -> Array:
    """NaN equals NaN, and +0 equals -0."""
    known, left, right = type_of(actual), plain(actual), plain(expected)
    if known.is_float and tolerance["metric"] == "ATOL":
        distances = np.abs(left.astype(np.float64) - right.astype(np.float64))
    else:
        distances = known.distances(actual, expected)
    return np.where((left == right) | (np.isnan(left) & np.isnan(right)), 0, distances)


def bounds_of(tolerance: dict[str, Any], shape: tuple[int, ...]) -> Array:
    """A tolerance's value, as an array that broadcasts to `shape`."""
    if isinstance(value := tolerance["value"], np.ndarray):
        return value.reshape(shape) if value.ndim else value
    return to_array({"dataType": "float64", "shape": shape if isinstance(value, list) else [], "data": value})
