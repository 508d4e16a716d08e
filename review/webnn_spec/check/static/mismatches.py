"""Values of one type where a step needs another."""

from collections.abc import Iterator

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.nodes import Op
from webnn_generator.ratings import Severity, Theme
from webnn_spec.check.finding import Finding
from webnn_spec.check.rule import Rule
from webnn_spec.check.static.members import UNKNOWN_MEMBER
from webnn_spec.check.static.review import Review
from webnn_spec.check.static.statements import Statement, set_once
from webnn_spec.rendering.steps import phrase, plain

TYPE_MISMATCH = Rule(
    "type-mismatch",
    Severity.MAJOR,
    Theme.UNDEFINED,
    "A value is not of the type that a step needs.",
    """Examples are the rank of a list, an operand for a shape, and a result that is not the IDL's. Types
    come from the IDL, the headings and the slots. A value whose type the text does not settle is never
    reported.""",
)
INDEX_PAST_END = Rule(
    "index-past-end",
    Severity.MAJOR,
    Theme.UNDEFINED,
    "A step uses an index past the end of a list that is written out.",
)


def type_mismatches(review: Review) -> Iterator[Finding]:
    for algorithm, _ in review.algorithms():
        for misfit in review.functions[algorithm.name].misfits:
            value, wanted = misfit.value, t.described(misfit.wanted)
            actual = t.described(value.type.without(t.Kind.FAILURE, t.Kind.ABSENT))
            subject = phrase(value.source) if value.source else "a value"
            message = f"{subject} is {actual}, but {plain(misfit.purpose)} needs {wanted}"
            place = review.location(algorithm.name, value.step)
            yield review.at(place, TYPE_MISMATCH, message, expected=wanted, actual=actual)


def strings_beyond_enums(review: Review) -> Iterator[Finding]:
    for statement in review.own_statements():
        for value, wanted in _set_beside(review, statement):
            enum = review.index.enums.get(wanted.name)
            text = value.value if isinstance(value, n.Constant) and value.type == t.STRING else None
            if enum and text is not None and text not in enum.values:
                yield review.at(
                    statement, UNKNOWN_MEMBER, f'{enum.name} has no value "{text}"', names=(text,)
                )


def indices_past_the_end(review: Review) -> Iterator[Finding]:
    """Of a list that is written out once, and that no step makes longer."""
    for algorithm, statements in review.algorithms():
        for variable, value in set_once(statements, review.functions[algorithm.name].parameters):
            size = len(value.items) if isinstance(value, n.ListOf) else None
            if size is not None and (places := [s for s in statements if _reaches_past(s, variable, size)]):
                has = f"ends at index {size - 1}" if size else "is empty"
                message = f"{variable.name} {has}, and a list grows only if a step appends to it"
                yield review.at(places[0], INDEX_PAST_END, message, related=places)


def _reaches_past(statement: Statement, items: n.Variable, size: int) -> bool:
    indices = (place.index for place in statement.find(n.Index) if place.base == items)
    beyond = (not size or (isinstance(one, n.Constant) and one.value not in range(size)) for one in indices)
    return any(beyond) and not statement.find(n.Exists)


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
