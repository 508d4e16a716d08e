"""A working call for each operator: the plainest one whose result shows what the operator does."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import islice
from typing import Any

import numpy as np

from webnn_runtime.data_types import DATA_TYPES
from webnn_runtime.limits import MAX_RANK
from webnn_spec.engine.case_values import to_array
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import Program
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.runner import Runner, output_names
from webnn_spec.playground.excerpts import excerpt
from webnn_spec.rendering.javascript import as_javascript, call_text
from webnn_spec.search.data import with_data
from webnn_spec.search.explorer import Search
from webnn_spec.search.trials import Trial

_ROUNDS = 8
_NEIGHBOURS = 80
_MOST_EXPLORED = 200
_SHORT = 20  # elements
_LONGEST = 500
_LOGGED_RESULT = re.compile(r"^console\.log\((\w+)\.dataType, .*\n", re.MULTILINE)


@dataclass(frozen=True)
class _Candidate:
    """`faults` counts what makes an example hard to learn from, the worst first."""

    faults: tuple[int, ...]
    trial: Trial
    case: Case

    @property
    def does_nothing(self) -> bool:
        return self.faults[:3] == (False, False, True)


def example_case(reference: Reference, operator: str, *, may_fail: bool = False) -> Case | None:
    """If the steps accept no call, one that `may_fail` gets furthest. `reference` must be instrumented."""
    runner, search = Runner(reference.module), Search(reference, operator)
    if (chosen := _chosen().get(operator)) and runner.run(chosen, output_names(chosen)).values:
        return chosen
    if (plainest := search.plainest()) is None:
        return _furthest(search) if may_fail else None
    best = _improved(runner, search, _judged(runner, plainest))
    if best.does_nothing:  # it may take two changes at once to get an effect
        explored = sorted(filter(_is_usable, search.explore().accepted), key=lambda trial: trial.call.size)
        others = (_judged(runner, trial) for trial in explored[:_MOST_EXPLORED])
        best = _improved(
            runner, search, next((other for other in others if other.faults < best.faults), best)
        )
    return best.case


def _furthest(search: Search) -> Case | None:
    tried = [trial for trial in search.explore().trials if trial.record.steps and trial.call.is_small]
    usable = sorted((trial for trial in tried if not trial.call.is_odd), key=lambda trial: trial.call.size)
    best = max(usable, key=lambda trial: (trial.is_stuck, len(trial.record.steps)), default=None)
    return best.case() if best else None


@cache
def _chosen() -> dict[str, Case]:
    """Calls for the operators whose plainest call teaches little, such as a filter of one element."""
    stored = json.loads(files("webnn_spec.playground").joinpath("chosen_examples.json").read_text("utf-8"))
    return {case["calls"][0]["method"]: case | {"inputs": _as_constants(case)} for case in stored["cases"]}


def _improved(runner: Runner, search: Search, best: _Candidate) -> _Candidate:
    for _ in range(_ROUNDS):
        start = best
        nearby = map(search.attempt, islice(search.neighbours(start.trial.call), _NEIGHBOURS))
        for trial in filter(_is_usable, nearby):
            if not any(best.faults):
                return best
            best = min(best, _judged(runner, trial), key=lambda candidate: candidate.faults)
        if best is start:
            break
    return best


def call_code(case: Case) -> str:
    """JavaScript for a case's calls. Small inputs are constants, which the page can compute from."""
    program = Program.of(case)
    # build() treats constants differently.
    is_plain = program.is_builder_only and all(statement.outputs for statement in program.statements)
    is_script = any(statement.verb == "script" for statement in program.statements)
    inputs = _as_constants(case) if is_plain or is_script else case.get("inputs", {})
    code = as_javascript({"inputs": inputs, "calls": list(map(_to_the_point, case["calls"]))}) + "\n"
    # The page shows the result of the last operator, which a script need not return.
    if is_script:
        return _LOGGED_RESULT.sub(r'console.log("It returns", \1);\n', code)
    return _LOGGED_RESULT.sub("", code) if is_plain else code


def _to_the_point(call: dict[str, Any]) -> dict[str, Any]:
    if line := call.get("script", {}).get("line"):
        return call | {"script": {"code": excerpt(call["script"]["code"], line)}}
    return call


def as_witness(case: Case | None) -> dict[str, str] | None:
    """`entry` is the last thing that the case calls."""
    if not case:
        return None
    entry = next((call["method"] for call in reversed(case["calls"]) if "method" in call), "")
    return {"text": call_text(case), "code": call_code(case), "entry": entry}


def _as_constants(case: Case) -> dict[str, Any]:
    inputs = enumerate(case.get("inputs", {}).items())
    return {name: _as_constant(tensor, position) for position, (name, tensor) in inputs}


def _as_constant(tensor: dict[str, Any], position: int) -> dict[str, Any]:
    if "data" in tensor:
        return tensor | {"constant": True}
    shape = tensor["shape"]
    is_valid = tensor["dataType"] in DATA_TYPES and all(type(size) is int and size > 0 for size in shape)
    is_short = is_valid and math.prod(shape) <= 4 * _SHORT and len(shape) <= MAX_RANK
    return _counted(tensor, position) | {"constant": True} if is_short else tensor


def _is_usable(trial: Trial) -> bool:
    is_short = trial.is_accepted and max(_sizes(trial), default=0) <= _LONGEST
    return is_short and trial.call.is_builder_only and len(trial.case()["calls"]) == 1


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


def _counted(tensor: dict[str, Any], position: int) -> dict[str, Any]:
    """Every other input counts down. Integers, which are mostly indices and conditions, are 0 or 1."""
    counts = list(range(1, math.prod(tensor["shape"]) + 1))
    if not tensor["dataType"].startswith("float"):
        return tensor | {"data": [count // (position + 1) % 2 for count in counts]}
    return tensor | {"data": counts[:: -1 if position % 2 else 1]}
