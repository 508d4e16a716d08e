"""Conversions between data types, of tensors and of single numbers."""

import math

import numpy as np

from .arguments import Array, DataType, choose, is_float
from .precision import kernel, widen

DATA_TYPES: dict[str, DataType] = {
    name: np.dtype(name)
    for name in ("float32", "float16", "int32", "uint32", "int64", "uint64", "int8", "uint8")
}


@kernel
def cast(input: Array, data_type: str) -> Array:
    target = choose("data type", data_type, DATA_TYPES)
    if is_float(input) and target.kind != "f":
        return saturate(np.trunc(widen(input)), target)
    return input.astype(target, copy=False)


def saturate(whole: Array, target: DataType) -> Array:
    """Whole float64 numbers as the nearest integers of the target type; NaN becomes 0."""
    limits = np.iinfo(target)
    # float64 holds max + 1, a power of two, but not the max of a 64-bit type.
    too_high = whole >= float(limits.max + 1)
    fitting = np.where(too_high | np.isnan(whole), 0.0, np.maximum(whole, float(limits.min)))
    return np.where(too_high, target.type(limits.max), fitting.astype(target))


@np.errstate(over="ignore")
def cast_number(number: int | float, target: DataType) -> Array:
    """The value of the target type nearest to an MLNumber, ties to even, as a 0-d array."""
    if target.kind == "f":
        return np.array(_sticky_float(number) if isinstance(number, int) else number).astype(target)
    if isinstance(number, float) and math.isnan(number):
        return np.zeros((), target)
    limits = np.iinfo(target)
    return np.array(round(min(max(number, limits.min), limits.max)), target)


def _sticky_float(number: int) -> float:
    """A float64 that rounds to any narrower type as `number` does, which float(number) may not."""
    magnitude = min(abs(number), 2**128)
    excess = max(0, magnitude.bit_length() - 53)
    kept, dropped = divmod(magnitude, 1 << excess)
    # A set last bit records that the number lay beyond a tie.
    value = math.ldexp(kept | (dropped != 0), excess)
    return -value if number < 0 else value
