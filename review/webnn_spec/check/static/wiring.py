"""Arguments, inputs and outputs that an operator's steps do not put in the graph."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from webnn_generator.core import nodes as n
from webnn_generator.core.nodes import Effect
from webnn_generator.core.types import OPERATOR
from webnn_generator.ratings import Severity, Theme
from webnn_generator.syntax.walk import walk
from webnn_spec.check.finding import Finding
from webnn_spec.check.rule import Rule
from webnn_spec.check.static.operators import Method
from webnn_spec.check.static.review import Review, heading_of
from webnn_spec.check.static.statements import Statement, has_gaps, with_node

NOT_WIRED = Rule(
    "not-wired",
    Severity.MAJOR,
    Theme.WIRING,
    "An argument, an input or an output is not put in the graph.",
    """Operands among the options count too, and so does an output's `[[operator]]`. The rule follows a
    method into the steps that it shares with others.""",
)
WRONG_OPERATOR_NAME = Rule(
    "wrong-operator-name",
    Severity.MAJOR,
    Theme.WIRING,
    "The operator is made for another operation than the method's.",
)


def unwired(review: Review, methods: list[Method]) -> Iterator[Finding]:
    for method in (method for method in methods if method.is_operator):
        statements = method.statements
        making = next((statement for statement in statements if statement.effects(Effect.NEW_OPERATOR)), None)
        if making is None:
            if not any(statement.find(n.Stuck) for statement in statements):
                yield review.at(heading_of(method.algorithm), NOT_WIRED, "the steps make no operator")
            continue
        findings = list(_unrecorded(review, method, making))
        if not has_gaps(statements[statements.index(making) :]):
            findings += _unconnected(review, method, making)
        yield from (replace(finding, operations=(method.name,)) for finding in findings)


def _unrecorded(review: Review, method: Method, making: Statement) -> Iterator[Finding]:
    name, *values = making.effects(Effect.NEW_OPERATOR)[0].arguments
    if isinstance(name, n.Constant) and name.value != method.name:
        message = f'the operator is made for "{name.value}", but the method is {method.name}()'
        yield review.at(making, WRONG_OPERATOR_NAME, message)
    given = _with_sources(method, list(walk(tuple(values))))
    missing = [
        argument.field.name
        for argument in method.arguments
        if not (argument.owner or review.index.holds_operands(argument.field.type) or argument.value in given)
    ]
    if missing:
        yield review.at(
            making, NOT_WIRED, f"the operator is not given {' or '.join(missing)}", names=tuple(missing)
        )


def _unconnected(review: Review, method: Method, making: Statement) -> Iterator[Finding]:
    def setting(part: str) -> list[Statement]:
        return [
            s
            for s in method.statements
            if any((one.role, one.name) == ("part", part) for one in s.find(n.Field))
        ]

    inputs = _with_sources(method, [node for statement in setting("inputs") for node in statement.nodes])
    operands = [argument for argument in method.arguments if review.index.holds_operands(argument.field.type)]
    if missing := [operand.field.name for operand in operands if operand.value not in inputs]:
        message = f"the operator's inputs lack {' and '.join(missing)}, so build() does not reach that far"
        yield review.at((setting("inputs") or [making])[0], NOT_WIRED, message, names=tuple(missing))
    if not setting("outputs"):
        yield review.at(making, NOT_WIRED, "the operator is given no output")
    assignments = list(with_node(review.statements[making.algorithm], n.Assign))
    places = (assignment.target for _, assignment in assignments)
    linked = {place.base for place in places if isinstance(place, n.Field) and place.type == OPERATOR}
    for statement, made in assignments:
        is_operand = isinstance(made.value, n.Call) and made.value.type.name == review.model.roles.operand
        if is_operand and made.target not in linked:
            yield review.at(statement, NOT_WIRED, "the new operand's [[operator]] is never set")


def _with_sources(method: Method, nodes: list[Any]) -> list[Any]:
    """The nodes, and what their variables were set from."""
    result = list(nodes)
    for statement in reversed(method.statements):
        targets = (n.Variable(name) for name, _ in n.flows_in(statement.nodes))
        is_part = isinstance(statement.node, n.Assign) and not statement.bound
        if not (is_part or statement.effects(Effect.NEW_OPERATOR)) and any(one in result for one in targets):
            result += statement.nodes
    return result
