"""Arguments, inputs and outputs that an operator's steps do not put in the graph."""

from collections.abc import Iterator
from typing import Any

from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.idl_index import OPERAND
from webnn_generator.syntax.walk import find, walk
from webnn_spec.check.finding import Finding
from webnn_spec.check.static.inference import Types
from webnn_spec.check.static.operators import Method
from webnn_spec.check.static.review import Review, has_gaps, heading_of
from webnn_spec.check.static.statements import Statement, with_action


def unwired(review: Review, methods: list[Method]) -> Iterator[Finding]:
    types = Types(review)
    for method in (method for method in methods if method.is_operator):
        statements = method.statements
        making = next((statement for statement in statements if statement.find(x.NewOperator)), None)
        if making is None:
            if not has_gaps(statements) and not any(statement.find(x.Invalid) for statement in statements):
                yield review.at(heading_of(method.algorithm), "not-wired", "the steps make no operator")
            continue
        problems = list(_unrecorded(review, method, making))
        if not has_gaps(statements[statements.index(making) :]):
            problems += _unconnected(review, types, method, making)
        for place, rule, message in problems:
            yield review.at(place, rule, message, operations=[method.name])


def _unrecorded(review: Review, method: Method, making: Statement) -> Iterator[tuple[Statement, str, str]]:
    operator = making.find(x.NewOperator)[0]
    if isinstance(operator.name, x.Text) and operator.name.value != method.name:
        message = f'the operator is made for "{operator.name.value}", but the method is {method.name}()'
        yield making, "wrong-operator-name", message
    given = _with_sources(method, list(walk(operator.arguments)))
    missing = [
        argument.field.name
        for argument in method.arguments
        if not (argument.owner or review.index.holds_operands(argument.field.type) or argument.is_in(given))
    ]
    if missing:
        yield making, "not-wired", f"the operator is not given {' or '.join(missing)}"


def _unconnected(
    review: Review, types: Types, method: Method, making: Statement
) -> Iterator[tuple[Statement, str, str]]:
    def setting(part: str) -> list[Statement]:
        return [s for s in method.statements if any(found.name == part for found in s.find(x.Part))]

    inputs = _with_sources(method, [node for statement in setting("inputs") for node in statement.nodes])
    operands = [argument for argument in method.arguments if review.index.holds_operands(argument.field.type)]
    if missing := [operand.field.name for operand in operands if not operand.is_in(inputs)]:
        message = f"the operator's inputs lack {' and '.join(missing)}, so build() does not reach that far"
        yield (setting("inputs") or [making])[0], "not-wired", message
    if not setting("outputs"):
        yield making, "not-wired", "the operator is given no output"
    own = review.statements[making.algorithm]
    linked = {
        assignment.target.base
        for _, assignment in with_action(own, a.Assign)
        if isinstance(assignment.target, x.Member) and assignment.target.name == "operator"
    }
    for statement, assignment in with_action(own, a.Assign):
        made = (
            types.of(assignment.value, making.algorithm) if isinstance(assignment.value, x.Invoke) else None
        )
        if made and made.name == OPERAND and assignment.target not in linked:
            yield statement, "not-wired", "the new operand's [[operator]] is never set"


def _with_sources(method: Method, nodes: list[Any]) -> list[Any]:
    """The nodes, and what their variables were set from."""
    result = list(nodes)
    for statement in reversed(method.statements):
        match statement.action:
            case a.Assign(target, source) | a.Change(_, target, source) | a.ForEach((target,), source):
                is_made = any(find(source, x.NewOperator))
                if isinstance(target, x.Variable) and target in result and not is_made:
                    result += statement.nodes
    return result
