"""Values of one type where a step needs another."""

from collections.abc import Iterator

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.nodes import Op
from webnn_spec.check.finding import Finding
from webnn_spec.check.static.review import Review
from webnn_spec.check.static.statements import Statement, with_node
from webnn_spec.rendering.steps import phrase, plain


def type_mismatches(review: Review) -> Iterator[Finding]:
    for algorithm, _ in review.algorithms():
        for misfit in review.functions[algorithm.name].misfits:
            value, wanted = misfit.value, t.described(misfit.wanted)
            actual = t.described(value.type.without(t.Kind.FAILURE, t.Kind.ABSENT))
            subject = phrase(value.source) if value.source else "a value"
            message = f"{subject} is {actual}, but {plain(misfit.purpose)} needs {wanted}"
            place = review.location(algorithm.name, value.step)
            yield review.at(place, "type-mismatch", message, expected=wanted, actual=actual)


def strings_beyond_enums(review: Review) -> Iterator[Finding]:
    for statement in review.own_statements():
        for value, wanted in _set_beside(review, statement):
            enum = review.index.enums.get(wanted.name)
            text = value.value if isinstance(value, n.Constant) and value.type == t.STRING else None
            if enum and text is not None and text not in enum.values:
                yield review.at(statement, "unknown-member", f'{enum.name} has no value "{text}"')


def indices_past_the_end(review: Review) -> Iterator[Finding]:
    """Setting an item of a list that is always empty."""
    for algorithm, statements in review.algorithms():
        assignments = list(with_node(statements, n.Assign))
        empty = dict.fromkeys(found.target for _, found in assignments if found.value == n.ListOf(()))
        if not empty:
            continue
        filled = {found.target for _, found in assignments if found.value != n.ListOf(())}
        filled |= {change.arguments[0] for s in statements for change in s.effects(*n.CHANGES)}
        filled |= set(review.functions[algorithm.name].parameters)
        for variable in (v for v in empty if isinstance(v, n.Variable) and v not in filled):
            places = [
                statement
                for statement, found in assignments
                if isinstance(found.target, n.Index) and found.target.base == variable
            ]
            if places:
                message = (
                    f"{variable.name} is empty, and a list does not grow by setting an index; append to it"
                )
                yield review.at(places[0], "index-past-end", message, related=places)


def _set_beside(review: Review, statement: Statement) -> Iterator[tuple[n.Expr, t.Type]]:
    """Each value, with the type of what it is compared with or stands for."""
    for node in statement.nodes:
        match node:
            case n.Primitive(Op.EQUAL | Op.NOT_EQUAL, (left, right)):
                yield from ((left, right.type), (right, left.type))
            case n.Primitive(Op.IN, (item, n.ListOf(items))):
                yield from ((other, item.type) for other in items)
            case n.Primitive(Op.IN, (item, collection)):
                yield item, collection.type.item
            case n.Assign(n.Field() | n.Index() as target, value):
                yield value, target.type
            case n.Call(name, arguments):
                named = review.spec.core.declarations.named
                declared = (named(parameter.type) for parameter in review.model.by_name[name].parameters)
                yield from zip(arguments, declared, strict=False)
