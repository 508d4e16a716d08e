"""A method together with the shared steps that do its work, and the values that it is given."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from webnn_generator.core.resolve.model import operation_of
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Algorithm
from webnn_generator.syntax.idl import Field, Operation
from webnn_generator.syntax.idl_index import BUILDER
from webnn_generator.syntax.walk import rewrite
from webnn_spec.check.static.review import Review
from webnn_spec.check.static.statements import Statement, statements_of


@dataclass(frozen=True)
class Argument:
    """An argument, or with an `owner` a member of a dictionary argument. Steps call it `value`."""

    field: Field
    value: x.Expr
    owner: str = ""

    def is_in(self, nodes: list[Any]) -> bool:
        """A link to the wrong dictionary still means this member."""
        if isinstance(self.value, x.Member):
            wanted = self.value.base, self.value.name
            return any(isinstance(node, x.Member) and (node.base, node.name) == wanted for node in nodes)
        return self.value in nodes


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
    makers = {s.algorithm for s in review.all_statements() if s.find(x.NewOperator)}
    makers = {name for name in review.statements if not makers.isdisjoint(review.reachable(name))}
    methods = []
    for algorithm in review.model.algorithms:
        own = review.statements[algorithm.name]
        if algorithm.kind == "method" and (operation := operation_of(algorithm, review.index)):
            statements = [part for statement in own for part in _with_helper(review, statement, makers)]
            is_operator = algorithm.scope == BUILDER and operation.name in review.index.operators
            arguments = tuple(_arguments(review, algorithm, operation))
            methods.append(Method(algorithm, operation, arguments, statements, is_operator))
    return methods


def _arguments(review: Review, algorithm: Algorithm, operation: Operation) -> Iterator[Argument]:
    for parameter, field in zip(algorithm.parameters[1:], operation.arguments, strict=True):
        yield Argument(field, x.Variable(parameter.name))
        owner = review.index.expand(field.type).name
        for member in review.index.fields(owner):
            yield Argument(member, x.Member(x.Variable(parameter.name), owner, member.name), owner)


def _with_helper(review: Review, statement: Statement, makers: set[str]) -> Iterator[Statement]:
    for call in statement.find(x.Invoke):
        if call.algorithm in makers:
            yield from statements_of(_given(review.model.by_name[call.algorithm], call.arguments))
    yield statement


def _given(helper: Algorithm, arguments: tuple[x.Expr, ...]) -> Algorithm:
    values = dict(zip((parameter.name for parameter in helper.parameters), arguments, strict=False))

    def substitute(node: Any) -> Any:
        return values.get(node.name, node) if isinstance(node, x.Variable) else node

    return replace(helper, steps=tuple(rewrite(step, substitute) for step in helper.steps))
