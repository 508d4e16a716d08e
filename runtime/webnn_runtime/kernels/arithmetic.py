"""Element-wise arithmetic on two operands. Integers wrap around.

IEEE 754 rounds + - × ÷ correctly in the operands' own type, so only `pow` needs float64.
"""

import numpy as np

from .arguments import Array, broadcast_shape, is_float, require_same_type
from .precision import kernel, narrow, widen


def require_pair(a: Array, b: Array) -> None:
    require_same_type(a=a, b=b)
    if a.shape != b.shape:
        broadcast_shape(a.shape, b.shape)


def combine(operation: np.ufunc, a: Array, b: Array) -> Array:
    require_pair(a, b)
    return np.asarray(operation(a, b))


@kernel
def add(a: Array, b: Array) -> Array:
    return combine(np.add, a, b)


@kernel
def sub(a: Array, b: Array) -> Array:
    return combine(np.subtract, a, b)


@kernel
def mul(a: Array, b: Array) -> Array:
    return combine(np.multiply, a, b)


@kernel
def div(a: Array, b: Array) -> Array:
    """Integer quotients are truncated, and are 0 where the divisor is."""
    if is_float(a):
        return combine(np.divide, a, b)
    floored = combine(np.floor_divide, a, b)
    below_quotient = ((a < 0) != (b < 0)) & (b != 0) & (floored * b != a)
    return np.asarray(floored + below_quotient)


@kernel
def max(a: Array, b: Array) -> Array:
    return combine(np.maximum, a, b)


@kernel
def min(a: Array, b: Array) -> Array:
    return combine(np.minimum, a, b)


@kernel
def pow(a: Array, b: Array) -> Array:
    """A negative integer power is truncated, like the quotient that it is."""
    require_pair(a, b)
    if is_float(a):
        # NumPy takes a lone exponent of 0.5 as a square root, which differs at -0 and -Infinity.
        base = np.where((b == 0.5) & ((a == 0) | np.isinf(a)), np.abs(a), a) if (b == 0.5).any() else a
        return narrow(np.power(widen(base), widen(b)), a)
    power = np.power(a, np.where(b < 0, b & 1, b))
    return np.where((b < 0) & (np.abs(a) != 1), a.dtype.type(0), power)
