"""Numbers for the places whose value the steps cast to a data type."""

from typing import Any

import numpy as np

from webnn_runtime.kernels.casting import DATA_TYPES
from webnn_spec.engine.values import Tagged
from webnn_spec.search.values import INFINITY, NAN, NEGATIVE_INFINITY, NEGATIVE_ZERO

_MOST_EXACT = 2**53


def numbers_to_cast(data_type: str) -> tuple[Any, ...]:
    """At and beyond the limits of the type, and those that it must round."""
    dtype = DATA_TYPES[data_type]
    if dtype.kind == "f":
        largest = float(np.finfo(dtype).max)
        return largest, -largest, 2 * largest, -2 * largest, -1e-60, -1, 1.1, NAN
    # A tie goes to the even number, so one of these two goes up.
    rounded = (2.5, 3.5, 1, -1, NEGATIVE_ZERO, NAN) if data_type == "int32" else ()
    return INFINITY, NEGATIVE_INFINITY, *rounded, *[_integer(_MOST_EXACT + 1)] * (dtype.itemsize == 8)


def alike_when_cast(data_type: str) -> list[tuple[Any, Any]]:
    """Pairs that differ, and that a cast makes equal: one at each end of the type."""
    dtype = DATA_TYPES.get(data_type)
    if dtype is None:
        return []
    if dtype.kind == "f":
        overflow = 2.0 ** np.finfo(dtype).maxexp
        return [(overflow, 1.5 * overflow), (-overflow, -1.5 * overflow)]
    low, high = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    return [(_integer(high), _integer(high + 1)), (_integer(low), _integer(low - 1))]


def _integer(number: int) -> Any:
    return number if abs(number) <= _MOST_EXACT else Tagged("bigint", str(number))
