"""Computes a graph's outputs, with a tolerance for each element. site/docs/numerics.md explains the rules."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from webnn_runtime.data_types import Array, plain, type_of
from webnn_runtime.errors import SpecError
from webnn_runtime.execution import constant_value
from webnn_runtime.graph import Operator, graph_of
from webnn_runtime.kernels.arguments import Meaningless
from webnn_runtime.wiring import KernelCall, recorded_call
from webnn_spec.engine.case_files import MOST_LISTED_ELEMENTS, as_data
from webnn_spec.engine.case_values import encode_number, to_array
from webnn_spec.engine.cases import Case, Expectation
from webnn_spec.engine.outcomes import SHORTCOMINGS
from webnn_spec.engine.programs import BUILDER, Program
from webnn_spec.engine.runner import Runner, Session
from webnn_spec.engine.verdicts import bounds_of
from webnn_spec.suite.numerics import Numerics, numerics_for

Tolerance = dict[str, Any]
Operands = Mapping[Any, Array]

# The most units of its terms that a result may be off by, in float32 and in smaller floats.
_UNITS_OF_TERMS = (32, 3)
# The share by which an operand is changed, to measure how much the result depends on it.
_NUDGE = 2.0**-10
# A few moved runs do not meet the worst case, so their largest difference counts this many times.
_SAFETY = 2
# A graph with a larger tensor gets few moved runs, in float32. Its many errors average out.
_LARGE = 2**16
_ROUNDS, _RUNS_OF_LARGE = 3, 5
# Each row says in which of eight runs an operator's result goes up. Two rows agree in exactly four runs, so
# the errors of two operators add up in some run, whether the results are then added or subtracted.
_DIRECTIONS = [[(-1) ** (row & run).bit_count() for run in range(8)] for row in range(1, 8)]


class NoValues(Exception):
    """The text, or a kernel, gives the graph no values."""


@dataclass(frozen=True, eq=False)
class Expected:
    data_type: str
    values: Array
    tolerance: Tolerance


@dataclass(frozen=True, eq=False)
class _Result:
    """`tolerance` is its operator's own. `moved` are its values in the moved runs, if those differ."""

    values: Array
    tolerance: Tolerance
    moved: list[Array] | None = None
    inherited: Array | None = None


class Tolerances:
    """`settings` has, by operator, the tolerances of a spec's settings file."""

    def __init__(self, runner: Runner, settings: Mapping[str, Mapping[str, Any]] | None = None) -> None:
        self.runner, self._settings = runner, settings or {}

    def expectation(self, case: Case, names: Iterable[str]) -> Expectation:
        """The `expect` of a case whose outputs are `names`. Raises `NoValues`."""
        expected = self.expected(case, names)
        outputs = {
            name: {"dataType": each.data_type, "shape": list(each.values.shape), "data": as_data(each.values)}
            for name, each in expected.items()
        }
        return with_tolerances(outputs, [each.tolerance for each in expected.values()])

    def expected(
        self, case: Case, names: Iterable[str], numerics: Numerics | None = None
    ) -> dict[str, Expected]:
        """`numerics` takes the place of each operator's own."""
        program, session = Program.of(case), Session(self.runner)
        calls = [each for each in program.statements if each.subject != self.runner.roles.build]
        if (run := session.run(replace(program, statements=calls))).error:
            raise NoValues(str(run.error) or run.reason)
        wanted = {name: session.objects[name] for name in names}
        given = {session.objects[name]: tensor for name, tensor in program.inputs.items()}
        try:
            results = self._results(session, given, set(wanted.values()), numerics)
        except (SpecError, Meaningless, *SHORTCOMINGS) as error:
            raise NoValues(str(error)) from None
        return {
            name: _with_inherited(self.runner.tensor_of(operand).data_type, results[operand])
            for name, operand in wanted.items()
        }

    @np.errstate(all="ignore")
    def _results(
        self, session: Session, given: Mapping[Any, Any], wanted: set[Any], numerics: Numerics | None
    ) -> dict[Any, _Result]:
        """One operator at a time, so that an intermediate is freed after its last use."""
        runner, operators = self.runner, _operators_behind(wanted)
        uses = Counter(operand for operator in operators for operand in set(operator.inputs))
        sizes = (math.prod(runner.tensor_of(operand).sizes) for operand in (*uses, *wanted))
        runs = _Runs(runner, is_large=max(sizes, default=0) > _LARGE)
        results: dict[Any, _Result] = {}

        def result_of(operand: Any) -> _Result:
            if operand not in results:
                graph = graph_of(session.given(BUILDER))
                is_constant = operand not in given and operand in graph.constants
                tensor = given.get(operand) or runner.tensor_of(operand).descriptor()
                values = constant_value(graph, operand) if is_constant else to_array(tensor)
                results[operand] = _Result(values, {"metric": "ULP", "value": 0})
            return results[operand]

        for operator in operators:
            made = runs.results(
                recorded_call(runner.api, operator),
                {operand: result_of(operand) for operand in operator.inputs},
                numerics or numerics_for(operator.name, self._settings),
                is_used=any(uses[operand] for operand in operator.outputs),
                is_wanted=not wanted.isdisjoint(operator.outputs),
            )
            results.update(zip(operator.outputs, made, strict=True))
            for operand in set(operator.inputs):
                uses[operand] -= 1
                if not uses[operand] and operand not in wanted:
                    del results[operand]
        return {operand: result_of(operand) for operand in wanted}


