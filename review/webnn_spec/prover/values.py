"""The values of the steps, over symbols. A boolean is a formula, and a string that is known is a `str`."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from math import lcm
from typing import Any, TypeAlias

from webnn_generator.core.types import Kind
from webnn_spec.prover import terms as t
from webnn_spec.prover.terms import Bool, Int, Term, Valuation

Value: TypeAlias = Any
Cases = Sequence[tuple[Bool, Value]]


class Special(Enum):
    """The floats that no fraction stands for. Each value is its spelling in a case."""

    NAN = "NaN"
    INFINITY = "Infinity"
    NEGATIVE_INFINITY = "-Infinity"
    NEGATIVE_ZERO = "-0"


class Unset(Enum):
    """What a variable, a member or a slot holds before it has a value."""

    UNSET = 0


UNSET = Unset.UNSET


@dataclass(frozen=True)
class Number:
    """The denominator is positive.

    One that is worked out from a length or a position has a value `beyond` the bounds too: what it would be
    if each list that is at the bound had `EXCESS` more items.
    """

    numerator: Int
    denominator: Int = 1
    is_float: bool = False
    beyond: "Number | None" = None


@dataclass(frozen=True)
class Text:
    """A string from the caller. Equal strings have equal codes, and the empty one has 0."""

    code: Int
    size: Int


@dataclass(frozen=True, eq=False)
class Reference:
    """A collection, dictionary or object. What it holds now is in the heap."""

    kind: Kind
    name: str = ""


@dataclass(frozen=True)
class Opaque:
    """A value that can only be handed on."""

    description: str
    detail: Hashable = None


@dataclass(frozen=True)
class Items:
    """What a collection holds: the first `size` of `items`."""

    size: Int
    items: tuple[Value, ...]

    @staticmethod
    def of(items: Iterable[Value]) -> "Items":
        listed = tuple(items)
        return Items(len(listed), listed)

    def present(self) -> list[tuple[Bool, Value]]:
        pairs = ((t.less(position, self.size), item) for position, item in enumerate(self.items))
        return [pair for pair in pairs if pair[0] is not False]

    def at(self, index: Int) -> Value:
        """Anything, if there is no such item."""
        low, high = t.bounds(index)
        positions = range(max(low, 0), min(high + 1, len(self.items)))
        return first_of([(t.equal(index, position), self.items[position]) for position in positions])

    def joined(self, other: "Items") -> "Items":
        items = [
            merged(t.less(position, self.size), self.at(position), other.at(t.minus(position, self.size)))
            for position in range(len(self.items) + len(other.items))
        ]
        return Items(t.plus(self.size, other.size), tuple(item for item in items if item is not None))

    def after(self, count: Int) -> "Items":
        items = (self.at(t.plus(count, position)) for position in range(len(self.items)))
        return Items(t.minus(self.size, count), tuple(item for item in items if item is not None))

    def replaced(self, index: Int, value: Value) -> "Items":
        return Items(
            self.size, tuple(merged(t.equal(index, n), value, item) for n, item in enumerate(self.items))
        )

    def reversed(self) -> "Items":
        items = (self.at(t.minus(self.size, position + 1)) for position in range(len(self.items)))
        return Items(self.size, tuple(item for item in items if item is not None))


@dataclass(frozen=True)
class Choice:
    """Values of different families. Exactly one of the conditions holds."""

    cases: Cases


def cases(value: Value) -> Cases:
    return value.cases if isinstance(value, Choice) else [(True, value)]


def chosen(at: Valuation, value: Value) -> Value:
    return next(one for when, one in cases(value) if at(when))


def first_of(options: Cases) -> Value:
    """The first value whose condition holds, or else the last. Without any: None, which is anything."""
    result = None
    for condition, value in reversed(options):
        result = merged(condition, value, result)
    return result


def merged(condition: Bool, then: Value, otherwise: Value) -> Value:
    if then is None or otherwise is None:
        return otherwise if then is None else then
    if then is otherwise or not isinstance(condition, Term):
        return otherwise if condition is False else then
    left, right = (
        {_family(value): (when, value) for when, value in cases(side)} for side in (then, otherwise)
    )
    found = []
    for family in left | right:
        (first, one), (second, other) = left.get(family, (False, None)), right.get(family, (False, None))
        if (when := t.choose_truth(condition, first, second)) is not False:
            found.append((when, _merged_alike(condition, one, other)))
    return Choice(found) if len(found) > 1 else found[0][1] if found else then


def _family(value: Value) -> object:
    if isinstance(value, Number):
        return Number, value.is_float
    if isinstance(value, Term | bool):
        return bool
    return type(value) if isinstance(value, Text | Items | dict) else value


def _merged_alike(condition: Term, then: Value, otherwise: Value) -> Value:
    def either(first: Int, second: Int) -> Int:
        return t.choose(condition, first, second)

    match then, otherwise:
        case None, _:
            return otherwise
        case Number(a, b), Number(c, d):
            if isinstance(b, int) and isinstance(d, int) and b != d:
                a, b, c, d = t.times(a, lcm(b, d) // b), lcm(b, d), t.times(c, lcm(b, d) // d), lcm(b, d)
            longer = (one.beyond or one for one in (then, otherwise))
            beyond = (then.beyond or otherwise.beyond) and _merged_alike(condition, *longer)
            return Number(either(a, c), either(b, d), then.is_float, beyond)
        case Text(), Text():
            return Text(either(then.code, otherwise.code), either(then.size, otherwise.size))
        case Items(), Items():
            positions = range(max(len(then.items), len(otherwise.items)))
            items = tuple(
                merged(condition, then.at(position), otherwise.at(position)) for position in positions
            )
            return Items(either(then.size, otherwise.size), items)
        case dict(), dict():
            return {
                key: merged(condition, then.get(key, UNSET), otherwise.get(key, UNSET))
                for key in then | otherwise
            }
        case Term() | bool(), Term() | bool():
            return t.choose_truth(condition, then, otherwise)
    return then
