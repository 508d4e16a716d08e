"""Exact arithmetic on fractions of terms, and the order of numbers, floats included."""

import math
from fractions import Fraction

from webnn_spec.prover import terms as t
from webnn_spec.prover.terms import Bool, Int
from webnn_spec.prover.values import Number, Special, Value, merged

Numeric = Number | Special

_RANKS = {Special.NEGATIVE_INFINITY: -1, Special.INFINITY: 1}


def number(value: int | float | Fraction) -> Numeric:
    if isinstance(value, float) and not math.isfinite(value):
        return (
            Special.NAN if math.isnan(value) else Special.INFINITY if value > 0 else Special.NEGATIVE_INFINITY
        )
    if isinstance(value, float) and value == 0 and math.copysign(1, value) < 0:
        return Special.NEGATIVE_ZERO
    return Number(*value.as_integer_ratio(), is_float=isinstance(value, float))


def finite(value: Numeric) -> Number | None:
    return value if isinstance(value, Number) else Number(0) if value is Special.NEGATIVE_ZERO else None


def constant(value: Number) -> Fraction | None:
    numerator, denominator = value.numerator, value.denominator
    return (
        Fraction(numerator, denominator)
        if isinstance(numerator, int) and isinstance(denominator, int)
        else None
    )


def _aligned(a: Number, b: Number) -> tuple[Int, Int, Int]:
    """Both numerators, over one denominator."""
    first, second = a.denominator, b.denominator
    if first == second:
        return a.numerator, b.numerator, first
    if isinstance(first, int) and isinstance(second, int):
        common = math.lcm(first, second)
        return t.times(a.numerator, common // first), t.times(b.numerator, common // second), common
    return t.times(a.numerator, second), t.times(b.numerator, first), t.times(first, second)


def _fraction(numerator: Int, denominator: Int) -> Number:
    if isinstance(numerator, int) and isinstance(denominator, int) and denominator:
        numerator, denominator = Fraction(numerator, denominator).as_integer_ratio()
    return Number(numerator, denominator)


def add(a: Number, b: Number, sign: int = 1) -> Number:
    left, right, denominator = _aligned(a, b)
    return _fraction(t.weighted([(left, 1), (right, sign)]), denominator)


def multiply(a: Number, b: Number) -> Number:
    return _fraction(t.times(a.numerator, b.numerator), t.times(a.denominator, b.denominator))


def divide(a: Number, b: Number) -> Number:
    """Anything, if `b` is 0."""
    sign = t.choose(t.less(b.numerator, 0), -1, 1)
    left, right, _ = _aligned(a, b)
    return _fraction(t.times(sign, left), t.times(sign, right) if right != 0 else 1)


def modulo(a: Number, b: Number) -> Number:
    sign = t.choose(t.less(b.numerator, 0), -1, 1)
    left, right, denominator = _aligned(a, b)
    return _fraction(t.times(sign, t.remainder(t.times(sign, left), t.times(sign, right))), denominator)


def negated(value: Numeric) -> Value:
    if isinstance(value, Special):
        return number(-float(value.value.replace("Infinity", "inf")))
    result = Number(t.minus(0, value.numerator), value.denominator, value.is_float)
    return merged(t.equal(value.numerator, 0), Special.NEGATIVE_ZERO, result) if value.is_float else result


def is_whole(value: Number) -> Bool:
    return t.equal(t.remainder(value.numerator, value.denominator), 0)


def floor(value: Number) -> Int:
    return t.quotient(value.numerator, value.denominator)


def ceil(value: Number) -> Int:
    return t.plus(floor(value), t.choose(is_whole(value), 0, 1))


def rounded(value: Number) -> Int:
    """Ties go to even."""
    twice = t.times(2, t.remainder(value.numerator, value.denominator))
    is_odd = t.remainder(floor(value), 2) if value.denominator != 1 else 0
    return t.plus(floor(value), t.choose(t.less(value.denominator, t.plus(twice, is_odd)), 1, 0))


def is_less(a: Numeric, b: Numeric) -> Bool:
    if (first := finite(a)) and (second := finite(b)):
        return t.less(*_aligned(first, second)[:2])
    return Special.NAN not in (a, b) and _rank(a) < _rank(b)


def is_at_most(a: Numeric, b: Numeric) -> Bool:
    return Special.NAN not in (a, b) and t.negation(is_less(b, a))


def is_equal(a: Numeric, b: Numeric) -> Bool:
    if (first := finite(a)) and (second := finite(b)):
        return t.equal(*_aligned(first, second)[:2])
    return a is b and a is not Special.NAN


def is_same(a: Number, b: Number) -> Bool:
    """Within the bounds and beyond them."""
    return a.is_float == b.is_float and t.both(is_equal(a, b), is_equal(a.beyond or a, b.beyond or b))


def _rank(value: Numeric) -> int:
    return _RANKS.get(value, 0) if isinstance(value, Special) else 0
