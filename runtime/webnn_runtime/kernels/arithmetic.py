"""Element-wise arithmetic on two operands. Integers wrap around.

IEEE 754 rounds + - × ÷ correctly in the operands' own type. So does float32 for a type with less than half
of its bits, though it then rounds twice. Only `pow` needs the wide type.
"""

from collections.abc import Callable

import numpy as np

from webnn_runtime.data_types import plain, type_of

from .arguments import Array, broadcast_shape, is_float, require_same_type
from .extremes import maximum, minimum
from .precision import kernel, map_blocks, map_exactly, widen


def require_pair(a: Array, b: Array) -> None:
    require_same_type(a=a, b=b)
    if a.shape != b.shape:
        broadcast_shape(a.shape, b.shape)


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
    return _combine(np.divide if is_float(a) else _truncated_quotient, a, b)


def _truncated_quotient(a: Array, b: Array) -> Array:
    floored = np.floor_divide(a, b)
    below_quotient = ((a < 0) != (b < 0)) & (b != 0) & (floored * b != a)
    return np.asarray(floored + below_quotient)


@kernel
def max(a: Array, b: Array) -> Array:
    return _combine(maximum, a, b)


@kernel
def min(a: Array, b: Array) -> Array:
    return _combine(minimum, a, b)


@kernel
def pow(a: Array, b: Array) -> Array:
    """A negative integer power is truncated, like the quotient that it is."""
    require_pair(a, b)
    return map_blocks(_real_power if is_float(a) else _whole_power, type_of(a), a, b)


def _real_power(a: Array, b: Array) -> Array:
    base, exponent = widen(a), widen(b)
    # NumPy takes a lone exponent of 0.5 as a square root, which differs at -0 and -Infinity.
    np.abs(base, out=base, where=(exponent == 0.5) & ((base == 0) | np.isinf(base)))
    return np.asarray(np.power(base, exponent))


def _whole_power(a: Array, b: Array) -> Array:
    a, b = plain(a), plain(b)
    power = np.power(a, np.where(b < 0, b & 1, b))
    return np.where((b < 0) & (np.abs(a) != 1), a.dtype.type(0), power)
