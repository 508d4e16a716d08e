"""float16 by way of its bits. NumPy has no vector instructions for it, and takes each element in turn."""

import numpy as np

from .arguments import Array
from .memory import contiguous

HALF = np.dtype(np.float16)
INFINITY_BITS = 0x7C00
# NumPy's own conversion is faster up to this many elements, since it is one call.
FEW_HALVES = 8192
_OVERFLOW = 65520.0


def are_many_halves(values: Array) -> bool:
    return values.size > FEW_HALVES and values.dtype == HALF


def magnitude_bits(halves: Array) -> Array:
    return np.asarray(halves.view(np.int16) & 0x7FFF)


def holds_nan(halves: Array) -> bool:
    return _largest_magnitude_bits(halves) > INFINITY_BITS


def _largest_magnitude_bits(halves: Array) -> int:
    return max(int(halves.view(np.int16).max()), int(halves.view(np.uint16).max()) - 0x8000)


def ordinals(halves: Array) -> Array:
    """Integers that compare as the values do, if none is NaN."""
    result, signs = magnitude_bits(halves), halves.view(np.int16) >> 15
    result ^= signs
    result -= signs
    return result


def with_negatives_reversed(bits: Array) -> Array:
    """As int16, these bits are in the order of their values, with -0 below +0. It is its own inverse."""
    result = bits.view(np.int16) >> 15
    result &= 0x7FFF
    result ^= bits.view(np.int16)
    return result


def to_singles(halves: Array) -> Array:
    """Moves the fields to their places in float32, and corrects the exponent's bias."""
    halves = contiguous(halves)
    if _largest_magnitude_bits(halves) >= INFINITY_BITS:
        return halves.astype(np.float32)
    bits = halves.view(np.int16).astype(np.int32)
    bits <<= 13
    bits &= ~0x7000_0000
    singles = bits.view(np.float32)
    singles *= 2.0**112
    return singles


def round_into(halves: Array, floats: Array) -> None:
    """Rounds float32 or float64 values once, to nearest with ties to even.

    To each magnitude it adds a number so large that the sum's last bit is worth float16's last bit. The
    addition then rounds, and leaves the significand in the low bits. The exponent is put there beforehand.
    """
    magnitudes = np.abs(floats)
    if not magnitudes.max() < _OVERFLOW:
        halves[...] = floats
        return
    fraction_bits, bias = (23, 127) if floats.itemsize == 4 else (52, 1023)
    sum_bits = magnitudes.view(f"i{floats.itemsize}")
    integer = sum_bits.dtype.type
    addends = sum_bits >> fraction_bits
    addends.clip(integer(bias - 14), integer(bias + 15), out=addends)
    addends *= (1 << fraction_bits) + (1 << 10)
    addends += (fraction_bits - 10 << fraction_bits) - (bias - 14 << 10)
    magnitudes += addends.view(floats.dtype)
    bits = np.signbit(floats).view(np.uint8).astype(np.uint16)
    bits *= 0x8000
    bits |= sum_bits.astype(np.uint16)
    halves[...] = bits.view(HALF)
