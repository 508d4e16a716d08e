"""Decides whether a case's expectation holds."""

from typing import Any

import numpy as np

from webnn_runtime.errors import DOMException, ValidationError
from webnn_runtime.kernels.arguments import Array
from webnn_spec.engine.case_values import to_array
from webnn_spec.engine.cases import Case
from webnn_spec.engine.runner import Run, Runner


def judge(runner: Runner, case: Case) -> str | None:
    """Why the case fails, or None. Without an expectation, it fails only if the text gives no answer."""
    expected = case.get("expect", {})
    outputs = expected.get("outputs", {})
    run = runner.run(case, compute=outputs_with_values(case))
    is_thrown = isinstance(run.error, ValidationError | DOMException)
    if "error" in expected:
        return _judge_error(run, expected["error"], len(case["calls"]) - 1)
    if run.error and (expected or not is_thrown):
        return f"{'it throws' if is_thrown else 'stuck'}: {run.error}"
    if case.get("outputCount", run.output_count) != run.output_count and not run.error:
        return f"the last call's number of outputs is {run.output_count}, not {case['outputCount']}"
    problems = (
        _judge_output(run, name, output, expected.get("tolerance")) for name, output in outputs.items()
    )
    return next(filter(None, problems), None)


def outputs_with_values(case: Case) -> list[str]:
    return [name for name, output in case.get("expect", {}).get("outputs", {}).items() if "data" in output]


def _judge_error(run: Run, name: str, last_call: int) -> str | None:
    if run.error is None:
        return f"expected a {name}, but the calls succeed"
    if run.outcome() != {"error": name}:
        return f"expected a {name}, but got {type(run.error).__name__}: {run.error}"
    return None if run.stage == last_call else f"the {name} comes before the last call: {run.error}"


def _judge_output(
    run: Run, name: str, expected: dict[str, Any], tolerance: dict[str, Any] | None
) -> str | None:
    actual = run.outputs.get(name)
    if actual is None:
        return f"no call returns {name}"
    if any(actual[key] != expected[key] for key in actual):
        return f"{name} is " + ", not ".join(f"{t['dataType']} {t['shape']}" for t in (actual, expected))
    if "data" not in expected:
        return None
    if name not in run.values:
        return f"the graph that the case builds has no output {name}"
    computed, wanted = run.values[name].ravel(), to_array(expected).ravel()
    wrong = np.flatnonzero(~within(computed, wanted, tolerance))
    if not wrong.size:
        return None
    first = wrong[0]
    return f"{name}[{first}] is {computed[first]}, not {wanted[first]} ({wrong.size} of {wanted.size} differ)"


@np.errstate(all="ignore")
def within(actual: Array, expected: Array, tolerance: dict[str, Any] | None = None) -> Array:
    """Which items of two arrays of one type agree. NaN equals NaN, and +0 equals -0."""
    metric, most = (tolerance["metric"], tolerance["value"]) if tolerance else ("ULP", 0)
    distance: Array
    if actual.dtype.kind != "f":
        # Unsigned subtraction gives the exact distance even between the ends of int64.
        distance = np.maximum(actual, expected).astype(np.uint64) - np.minimum(actual, expected).astype(
            np.uint64
        )
    elif metric == "ATOL":
        distance = np.abs(actual.astype(np.float64) - expected.astype(np.float64))
    else:
        distance = np.abs(_ordinal(actual) - _ordinal(expected))
    has_nan = np.isnan(actual) | np.isnan(expected)
    close = (distance <= most) | (actual == expected)
    return np.where(has_nan, np.isnan(actual) & np.isnan(expected), close)


def _ordinal(floats: Array) -> Array:
    """Each value's place among the values of its type, counted from zero."""
    magnitude = np.abs(floats).view(f"i{floats.itemsize}").astype(np.int64)
    return np.where(np.signbit(floats), -magnitude, magnitude)