class _Runs:
    """The exact run of one graph, and those in which each result is moved as far as its tolerance allows."""

    def __init__(self, runner: Runner, *, is_large: bool) -> None:
        self._api, self._is_large = runner.api, is_large
        self._count = _RUNS_OF_LARGE if is_large else _ROUNDS * len(_DIRECTIONS[0]) + 1
        self._random = np.random.default_rng(0)
        self._moved_so_far = 0

    def results(
        self,
        call: KernelCall,
        inputs: Mapping[Any, _Result],
        numerics: Numerics,
        *,
        is_used: bool,
        is_wanted: bool,
    ) -> Iterator[_Result]:
        operands = {operand: result.values for operand, result in inputs.items()}
        outputs = self._run(call, operands)
        has_terms = bool(numerics.terms) and any(type_of(output).is_float for output in outputs)
        terms = self._terms(call, operands, outputs, numerics.terms) if has_terms else [0.0] * len(outputs)
        reruns = self._reruns(call, inputs)
        for position, output in enumerate(outputs):
            tolerance = _own_tolerance(numerics, output, terms[position], call, operands, outputs)
            moved = [self._wide(rerun[position]) for rerun in reruns]
            inherited = _spread(output, moved) if moved and is_wanted else None
            if is_used and np.any(bounds := _as_distances(output, tolerance)):
                *runs, last = moved or [self._wide(output)] * self._count
                moved = [*self._moved(runs, bounds), _snapped(last, bounds, operands.values())]
            yield _Result(output, tolerance, moved if is_used else None, inherited)

    def _run(self, call: KernelCall, operands: Operands) -> list[Array]:
        return call.run(self._api, operands.__getitem__)

    def _run_on(self, call: KernelCall, in_order: Iterable[Array]) -> list[Array]:
        arrays = iter(in_order)
        return call.run(self._api, lambda _: next(arrays))

    def _wide(self, values: Array) -> Array:
        """A moved value is not rounded to its type, since a back end may keep more bits between operators."""
        known = type_of(values)
        if not known.is_float:
            return values
        is_double = known.bits == 64 or not self._is_large
        return plain(values).astype(np.float64 if is_double else np.float32, copy=False)

    def _reruns(self, call: KernelCall, inputs: Mapping[Any, _Result]) -> list[list[Array]]:
        if not any(result.moved for result in inputs.values()):
            return []
        moved = {o: result.moved or [self._wide(result.values)] * self._count for o, result in inputs.items()}
        return [
            self._run(call, {o: values[run] for o, values in moved.items()}) for run in range(self._count)
        ]

    def _moved(self, runs: Sequence[Array], bounds: Array) -> Iterator[Array]:
        """In the first round all elements go the same way, which shows in a sum. Later each has its own."""
        known, shape = type_of(runs[0]), runs[0].shape
        directions = _DIRECTIONS[self._moved_so_far % len(_DIRECTIONS)]
        self._moved_so_far += 1
        steps = bounds
        for run, values in enumerate(runs):
            if self._is_large or (run and run % len(directions) == 0):
                steps = bounds * (1 - 2 * self._random.integers(0, 2, shape, np.int8))
            moved = plain(values) + steps * directions[run % len(directions)]
            yield (
                np.asarray(moved, values.dtype)
                if known.is_float
                else known.stored(np.asarray(np.clip(moved, known.lowest, known.highest), np.int64))
            )

    def _terms(self, call: KernelCall, operands: Operands, outputs: list[Array], rule: str) -> Sequence[Any]:
        """For each element of each output, the size of what was added up to make it."""
        wide = {operand: self._wide(values) for operand, values in operands.items()}
        floats = {operand: values for operand, values in wide.items() if values.dtype.kind == "f"}
        if rule == "absolute":
            numbers = {key: abs(value) for key, value in call.keywords.items() if type(value) is float}
            absolute = {operand: np.asarray(np.abs(values)) for operand, values in floats.items()}
            return list(
                map(_finite, self._run(replace(call, keywords=call.keywords | numbers), wide | absolute))
            )
        if rule == "largest":
            return [max(_finite(np.abs(values)).max(initial=0) for values in floats.values())] * len(outputs)
        if rule == "exponent":
            return [_finite(np.abs(values * np.log(np.abs(values)))) for values in map(self._wide, outputs)]
        # An operand that is given twice could cancel itself, so each place is changed by itself.
        exact, given = self._run(call, wide), [wide[operand] for operand in call.operands]
        totals: list[Any] = [0.0] * len(outputs)
        for place, values in (item for item in enumerate(given) if item[1].dtype.kind == "f"):
            first, second = (self._random.uniform(-1, 1, values.shape) for _ in range(2))
            shares = [np.sign(values), -np.sign(values), first, second]
            nudged = (np.asarray(values * (1 + _NUDGE * share), values.dtype) for share in shares)
            runs = [self._run_on(call, [*given[:place], each, *given[place + 1 :]]) for each in nudged]
            for position, output in enumerate(exact):
                largest = np.max([np.abs(run[position] - output) for run in runs], axis=0)
                # At the edge of its operator's domain, a result may be anything.
                totals[position] = totals[position] + np.where(np.isnan(largest), np.inf, largest) / _NUDGE
        return totals


