"""Maxima and minima in which -0 is below +0. NumPy leaves the choice between the two to the processor."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from webnn_runtime.data_types import plain

from .arguments import Array
from .halves import HALF, are_many_halves, holds_nan, ordinals, with_negatives_reversed
from .memory import FEW, bits_of


def maximum(a: Array, b: Array) -> Array:
    return selected(np.maximum, _larger, a, b)


def minimum(a: Array, b: Array) -> Array:
    return selected(np.minimum, _smaller, a, b)


def clamped(x: Array, low: Array | None, high: Array | None) -> Array:
    """min(max(x, low), high), for bounds that are single numbers."""
    lowest, highest = limits_of(x.dtype)
    low, high = lowest if low is None else low, highest if high is None else high
    if x.dtype.kind == "f" and (not high or (not low and np.signbit(low))):
        return minimum(maximum(x, low.astype(x.dtype)), high.astype(x.dtype))
    result = np.asarray(x.clip(low, high))
    return result if low else _without_negative_zero(result)


def positive_part(x: Array) -> Array:
    """max(x, 0)"""
    return _without_negative_zero(np.asarray(_larger(x, _zero_of(x.dtype))))


def negative_part(x: Array) -> Array:
    """min(x, 0), with either zero."""
    return _smaller(x, _zero_of(x.dtype))


def _without_negative_zero(values: Array) -> Array:
    """Overwrites them: -0 + 0 is +0."""
    return np.add(values, _zero_of(values.dtype), out=values) if values.dtype.kind == "f" else values


def _larger(a: Array, b: Array) -> Array:
    """Against a single number, only `clip` has a vector loop."""
    return a.clip(b, limits_of(a.dtype)[1]) if b.size == 1 and a.size > FEW else np.maximum(a, b)


def _smaller(a: Array, b: Array) -> Array:
    return a.clip(limits_of(a.dtype)[0], b) if b.size == 1 and a.size > FEW else np.minimum(a, b)


@cache
def limits_of(dtype: np.dtype[Any]) -> tuple[Array, Array]:
    """The least and the greatest value of one of NumPy's own types."""
    lowest, highest = (-np.inf, np.inf) if dtype.kind == "f" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return np.array(lowest, dtype), np.array(highest, dtype)


@cache
def _zero_of(dtype: np.dtype[Any]) -> Array:
    return np.zeros((), dtype)


def selected(choice: np.ufunc, select: Callable[..., Array], *operands: Array) -> Array:
    """Calls `select`, which applies `choice` to floats or integers and gives a new array.

    Read as a signed integer, the bits of a float have its sign, and those of -0 are below those of +0.
    """
    if _are_ordered_halves(operands):
        return with_negatives_reversed(select(*map(with_negatives_reversed, operands))).view(HALF)
    result = np.asarray(select(*operands))
    if result.dtype.kind == "f" and _holds_zero(result, negative=choice is np.maximum):
        signs, bits = np.asarray(select(*map(bits_of, operands))), bits_of(result)
        signs ^= bits
        signs &= _sign_bit(bits)
        bits ^= signs
    return result


def comparable(*operands: Array) -> list[Array]:
    """Arrays whose elements compare as those of the operands do."""
    return list(map(ordinals if _are_ordered_halves(operands) else plain, operands))


def _are_ordered_halves(operands: tuple[Array, ...]) -> bool:
    if operands[0].dtype != HALF or not any(map(are_many_halves, operands)):
        return False
    return all(operand.size and not holds_nan(operand) for operand in operands)


def _holds_zero(floats: Array, *, negative: bool) -> bool:
    """-0 has the least bits as a signed integer, and +0 as an unsigned one."""
    if floats.size <= FEW and np.count_nonzero(floats) == floats.size:
        return False
    bits = bits_of(floats, "i" if negative else "u")
    return bool(np.minimum.reduce(bits, None) == (_sign_bit(bits) if negative else 0))


def _sign_bit(bits: Array) -> int:
    return -1 << 8 * bits.itemsize - 1
