"""Conversions between data types."""

import numpy as np

from webnn_runtime.data_types import DataType, data_type_named

from .arguments import Array, is_float
from .precision import kernel, map_blocks, widen


@kernel
def cast(input: Array, data_type: str) -> Array:
    target = data_type_named(data_type)
    if is_float(input) and not target.is_float:
        return map_blocks(lambda x: _saturated(np.trunc(widen(x)), target), target, input)
    return input if input.dtype == target.dtype else map_blocks(np.asarray, target, input)


def _saturated(whole: Array, target: DataType) -> Array:
    """Whole floats as the nearest integers of the target type; NaN becomes 0."""
    # float64 holds highest + 1, a power of two, but not the highest value of a 64-bit type.
    too_high = whole >= float(target.highest + 1)
    fitting = np.where(too_high | np.isnan(whole), 0.0, np.maximum(whole, float(target.lowest)))
    return np.where(too_high, target.plain_dtype.type(target.highest), fitting.astype(target.plain_dtype))
