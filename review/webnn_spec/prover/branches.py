"""The branches that no call of an operator takes."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from webnn_generator.core import nodes as n
from webnn_generator.syntax.walk import walk
from webnn_runtime.errors import Place
from webnn_spec.prover import terms as t
from webnn_spec.prover.behaviours import Behaviour, longest_for, numbers_in
from webnn_spec.prover.decisions import bounds_of
from webnn_spec.prover.host import NO_LIMITS
from webnn_spec.prover.solver import BUDGET, NoValues, solve
from webnn_spec.prover.terms import Bool, Valuation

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
    is_complete: bool = False
    possible: set[Branch] = field(default_factory=set)
    dead: dict[Branch, Place | None] = field(default_factory=dict)


def tests_in(function: n.Function) -> list[Test]:
    return [node for node in walk(function.body) if isinstance(node, Test)]


def reach_of(
    behaviour: Behaviour, is_asked: Callable[[Branch], bool], *, without_limits: bool = False
) -> Reach:
    """`without_limits` takes an implementation that supports any rank and byte length."""
    reach = _reach(behaviour, is_asked, without_limits)
    functions = [behaviour.called[name].body for name in {branch.place.algorithm for branch in reach.dead}]
    if (longest := longest_for(numbers_in(tuple(functions)))) > behaviour.longest:
        wider = Behaviour(behaviour.compiled, behaviour.operation, longest)
        again = _reach(
            wider, lambda branch: is_asked(branch) and branch not in reach.possible, without_limits
        )
        return Reach(again.bounds, again.is_complete, reach.possible | again.possible, again.dead)
    return reach


def _reach(behaviour: Behaviour, is_asked: Callable[[Branch], bool], without_limits: bool) -> Reach:
    assumed = t.both(behaviour.assumed, NO_LIMITS if without_limits else True)
    if solve(t.both(assumed, behaviour.when("gap")), _BUDGET) is not NoValues.IMPOSSIBLE:
        return Reach()
    reach, models = Reach(bounds_of(behaviour), is_complete=True), list[Valuation]()
    for branch, visits in reversed(_visits(behaviour, is_asked).items()):
        when = t.either(*(t.both(*visit) for visit in visits))
        if any(at(when) for at in models):
            reach.possible.add(branch)
        elif (answer := solve(t.both(assumed, when), _BUDGET, splits=0)) is NoValues.IMPOSSIBLE:
            reach.dead[branch] = None if without_limits else _deciding_check(behaviour, visits)
        else:
            reach.possible.add(branch)
            models += [] if isinstance(answer, NoValues) else [Valuation(answer)]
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
    """The latest check such that it and those after it are enough."""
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
        return solve(t.both(behaviour.assumed, t.either(*ways)), _BUDGET, splits=0) is not NoValues.IMPOSSIBLE

    enough = bisect_left(range(1, len(checks) + 1), True, key=are_too_few)
    return checks[enough][1] if enough < len(checks) else None
