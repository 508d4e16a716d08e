"""The branches that no call of an operator takes."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from webnn_generator.core import nodes as n
from webnn_generator.syntax.walk import walk
from webnn_runtime.errors import Place
from webnn_spec.engine.reference import Reference as CompiledSpec
from webnn_spec.prover import terms as t
from webnn_spec.prover.behaviours import Behaviour, Unmodelled, longest_for, numbers_in
from webnn_spec.prover.decisions import bounds_of
from webnn_spec.prover.simplification import simplified
from webnn_spec.prover.solver import BUDGET, NoValues, Refinement, solve
from webnn_spec.prover.terms import Bool, Term, Valuation

_BUDGET = BUDGET // 4

Test = n.If | n.While | n.Conditional


@dataclass(frozen=True)
class Branch:
    """One outcome of a test. `position` is the test's among the `tests_in` its algorithm."""

    place: Place
    position: int
    outcome: bool


@dataclass
class Reach:
    """Of the branches that were asked about. One that is in neither collection is in steps that never run.

    `possible` were not proved dead. With each that is `dead` goes the last check that is needed to rule it
    out, if any is. Unless it `is_complete`, some call met a gap, and nothing is proved.
    """

    bounds: str = ""
    possible: set[Branch] = field(default_factory=set)
    dead: dict[Branch, Place | None] = field(default_factory=dict)

    @property
    def is_complete(self) -> bool:
        return bool(self.bounds)


def tests_in(function: n.Function) -> list[Test]:
    return [node for node in walk(function.body) if isinstance(node, Test)]


def reach_of(compiled: CompiledSpec, operator: str, is_asked: Callable[[Branch], bool]) -> Reach:
    try:
        behaviour = Behaviour(compiled, operator)
        reach = _reach(behaviour, is_asked)
        bodies = tuple(behaviour.called[branch.place.algorithm].body for branch in reach.dead)
        if (longest := longest_for(numbers_in(bodies))) > behaviour.longest:
            wider = Behaviour(compiled, operator, longest)
            again = _reach(wider, lambda branch: is_asked(branch) and branch not in reach.possible)
            return replace(again, possible=reach.possible | again.possible)
    except Unmodelled:
        return Reach()
    return reach


def _reach(behaviour: Behaviour, is_asked: Callable[[Branch], bool]) -> Reach:
    assumed = behaviour.assumed
    if solve(t.both(assumed, behaviour.when("gap")), _BUDGET) is not NoValues.IMPOSSIBLE:
        return Reach()
    reach, models = Reach(bounds_of(behaviour)), list[Valuation]()
    quick = Refinement(assumed) if isinstance(assumed, Term) else None
    for branch, visits in reversed(_visits(behaviour, is_asked).items()):
        when = t.either(*(t.both(*visit) for visit in visits))
        if not any(at(when) for at in models):
            answer = (quick and quick.at_known_points(_BUDGET // 16, when)) or solve(
                t.both(assumed, when), _BUDGET, 0
            )
            if answer is NoValues.IMPOSSIBLE:
                reach.dead[branch] = _deciding_check(behaviour, visits)
                continue
            models += [] if isinstance(answer, NoValues) else [Valuation(answer)]
        reach.possible.add(branch)
    return reach


def _visits(
    behaviour: Behaviour, is_asked: Callable[[Branch], bool]
) -> dict[Branch, list[tuple[Bool, Bool]]]:
    """For each time that a test is met, the condition for coming there and that for the outcome."""
    positions = {
        name: {id(test): position for position, test in enumerate(tests_in(function))}
        for name, function in behaviour.called.items()
    }
    found: dict[Branch, list[tuple[Bool, Bool]]] = {}
    for visit in (visit for visit in behaviour.visits if isinstance(visit.node, Test)):
        for outcome, condition in ((True, visit.value), (False, t.negation(visit.value))):
            branch = Branch(visit.place, positions[visit.place.algorithm][id(visit.node)], outcome)
            if is_asked(branch):
                found.setdefault(branch, []).append((visit.when, condition))
    return found


def _deciding_check(behaviour: Behaviour, visits: Sequence[tuple[Bool, Bool]]) -> Place | None:
    """The latest check such that it and those after it are plainly enough."""
    on_the_way = {part for way, _ in visits for part in t.conjuncts(way)}
    checks = [
        (passes, place) for passes, place in behaviour.passed if on_the_way.issuperset(t.conjuncts(passes))
    ]
    of_checks = {part for passes, _ in checks for part in t.conjuncts(passes)}

    def are_too_few(start: int) -> bool:
        dropped = of_checks.difference(*(t.conjuncts(passes) for passes, _ in checks[start:]))
        ways = (
            t.both(test, *(part for part in t.conjuncts(way) if part not in dropped)) for way, test in visits
        )
        formula = simplified(t.both(behaviour.assumed, t.either(*ways))).formula
        if not isinstance(formula, Term):
            return formula
        return Refinement(formula).answer(_BUDGET // 8, 1) is not NoValues.IMPOSSIBLE

    enough = bisect_left(range(len(checks) + 1), True, key=are_too_few) - 1
    return checks[enough][1] if 0 <= enough < len(checks) else None
