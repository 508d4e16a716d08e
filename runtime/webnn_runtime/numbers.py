"""The mathematics of the steps: exact, and `Stuck` where it has no answer."""

import math
from collections.abc import Collection
from fractions import Fraction
from typing import Any

from webnn_runtime.describing import describe
from webnn_runtime.errors import Cause, Stuck

Number = int | Fraction | float

NAN = math.nan
INFINITY = math.inf
MAX_BITS = 4096

INTEGER_RANGES = {
    "byte": (-(2**7), 2**7 - 1),
    "octet": (0, 2**8 - 1),
    "short": (-(2**15), 2**15 - 1),
    "unsigned short": (0, 2**16 - 1),
    "long": (-(2**31), 2**31 - 1),
    "unsigned long": (0, 2**32 - 1),
    "long long": (-(2**63), 2**63 - 1),
    "unsigned long long": (0, 2**64 - 1),
}


def is_number(value: object) -> bool:
    return isinstance(value, int | float | Fraction) and not isinstance(value, bool)


def is_integer(value: Any) -> bool:
    return type(value) is int or (is_number(value) and value % 1 == 0)


def is_nan(value: object) -> bool:
    return isinstance(value, float) and math.isnan(value)


def is_negative(value: Any) -> bool:
    return bool(value < 0) or is_negative_zero(value)


def is_negative_zero(value: object) -> bool:
    return isinstance(value, float) and value == 0 and math.copysign(1, value) < 0


def bounded(value: Any) -> Any:
    """The result of arithmetic, which must not grow without end. A whole number is an `int`."""
    if (type(value) is int and value.bit_length() <= MAX_BITS) or isinstance(value, float):
        return value
    if max(value.numerator.bit_length(), value.denominator.bit_length()) > MAX_BITS:
        raise _too_long()
    return value.numerator if value.denominator == 1 else _Ratio(value)


def _too_long() -> Stuck:
    return Stuck(f"a number has grown past {MAX_BITS} bits", cause=Cause.ENDLESS)


class _Ratio(Fraction):
    """A fraction whose arithmetic is `bounded`."""


for _name in ("add", "radd", "sub", "rsub", "mul", "rmul", "mod", "rmod", "neg", "abs"):
    _plain = getattr(Fraction, f"__{_name}__")
    setattr(_Ratio, f"__{_name}__", lambda *numbers, plain=_plain: bounded(plain(*numbers)))


def exact(value: Number) -> Any:
    if not isinstance(value, float):
        return value
    if not math.isfinite(value):
        raise Stuck(f"there is no arithmetic on {describe(value)}", cause=Cause.ARITHMETIC)
    return bounded(Fraction(value))


def divide(dividend: Any, divisor: Any) -> Any:
    if not modulo(dividend, divisor):
        return dividend // divisor
    return bounded(Fraction(exact(dividend), exact(divisor)))


def modulo(dividend: Any, divisor: Any) -> Any:
    if divisor == 0:
        raise Stuck(f"{describe(dividend)} is divided by zero", cause=Cause.ARITHMETIC)
    return dividend % divisor


def power(base: Any, exponent: Any) -> Any:
    if abs(exponent) > MAX_BITS:
        raise _too_long()
    if not is_integer(exponent):
        try:
            return exact(math.pow(base, exponent))
        except (ValueError, OverflowError):
            raise Stuck(
                f"{describe(base)} has no power {describe(exponent)}", cause=Cause.ARITHMETIC
            ) from None
    result = bounded(exact(base) ** abs(int(exponent)))
    return divide(1, result) if exponent < 0 else result


def floor(value: Number) -> Any:
    return math.floor(exact(value))


def ceil(value: Number) -> Any:
    return math.ceil(exact(value))


def rounded(value: Number) -> Any:
    return round(exact(value))


def least(values: Collection[Any]) -> Any:
    return min(_not_empty(values))


def greatest(values: Collection[Any]) -> Any:
    return max(_not_empty(values))


def _not_empty(values: Collection[Any]) -> Collection[Any]:
    if not values:
        raise Stuck("an empty list has no least or greatest item", cause=Cause.NO_ITEM)
    return values


def product_of(values: Collection[Any]) -> Any:
    result = 1
    for value in values:
        result = bounded(result * exact(value))
    return result


def type_min(type_name: str) -> Any:
    return _range_of(type_name)[0]


def type_max(type_name: str) -> Any:
    return _range_of(type_name)[1]


def in_range_of(value: Any, type_name: str) -> bool:
    low, high = INTEGER_RANGES.get(type_name) or _range_of(type_name)
    return bool(low <= value <= high)


def _range_of(type_name: str) -> tuple[int, int]:
    """The range of an IDL integer type, or of a data type such as uint8."""
    if type_name in INTEGER_RANGES:
        return INTEGER_RANGES[type_name]
    sign, _, bits = type_name.partition("int")
    if sign not in ("", "u") or bits not in ("4", "8", "16", "32", "64"):
        raise Stuck(f"{describe(type_name)} is not an integer type", cause=Cause.ARITHMETIC)
    return (0, 2 ** int(bits) - 1) if sign else (-(2 ** (int(bits) - 1)), 2 ** (int(bits) - 1) - 1)
