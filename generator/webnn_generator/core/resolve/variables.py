"""Which variables an algorithm binds. A variable's scope is its whole algorithm."""

from collections import Counter

from webnn_generator.syntax import actions as a
from webnn_generator.syntax.document import Parameter
from webnn_generator.syntax.expressions import Expr, Index, ListOf, Member, Part, Select, Variable
from webnn_generator.syntax.walk import walk

_BINDERS = {a.Assign, a.ForEach, a.ForEachInstance, a.Dequeue, a.Unparsed, Parameter, Select}


def is_place(target: Expr) -> bool:
    """Whether a step can set it."""
    return isinstance(target, Variable | Member | Index) or (
        isinstance(target, Part) and target.name not in ("graph", "operators", "named outputs")
    )


def bound_by(node: object) -> list[Variable]:
    """The variables that one action gives a value."""
    match node:
        case a.Assign(Variable() as target):
            return [target]
        case a.Assign(ListOf(items)):
            return [item for item in items if isinstance(item, Variable)]
        case a.ForEach(variables):
            return list(variables)
        case a.ForEachInstance(variable=variable) | a.Dequeue(variable) | Select(variable):
            return [variable]
        case a.Unparsed(binds=names):
            return [Variable(name) for name in names]
        case Parameter(name):
            return [Variable(name)]
    return []


def bindings(root: object) -> Counter[str]:
    """How often each variable is given a value."""
    binders = [node for node in walk(root) if type(node) in _BINDERS]
    return Counter(variable.name for node in binders for variable in bound_by(node))


def bound_names(root: object) -> set[str]:
    return set(bindings(root))
