"""Values of one type where a step needs another."""

from collections.abc import Iterator

from webnn_generator.core.resolve.model import operation_of
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.idl import Type
from webnn_spec.check.finding import Finding
from webnn_spec.check.static.inference import (
    BOOLEAN,
    LIST,
    MAP,
    NUMBER,
    NUMBERS,
    PROMISE,
    Types,
    described,
    item_of,
)
from webnn_spec.check.static.review import Review
from webnn_spec.check.static.statements import Statement, with_action
from webnn_spec.rendering.steps import phrase

# A value, the type that it must have, and what needs it to.
_Demand = tuple[x.Expr, Type | None, str]


def type_mismatches(review: Review) -> Iterator[Finding]:
    types = Types(review)
    for statement in review.own_statements():
        if any(node.kind == "misfit" for node in statement.find(x.Invalid)):
            continue  # The resolver has said so already, with advice.
        for value, wanted, purpose in dict.fromkeys(_demands(review, types, statement)):
            actual = types.of(value, statement.algorithm)
            if actual and wanted and not types.fits(actual, wanted):
                message = f"{phrase(value)} is {described(actual)}, but {purpose} needs {described(wanted)}"
                yield review.at(
                    statement, "type-mismatch", message, expected=described(wanted), actual=described(actual)
                )
            elif (
                isinstance(value, x.Text)
                and wanted
                and (enum := review.index.enums.get(wanted.name))
                and not value.enum
                and value.value not in enum.values
            ):
                yield review.at(statement, "unknown-member", f'{enum.name} has no value "{value.value}"')


def indices_past_the_end(review: Review) -> Iterator[Finding]:
    """Setting an item of a list that is always empty."""
    for algorithm, statements in review.algorithms():
        assignments = list(with_action(statements, a.Assign))
        empty = dict.fromkeys(found.target for _, found in assignments if found.value == x.ListOf(()))
        filled = {found.target for _, found in assignments if found.value != x.ListOf(())}
        filled |= {change.collection for _, change in with_action(statements, a.Change)}
        filled |= {insertion.collection for _, insertion in with_action(statements, a.Insert)}
        filled |= {x.Variable(parameter.name) for parameter in algorithm.parameters}
        for variable in (v for v in empty if isinstance(v, x.Variable) and v not in filled):
            places = [
                statement
                for statement, found in assignments
                if isinstance(found.target, x.Index) and found.target.base == variable
            ]
            if places:
                message = (
                    f"{variable.name} is empty, and a list does not grow by setting an index; append to it"
                )
                yield review.at(places[0], "index-past-end", message, related=places)


def _demands(review: Review, types: Types, statement: Statement) -> Iterator[_Demand]:
    def of(node: x.Expr) -> Type | None:
        return types.of(node, statement.algorithm)

    def as_collection(node: x.Expr, purpose: str) -> Iterator[_Demand]:
        if (type_ := of(node)) and type_.name != MAP.name:
            yield node, LIST, purpose

    for node in statement.nodes:
        match node:
            case x.Invoke(name, arguments):
                callee = review.model.by_name[name]
                for argument, wanted in zip(arguments, types.parameters(callee), strict=False):
                    yield argument, wanted, f'"{callee.title}"'
            case x.Member(base, owner, name):
                yield base, types.declared(Type(owner)), f"the link to {name}"
            case x.Index(base, index):
                yield from as_collection(base, "an index")
                if (type_ := of(base)) and type_.name == LIST.name:
                    yield index, NUMBER, "an index"
            case x.Apply("size", (base,)):
                yield from as_collection(base, "a size")
            case x.Apply("sum" | "product" as function, (base,)):
                yield base, NUMBERS, f"a {function}"
            case x.Arithmetic(_, left, right) | x.Range(left, right) | x.Interval(left, right):
                yield from ((side, NUMBER, "arithmetic") for side in (left, right))
            case x.Compare("==" | "!=", left, right) if not types.fits(of(left), of(right)):
                yield right, of(left), f"a comparison with {phrase(left)}"
            case x.Compare("==" | "!=", left, x.Text() as right):
                yield right, of(left), f"a comparison with {phrase(left)}"
            case x.Compare("<" | "<=" | ">" | ">=", left, right):
                yield from ((side, NUMBER, "an ordering") for side in (left, right))
            case x.In(item, collection) if of(collection) and of(collection) != MAP:
                yield from as_collection(collection, '"in"')
                if (type_ := of(collection)) and type_.name == LIST.name:
                    yield item, item_of(type_), f"a search of {phrase(collection)}"
            case x.Quantified(_, collection) | a.ForEach(_, collection):
                yield from as_collection(collection, "going through items")
            case a.Change("append" | "prepend", collection, item) | a.Insert(collection, item):
                yield from as_collection(collection, "adding an item")
                yield item, item_of(of(collection)), f"an item of {phrase(collection)}"
            case a.Change("extend", collection, items):
                yield items, of(collection), f"extending {phrase(collection)}"
            case a.Assign(x.Member() | x.Index() as target, value):
                yield value, of(target), phrase(target)
            case a.Assign(x.ListOf(), value):
                yield value, LIST, "unpacking"
            case a.If(condition) | a.While(condition) | a.Assert(condition):
                yield condition, BOOLEAN, "a condition"
            case a.Settle(verb, promise):
                yield promise, PROMISE, f'"{verb}"'
            case a.Return(value):
                operation = operation_of(review.model.by_name[statement.algorithm], review.index)
                yield value, types.declared(operation.returns if operation else None), "the IDL's result"
