"""Checks that a function keeps the promises of `nodes.py`, on which every back end relies."""

from collections.abc import Iterator, Mapping

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.signatures import SIGNATURES, takes
from webnn_generator.syntax.walk import find


class InvalidCore(Exception):
    """A fault in lowering. It says nothing about the text."""


def validate(function: n.Function, arities: Mapping[str, int]) -> None:
    """`arities` has the number of parameters of each function that it may call."""
    for node, problem in _problems(function, arities):
        raise InvalidCore(f"{function.name}, step {node.step}: {type(node).__name__} {problem}")


def _problems(function: n.Function, arities: Mapping[str, int]) -> Iterator[tuple[n.Node, str]]:
    places = [place for assignment in function.all(n.Assign) for place in assignment.places]
    bound = {one.name for one in (*function.parameters, *places) if isinstance(one, n.Variable)}
    bound.update(one.name for loop in function.all(n.For) for one in loop.variables)
    bound.update(name for one in function.all(n.Quantifier) for name in (one.item, one.position))
    bound.update(one.item for one in function.all(n.Comprehension))
    loops = (*function.all(n.For), *function.all(n.While)) if function.all(n.Jump) else ()
    in_loops = set(map(id, find(loops, n.Jump)))
    for node in function.nodes:
        for value, wanted in _needs(node):
            if not t.fits(value.type, wanted):
                yield node, f"needs {t.described(wanted)}, and is given {t.described(value.type)}"
        match node:
            case n.Variable(name, may_be_unset=False) if name not in bound and node.type != t.UNKNOWN:
                yield node, f"{name} is never set"
            case n.Call(name, arguments) if arities.get(name) != len(arguments):
                yield node, f"does not fit {name}"
            case n.Intrinsic(labels=labels) if len(set(labels)) < len(labels):
                yield node, "has one label twice"
            case n.Jump() if id(node) not in in_loops:
                yield node, "is in no loop"
            case n.Begin() | n.Throw() | n.Return() | n.Assign() | n.Do() | n.If() if not node.step:
                yield node, "has no step"


def _needs(node: n.Node) -> Iterator[tuple[n.Expr, t.Type]]:
    match node:
        case n.Primitive(operation, given) | n.Intrinsic(operation, given) if operation in SIGNATURES:
            yield from zip(given, takes(operation, len(given)), strict=True)
        case n.If(test) | n.While(test) | n.Conditional(test):
            yield test, t.BOOLEAN
        case n.Quantifier(collection=items, test=test) | n.Comprehension(collection=items, test=test):
            yield from ((items, t.COLLECTION), (test, t.BOOLEAN))
        case n.For(_, items) | n.Index(items):
            yield items, t.COLLECTION
        case n.Throw(error):
            yield error, t.ERROR
