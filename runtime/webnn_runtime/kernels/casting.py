"""Conversions between data types."""

import numpy as np

from webnn_runtime.data_types import DataType, data_type_named

from .arguments import Array, is_float
from .precision import as_type, computable, kernel, map_blocks, widen


@kernel
def cast(input: Array, data_type: str) -> Array:
    target = data_type_named(data_type)
    if is_float(input) and not target.is_float:
        return map_blocks(lambda x: _in_range(computable(x), target), target, input)
    return as_type(input, target.dtype)


def _in_range(x: Array, target: DataType) -> Array:
    """Numbers that truncate to the nearest integers of the target type; NaN becomes 0."""
    if not x.size or (target.lowest - 1 < float(x.min()) and float(x.max()) < target.highest + 1):
        return x
    wide = widen(x)
    np.copyto(wide, 0, where=np.isnan(wide))
    if target.bits < 64:
        return wide.clip(target.lowest, target.highest, out=wide)
    # float64 holds highest + 1, a power of two, but not the highest value.
    too_high = wide >= float(target.highest + 1)
    fitting = np.where(too_high, 0.0, np.maximum(wide, float(target.lowest)))
    return np.where(too_high, target.dtype.type(target.highest), fitting.astype(target.dtype))
