"""Maxima and minima in which -0 is below +0. NumPy leaves the choice between the two to the processor."""

from collections.abc import Callable

import numpy as np

from .arguments import Array


def maximum(a: Array, b: Array) -> Array:
    return with_ordered_zeros(np.maximum, np.maximum, a, b)


def minimum(a: Array, b: Array) -> Array:
    return with_ordered_zeros(np.minimum, np.minimum, a, b)


def with_ordered_zeros(choice: np.ufunc, select: Callable[..., Array], *operands: Array) -> Array:
    """Calls `select`, which applies `choice` to floats or integers and gives a new array.

    Read as a signed integer, the bits of a float have its sign, and those of -0 are below those of +0.
    """
    result = np.asarray(select(*operands))
    if result.dtype.kind != "f" or not holds_zero(result, negative=choice is np.maximum):
        return result
    signs = select(*map(bits_of, operands))
    bits = bits_of(result)
    bits ^= (bits ^ signs) & _sign_bit(bits)
    return result


def holds_zero(floats: Array, *, negative: bool) -> bool:
    """-0 has the least bits as a signed integer, and +0 as an unsigned one."""
    bits = bits_of(floats, "i" if negative else "u")
    return bool(bits.size and np.minimum.reduce(bits, None) == (_sign_bit(bits) if negative else 0))


def bits_of(values: Array, kind: str = "i") -> Array:
    return values.view(f"{kind}{values.itemsize}")


def _sign_bit(bits: Array) -> int:
    return -1 << 8 * bits.itemsize - 1
