"""A check that nearly all the methods make of a kind of value, and one method does not."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from webnn_generator.core import nodes as n
from webnn_generator.core.nodes import Effect
from webnn_generator.core.types import BOOLEAN
from webnn_generator.ratings import Severity, Theme
from webnn_generator.syntax.idl import Field, Type
from webnn_generator.syntax.walk import walk
from webnn_runtime.numbers import INTEGER_RANGES
from webnn_spec.check.finding import Finding, Location
from webnn_spec.check.rule import Rule
from webnn_spec.check.static.operators import Argument, Method
from webnn_spec.check.static.review import Review, heading_of
from webnn_spec.check.static.statements import Statement, has_gaps

MISSING_CHECK = Rule(
    "missing-check",
    Severity.MINOR,
    Theme.VALIDATION,
    "A method lacks a check that its siblings make.",
    """A check is usual if at least three values of a kind, and three quarters of them, get it. A kind is
    an interface, or a dictionary with those that inherit from it.""",
)
MISSING_ENFORCE_RANGE = Rule(
    "missing-enforce-range",
    Severity.MINOR,
    Theme.VALIDATION,
    "An integer argument wraps around where its siblings throw.",
    "It has neither `[EnforceRange]` nor `[Clamp]`.",
)

_FEWEST_SIBLINGS = 3
_USUAL_SHARE = 0.75


@dataclass(frozen=True)
class _Subject:
    """`tests` are the algorithms that decide whether the method refuses it."""

    method: Method
    name: str
    tests: frozenset[str]


def missing_checks(review: Review, methods: list[Method]) -> Iterator[Finding]:
    kinds: dict[tuple[str, str], list[_Subject]] = defaultdict(list)
    for method in methods:
        tests = [
            (guard, call)
            for _, guard in method.guards()
            for call in guard.find(n.Call)
            if call.type == BOOLEAN
        ]
        this = Argument(Field("this", Type(method.algorithm.scope), required=True), n.Variable(n.THIS))
        for argument in (this, *method.arguments):
            if kind := _kind(review, argument.field.type):
                made = frozenset(call.function for guard, call in tests if _is_about(argument, guard, call))
                kinds[kind, "this" if argument is this else ""].append(
                    _Subject(method, argument.field.name, made)
                )
    for (kind, _), subjects in kinds.items():
        for test, number in sorted(Counter(test for subject in subjects for test in subject.tests).items()):
            others = (
                subject for subject in subjects if test not in subject.tests and number >= _FEWEST_SIBLINGS
            )
            lacking = [subject for subject in others if not _may_hide_a_check(subject, test)]
            title = review.model.by_name[test].title
            for subject in lacking if _is_usual(number, number + len(lacking)) else ():
                message = f'nothing applies "{title}" to {subject.name}, as other methods do to an {kind}'
                place = _place_for(subject.method, test)
                yield review.at(
                    place, MISSING_CHECK, message, operations=[subject.method.name], names=(subject.name,)
                )


def missing_range_checks(review: Review, methods: list[Method]) -> Iterator[Finding]:
    users: dict[tuple[Field, Location], list[str]] = defaultdict(list)
    for method in methods:
        for argument in method.arguments:
            if _integers(review, argument.field):
                users[argument.field, Location(argument.field.span)].append(method.name)
    lax = [
        (field, location)
        for field, location in users
        if any({"EnforceRange", "Clamp"}.isdisjoint(type_.attributes) for type_ in _integers(review, field))
    ]
    for field, location in lax if _is_usual(len(users) - len(lax), len(users)) else ():
        message = (
            f"{field.name} lacks [EnforceRange], so a number out of range wraps around and does not throw"
        )
        yield review.at(location, MISSING_ENFORCE_RANGE, message, operations=users[field, location])


def _is_usual(number: int, total: int) -> bool:
    return number >= max(_FEWEST_SIBLINGS, _USUAL_SHARE * total)


def _integers(review: Review, field: Field) -> list[Type]:
    return [type_ for type_ in walk(review.index.expand(field.type)) if type_.name in INTEGER_RANGES]


def _kind(review: Review, type_: Type) -> str | None:
    index = review.index
    name = review.model.roles.operand if index.holds_operands(type_) else index.expand(type_).name
    if name in index.dictionaries:
        return index.ancestry(name)[0].name
    return name if name in index.interfaces else None


def _is_about(argument: Argument, guard: Statement, call: n.Call) -> bool:
    """The value itself, or each of its items, is what the test is given last."""
    subject = call.arguments[-1:]
    for test in guard.find(n.Quantifier):
        subject = (test.collection,) if subject == (n.Variable(test.item),) else subject
    for loop in (block.head for block in guard.loops if subject and subject[0] in block.head.nodes):
        subject = tuple(loop.nodes)
    return argument.value in subject


def _may_hide_a_check(subject: _Subject, test: str) -> bool:
    """A gap, or a call that fails to reach the steps which the method shares with others.

    Where the method makes the test of other values, only an unread check counts.
    """
    statements = subject.method.statements
    stuck = [statement for statement in statements if statement.find(n.Stuck)]
    if any(call.function == test for statement in statements for call in statement.find(n.Call)):
        return any(getattr(node.source, "is_check", False) for one in stuck for node in one.find(n.Stuck))
    is_cut_off = not any(statement.effects(Effect.NEW_OPERATOR) for statement in statements)
    return has_gaps(stuck) or (subject.method.is_operator and is_cut_off and bool(stuck))


def _place_for(method: Method, test: str) -> Statement | Location:
    """Where the method makes the test of other values, or else its first test of any kind."""
    guards = [guard for _, guard in method.guards()]
    same = [guard for guard in guards if any(call.function == test for call in guard.find(n.Call))]
    return next(iter(same + guards), heading_of(method.algorithm))
