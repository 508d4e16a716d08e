"""Seeded graphs of several operators. The steps say which calls fit, and graphs.toml which chains matter."""

import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any

import numpy as np

from webnn_runtime.data_types import Array, plain
from webnn_spec.engine.case_values import encode_data
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import Program, Statement
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.values import Tensor, encoded
from webnn_spec.search.trials import Trial
from webnn_spec.suite.data import Data, Style, draw
from webnn_spec.suite.graph_calls import OperatorCalls

FORMAT = 1
_GRAPHS_TRIED, _CALLS_TRIED = 12, 3
_LONGEST = 6
_BATCH = 100
# A round has one seed for each operator. These say what takes turns in it, and then begin again.
_ROUNDS = ("operators", "operators", "repeats", "forks and folds", "patterns", "patterns")
_SHAPES = [(7,), (3, 4), (1, 5), (2, 3, 4), (1, 4, 3), (1, 2, 4, 5), (1, 3, 5, 4), (2, 2, 3, 3)]
_SQUARE = 3
# Well within float16, so that no order of operations overflows.
_LARGEST_VALUE = 255


@dataclass(frozen=True)
class Pattern:
    """An entry of graphs.toml, with the operators that each link of its chain may be."""

    chain: Sequence[Sequence[str]]
    per_tensor: Sequence[str] = ()
    weights: str = ""
    rejoins: bool = False
    enters_second: bool = False
    folds: bool = False
    forks: bool = False
    doubles: bool = False
    tied: bool = False
    square: bool = False


def graph_cases(reference: Reference, seeds: Iterable[int], operators: Sequence[str] = ()) -> Iterator[Case]:
    """A graph of `operators` for each seed, unless none is found. It expects exact values, with no tolerance.

    The operators take turns in being sure of a place, and in some rounds the patterns do. `reference` is
    instrumented.
    """
    maker = _Maker(reference, operators or list(reference.api.operators))
    return filter(None, map(maker.case, seeds))


def seed_batches(count: int) -> list[range]:
    """The first `count` seeds, in shares for workers."""
    return [range(start, min(start + _BATCH, count)) for start in range(0, count, _BATCH)]


@cache
def _stored() -> dict[str, Any]:
    stored = tomllib.loads(files(__package__).joinpath("graphs.toml").read_text("utf-8"))
    assert stored["format"] == FORMAT
    return stored


def _patterns(operators: Sequence[str]) -> Iterator[Pattern]:
    """Those that these operators can make."""

    def expanded(link: str | list[str]) -> list[str]:
        names = [link] if isinstance(link, str) else link
        return [one for name in names for one in _stored()["sets"].get(name, [name]) if one in operators]

    for entry in _stored()["pattern"]:
        chain = list(map(expanded, entry["chain"]))
        if all(chain) and entry.get("weights", operators[0]) in operators:
            yield Pattern(**entry | {"chain": chain, "per_tensor": expanded(entry.get("per_tensor", []))})


@dataclass
class _Graph:
    """An operand is a tensor under its name in the case. `values` has the data of all of them."""

    random: Random
    inputs: list[Tensor] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    values: Data = field(default_factory=dict)

    def copy(self) -> "_Graph":
        return _Graph(self.random, [*self.inputs], [*self.statements], {**self.values})

    def adopt(self, grown: "_Graph") -> None:
        self.inputs, self.statements, self.values = grown.inputs, grown.statements, grown.values

    def new_input(self, like: Tensor, values: Array, *, is_constant: bool) -> Tensor:
        name = f"{'c' if is_constant else 'x'}{len(self.inputs)}"
        self.inputs.append(tensor := replace(like, name=name, constant=is_constant))
        self.values[tensor] = values
        return tensor

    def add(self, trial: Trial, operands: dict[Tensor, Tensor], outputs: list[Array]) -> list[Tensor]:
        first = len(self.values) - len(self.inputs)
        results = [replace(output, name=f"y{first + n}") for n, output in enumerate(trial.outputs)]
        arguments = encoded(trial.call.arguments, {own: operand.name for own, operand in operands.items()})
        given = arguments[:-1] if arguments[-1] == {} else arguments
        self.statements.append(Statement(trial.call.method, given, [result.name for result in results]))
        self.values |= zip(results, outputs, strict=True)
        return results

    def case(self, name: str) -> Case:
        """Its outputs are the results that nothing takes, and some that something does."""
        used = {name for statement in self.statements for name in statement.needs}
        inputs = {
            t.name: t.as_input() | {"data": encode_data(self.values[t])}
            for t in self.inputs
            if t.name in used
        }
        outputs = {
            tensor.name: tensor.descriptor() | {"data": encode_data(values)}
            for tensor, values in self.values.items()
            if tensor not in self.inputs and (tensor.name not in used or self.random.random() < 0.25)
        }
        name += ": " + ", ".join(statement.subject for statement in self.statements)
        return Program(self.statements, inputs).case(name) | {"expect": {"outputs": outputs}}


