"""Results and failures that no step attends to."""

from collections.abc import Iterator

from webnn_generator.core.resolve.model import operation_of
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.printer.idl import print_type
from webnn_spec.check.finding import Finding
from webnn_spec.check.static.review import Review, has_gaps
from webnn_spec.check.static.statements import Statement, with_action


def unhandled_failures(review: Review) -> Iterator[Finding]:
    failing = {s.algorithm for s in review.all_statements() if s.action == a.Return(x.FAILURE)}
    for algorithm, statements in review.algorithms():
        operation = operation_of(algorithm, review.index)
        for statement in statements:
            if operation and statement.action == a.Return(x.FAILURE):
                yield review.at(
                    statement,
                    "unhandled-failure",
                    "the method returns failure, which script cannot be given",
                    expected=f"{print_type(operation.returns)}, or an exception",
                    actual="failure",
                )
            for call in statement.find(x.Invoke):
                callee = review.model.by_name[call.algorithm]
                if (
                    callee.kind == "helper"
                    and callee.name in failing
                    and not _is_tested(call, statement, statements)
                ):
                    message = f'"{callee.title}" can return failure, and no step tests for it'
                    yield review.at(statement, "unhandled-failure", message)


def ignored_results(review: Review) -> Iterator[Finding]:
    for statement, action in with_action(review.own_statements(), a.Perform):
        if isinstance(action.call, x.Invoke):
            callee = review.model.by_name[action.call.algorithm]
            if _returns_value(review.statements[callee.name]):
                yield review.at(statement, "ignored-result", f'the result of "{callee.title}" is dropped')


def missing_returns(review: Review) -> Iterator[Finding]:
    for algorithm, statements in review.algorithms():
        operation = operation_of(algorithm, review.index) if algorithm.kind == "method" else None
        has_result = operation.returns.name != "undefined" if operation else _returns_value(statements)
        if not has_result or not statements or has_gaps(statements):
            continue
        last = statements[-1]
        always_leaves = any(statement.is_exit and not statement.blocks for statement in statements)
        if not always_leaves and (not last.is_exit or last.is_refusal):
            yield review.at(last, "missing-return", "the steps can end here without a result")


def _returns_value(statements: list[Statement]) -> bool:
    return any(found.value != x.Constant("undefined") for _, found in with_action(statements, a.Return))


def _is_tested(call: x.Invoke, statement: Statement, statements: list[Statement]) -> bool:
    """Directly, or through a variable whose first use is the test."""
    result: x.Expr = call
    if isinstance(statement.action, a.Assign) and statement.action.value == call:
        result, later = statement.action.target, statements[statement.position + 1 :]
        users = (other for other in later if result in other.nodes or has_gaps([other]))
        statement = next(users, statement)
    tests = statement.find(x.Compare)
    return has_gaps([statement]) or any({test.left, test.right} == {result, x.FAILURE} for test in tests)
