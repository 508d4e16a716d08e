"""For each step that does arithmetic, the narrowest integer type that holds all that it computes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from webnn_generator.core import nodes as n
from webnn_generator.core.types import Kind
from webnn_generator.syntax.walk import walk
from webnn_runtime.errors import Place
from webnn_runtime.numbers import in_range_of, type_max, type_min
from webnn_spec.engine.programs import Program
from webnn_spec.prover import arithmetic as ar
from webnn_spec.prover import terms as t
from webnn_spec.prover.behaviours import Behaviour
from webnn_spec.prover.decisions import bounds_of, is_as_predicted
from webnn_spec.prover.shrinking import smallest
from webnn_spec.prover.solver import BUDGET, NoValues, solve
from webnn_spec.prover.terms import Bool, Int, Valuation
from webnn_spec.prover.values import Number, cases

TYPES = ("int32", "uint32", "int64")

_BUDGET = BUDGET // 4

Computed = Sequence[tuple[Bool, Int]]


@dataclass(frozen=True)
class Overflow:
    """A call on which the step computes `value`, which is outside `type`."""

    type: str
    value: int
    program: Program


@dataclass(frozen=True)
class Width:
    """`type` is the first of `TYPES` that is proved to be enough. `overflows` rule out those before it."""

    place: Place
    type: str | None
    bounds: str
    overflows: tuple[Overflow, ...]


def widths_of(behaviour: Behaviour) -> list[Width]:
    """In the order in which the steps run. Where a call meets a gap, no type is proved.

    The steps that `input()` runs too, such as those for an element count, are listed only for it.
    """
    is_complete = solve(t.both(behaviour.assumed, behaviour.when("gap")), _BUDGET) is NoValues.IMPOSSIBLE
    by_step: dict[Place, list[tuple[Bool, Int]]] = {}
    for place, when, value in _computed(behaviour):
        if behaviour.operation == behaviour.roles.input or place.algorithm not in behaviour.called_by_input:
            by_step.setdefault(place, []).append((when, value))
    return [_width(behaviour, place, values, is_complete) for place, values in by_step.items()]


def _computed(behaviour: Behaviour) -> Iterator[tuple[Place, Bool, Int]]:
    """Integers, and the whole parts of quotients. Floats and constants are left out."""
    for visit in (visit for visit in behaviour.visits if isinstance(visit.node, n.Primitive)):
        is_constant = all(isinstance(node, n.Constant | n.Primitive) for node in walk(visit.node))
        for when, value in cases(visit.value):
            if isinstance(value, Number) and not is_constant and not visit.node.type.may_be(Kind.FLOAT):
                yield visit.place, t.both(visit.when, when), ar.floor(value)


def _width(behaviour: Behaviour, place: Place, values: Computed, is_complete: bool) -> Width:
    enough, escapes = None, []
    for name in TYPES:
        ends = type_min(name), type_max(name)
        outside = [t.both(when, t.negation(t.within(value, *ends))) for when, value in values]
        if solve(t.both(behaviour.assumed, t.either(*outside)), _BUDGET, 0) is NoValues.IMPOSSIBLE:
            enough = name if is_complete else None
            break
        escapes.append((name, outside))
    overflows: list[Overflow] = []
    for name, outside in reversed(escapes):
        if all(in_range_of(found.value, name) for found in overflows):
            overflows += filter(None, [_overflow(behaviour, name, values, outside)])
    return Width(place, enough, bounds_of(behaviour), tuple(overflows))


def _overflow(behaviour: Behaviour, name: str, values: Computed, outside: list[Bool]) -> Overflow | None:
    found = smallest(t.both(behaviour.assumed, behaviour.is_replayable, t.either(*outside)), _BUDGET, 0)
    if isinstance(found, NoValues):
        return None
    at = Valuation(found)
    value = next(at(value) for (_, value), escape in zip(values, outside, strict=True) if at(escape))
    return Overflow(name, value, behaviour.program(at)) if is_as_predicted(behaviour, at) else None