class _Maker:
    def __init__(self, reference: Reference, operators: Sequence[str]) -> None:
        self._reference, self._operators = reference, operators
        self._patterns = list(_patterns(operators))
        self._calls = cache(self._calls_of)

    def case(self, seed: int) -> Case | None:
        random, (round_, turn) = Random(seed), divmod(seed, len(self._operators))
        cycle, stage = divmod(round_, len(_ROUNDS))
        for tried in range(_GRAPHS_TRIED):
            kind, wanted = (
                _ROUNDS[stage] if tried < _GRAPHS_TRIED // 2 else "operators",
                self._operators[turn],
            )
            if kind == "patterns" and self._patterns:
                pattern = self._patterns[seed % len(self._patterns)]
                chain = [random.choice(link) for link in pattern.chain]
                wanted = chain[-1]
            elif kind == "repeats":
                pattern, chain = Pattern((), tied=cycle % 2 == 1, square=cycle % 2 == 1), [wanted, wanted]
            elif kind == "forks and folds":
                users = [name for name in _stored()["sets"]["SCALING"] if name in self._operators]
                pattern = Pattern((), folds=cycle % 2 == 1, forks=cycle % 2 == 0)
                chain = [wanted, wanted if pattern.forks else random.choice(users or self._operators)]
            else:
                pattern, chain = self._plan(wanted, random)
            graph = self._graph(pattern, chain, random)
            made = [statement.subject for statement in graph.statements]
            if len(made) > 1 and wanted in made:
                return graph.case(f"graph {seed}")
        return None

    def _calls_of(self, operator: str) -> OperatorCalls:
        avoided = [name.removeprefix(f"{operator}.") for name in _stored()["avoided"]]
        return OperatorCalls(self._reference, operator, avoided, _stored()["usual"].get(operator, ()))

    def _plan(self, wanted: str, random: Random) -> tuple[Pattern, list[str]]:
        """A pattern that has the operator, or another with the operator beside it; and then some more."""
        anything = Pattern([self._operators])
        having = [pattern for pattern in self._patterns if any(wanted in link for link in pattern.chain)]
        pattern = random.choice(having if having and random.random() < 0.8 else [*self._patterns, anything])
        chain = [random.choice(link) for link in pattern.chain]
        if places := [
            n for n, link in enumerate(pattern.chain) if wanted in link and pattern is not anything
        ]:
            chain[random.choice(places)] = wanted
        else:
            chain.insert(random.choice((0, len(chain))), wanted)
        more = [random.choice(self._operators) for _ in range(random.choice((0, 0, 0, 1, 2)))]
        return pattern, [*chain, *more][:_LONGEST]

    def _graph(self, pattern: Pattern, chain: list[str], random: Random) -> _Graph:
        """An operator that takes neither the last result nor an earlier operand is left out."""
        graph, first = _Graph(random), self._first_operand(chain, random, pattern)
        tips = self._extend(graph, chain[0], first, pattern)
        # The chain's first operand, under the name that it has got.
        alike = [one for one in graph.inputs if one.descriptor() == first.descriptor()]
        starts = (alike or graph.inputs)[:1]
        taken = starts  # by the operator before
        for position, operator in enumerate(chain[1:] if tips else (), 2):
            is_last = position == len(pattern.chain)
            may_swap = not (pattern.forks or pattern.tied)
            as_second = (pattern.enters_second and is_last) or (may_swap and random.random() < 0.25)
            earlier = [tensor for tensor in graph.values if not tensor.constant]
            tip = random.choice(starts if pattern.forks else tips)
            sources = [tip, *random.sample(earlier, min(len(earlier), 2))]
            siblings = [one for one in tips if one != tip]
            rejoined = [*siblings, *taken][0] if pattern.rejoins and is_last else None
            found = (
                self._extend(graph, operator, one, pattern, rejoined, as_second=as_second) for one in sources
            )
            tips, taken = next(filter(None, found), tips), [tip]
        return graph

    def _first_operand(self, chain: list[str], random: Random, pattern: Pattern) -> Tensor:
        """In a rank that as many of the operators take as can be."""
        signatures = (self._calls(operator).signature for operator in chain)
        rows = [signature.limits(signature.arguments[0].name) for signature in signatures]
        shapes = _SHAPES
        for row in rows:
            shapes = [shape for shape in shapes if len(shape) in row.required_ranks] or shapes
        data_types = rows[0].required_data_types or rows[0].allowed_data_types
        usual = [name for name in data_types if all(name in row.required_data_types for row in rows)]
        favoured = [*(usual or data_types), *(usual or data_types)[:1] * (0 if pattern.folds else 2)]
        data_type, shape = random.choice(favoured), random.choice(shapes)
        return Tensor(data_type, (_SQUARE,) * len(shape) if pattern.square else shape, constant=pattern.folds)

    def _extend(
        self,
        graph: _Graph,
        operator: str,
        source: Tensor,
        pattern: Pattern,
        shared: Tensor | None = None,
        *,
        as_second: bool = False,
    ) -> list[Tensor]:
        """Adds a call on `source`, which becomes an input if the graph lacks it. Returns its results."""
        calls, random = self._calls(operator), graph.random
        numerics, is_folded = calls.computer.numerics, pattern.folds and not graph.statements
        is_doubled = pattern.doubles and not graph.statements
        beside = (shared or source).shape if shared or is_doubled else ()
        beside = beside or (_SQUARE,) * len(source.shape) * pattern.square
        for turn in range(_CALLS_TRIED):
            per_tensor = operator in pattern.per_tensor or random.random() < 0.1
            made = calls.call_on(
                replace(source, constant=False),
                random,
                per_tensor=per_tensor,
                as_second=as_second,
                beside=beside,
            )
            if made is None:
                continue
            trial, first = made
            style = Style(random.randrange(2**16), positive=turn > 0, nonzero=True)
            data = draw(trial.call, calls.signature, numerics, style)
            operands = {first: source} if source in graph.values else {}
            trying = graph.copy()
            for other in (
                one for one in trial.call.tensors() if one != first and one.name != numerics.indices
            ):
                found = self._earlier(trying, other, operator, pattern, shared)
                # Within its tolerance a positive result may be 0, and a scale of 0 leaves any value open.
                is_positive = found and found in graph.inputs and plain(graph.values[found]).min() > 0
                if found and (is_positive or other.name not in numerics.positive):
                    operands[other] = found
            is_rejoined = any(operand == shared for own, operand in operands.items() if own != first)
            if shared and not is_rejoined and turn < _CALLS_TRIED - 1:
                continue
            for twin in trial.call.tensors() if is_doubled else ():
                if twin != first and twin.descriptor() == first.descriptor() and first not in operands:
                    operands[first] = operands[twin] = trying.new_input(first, data[first], is_constant=False)
            data |= {own: trying.values[operand] for own, operand in operands.items()}
            outputs = calls.computer.settled_outputs(trial, data)
            if outputs and all(
                _is_modest(one) and (_is_varied(one) or turn == _CALLS_TRIED - 1) for one in outputs
            ):
                graph.adopt(trying)
                for own in (own for own in trial.call.tensors() if own not in operands):
                    is_fixed = (
                        per_tensor or pattern.tied or own.name == numerics.indices or random.random() < 0.6
                    )
                    is_constant = source.constant if own == first else is_fixed or is_folded
                    operands[own] = graph.new_input(own, data[own], is_constant=is_constant)
                return graph.add(trial, operands, outputs)
        return []

    def _earlier(
        self, graph: _Graph, wanted: Tensor, operator: str, pattern: Pattern, shared: Tensor | None
    ) -> Tensor | None:
        """For a further operand of a call: one that the graph has already, or makes from constants."""

        def fitting(operands: Iterable[Tensor]) -> list[Tensor]:
            return [one for one in operands if one.descriptor() == wanted.descriptor()]

        if shared and fitting([shared]):
            return shared
        if pattern.weights not in ("", operator) and operator not in pattern.per_tensor:
            signature = self._calls(pattern.weights).signature
            data_types = signature.limits(signature.arguments[0].name).required_data_types
            data_type = (
                wanted.data_type if wanted.data_type in data_types else graph.random.choice(data_types)
            )
            for shape in dict.fromkeys([wanted.shape, wanted.shape[::-1]]):
                trying = graph.copy()
                source = Tensor(data_type, shape, constant=True)
                if made := fitting(
                    self._extend(trying, pattern.weights, source, Pattern((), [pattern.weights]))
                ):
                    graph.adopt(trying)
                    return made[0]
        if pattern.tied and (constants := fitting(one for one in graph.inputs if one.constant)):
            return graph.random.choice(constants)
        alike = fitting(graph.values)
        return (
            graph.random.choice(alike)
            if alike and graph.random.random() < (0.6 if pattern.per_tensor else 0.3)
            else None
        )


def _is_modest(output: Array) -> bool:
    return bool((np.abs(plain(output).astype(np.float64)) <= _LARGEST_VALUE).all())


def _is_varied(output: Array) -> bool:
    """One number throughout would hide what came before."""
    return output.size < 3 or np.unique(plain(output)).size > 1
