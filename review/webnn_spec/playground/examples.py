"""A working call for each operator: the plainest one whose result shows what the operator does."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from webnn_spec.cases import Case
from webnn_spec.cases.running import Runner, output_names
from webnn_spec.cases.values import to_array
from webnn_spec.loading import Reference
from webnn_spec.rendering.javascript import as_javascript
from webnn_spec.search.data import with_data
from webnn_spec.search.exploring import Search
from webnn_spec.search.trials import Trial

_ROUNDS = 8
_NEIGHBOURS = 80
_SHORT = 20  # elements
_LONGEST = 500


@dataclass(frozen=True)
class _Candidate:
    """`faults` counts what makes an example hard to learn from, the worst first."""

    faults: tuple[int, ...]
    trial: Trial
    case: Case


def example_case(reference: Reference, operator: str) -> Case | None:
    """None if the steps accept no call. `reference` must be instrumented."""
    runner, search = Runner(reference.module), Search(reference, operator)
    if (plainest := search.plainest()) is None:
        return None
    best = _judged(runner, plainest)
    for _ in range(_ROUNDS):
        start = best
        for trial in _accepted_near(search, start.trial):
            if not any(best.faults):
                return best.case
            best = min(best, _judged(runner, trial), key=lambda candidate: candidate.faults)
        if best is start:
            break
    return best.case


def call_code(case: Case) -> str:
    """JavaScript for a case's calls. Inputs that have data are constants, which the page can compute from."""
    builds = any(call["method"] == "build" for call in case["calls"])  # which treats constants differently
    inputs = {
        name: tensor | {"constant": True} if "data" in tensor and not builds else tensor
        for name, tensor in case.get("inputs", {}).items()
    }
    lines = as_javascript({"inputs": inputs, "calls": case["calls"]}).split("\n")
    return "\n".join(line for line in lines if not line.startswith("console.log(")) + "\n"


def _accepted_near(search: Search, trial: Trial) -> Iterator[Trial]:
    for call in islice(search.neighbours(trial.call), _NEIGHBOURS):
        near = search.attempt(call)
        if near.is_accepted and call.has_case and max(_sizes(near), default=0) <= _LONGEST:
            yield near


def _sizes(trial: Trial) -> list[int]:
    return [math.prod(tensor.shape) for tensor in (*trial.call.tensors(), *trial.outputs)]


def _judged(runner: Runner, trial: Trial) -> _Candidate:
    sizes = _sizes(trial)
    shortcomings = (
        "bigint" in str(trial.case()["calls"]),
        sum(size == 1 for size in sizes),
        sum(max(size - _SHORT, 0) for size in sizes),
    )
    candidates = []
    for case in _with_values(trial.case()):
        faults = _faults(runner, case)
        candidates.append(_Candidate(faults + shortcomings, trial, case))
        if not any(faults):
            break
    return min(candidates, key=lambda candidate: candidate.faults)


def _faults(runner: Runner, case: Case) -> tuple[bool, ...]:
    output = next(iter(runner.run(case, output_names(case)).values.values()), None)
    if output is None:
        return True, True, True, True
    inputs = [to_array(tensor) for tensor in case.get("inputs", {}).values()]
    is_unchanged = any(np.array_equal(given, output) for given in inputs)
    return False, not np.isfinite(output).all(), is_unchanged, len(np.unique(output)) == 1


def _with_values(case: Case) -> Iterator[Case]:
    """Numbers that count up are the easiest to follow. The others suit operators that leave those alone."""
    inputs = enumerate(case.get("inputs", {}).items())
    yield case | {"inputs": {name: _counted(tensor, position) for position, (name, tensor) in inputs}}
    yield with_data(case)
    yield with_data(case, edges=True)


def _counted(tensor: dict[str, Any], position: int) -> dict[str, Any]:
    """Every other input counts down. Integers, which are mostly indices and conditions, are 0 or 1."""
    counts = list(range(1, math.prod(tensor["shape"]) + 1))
    if not tensor["dataType"].startswith("float"):
        return tensor | {"data": [count // (position + 1) % 2 for count in counts]}
    return tensor | {"data": counts[:: -1 if position % 2 else 1]}
