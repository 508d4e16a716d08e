"""Resolves a whole model."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from webnn_generator.core.resolve.distribution import distribute
from webnn_generator.core.resolve.kinds import KindReader
from webnn_generator.core.resolve.limits import LimitReader
from webnn_generator.core.resolve.pronouns import resolve_pronouns
from webnn_generator.core.resolve.references import ReferenceReader
from webnn_generator.core.resolve.structure import regularise
from webnn_generator.core.resolve.surroundings import Question, Surroundings
from webnn_generator.reuse import Recent, identity_of, is_turned_off
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.actions import Step
from webnn_generator.syntax.document import Algorithm, Model, Parameter
from webnn_generator.syntax.idl import Operation, Type
from webnn_generator.syntax.idl_index import BUILDER, IdlIndex
from webnn_generator.syntax.walk import find, map_actions, map_children, rewrite

THIS_PARAMETER = "[=this=]"


@dataclass(frozen=True)
class _Resolution:
    """`with_this` holds the finished algorithm, for each set of callees that need [=this=]."""

    written: Algorithm
    answers: dict[Question, Any]
    resolved: Algorithm
    callees: frozenset[str]
    mentions_this: bool
    with_this: dict[frozenset[str], Algorithm] = field(default_factory=dict)


_resolutions: Recent[_Resolution] = Recent()


def resolve(model: Model) -> Model:
    """The model with only resolved nodes in its algorithms.

    An algorithm that needs [=this=], itself or through a helper, has it as its first parameter.
    What refers to nothing becomes an `Invalid` node.
    """
    surroundings = Surroundings(model)
    resolutions = [_resolution(algorithm, surroundings) for algorithm in model.algorithms]
    users = _helpers_that_need_this(resolutions)
    algorithms = (
        _placed_like(written, _with_this(resolution, users))
        for written, resolution in zip(model.algorithms, resolutions, strict=True)
    )
    return replace(model, algorithms=tuple(algorithms))


def operation_of(algorithm: Algorithm, index: IdlIndex | Surroundings) -> Operation | None:
    """The overload that a method's steps are for: by the names of its arguments, else by their number."""
    overloads = index.overloads(algorithm.scope, algorithm.title) if algorithm.kind != "helper" else []
    names = [parameter.name for parameter in algorithm.parameters if parameter.name != THIS_PARAMETER]

    def distance(operation: Operation) -> tuple[int, int]:
        declared = [argument.name for argument in operation.arguments]
        return abs(len(declared) - len(names)), len(set(declared) ^ set(names))

    return min(overloads, key=distance, default=None)


def callees(algorithm: Algorithm) -> set[str]:
    """The algorithms that a resolved algorithm calls directly."""
    return {call.algorithm for call in find(algorithm.steps, x.Invoke)}


def reachable(model: Model, name: str) -> set[str]:
    """In a resolved model, an algorithm's own name and those of all that it can call."""
    found, pending = set(), [name]
    while pending:
        if (current := pending.pop()) not in found and current in model.by_name:
            found.add(current)
            pending += callees(model.by_name[current])
    return found


def _resolution(written: Algorithm, surroundings: Surroundings) -> _Resolution:
    key = identity_of(written)
    resolution = _resolutions.take(key)
    if resolution is None or is_turned_off() or not surroundings.agrees_with(resolution.answers):
        surroundings.asked = {}
        resolved = _resolve_algorithm(written, surroundings)
        mentions_this = x.THIS in find(resolved.steps, x.Constant)
        resolution = _Resolution(
            written, surroundings.asked, resolved, frozenset(callees(resolved)), mentions_this
        )
    _resolutions.put(key, resolution)
    return resolution


def _resolve_algorithm(algorithm: Algorithm, surroundings: Surroundings) -> Algorithm:
    algorithm = resolve_pronouns(_typed_by_idl(algorithm, surroundings))
    algorithm = replace(
        algorithm, steps=map_actions(regularise(algorithm.steps), distribute, x.Several, x.ItemsOf)
    )
    algorithm = replace(algorithm, steps=KindReader(surroundings, algorithm).steps())
    limits = LimitReader(surroundings, algorithm)
    algorithm = replace(algorithm, steps=map_actions(algorithm.steps, limits.visit, x.Limit))
    return map_children(algorithm, ReferenceReader(surroundings, algorithm).visit)


def _typed_by_idl(algorithm: Algorithm, surroundings: Surroundings) -> Algorithm:
    """A method gets exactly the arguments of its IDL, under the names that its heading gives them."""
    operation = operation_of(algorithm, surroundings)
    if operation is None:
        return algorithm
    names = [parameter.name for parameter in algorithm.parameters]
    names += [f"[unnamed {position}]" for position in range(len(names), len(operation.arguments))]
    parameters = tuple(
        Parameter(name, _type_name(argument.type), not argument.required and argument.default is None)
        for name, argument in zip(names, operation.arguments, strict=False)
    )
    return replace(algorithm, parameters=parameters)


def _type_name(type_: Type) -> str:
    return {"sequence": "list", "or": ""}.get(type_.name, type_.name)


def _helpers_that_need_this(resolutions: Sequence[_Resolution]) -> frozenset[str]:
    """A helper's [=this=] is its caller's."""
    helpers = {found.resolved.name: found for found in resolutions if found.resolved.kind == "helper"}
    users = {name for name, found in helpers.items() if found.mentions_this}
    while more := {name for name, found in helpers.items() if found.callees & users} - users:
        users |= more
    return frozenset(users)


def _with_this(resolution: _Resolution, users: frozenset[str]) -> Algorithm:
    algorithm, called = resolution.resolved, resolution.callees & users
    if algorithm.kind == "helper" and algorithm.name not in users:
        return algorithm

    def pass_on(node: Any) -> Any:
        is_user = isinstance(node, x.Invoke) and node.algorithm in called
        return x.Invoke(node.algorithm, (x.THIS, *node.arguments)) if is_user else node

    if called not in resolution.with_this:
        is_typed = algorithm.kind != "helper" or algorithm.scope == BUILDER
        this = Parameter(THIS_PARAMETER, algorithm.scope if is_typed else "")
        passing = rewrite(algorithm, pass_on) if called else algorithm
        resolution.with_this[called] = replace(passing, parameters=(this, *algorithm.parameters))
    return resolution.with_this[called]


def _placed_like(written: Algorithm, resolved: Algorithm) -> Algorithm:
    """A reused algorithm may stand on other lines now."""
    by_number = {step.number: step for step in written.all_steps()}

    def placed(step: Step) -> Step:
        now = by_number[step.number]
        return Step(step.clause, tuple(map(placed, step.substeps)), step.number, now.span, now.erratum)

    return replace(written, parameters=resolved.parameters, steps=tuple(map(placed, resolved.steps)))
