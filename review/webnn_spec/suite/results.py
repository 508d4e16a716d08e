"""Gives one call data for which its result is settled, and computes that result."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

import numpy as np

from webnn_generator.syntax.immutable import cached_method
from webnn_runtime.data_types import DATA_TYPES, Array, plain, type_of, why_not_computable
from webnn_runtime.errors import SpecError, Stuck
from webnn_runtime.kernels.arguments import Meaningless
from webnn_runtime.wiring import KernelCall, recorded_call
from webnn_spec.engine.case_values import encode_number
from webnn_spec.engine.cases import Case
from webnn_spec.engine.outcomes import SHORTCOMINGS
from webnn_spec.engine.values import Tensor
from webnn_spec.engine.verdicts import within
from webnn_spec.search.calls import Call
from webnn_spec.search.explorer import Search
from webnn_spec.search.trials import Trial
from webnn_spec.settings import settings_of
from webnn_spec.suite.data import STYLES, Data, Style, draw, edge_operands, filled, insertions
from webnn_spec.suite.numerics import Kind, Numerics, listed_numerics, unlisted_numerics
from webnn_spec.suite.settled import Result, is_settled
from webnn_spec.suite.tolerances import Tolerance, Tolerances, with_tolerances

MOST_ELEMENTS = 1000


@dataclass(frozen=True, eq=False)
class Values:
    trial: Trial
    data: Data
    outputs: list[Array]
    tolerances: list[Tolerance]
    constants: tuple[Tensor, ...] = ()

    @property
    def is_telling(self) -> bool:
        """Whether its result is neither one of its operands, nor one number throughout."""
        result = plain(self.outputs[0])
        return np.unique(result).size > 1 and not any(
            np.array_equal(result, plain(a)) for a in self.data.values()
        )

    def exact(self) -> "Values":
        return replace(self, tolerances=[{"metric": "ULP", "value": 0}] * len(self.outputs))

    def with_constants(self, fed: int) -> "Values":
        """All inputs but the first `fed` become constants, for which back ends often have other code."""
        return replace(self, constants=tuple(self.data)[fed:])

    def case(self) -> Case:
        case = with_arrays(self.trial, {tensor: _encoded(array) for tensor, array in self.data.items()})
        for tensor, name in self.trial.call.operand_names(self.trial.names).items():
            case["inputs"][name] |= {"constant": True} if tensor in self.constants else {}
        described = zip(self.trial.descriptors.items(), self.outputs, strict=True)
        expected = {name: descriptor | {"data": _encoded(output)} for (name, descriptor), output in described}
        return case | {"expect": with_tolerances(expected, self.tolerances)}


def element_count(trial: Trial) -> int:
    return sum(math.prod(tensor.shape) for tensor in (*trial.call.tensors(), *trial.outputs))


def with_arrays(trial: Trial, data: Mapping[Tensor, Any]) -> Case:
    case = trial.case()
    for tensor, name in trial.call.operand_names(trial.names).items():
        case["inputs"][name]["data"] = data[tensor]
    return case


def _encoded(array: Array) -> list[Any]:
    """Each float has the fewest digits that round back to it."""
    numbers = (
        map(float, array.ravel().astype(str)) if array.dtype == np.float32 else plain(array).ravel().tolist()
    )
    return [
        int(item)
        if type(item := encode_number(number)) is float and item.is_integer() and abs(item) < 2**31
        else item
        for number in numbers
    ]


def _agree(outputs: list[Array] | None, expected: list[Array], tolerances: list[Tolerance]) -> bool:
    if outputs is None or [(o.dtype, o.shape) for o in outputs] != [(o.dtype, o.shape) for o in expected]:
        return False
    return all(within(*each).all() for each in zip(outputs, expected, tolerances, strict=True))


class Computer:
    """`problem` is why the first call that had no result had none."""

    def __init__(self, search: Search, *examples: Trial) -> None:
        self._search, self._signature, method = search, search.domain, search.domain.method
        self.problem: str | None = None
        self._has_dispatched = False
        numerics = listed_numerics(method) or unlisted_numerics(self._kind(examples))
        own = settings_of(search.caller.reference.spec.source).tolerances.get(method, {})
        self.numerics = numerics.with_settings(own)

    def can_compute(self, trial: Trial, most_elements: float = MOST_ELEMENTS) -> bool:
        tensors = (*trial.call.tensors(), *trial.outputs)
        if not trial.is_accepted or any(tensor.is_dynamic for tensor in tensors):
            return False
        if reason := next(filter(None, (why_not_computable(tensor.data_type) for tensor in tensors)), ""):
            self.problem = self.problem or reason
        return not reason and element_count(trial) <= most_elements

    def ordinary(
        self, trial: Trial, styles: Iterable[Style] = STYLES, most: int = MOST_ELEMENTS
    ) -> Values | None:
        """With data in the first of the styles for which the result is settled."""
        found = (self._in_style(trial, style) for style in styles if self.can_compute(trial, most))
        return next(filter(None, found), None)

    def settled(self, trial: Trial, data: Data) -> Values | None:
        outputs = self.settled_outputs(trial, data)
        return self.with_tolerances(trial, data, outputs) if outputs else None

    def settled_outputs(self, trial: Trial, data: Data) -> list[Array] | None:
        if (outputs := self.compute(trial.call, data)) is None:
            return None
        result = Result(trial.call, data, outputs, self._signature, self.numerics, self.compute)
        return outputs if is_settled(result) else None

    def with_tolerances(self, trial: Trial, data: Data, outputs: list[Array]) -> Values:
        if self.numerics.is_exact:
            return Values(trial, data, outputs, [self.numerics.tolerance([output]) for output in outputs])
        tolerances = Tolerances(self._search.caller.runner)
        expected = tolerances.expected(with_arrays(trial, data), trial.names, self.numerics)
        return Values(trial, data, outputs, [each.tolerance for each in expected.values()])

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

    def not_finite(self, ordinary: Values) -> Values | None:
        """The same call on nothing but NaN and infinities, as far as those leave more than NaN to see."""
        operands = edge_operands(ordinary.trial.call, self._signature, self.numerics)
        for kinds in ({"nan", "infinity"} & {*self.numerics.edges}, {"infinity"} & {*self.numerics.edges}):
            data = filled(ordinary.data, operands, kinds)
            is_new = any(not np.isfinite(plain(array)).all() for array in data.values())
            values = self.settled(ordinary.trial, data) if is_new else None
            if values and not np.isnan(plain(values.outputs[0])).all():
                return values
        return None

    @cached_method
    def tells_apart(self, values: Values, other: Call) -> bool:
        """Whether a case with these values would fail if it were `other` that is called."""
        return not _agree(self.compute(other, values.data), values.outputs, values.tolerances)

    def compute(self, call: Call, data: Data) -> list[Array] | None:
        """Once a call has gone through build() and dispatch(), later ones go straight to their kernel."""
        trial = self._search.attempt(call)
        if not self.can_compute(trial, math.inf):
            return None
        if self._has_dispatched and (outputs := self._by_kernel(trial, data)):
            return outputs
        run = self._search.caller.runner.run(with_arrays(trial, data), trial.names)
        self.problem = self.problem or (str(run.error) if run.error else None)
        self._has_dispatched |= not run.error
        return None if run.error else [run.values[name] for name in trial.names]

    @cached_method
    def kernel_call(self, trial: Trial) -> tuple[KernelCall, dict[Any, Tensor]]:
        """What the steps record for an accepted call, and the tensor that each operand in it stands for."""
        caller = self._search.caller
        results = caller.perform(trial.call, stage := caller.stage(trial.call))
        operator = results[0]._operator
        if list(operator.outputs) != results:
            raise Stuck("the steps do not connect the operator and its outputs")
        return recorded_call(caller.api, operator), {operand: t for t, operand in stage.operands.items()}

    def _by_kernel(self, trial: Trial, data: Data) -> list[Array] | None:
        """None if anything is amiss, which running the whole graph then explains."""
        try:
            kernel_call, tensors = self.kernel_call(trial)
            outputs = kernel_call.run(self._search.caller.api, lambda operand: data[tensors[operand]])
        except (SpecError, Meaningless, LookupError, *SHORTCOMINGS):
            return None
        promised = [(DATA_TYPES[output.data_type].dtype, output.shape) for output in trial.outputs]
        return outputs if promised == [(output.dtype, output.shape) for output in outputs] else None

    @cached_method
    def _in_style(self, trial: Trial, style: Style) -> Values | None:
        values = self.settled(trial, draw(trial.call, self._signature, self.numerics, style))
        if not (
            values and (self.numerics.is_exact or all(np.isfinite(plain(o)).all() for o in values.outputs))
        ):
            return None
        if style.halving:
            return values.exact()
        return values if not (style.precise or style.gain > 1) or self.is_well_conditioned(values) else None

    def _inserted(self, values: Values, planned: list[tuple[Any, int, Any]]) -> Values | None:
        data = {tensor: array.copy() for tensor, array in values.data.items()}
        for tensor, position, value in planned:
            data[tensor].flat[position] = value
        return self.settled(values.trial, data)

    def is_well_conditioned(self, values: Values) -> bool:
        """Whether an error in the last bits of the data stays well within the tolerance."""
        if self.numerics.rounds_once:
            return True
        random, shaken = Random(0), dict(values.data)
        for tensor, array in values.data.items():
            if (known := type_of(array)).is_float:
                errors = np.reshape(random.choices([-2.0, 2.0], k=array.size), array.shape)
                shaken[tensor] = known.stored(
                    np.asarray(plain(array) * (1 + errors * 2.0**-known.fraction_bits))
                )
        half = [tolerance | {"value": tolerance["value"] / 2} for tolerance in values.tolerances]
        return _agree(self.compute(values.trial.call, shaken), values.outputs, half)

    def _kind(self, examples: Sequence[Trial]) -> Kind:
        kinds = {self._kind_in(trial) for trial in examples if self.can_compute(trial)} - {None}
        return (
            "computes" if "computes" in kinds or not kinds else "selects" if "selects" in kinds else "moves"
        )

    def _kind_in(self, trial: Trial) -> Kind | None:
        """Where each float of the output comes from, for several sets of floats that all differ."""
        data = draw(trial.call, self._signature, Numerics(), Style())
        floats = [
            tensor for tensor, array in data.items() if type_of(array).bits >= 32 and array.dtype.kind == "f"
        ]
        sources = []
        for seed in range(3):
            random = np.random.default_rng(seed)
            data |= {t: random.uniform(-4, 4, t.shape).astype(data[t].dtype) for t in floats}
            place_of = {value: (t, n) for t in floats for n, value in enumerate(data[t].ravel().tolist())}
            outputs = [output for output in self.compute(trial.call, data) or () if type_of(output).is_float]
            sources.append(
                [place_of.get(value, value) for output in outputs for value in output.ravel().tolist()]
            )
        is_taken = [type(source) is tuple for found in sources for source in found]
        if not (floats and is_taken):
            return None
        if any(is_taken) and sources[0] == sources[1] == sources[2]:
            return "moves"  # and fills the other places with constants
        return "selects" if all(is_taken) else "computes"
