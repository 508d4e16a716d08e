"""Spells out a test about several things: "any of A or B is X" becomes "A is X or B is X"."""

import math
from typing import Any

from webnn_generator.problems import MAX_SPREAD_TESTS
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.expressions import Expr, join, negate
from webnn_generator.syntax.walk import find, map_children, rewrite, walk

_TESTS = (x.Not, x.Compare, x.In, x.Is, x.IsType, x.InRangeOf, x.Relation)


def distribute(node: Any) -> Any:
    """The node with every test in it distributed. A test's "not" goes with each of its copies."""
    is_test = isinstance(node, _TESTS) and not (
        isinstance(node, x.Not) and isinstance(node.condition, x.Logical)
    )
    if not is_test:
        return map_children(node, distribute)
    if math.prod(len(several.items) for several in set(find(node, x.Several))) > MAX_SPREAD_TESTS:
        return x.Invalid("structure", f"spelled out, this is past the limit of {MAX_SPREAD_TESTS} tests")
    spread = next((part for part in walk(node) if isinstance(part, x.Several | x.ItemsOf)), None)
    if isinstance(spread, x.ItemsOf):
        if any(find(node, x.Item)):
            return x.Invalid("structure", "one test ranges over the items of two lists; use a loop")
        return x.Quantified(spread.quantifier, spread.collection, distribute(_with(node, spread, x.Item())))
    if isinstance(spread, x.Several):
        tests = [_test_of(node, spread, item) for item in spread.items]
        return join("or" if spread.quantifier == "any" else "and", tests)
    return node


def _test_of(test: Expr, several: x.Several, item: Expr) -> Expr:
    if not isinstance(item, x.Guarded):
        plain: Expr = distribute(_with(test, several, item))
        return plain
    guarded = distribute(_with(test, several, item.value))
    if several.quantifier == "any":
        return join("and", [item.condition, guarded])
    return join("or", [negate(item.condition), guarded])


def _with(test: Expr, spread: Expr, item: Expr) -> Expr:
    return rewrite(test, lambda part: item if part == spread else part)
