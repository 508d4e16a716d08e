"""Turns the Earley parser's forest into a tree that has an `_ambig` node wherever there are several readings.

Lark's own conversion has no bound on the readings that it spells out, and takes as long as the parsing.
"""

from collections.abc import Callable, Mapping
from typing import Any

import lark
from lark.grammar import Rule
from lark.parsers.earley_forest import TokenNode

from webnn_generator.parse.readings import TwoReadings

_MAX_READINGS = 200


def tree_of(forest: Any, builders: Mapping[Rule, Callable[[list[Any]], Any]]) -> lark.Tree[lark.Token]:
    """Subtrees that several readings have in common are shared, not copied."""
    known: dict[int, list[list[Any]]] = {}

    def readings(node: Any) -> list[list[Any]]:
        """Each reading is the list of children that the node adds to a rule."""
        if node is None:
            return [[]]
        if isinstance(node, TokenNode):
            return [[node.token]]
        if id(node) in known:
            return known[id(node)]
        found: list[list[Any]] = []
        for family in node:
            left, right = readings(family.left), readings(family.right)
            if len(found) + len(left) * len(right) > _MAX_READINGS:
                raise TwoReadings
            for children in (first + last for first in left for last in right):
                found.append(children if node.is_intermediate else [builders[family.rule.rule](children)])
        # A rule named with "_" is spliced into its parent, so its readings become the parent's.
        if len(found) > 1 and not node.is_intermediate and not node.s.name.startswith("_"):
            found = [[lark.Tree("_ambig", [tree for (tree,) in found])]]
        known[id(node)] = found
        return found

    tree: lark.Tree[lark.Token] = readings(forest)[0][0]
    return tree
