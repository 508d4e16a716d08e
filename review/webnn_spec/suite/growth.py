"""Makes the graph of one pattern, call by call, with values that stay finite and settled."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np

from webnn_runtime.data_types import DATA_TYPES, Array, plain
from webnn_spec.engine.case_values import encode_data
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import Program, Statement
from webnn_spec.engine.values import Tensor, encoded
from webnn_spec.search.calls import Path
from webnn_spec.search.trials import Trial
from webnn_spec.suite.data import Data, Style, draw
from webnn_spec.suite.patterns import Operand, Pattern, Step
from webnn_spec.suite.random_calls import RandomCalls, Wish
from webnn_spec.suite.random_values import random_shape

_CALLS_TRIED, _SOURCES_TRIED = 3, 6
_MOST_FIRST_ELEMENTS = 120
_RANKS = (1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 5)
# By the bytes of an element. Far below the largest float16, so that no order of operations overflows.
_LARGEST_VALUES = {1: 255, 2: 255, 4: 30_000, 8: 30_000}
_STYLES = (
    *[Style(nonzero=True)] * 5,
    Style(),
    Style(precise=9, nonzero=True),
    Style(precise=1, gain=4),
    Style(gain=8),
)
_SPECIAL_NUMBERS = (0, 1, 1, -1, 2, 0.5, 3)
_SHARE_OF_NEAR_MISSES = 0.2


class Unfit(Exception):
    """These choices lead to no graph."""


class Graph:
    """An operand is a tensor under its name in the case. `values` has the data of all of them."""

    def __init__(self) -> None:
        self.inputs: list[Tensor] = []
        self.statements: list[Statement] = []
        self.values: Data = {}

    def new_input(self, values: Array, like: Tensor, *, is_constant: bool) -> Tensor:
        name = f"{'c' if is_constant else 'x'}{len(self.inputs)}"
        self.inputs.append(tensor := Tensor(like.data_type, like.shape, False, name, is_constant))
        self.values[tensor] = values
        return tensor

    def add(self, trial: Trial, operands: dict[Tensor, Tensor], outputs: list[Array]) -> list[Tensor]:
        first = len(self.values) - len(self.inputs)
        results = [
            Tensor(one.data_type, one.shape, name=f"y{first + n}") for n, one in enumerate(trial.outputs)
        ]
        arguments = encoded(trial.call.passed, {own: operand.name for own, operand in operands.items()})
        self.statements.append(Statement(trial.call.method, arguments, [result.name for result in results]))
        self.values |= zip(results, outputs, strict=True)
        return results

    def case(self, name: str, random: Random) -> tuple[Case, list[str]]:
        """And its outputs: most results that nothing takes, and some that something does."""
        used = {name for statement in self.statements for name in statement.needs}
        for outputs in (statement.outputs for statement in self.statements if len(statement.outputs) > 1):
            used.update(outputs[:-1] if used.isdisjoint(outputs) and random.random() < 0.2 else ())
        inputs = {
            t.name: t.as_input() | {"data": encode_data(self.values[t])}
            for t in self.inputs
            if t.name in used
        }
        share = random.choice((0, 0, 0.5))
        results = (name for statement in self.statements for name in statement.outputs)
        outputs = [name for name in results if name not in used or random.random() < share]
        name += ": " + ", ".join(statement.subject for statement in self.statements)
        return Program(self.statements, inputs).case(name), outputs


class Growth:
    """`chosen` has operators by the choices of steps. Once a few were `tried`, data is often positive."""

    def __init__(
        self,
        calls_of: Callable[[str], RandomCalls],
        random: Random,
        chosen: dict[str, str],
        extra: Step,
        tried: int,
    ) -> None:
        self._calls_of, self._random, self._extra = calls_of, random, extra
        self._chosen: dict[str | Step, str] = dict(chosen.items())
        self._style = Style(positive=True) if tried >= 3 and tried % 2 else random.choice(_STYLES)
        self._graph, self._named = Graph(), dict[str, list[Tensor]]()
        self._echoes: list[Any] = []
        self._steps: list[Step] = []

    def graph_of(self, pattern: Pattern) -> Graph:
        """Raises `Unfit`."""
        self._steps = [step for last in pattern for step in last.steps()]
        ends = [result for last in pattern for result in self._results(last)]
        made = [one for one in self._graph.values if one not in self._graph.inputs]
        for sources in (ends, made) if len(self._graph.statements) > 1 else (ends,):
            if self._random.random() < 0.12 or len(self._graph.statements) < 2:
                self._named["extra"] = [self._random.choice(sources)]
                with suppress(Unfit):
                    self._results(replace(self._extra, operands=["extra"]))
        if len(self._graph.statements) < 2:
            raise Unfit
        return self._graph

    def _calls(self, step: Step) -> RandomCalls:
        if (key := step.choice or step) not in self._chosen:
            self._chosen[key] = self._random.choice(step.operators)
        return self._calls_of(self._chosen[key])

    def _results(self, step: Step, wanted: Tensor | None = None) -> list[Tensor]:
        """Adds its call, after those that it takes. Its result must be like a `wanted` one."""
        calls = self._calls(step)
        written = dict(zip(self._places(calls), step.operands, strict=False))
        if not written:
            raise Unfit
        given = self._given(written) if not wanted or any(map(self._is_tied, written.values())) else {}
        values = step.values if self._random.random() > _SHARE_OF_NEAR_MISSES else {}
        single = [path for path, one in written.items() if _is_single(one) and path not in given]
        if calls.is_element_wise and len(calls.places) == 2 and self._random.random() < 0.15:
            single += [path for path in calls.places[1:] if written.get(path, "_") in ("_", "c", "c2")]
        echoes, share = self._echoes_for(calls, wanted)
        for turn in range(_SOURCES_TRIED if wanted else _CALLS_TRIED):
            fixed = given or self._source(calls, written, wanted)
            wish = Wish(fixed, values, [path for path in single if path not in fixed], echoes, share)
            trial = calls.draw(self._random, wish)
            if not trial or (wanted and not _is_like(trial.outputs[0], wanted)):
                continue
            if results := self._added(calls, trial, written, given, is_last_try=turn >= _CALLS_TRIED - 1):
                self._named[step.result] = results
                return results
        raise Unfit

    def _echoes_for(self, calls: RandomCalls, wanted: Tensor | None) -> tuple[list[Any], float]:
        """And the share of arguments that are drawn from them. Some calls set out to undo earlier ones."""
        statements = self._graph.statements
        is_repeated = any(statement.subject == calls.signature.method for statement in statements)
        if not wanted and statements and self._random.random() < (0.35 if is_repeated else 0.1):
            wanted = self._graph.inputs[0]
        return ([wanted.shape, wanted.data_type], 0.9) if wanted else (self._echoes, 0.3)

    def _places(self, calls: RandomCalls) -> list[Path]:
        """Those of the written operands. Indices, scales and the like keep their own."""
        places, rows = list(calls.places), list(calls.rows.values())
        if len(rows) == 2 and rows[0] == rows[1] and self._random.random() < 0.25:
            places.reverse()
        return places

    def _is_tied(self, operand: Operand) -> bool:
        """Whether it takes an operand that the graph has already."""
        if isinstance(operand, Step):
            return any(map(self._is_tied, operand.operands))
        return operand in self._named

    def _given(self, written: dict[Path, Operand]) -> dict[Path, Tensor]:
        """The operands that the call must fit. The others are made to fit the call."""
        given: dict[Path, Tensor] = {}
        steps = [path for path, one in written.items() if isinstance(one, Step)]
        # A chain of constants is made to fit, unless it comes first.
        leading = [p for p in steps if p == next(iter(written)) or _has_input(written[p])][:1]
        leading = [] if any(map(self._is_tied, written.values())) else leading
        for path in [*leading, *written]:
            operand = written[path]
            if path not in given and (path in leading or self._is_tied(operand)):
                results = self._results(operand) if isinstance(operand, Step) else self._named[str(operand)]
                if len(path) > 1 and len(results) > 1:
                    order = (
                        self._random.sample(results, len(results)) if self._random.random() < 0.6 else results
                    )
                    return {(path[0], position): result for position, result in enumerate(order)}
                given[path] = self._random.choice(results)
        return given

    def _source(
        self, calls: RandomCalls, written: dict[Path, Operand], wanted: Tensor | None
    ) -> dict[Path, Tensor]:
        """For a call on new operands: like what is `wanted` of it, or else one that most steps take."""
        random, place = self._random, next(iter(written))
        row = calls.rows[place]
        data_types, ranks = list(row.required_data_types or row.allowed_data_types), list(_RANKS)
        if wanted:
            shape = (
                wanted.shape
                if random.random() < 0.5
                else tuple(random.sample(wanted.shape, len(wanted.shape)))
            )
            return {
                place: Tensor(
                    wanted.data_type if wanted.data_type in data_types else random.choice(data_types), shape
                )
            }
        for other in (row, *(one.rows[one.places[0]] for one in map(self._calls, self._steps) if one.places)):
            ranks = [rank for rank in ranks if rank in other.required_ranks] or ranks
            data_types = [name for name in data_types if name in other.required_data_types] or data_types
        earlier = [
            one for one in self._graph.inputs if one.data_type in data_types and len(one.shape) in ranks
        ]
        data_type = random.choice([*data_types, *data_types[:1] * 2, *data_types[2:3]])
        shape = random_shape(random, random.choice(ranks), _MOST_FIRST_ELEMENTS, 0.04)
        return {place: earlier[0] if earlier and random.random() < 0.5 else Tensor(data_type, shape)}

    def _added(
        self,
        calls: RandomCalls,
        trial: Trial,
        written: dict[Path, Operand],
        given: dict[Path, Tensor],
        *,
        is_last_try: bool,
    ) -> list[Tensor]:
        """Gives the call its operands and adds it, if its results will do. Otherwise nothing changes."""
        graph, numerics = self._graph, calls.computer.numerics
        before = len(graph.inputs), len(graph.statements), dict(graph.values), dict(self._named)
        data = draw(
            trial.call, calls.signature, numerics, replace(self._style, seed=self._random.getrandbits(32))
        )
        is_folded = str(next(iter(written.values()))).startswith("c")
        operands = {}
        with suppress(Unfit):
            for path, own in sorted(
                trial.call.values_of(Tensor).items(), key=lambda item: item[0] not in written
            ):
                operand = written.get(path, "_")
                if own.name == numerics.indices or (operand == "_" and is_folded):
                    operand = operand if str(operand).startswith("c") else "c_"
                operands[own] = given.get(path) or self._operand(
                    operand, own, data[own], own.name in numerics.positive
                )
                # Within its tolerance a positive result may be 0, and a scale of 0 leaves any value open.
                is_delicate = own.name in (*numerics.positive, numerics.indices) and path != calls.places[0]
                if is_delicate and operands[own] not in graph.inputs:
                    raise Unfit
            outputs = calls.computer.settled_outputs(
                trial, {own: graph.values[one] for own, one in operands.items()}
            )
            if outputs and all(_is_modest(one) and (is_last_try or _is_varied(one)) for one in outputs):
                self._echoes += _echoes_of(trial)
                return graph.add(trial, operands, outputs)
        del graph.inputs[before[0] :], graph.statements[before[1] :]
        graph.values, self._named = before[2:]
        return []

    def _operand(self, operand: Operand, like: Tensor, values: Array, is_positive: bool) -> Tensor:
        """One that the call asks for: `like` it, and with these `values` if nothing says otherwise."""
        graph, random = self._graph, self._random
        if isinstance(operand, Step):
            return self._results(operand, like)[0]
        if isinstance(operand, float):
            number = operand if random.random() > _SHARE_OF_NEAR_MISSES else random.choice(_SPECIAL_NUMBERS)
            return graph.new_input(_filled(like, number), like, is_constant=True)
        if operand in self._named:  # it stands twice in one call
            if not _is_like(self._named[operand][0], like):
                raise Unfit
            return self._named[operand][0]
        is_constant = operand[0] in "ck" or (operand == "_" and random.random() < 0.6)
        alike = [one for one in graph.values if _is_like(one, like) and not is_positive]
        if operand == "_" and alike and random.random() < 0.15:
            return random.choice(alike)
        made = None
        if not (is_constant or is_positive) and len(graph.statements) < 2 and random.random() < 0.07:
            with suppress(Unfit):
                made = self._results(replace(self._extra), like)[0]
        if is_constant and operand != "c_" and not is_positive:
            values = self._as_constant(values, like)
        made = made or graph.new_input(values, like, is_constant=is_constant)
        self._named |= {} if "_" in operand else {operand: [made]}
        return made

    def _as_constant(self, values: Array, like: Tensor) -> Array:
        """Some have one special number throughout, and some all or most bytes of an earlier constant."""
        chance, graph = self._random.random(), self._graph
        if chance < 0.08:
            return _filled(like, self._random.choice(_SPECIAL_NUMBERS))
        earlier = (
            graph.values[one] for one in graph.inputs if one.constant and one.data_type == like.data_type
        )
        twin = next((one for one in earlier if one.size == values.size > 1), None)
        if twin is None or chance > 0.3:
            return values
        copy = twin.reshape(values.shape).copy()
        copy.flat[-1] = values.flat[-1] if twin.shape == values.shape else copy.flat[-1]
        return copy


def _has_input(operand: Operand) -> bool:
    return any(map(_has_input, operand.operands)) if isinstance(operand, Step) else str(operand)[0] in "xyz"


def _is_single(operand: Operand) -> bool:
    return isinstance(operand, float) or (isinstance(operand, str) and operand.startswith("k"))


def _is_like(one: Tensor, other: Tensor) -> bool:
    return (one.data_type, one.shape) == (other.data_type, other.shape)


def _filled(like: Tensor, number: float) -> Array:
    known = DATA_TYPES[like.data_type]
    return known.stored(np.full(like.shape, known.nearest(number)))


def _echoes_of(trial: Trial) -> Iterator[Any]:
    """Its arguments, and its first operand's shape and data type."""
    for path, value in trial.call.parts:
        is_item = len(path) > 1 and type(path[-1]) is int
        is_of_operand = path[-1] in ("shape", "data_type")
        if not is_item and type(value) in (int, str, tuple) and (path[0] == 0 or not is_of_operand):
            yield from [value] * (type(value) is not tuple or all(type(item) is int for item in value))


def _is_modest(output: Array) -> bool:
    values = plain(output)
    return -(most := _LARGEST_VALUES[output.itemsize]) <= float(values.min()) and float(values.max()) <= most


def _is_varied(output: Array) -> bool:
    """One number throughout would hide what came before."""
    return output.size < 3 or bool(plain(output).min() < plain(output).max())
