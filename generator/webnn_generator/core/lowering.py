"""Lowers a whole resolved model.

A helper's parameters have the types that its callers give it, and a call has the type that its callee
returns, so an algorithm is lowered again whenever either has grown.
"""

from collections.abc import Mapping
from functools import partial

from webnn_generator.cache import remembered
from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.declarations import Declarations
from webnn_generator.core.program import Core
from webnn_generator.core.resolve.model import operation_of
from webnn_generator.core.statements import Statements
from webnn_generator.core.tables import lower_table
from webnn_generator.core.types import Type
from webnn_generator.core.validation import validate
from webnn_generator.core.values import Callee
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Algorithm, Model
from webnn_generator.syntax.walk import find


def lower(model: Model) -> Core:
    sections = tuple(table.section for table in model.pair_tables)
    declared = remembered(("declarations", model.idl, model.slots, sections), lambda: Declarations(model))
    algorithms = model.by_name
    calls = {name: list(find(found.steps, x.Invoke)) for name, found in algorithms.items()}
    shape = f"{model.roles.operand}/{model.roles.shape_term.text}"
    shape = shape if shape in algorithms else ""
    callees = {name: {shape, *(call.algorithm for call in own)} - {""} for name, own in calls.items()}
    takes = {name: _parameters(algorithms[name], own, algorithms, declared) for name, own in calls.items()}
    given = {
        name: tuple(map(_at_least, takes[name])) if found.kind == "helper" else takes[name]
        for name, found in algorithms.items()
    }
    results = dict.fromkeys(algorithms, t.NEVER)
    functions: dict[str, n.Function] = {}
    # Helpers come first, and of those the ones that call least, so that most results are known in time.
    order = sorted(algorithms, key=lambda name: (algorithms[name].kind != "helper", len(callees[name])))
    pending = set(order)
    while pending:
        name = next(name for name in order if name in pending)
        pending.remove(name)
        known = {one: Callee(algorithms[one].title, takes[one], results[one]) for one in callees[name]}
        found = algorithms[name]
        facts = given[name], shape, frozenset(known.items()), *model.index.overloads(found.scope, found.title)
        lowering = Statements(declared, known, shape, given[name], found)
        functions[name] = remembered(("core", declared.key, found.content, facts), lowering.function)
        for call in functions[name].all(n.Call):
            passed = (argument.type for argument in call.arguments)
            if (wider := tuple(map(t.union, given[call.function], passed))) != given[call.function]:
                given[call.function] = wider
                pending.add(call.function)
        if (result := t.union(results[name], functions[name].result)) != results[name]:
            results[name] = result
            pending |= {caller for caller, called in callees.items() if name in called}
    arities = {name: len(types) for name, types in takes.items()}
    for function in functions.values():
        remembered(("valid", function.identity), partial(validate, function, arities))
    tables = {
        operator: remembered(
            ("table", table, declared.data_types), partial(lower_table, table, declared.data_types)
        )
        for table in model.tables  # a proposal's comes last, and wins
        for operator in table.operators
    }
    pairs = {table.section: dict(table.pairs) for table in model.pair_tables}
    return Core({name: functions[name] for name in algorithms}, declared, model.roles, tables, pairs)


def _parameters(
    algorithm: Algorithm, calls: list[x.Invoke], algorithms: Mapping[str, Algorithm], declared: Declarations
) -> tuple[Type, ...]:
    """One without a type has that of the parameter which it is handed on to."""
    written = [parameter.type for parameter in algorithm.parameters]
    if not all(written):
        handed = {
            argument: parameter.type
            for call in calls
            for argument, parameter in zip(
                call.arguments, algorithms[call.algorithm].parameters, strict=False
            )
        }
        written = [one.type or handed.get(x.Variable(one.name), "") for one in algorithm.parameters]
    types = list(map(declared.named, written))
    if operation := operation_of(algorithm, declared.index):
        types[1:] = (declared.declared(argument.type, is_argument=True) for argument in operation.arguments)
    pairs = zip(types, algorithm.parameters, strict=True)
    return tuple(t.union(type_, t.ABSENT) if parameter.optional else type_ for type_, parameter in pairs)


def _at_least(declared: Type) -> Type:
    """What a heading leaves open, the callers fill in."""
    if declared == t.UNKNOWN:
        return t.NEVER
    return t.union(
        *(t.holding(_at_least(one.item), one.kind) if one.parts else one for one in declared.alternatives)
    )
