"""Element-wise arithmetic on two operands. Integers wrap around.

IEEE 754 rounds + - × ÷ correctly in the operands' own type. So does float32 for a type with less than half
of its bits, though it then rounds twice. Only `pow` needs the wide type.
"""

from collections.abc import Callable

import numpy as np

from webnn_runtime.data_types import plain, type_of

from .arguments import Array, broadcast_shape, is_float, require_same_type
from .extremes import maximum, minimum
from .halves import HALF
from .memory import suit_rows
from .precision import kernel, map_blocks, map_exactly, summable, widen


def require_pair(a: Array, b: Array) -> None:
    require_same_type(a=a, b=b)
    if a.shape != b.shape:
        suit_rows(broadcast_shape(a.shape, b.shape))


def _combine(operation: Callable[[Array, Array], Array], a: Array, b: Array) -> Array:
    require_pair(a, b)
    return map_exactly(operation, a, b)


@kernel
def add(a: Array, b: Array) -> Array:
    return _combine(np.add, a, b)


@kernel
def sub(a: Array, b: Array) -> Array:
    return _combine(np.subtract, a, b)


@kernel
def mul(a: Array, b: Array) -> Array:
    return _combine(np.multiply, a, b)


@kernel
def div(a: Array, b: Array) -> Array:
    """Integer quotients are truncated, and are 0 where the divisor is."""
    if is_float(a):
        return _combine(np.divide, a, b)
    require_pair(a, b)
    return map_blocks(_long_quotient if a.itemsize == 8 else _short_quotient, type_of(a), a, b, is_wide=True)


def _short_quotient(a: Array, b: Array) -> Array:
    """Up to 32 bits, float64 never rounds a quotient across a whole number."""
    divisors = widen(b)
    if np.count_nonzero(b) < b.size:
        divisors[divisors == 0] = np.inf
    return np.asarray(widen(a) / divisors, np.int64)


def _long_quotient(a: Array, b: Array) -> Array:
    floored = np.floor_divide(a, b)
    below_quotient = ((a < 0) != (b < 0)) & (b != 0) & (floored * b != a)
    return np.asarray(floored + below_quotient)


def _choose(choice: Callable[[Array, Array], Array], a: Array, b: Array) -> Array:
    """Applies `maximum` or `minimum`, which have their own way with float16."""
    require_pair(a, b)
    return choice(a, b) if a.dtype == HALF else map_exactly(choice, a, b)


@kernel
def max(a: Array, b: Array) -> Array:
    return _choose(maximum, a, b)


@kernel
def min(a: Array, b: Array) -> Array:
    return _choose(minimum, a, b)


@kernel
def pow(a: Array, b: Array) -> Array:
    """A negative integer power is truncated, like the quotient that it is."""
    require_pair(a, b)
    if b.size == 1 and b.ndim <= a.ndim and b.item() in (2, 3):
        return map_exactly(np.square, a) if b.item() == 2 else map_blocks(_cube, type_of(a), a, is_wide=True)
    return map_blocks(_real_power if is_float(a) else _whole_power, type_of(a), a, b, is_wide=True)


def _cube(a: Array) -> Array:
    base = summable(a)
    return np.asarray(base * base * base)


def _real_power(a: Array, b: Array) -> Array:
    """NumPy is slow on negative bases, and takes a lone exponent of 0.5 as a root, which differs at -0."""
    base, exponent = widen(a), widen(b)
    is_negative = np.signbit(base)
    if not np.count_nonzero(is_negative):
        return np.asarray(np.power(base, exponent))
    is_whole, half = np.rint(exponent) == exponent, exponent / 2
    is_odd = is_whole & (np.rint(half) != half)
    power = np.asarray(np.power(np.abs(base), exponent) * (1.0 - 2.0 * (is_negative & is_odd)))
    np.copyto(power, np.nan, where=~is_whole & (base < 0) & (base > -np.inf))
    return power


def _whole_power(a: Array, b: Array) -> Array:
    a, b = plain(a), plain(b)
    if not np.count_nonzero(b < 0):
        return np.asarray(np.power(a, b))
    power = np.power(a, np.where(b < 0, b & 1, b))
    return np.where((b < 0) & (np.abs(a) != 1), a.dtype.type(0), power)
