"""Results and failures that no step attends to."""

from collections.abc import Iterator

from webnn_generator.core import nodes as n
from webnn_generator.core.nodes import Op
from webnn_generator.core.types import UNDEFINED
from webnn_generator.ratings import Severity, Theme
from webnn_generator.syntax.printer.idl import print_type
from webnn_spec.check.finding import Finding
from webnn_spec.check.rule import Rule
from webnn_spec.check.static.review import Review
from webnn_spec.check.static.statements import FAILURE, Statement, has_gaps, with_node

UNHANDLED_FAILURE = Rule(
    "unhandled-failure",
    Severity.MINOR,
    Theme.VALIDATION,
    "A failure is not tested for, or is returned to script.",
)
IGNORED_RESULT = Rule(
    "ignored-result", Severity.MINOR, Theme.VALIDATION, "The result of an algorithm is dropped."
)
MISSING_RETURN = Rule(
    "missing-return", Severity.MAJOR, Theme.UNDEFINED, "An algorithm can end without its result."
)


def unhandled_failures(review: Review) -> Iterator[Finding]:
    failing = {s.algorithm for s in review.all_statements() if s.node == n.Return(FAILURE)}
    for algorithm, statements in review.algorithms():
        operation = review.functions[algorithm.name].operation
        for statement in statements:
            if operation and statement.node == n.Return(FAILURE):
                yield review.at(
                    statement,
                    UNHANDLED_FAILURE,
                    "the method returns failure, which script cannot be given",
                    expected=f"{print_type(operation.returns)}, or an exception",
                    actual="failure",
                )
            for call in (call for call in statement.find(n.Call) if call.function in failing):
                callee = review.model.by_name[call.function]
                if callee.kind == "helper" and not _is_tested(call, statement, statements):
                    message = f'"{callee.title}" can return failure, and no step tests for it'
                    yield review.at(statement, UNHANDLED_FAILURE, message)


def ignored_results(review: Review) -> Iterator[Finding]:
    for statement, done in with_node(review.own_statements(), n.Do):
        if isinstance(done.value, n.Call) and done.value.type != UNDEFINED:
            title = review.model.by_name[done.value.function].title
            yield review.at(statement, IGNORED_RESULT, f'the result of "{title}" is dropped')


def missing_returns(review: Review) -> Iterator[Finding]:
    for algorithm, statements in review.algorithms():
        function = review.functions[algorithm.name]
        operation = function.operation if algorithm.kind == "method" else None
        has_result = operation.returns.name != "undefined" if operation else function.result != UNDEFINED
        if not has_result or not statements or has_gaps(statements):
            continue
        last = statements[-1]
        always_leaves = any(statement.is_exit and not statement.blocks for statement in statements)
        if not always_leaves and (not last.is_exit or last.is_refusal):
            yield review.at(last, MISSING_RETURN, "the steps can end here without a result")


def _is_tested(call: n.Call, statement: Statement, statements: list[Statement]) -> bool:
    """Directly, or through a variable whose first use is the test."""
    result: n.Expr = call
    if isinstance(statement.node, n.Assign) and statement.node.value == call:
        result, later = statement.node.target, statements[statement.position + 1 :]
        users = (other for other in later if result in other.nodes or has_gaps([other]))
        statement = next(users, statement)
    tests = (test for test in statement.find(n.Primitive) if test.op in (Op.EQUAL, Op.NOT_EQUAL))
    return has_gaps([statement]) or any(set(test.arguments) == {result, FAILURE} for test in tests)
