"""Gives a new object the initial values that the definitions of its slots state."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Algorithm, Slot
from webnn_generator.syntax.walk import rewrite


def with_initial_values(algorithm: Algorithm, slots: Sequence[Slot]) -> Algorithm:
    """They are set in the step that names the object, or in the first step of its constructor."""

    def settings(target: x.Expr, interface: str) -> list[a.Action]:
        own = (slot for slot in slots if slot.interface == interface)
        return [
            a.Assign(x.Member(target, interface, one.name, True), one.initial) for one in own if one.initial
        ]

    def completed(actions: Sequence[a.Action]) -> tuple[a.Action, ...]:
        result = []
        for action in actions:
            result.append(action)
            if isinstance(action, a.Assign) and isinstance(action.value, x.New):
                result += settings(action.target, action.value.type)
        return tuple(result)

    def visit(node: Any) -> Any:
        if isinstance(node, a.Step):
            return replace(node, clause=completed(node.clause))
        return replace(node, body=completed(node.body)) if hasattr(node, "body") else node

    if not (slots and algorithm.steps):
        return algorithm
    first, *others = (rewrite(step, visit) for step in algorithm.steps)
    if algorithm.kind == "constructor":
        first = replace(first, clause=(*settings(x.THIS, algorithm.scope), *first.clause))
    return replace(algorithm, steps=(first, *others))