def _snapped(values: Array, bounds: Array, operands: Iterable[Array]) -> Array:
    """The last run lands on zero or on an operand where the tolerance allows, as no move would."""
    if values.dtype.kind != "f":
        return values
    for target in [np.zeros(()), *(plain(each) for each in operands if each.shape == values.shape)]:
        values = np.where(np.abs(values - target) <= bounds, target, values).astype(values.dtype)
    return values


def _operators_behind(outputs: Iterable[Any]) -> list[Operator]:
    found: set[Operator] = set()
    pending = list(outputs)
    while pending:
        operator = getattr(pending.pop(), "_operator", None)
        if operator and operator not in found:
            found.add(operator)
            pending += operator.inputs
    return sorted(found, key=lambda operator: operator.serial_number)


def _own_tolerance(
    numerics: Numerics, output: Array, terms: Any, call: KernelCall, operands: Operands, outputs: list[Array]
) -> Tolerance:
    """How far one operator may be off, given exact operands."""
    known = type_of(output)
    if not known.is_float:
        return {"metric": "ULP", "value": numerics.levels}
    if numerics.of_largest or numerics.is_exact:
        return numerics.tolerance([output, *outputs])
    size = _sizes(output)
    least_normal = 2.0**known.least_exponent
    flushed = np.where(size < least_normal, size, 0)
    units, units_of_one = numerics.units(known), numerics.units(known, numerics.near_zero)
    if not numerics.rounds_once:
        # A term may be flushed too. A back end may also compute a small type in one where it is not 0.
        floor = 2 * least_normal if known.bits >= 32 else least_normal * 2.0**-known.fraction_bits
        is_nearly_zero = (
            (size < floor * 2**known.fraction_bits) & (size > 0) if known.bits >= 32 else size < floor
        )
        flushed = np.maximum(flushed, floor * is_nearly_zero)
    if not (numerics.terms or units_of_one or flushed.any()):
        return {"metric": "ULP", "value": units}
    bounds = min(units, numerics.units(known, _UNITS_OF_TERMS)) * terms
    if numerics.terms and known.fraction_bits >= 10:
        # The rounding errors of a long sum grow with the root of its length.
        first = next(iter(operands.values()))
        units = max(units, math.isqrt(max(first.size // max(output.size, 1), *first.shape, 1)) // 2)
    numbers = (abs(value) for value in call.keywords.values() if type(value) is float)
    bounds = np.maximum(bounds, units_of_one * max([1.0, *numbers]))
    bounds = np.maximum(bounds, units * np.where((size > 0) | (terms > 0), np.maximum(size, least_normal), 0))
    bounds = np.maximum(bounds * 2.0**-known.fraction_bits, flushed)
    return {"metric": "ATOL", "value": np.where(np.isfinite(plain(output)), bounds, 0)}


def _sizes(values: Array) -> Array:
    sizes: Array = np.abs(_finite(plain(values)))
    return sizes.astype(np.float64 if values.itemsize > 2 else np.float32)


def _finite(values: Any) -> Array:
    return np.where(np.isfinite(values), values, 0)


def _as_distances(values: Array, tolerance: Tolerance) -> Array:
    """A unit in the last place counts as the most that it can be for a value of that size."""
    known = type_of(values)
    bounds = bounds_of(tolerance, values.shape)
    if tolerance["metric"] == "ATOL" or not (known.is_float and bounds.any()):
        return bounds
    return np.asarray(bounds * 2.0**-known.fraction_bits * _sizes(values))


def _spread(exact: Array, moved: Sequence[Array]) -> Array:
    """Infinite where the runs do not agree on a NaN or an infinity."""
    known, values = type_of(exact), plain(exact)
    if not known.is_float:
        return np.asarray(np.max([known.distances(run, exact) for run in moved], axis=0), np.float64)
    runs = np.stack(moved)
    is_same = (runs == values) | (np.isnan(runs) & np.isnan(values))
    distances = np.where(is_same, 0, np.abs(runs - values)).max(axis=0)
    return np.where(np.isnan(distances), np.inf, _SAFETY * distances)


@np.errstate(all="ignore")
def _with_inherited(data_type: str, result: _Result) -> Expected:
    tolerance = result.tolerance
    if result.inherited is not None and result.inherited.any():
        total = np.asarray(_as_distances(result.values, tolerance) + result.inherited)
        tolerance = {"metric": "ATOL", "value": total}
    if not isinstance(bounds := tolerance["value"], np.ndarray):
        return Expected(data_type, result.values, tolerance)
    return Expected(
        data_type, result.values, tolerance | {"value": np.broadcast_to(bounds, result.values.shape)}
    )


def with_tolerances(outputs: Mapping[str, dict[str, Any]], tolerances: Sequence[Tolerance]) -> Expectation:
    """An expectation. Its own `tolerance` is the widest of all, for a reader that knows only that one."""
    written = [_written(tolerance) for tolerance in tolerances]
    if all(isinstance(each["value"], int | float) and each == written[0] for each in written):
        return {"outputs": dict(outputs), "tolerance": written[0]}
    pairs = list(zip(outputs.values(), tolerances, strict=True))
    widest = max(_finite(_as_distances(to_array(output), each)).max(initial=0) for output, each in pairs)
    own = {
        name: output | {"tolerance": each}
        for (name, output), each in zip(outputs.items(), written, strict=True)
    }
    return {"outputs": own, "tolerance": {"metric": "ATOL", "value": _rounded_up(float(widest))}}


def _written(tolerance: Tolerance) -> Tolerance:
    if not isinstance(bounds := tolerance["value"], np.ndarray):
        return tolerance
    if bounds.size > MOST_LISTED_ELEMENTS:
        return tolerance | {"value": np.ascontiguousarray(bounds, np.float64)}
    listed = [encode_number(_rounded_up(bound)) for bound in bounds.ravel().tolist()]
    is_uniform = bool(listed) and all(type(bound) is not dict and bound == listed[0] for bound in listed)
    return tolerance | {"value": listed[0] if is_uniform else listed}


def _rounded_up(bound: float) -> float:
    """To two digits, so that a case stays short."""
    if not bound or math.isinf(bound):
        return bound or 0
    rounded = float(f"{bound:.2g}")
    step = 10.0 ** (math.floor(math.log10(bound)) - 1)
    return rounded if rounded >= bound else float(f"{rounded + step:.2g}")
