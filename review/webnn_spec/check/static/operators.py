"""A method together with the shared steps that do its work, and the values that it is given."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from webnn_generator.cache import remembered
from webnn_generator.core import nodes as n
from webnn_generator.core.nodes import Effect
from webnn_generator.core.resolve.model import operation_of
from webnn_generator.syntax.document import Algorithm
from webnn_generator.syntax.idl import Field, Operation
from webnn_spec.check.static.review import Review
from webnn_spec.check.static.statements import Statement, given, statements_of


@dataclass(frozen=True)
class Argument:
    """An argument, or with an `owner` a member of a dictionary argument. Steps call it `value`."""

    field: Field
    value: n.Expr
    owner: str = ""


@dataclass(frozen=True)
class Method:
    """In `statements`, a helper that makes the operator has the method's values for its parameters."""

    algorithm: Algorithm
    operation: Operation
    arguments: tuple[Argument, ...]
    statements: list[Statement]
    is_operator: bool

    @property
    def name(self) -> str:
        return self.operation.name

    def guards(self) -> Iterator[tuple[Statement, Statement]]:
        """Each refusal, with each test that leads to it."""
        for statement in self.statements:
            for block in statement.blocks if statement.is_refusal else ():
                if block.kind != "else":
                    yield statement, block.head


def methods_of(review: Review) -> list[Method]:
    makers = {s.algorithm for s in review.all_statements() if s.effects(Effect.NEW_OPERATOR)}
    # Where that step cannot be read, the helper is still known as one that refuses or returns an operand.
    refusing = {s.algorithm for s in review.all_statements() if s.is_refusal}
    makers |= {name for name in refusing if review.functions[name].result.name == review.model.roles.operand}
    makers = {name for name in review.statements if not makers.isdisjoint(review.spec.core.reachable(name))}
    methods = []
    for algorithm in review.model.algorithms:
        own = review.statements[algorithm.name]
        if algorithm.kind == "method" and (operation := operation_of(algorithm, review.index)):
            statements = [part for statement in own for part in _with_helper(review, statement, makers)]
            is_operator = (
                algorithm.scope == review.model.roles.builder and operation.name in review.index.operators
            )
            arguments = tuple(_arguments(review, algorithm, operation))
            methods.append(Method(algorithm, operation, arguments, statements, is_operator))
    return methods


def _arguments(review: Review, algorithm: Algorithm, operation: Operation) -> Iterator[Argument]:
    for parameter, field in zip(algorithm.parameters[1:], operation.arguments, strict=True):
        yield Argument(field, n.Variable(parameter.name))
        owner = review.index.expand(field.type).name
        for member in review.index.fields(owner):
            yield Argument(member, n.Field(n.Variable(parameter.name), member.name), owner)


def _with_helper(review: Review, statement: Statement, makers: set[str]) -> Iterator[Statement]:
    for call in statement.find(n.Call):
        if call.function in makers:
            helper = review.functions[call.function]
            key = "statements", review.functions[statement.algorithm].identity, helper.identity, call
            yield from remembered(key, partial(_statements_given, helper, call.arguments))
    yield statement


def _statements_given(helper: n.Function, arguments: tuple[n.Expr, ...]) -> list[Statement]:
    return statements_of(given(helper, helper, arguments))
