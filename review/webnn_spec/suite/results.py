"""Gives one call data for which its result is settled, and computes that result."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from webnn_runtime.kernels.arguments import Array
from webnn_runtime.kernels.casting import DATA_TYPES
from webnn_spec.engine.case_values import encode_number
from webnn_spec.engine.cases import Case
from webnn_spec.engine.runner import Runner, output_names
from webnn_spec.engine.verdicts import within
from webnn_spec.search.calls import Call
from webnn_spec.search.trials import Trial
from webnn_spec.suite.data import STYLES, Data, Style, draw, insertions
from webnn_spec.suite.numerics import Numerics, default_numerics, listed_numerics
from webnn_spec.suite.pool import Pool
from webnn_spec.suite.settled import Result, is_settled

MOST_ELEMENTS = 1000


@dataclass(frozen=True)
class Values:
    trial: Trial
    data: Data
    outputs: list[Array]
    tolerance: dict[str, Any]

    def case(self) -> Case:
        case = with_arrays(self.trial, self.data)
        expected = self.trial.as_json()["outputs"]
        for name, output in zip(output_names(case), self.outputs, strict=True):
            expected[name]["data"] = _encoded(output)
        return case | {"expect": {"outputs": expected, "tolerance": self.tolerance}}


def element_count(trial: Trial) -> int:
    return sum(math.prod(tensor.shape) for tensor in (*trial.call.tensors(), *trial.outputs))


def with_arrays(trial: Trial, data: Data) -> Case:
    case = trial.case()
    for tensor, name in trial.call.operand_names().items():
        case["inputs"][name]["data"] = _encoded(data[tensor])
    return case


def _encoded(array: Array) -> list[Any]:
    """Each float has the fewest digits that round back to it."""
    numbers = map(float, array.ravel().astype(str)) if array.dtype == np.float32 else array.ravel().tolist()
    return [
        int(item)
        if type(item := encode_number(number)) is float and item.is_integer() and abs(item) < 2**31
        else item
        for number in numbers
    ]


class Computer:
    """`problem` is why the first call that had no result had none."""

    def __init__(self, runner: Runner, pool: Pool, example: Trial) -> None:
        self._runner, self._search, self._signature = runner, pool.search, pool.signature
        self.problem: str | None = None
        numerics = listed_numerics(pool.signature.operator) or default_numerics(
            only_moves_data=self._only_moves_data(example)
        )
        self.numerics = replace(numerics, **pool.tolerance)

    def can_compute(self, trial: Trial) -> bool:
        tensors = (*trial.call.tensors(), *trial.outputs)
        return element_count(trial) <= MOST_ELEMENTS and all(t.data_type in DATA_TYPES for t in tensors)

    def ordinary(self, trial: Trial, styles: Iterable[Style] = STYLES) -> Values | None:
        for style in styles if self.can_compute(trial) else ():
            data = draw(trial.call, self._signature, self.numerics, style)
            outputs = self.compute(trial.call, data)
            if outputs is None:
                return None
            is_finite = self.numerics.is_exact or all(np.isfinite(output).all() for output in outputs)
            if is_finite and (values := self._if_settled(trial, data, outputs)):
                return values
        return None

    def with_edges(self, ordinary: Values) -> Values | None:
        """The same call with each edge value that leaves its result settled, if there is one."""
        trial = ordinary.trial
        planned = list(insertions(trial.call, self._signature, self.numerics))
        if planned and (whole := self._inserted(ordinary, [each for group in planned for each in group])):
            return whole
        values = ordinary
        for group in planned:
            values = self._inserted(values, group) or values
        return None if values is ordinary else values

    def tells_apart(self, values: Values, other: Call) -> bool:
        """Whether a case with these values would fail if it were `other` that is called."""
        outputs = self.compute(other, values.data)
        return (
            outputs is None
            or [(o.dtype, o.shape) for o in outputs] != [(o.dtype, o.shape) for o in values.outputs]
            or not all(
                within(a, b, values.tolerance).all() for a, b in zip(outputs, values.outputs, strict=True)
            )
        )

    def compute(self, call: Call, data: Data) -> list[Array] | None:
        trial = self._search.attempt(call)
        if not (trial.is_accepted and self.can_compute(trial)):
            return None
        case = with_arrays(trial, data)
        run = self._runner.run(case, output_names(case))
        if run.error:
            self.problem = self.problem or str(run.error)
            return None
        return [run.values[name] for name in output_names(case)]

    def _inserted(self, values: Values, planned: list[tuple[Any, int, Any]]) -> Values | None:
        data = {tensor: array.copy() for tensor, array in values.data.items()}
        for tensor, position, value in planned:
            data[tensor].flat[position] = value
        outputs = self.compute(values.trial.call, data)
        return None if outputs is None else self._if_settled(values.trial, data, outputs)

    def _if_settled(self, trial: Trial, data: Data, outputs: list[Array]) -> Values | None:
        result = Result(trial.call, data, outputs, self._signature, self.numerics, self.compute)
        return Values(trial, data, outputs, self.numerics.tolerance(outputs)) if is_settled(result) else None

    def _only_moves_data(self, example: Trial) -> bool:
        """Whether each output element is one and the same input element, whatever the values are."""
        if len(example.call.tensors()) != 1 or not self.can_compute(example):
            return False
        sources = []
        for seed in range(3):
            data = draw(example.call, self._signature, Numerics(), Style(seed, distinct=True))
            place_of = {
                value: place for place, value in enumerate(next(iter(data.values())).ravel().tolist())
            }
            outputs = self.compute(example.call, data) or []
            sources.append([place_of.get(value) for output in outputs for value in output.ravel().tolist()])
        return (
            len(set(sources[0]) - {None}) > 1
            and None not in sources[0]
            and sources[0] == sources[1] == sources[2]
        )
