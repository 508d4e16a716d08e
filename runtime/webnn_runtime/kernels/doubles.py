"""Extra bits and range where float64 lacks them. `long double` would give those on some platforms only."""

from collections.abc import Callable

import numpy as np

from .arguments import Array

Product = Callable[..., Array]  # called like `np.matmul`
# The squares of numbers within so many binades of 1 can be added without leaving float64's range.
_SAFE_EXPONENT = 400


def sum_and_error(larger: Array, smaller: Array) -> tuple[Array, Array]:
    """The rounded sum, and exactly what the rounding dropped."""
    total = larger + smaller
    return total, (larger - total) + smaller


def to_odd(rounded: Array, error: Array) -> Array:
    """A float64 that rounds to any narrower type as `rounded + error` does. A set last bit marks an error."""
    is_moved = (np.abs(error) > 0) & (rounded.view(np.int64) & 1 == 0)
    return np.where(is_moved, np.nextafter(rounded, np.copysign(np.inf, error)), rounded)


def leading_bits(values: Array, count: int, axis: int | tuple[()] = ()) -> Array:
    """The part of each value that lies within `count` bits of the largest along `axis`, or of itself."""
    unit = _largest_exponents(values, axis) - count
    return np.asarray(np.ldexp(np.trunc(np.ldexp(values, -unit)), unit))


def matrix_product_for(operand: Array) -> Product:
    """A product of float64 matrices that has more bits than the type of `operand`."""
    return _refined_product if operand.dtype == np.float64 else np.matmul


def _refined_product(a: Array, b: Array, out: Array | None = None) -> Array:
    """The product of the leading bits is exact in any order of addition. Only the small rest is rounded."""
    count = (53 - a.shape[-1].bit_length()) // 2
    a_high, b_high = leading_bits(a, count, -1), leading_bits(b, count, -2)
    refined: Array = np.add(a_high @ b_high, a_high @ (b - b_high) + (a - a_high) @ b, out=out)
    if not np.isfinite(refined).all():
        np.copyto(refined, a @ b, where=~np.isfinite(refined))
    return refined


def excess_exponents(values: Array, axis: int | tuple[int, ...]) -> Array:
    """The powers of two by which to divide the values along `axis`, so that their squares stay in range."""
    exponents = _largest_exponents(values, axis)
    return np.asarray(exponents - exponents.clip(-_SAFE_EXPONENT, _SAFE_EXPONENT))


def _largest_exponents(values: Array, axis: int | tuple[int, ...]) -> Array:
    largest = np.max(np.abs(values), axis, keepdims=True, initial=0, where=np.isfinite(values))
    return np.asarray(np.frexp(largest)[1])
