"""Resolves a whole model."""

from dataclasses import replace
from typing import Any

from webnn_generator.model import expressions as x
from webnn_generator.model.document import Algorithm, Model, Parameter
from webnn_generator.model.idl import Operation, Type
from webnn_generator.model.idl_index import BUILDER, IdlIndex
from webnn_generator.model.walk import find, rewrite
from webnn_generator.resolve.distribution import distribute
from webnn_generator.resolve.limits import LimitReader
from webnn_generator.resolve.pronouns import resolve_pronouns
from webnn_generator.resolve.references import ReferenceReader
from webnn_generator.resolve.structure import regularise
from webnn_generator.resolve.terms import Terms

THIS_PARAMETER = "[=this=]"


def resolve(model: Model) -> Model:
    """The model with only resolved nodes in its algorithms.

    An algorithm that needs [=this=], itself or through a helper, has it as its first parameter.
    What refers to nothing becomes an `Invalid` node.
    """
    terms = Terms(model.algorithms)
    algorithms = [_resolve_algorithm(algorithm, model, terms) for algorithm in model.algorithms]
    return replace(model, algorithms=_pass_this(algorithms))


def operation_of(algorithm: Algorithm, index: IdlIndex) -> Operation | None:
    """The overload that a method's steps are for: by the names of its arguments, else by their number."""
    overloads = (
        index.operations(algorithm.scope).get(algorithm.title, []) if algorithm.kind != "helper" else []
    )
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


def _resolve_algorithm(algorithm: Algorithm, model: Model, terms: Terms) -> Algorithm:
    algorithm = resolve_pronouns(_typed_by_idl(algorithm, model.index))
    algorithm = replace(algorithm, steps=tuple(map(distribute, regularise(algorithm.steps))))
    if any(find(algorithm.steps, x.Limit)):
        algorithm = replace(algorithm, steps=tuple(map(LimitReader(model, algorithm).visit, algorithm.steps)))
    return replace(
        algorithm, steps=tuple(map(ReferenceReader(model, terms, algorithm).visit, algorithm.steps))
    )


def _typed_by_idl(algorithm: Algorithm, index: IdlIndex) -> Algorithm:
    """A method gets exactly the arguments of its IDL, under the names that its heading gives them."""
    operation = operation_of(algorithm, index)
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


def _pass_this(algorithms: list[Algorithm]) -> tuple[Algorithm, ...]:
    """A helper's [=this=] is its caller's."""
    helpers = {found.name: callees(found) for found in algorithms if found.kind == "helper"}
    users = {
        found.name
        for found in algorithms
        if found.name in helpers and x.THIS in find(found.steps, x.Constant)
    }
    while more := {name for name, called in helpers.items() if called & users} - users:
        users |= more

    def pass_on(node: Any) -> Any:
        is_user = isinstance(node, x.Invoke) and node.algorithm in users
        return x.Invoke(node.algorithm, (x.THIS, *node.arguments)) if is_user else node

    def with_this(algorithm: Algorithm) -> Algorithm:
        if algorithm.kind == "helper" and algorithm.name not in users:
            return algorithm
        this = Parameter(
            THIS_PARAMETER,
            algorithm.scope if algorithm.kind != "helper" or algorithm.scope == BUILDER else "",
        )
        algorithm = rewrite(algorithm, pass_on) if callees(algorithm) & users else algorithm
        return replace(algorithm, parameters=(this, *algorithm.parameters))

    return tuple(map(with_this, algorithms))
