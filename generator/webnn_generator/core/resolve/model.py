"""Resolves a whole model."""

from dataclasses import replace
from functools import partial

from webnn_generator.cache import remembered
from webnn_generator.core.nodes import THIS
from webnn_generator.core.resolve.limits import LimitReader, Tables
from webnn_generator.core.resolve.pronouns import resolve_pronouns
from webnn_generator.core.resolve.references import ReferenceReader
from webnn_generator.core.resolve.slots import with_initial_values
from webnn_generator.core.resolve.structure import regularise
from webnn_generator.core.resolve.surroundings import Surroundings
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.actions import Step
from webnn_generator.syntax.distribution import distribute
from webnn_generator.syntax.document import Algorithm, Model, Parameter
from webnn_generator.syntax.idl import Operation, Type
from webnn_generator.syntax.idl_index import IdlIndex
from webnn_generator.syntax.walk import Clause, closure, find, map_actions


def resolve(model: Model) -> Model:
    """The model with only resolved nodes in its algorithms.

    An algorithm that needs [=this=], itself or through a helper, has it as its first parameter.
    What refers to nothing becomes an `Invalid` node.
    """
    surroundings, algorithms = Surroundings(model), []
    for written in model.algorithms:
        tables = Tables.of(written, model)
        overloads = model.index.overloads(written.scope, written.title)
        key = "resolved", surroundings.key, tables, written.content, *overloads
        parameters, clauses = remembered(key, partial(_resolved, written, surroundings, tables))
        algorithms.append(replace(written, parameters=parameters, steps=_with(clauses, written.steps)))
    return replace(model, algorithms=tuple(algorithms))


def _with(clauses: dict[str, Clause], steps: tuple[Step, ...]) -> tuple[Step, ...]:
    kept = (step for step in steps if step.number in clauses)
    return tuple(
        Step(clauses[s.number], _with(clauses, s.substeps), s.number, s.span, s.erratum) for s in kept
    )


def operation_of(algorithm: Algorithm, index: IdlIndex) -> Operation | None:
    """The overload that a method's steps are for: by the names of its arguments, else by their number."""
    overloads = index.overloads(algorithm.scope, algorithm.title) if algorithm.kind != "helper" else []
    names = [parameter.name for parameter in algorithm.parameters if parameter.name != THIS]

    def distance(operation: Operation) -> tuple[int, int]:
        declared = [argument.name for argument in operation.arguments]
        return abs(len(declared) - len(names)), len(set(declared) ^ set(names))

    return min(overloads, key=distance, default=None)


def callees(algorithm: Algorithm) -> set[str]:
    """The algorithms that a resolved algorithm calls directly."""
    return {call.algorithm for call in find(algorithm.steps, x.Invoke)}


def reachable(model: Model, *names: str) -> set[str]:
    """In a resolved model, these algorithms and all that they can call."""
    return set(closure(model.by_name.keys() & names, lambda name: callees(model.by_name[name])))


def _resolved(
    algorithm: Algorithm, surroundings: Surroundings, tables: Tables
) -> tuple[tuple[Parameter, ...], dict[str, Clause]]:
    """Its parameters, and each step's clause by the step's number."""
    algorithm = resolve_pronouns(_typed_by_idl(algorithm, surroundings.index))
    algorithm = replace(
        algorithm, steps=map_actions(regularise(algorithm.steps), distribute, x.Several, x.ItemsOf)
    )
    algorithm = with_initial_values(algorithm, surroundings.slots)
    limits = LimitReader(surroundings, tables, algorithm)
    algorithm = replace(algorithm, steps=map_actions(algorithm.steps, limits.visit, x.Limit))
    references = ReferenceReader(surroundings, algorithm)
    clauses = {step.number: tuple(map(references.visit, step.clause)) for step in algorithm.all_steps()}
    if algorithm.kind == "helper" and algorithm.name not in surroundings.users_of_this:
        return algorithm.parameters, clauses
    is_typed = algorithm.kind != "helper" or algorithm.scope == surroundings.roles.builder
    return (Parameter(THIS, algorithm.scope if is_typed else ""), *algorithm.parameters), clauses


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
