"""The places in a function at which instrumented code reports to a probe."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from webnn_generator.core import nodes as n
from webnn_generator.core.nodes import Op
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.printer.expressions import is_condition
from webnn_generator.syntax.walk import walk

SiteKind = Literal["algorithm", "step", "branch", "condition", "compare", "assign"]


class Site(NamedTuple):
    """`core` is the node that is reported. A back end may add its code for that as `text`."""

    kind: SiteKind
    algorithm: str
    step: str
    core: Any
    text: str = ""


def sites_of(function: n.Function) -> list[Site]:
    """A branch is a whole test on which the steps branch, and a condition a single one within it."""
    sites, unreachable = [Site("algorithm", function.name, "", None)], set[int]()
    for node in walk(function.body):
        if isinstance(node, n.If) and isinstance(node.test, n.Stuck):
            unreachable.update(map(id, walk(node)))
        if id(node) not in unreachable:
            sites += (Site(kind, function.name, one.step, one) for kind, one in _reported(node))
    return sites


def _reported(node: n.Node) -> Iterator[tuple[SiteKind, n.Node]]:
    match node:
        case n.Begin():
            yield "step", node
        case n.If(_, (n.Stuck(n.Reason.ASSERTION),)):
            pass
        case n.If(test) | n.While(test) | n.Conditional(test) | n.Assign(n.Variable("[aborted]"), test):
            if test.source:
                yield "branch", test
        case n.Return(value) if value and value.source and is_condition(value.source):
            yield "branch", value
        case n.Assign():
            yield from (("assign", place) for place in node.places)
        case n.For(variables):
            yield from (("assign", variable) for variable in variables)
        case n.Do(n.Intrinsic(effect, (changed, *_))) if effect in (*n.CHANGES, n.Effect.WRITE):
            yield "assign", changed
        case n.Primitive(Op.AND | Op.OR, parts):
            yield from (("condition", part) for part in parts if _is_single(part))
        case n.Quantifier(test=test) | n.Comprehension(test=test) if _is_single(test):
            yield "condition", test
        case n.Primitive(op) if op in n.COMPARISONS and isinstance(node.source, x.Compare):
            if not n.is_identity_test(node):
                yield "compare", node


def _is_single(test: n.Expr) -> bool:
    return bool(test.source) and not isinstance(test.source, x.Logical) and test != n.Constant(True)
