"""What there is to reach: steps, branches and single conditions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

from webnn_generator.core import nodes as n
from webnn_generator.core.nodes import Effect, Word
from webnn_generator.core.resolve.model import reachable
from webnn_generator.problems import UnusableInput
from webnn_generator.specs import Spec
from webnn_generator.syntax import actions as a
from webnn_generator.syntax.document import Algorithm, Model
from webnn_generator.syntax.span import Span
from webnn_generator.syntax.walk import find
from webnn_spec.engine.reference import Reference

Kind = Literal["step", "branch", "condition"]
KINDS: tuple[Kind, ...] = ("step", "branch", "condition")
# A site of the instrumented code, and how it came out. A step's outcome is always true.
Hit = tuple[int, bool]


@dataclass(frozen=True)
class Point:
    """`is_check` marks a branch that throws, rejects or returns failure."""

    kind: Kind
    hit: Hit
    algorithm: str
    step: str
    span: Span
    text: str
    is_check: bool

    @property
    def outcome(self) -> bool:
        return self.hit[1]


def chosen_operators(spec: Spec, only: Sequence[str] | None) -> list[str]:
    """The operators that `--only` names, in the spec's order; without it, all."""
    operators = spec.resolved.index.operators
    for name in only or ():
        if name not in operators:
            hint = "".join(f"; did you mean {close}?" for close in get_close_matches(name, operators, 1))
            raise UnusableInput(f"--only: the spec has no operator {name!r}{hint}")
    return [name for name in operators if not only or name in only]


def own_algorithms(model: Model, operators: Sequence[str]) -> set[str]:
    """In a resolved model, the operators' method steps and the helpers in the same sections."""
    sections = {method.section for method in _methods(model, operators)}
    return {name for name in algorithms_of(model, operators) if model.by_name[name].section in sections}


def algorithms_of(model: Model, operators: Iterable[str]) -> set[str]:
    """In a resolved model, the operators' method steps and every helper that they can call."""
    return reachable(model, *(method.name for method in _methods(model, operators)))


def measured_algorithms(model: Model, operators: Sequence[str]) -> set[str]:
    """A helper that other operators share is left out, since these may have no way to reach all of it."""
    others = model.index.operators.keys() - operators
    return own_algorithms(model, operators) | (algorithms_of(model, operators) - algorithms_of(model, others))


def _methods(model: Model, operators: Iterable[str]) -> list[Algorithm]:
    wanted = set(operators)
    return [
        m
        for m in model.algorithms
        if (m.kind, m.scope) == ("method", model.roles.builder) and m.title in wanted
    ]


def points_of(reference: Reference, operators: Sequence[str]) -> list[Point]:
    """A condition has two branches, and a switch has one for each arm."""
    model = reference.spec.resolved
    names = measured_algorithms(model, operators)
    steps = {(name, step.number): step for name in names for step in model.by_name[name].all_steps()}
    branches = ((name, one) for name in names for one in reference.spec.core.functions[name].all(n.If))
    checks = {(name, one.step, one.test) for name, one in branches if is_check(one)}
    last_arms = _last_arms(reference.spec.corrected.model)
    points = []
    for position, site in enumerate(reference.sites):
        if site.kind not in KINDS or site.algorithm not in names:
            continue
        place = (site.algorithm, site.step)
        step, is_branch = steps[place], site.kind == "branch"
        for outcome in (
            (True,) if site.kind == "step" or (is_branch and place in last_arms) else (True, False)
        ):
            refuses = is_branch and outcome and (*place, site.core) in checks
            points.append(Point(site.kind, (position, outcome), *place, step.span, site.text, refuses))
    return points


def _last_arms(model: Model) -> set[tuple[str, str]]:
    return {
        (algorithm.name, step.substeps[-1].number)
        for algorithm in model.algorithms
        for step in algorithm.all_steps()
        if step.substeps and isinstance(step.clause[0], a.Switch)
    }


def is_check(branch: n.If) -> bool:
    own = tuple(statement for statement in branch.then if statement.step == branch.step)
    match own:
        case (n.Return(n.Constant(Word.FAILURE | False)),):
            return True
    return any(one.effect is Effect.ERROR and one.step == branch.step for one in find(own, n.Intrinsic))
