"""Where along an axis the least or the greatest value first is."""

import math

import numpy as np

from webnn_runtime.data_types import data_type_named

from .arguments import (
    Array,
    Meaningless,
    require_axis,
    require_elements,
)
from .extremes import comparable
from .lines import FEW_LINES, SHORT_ROW, map_lines, with_long_rows
from .memory import FEW, Block
from .precision import as_type, kernel


def _position(
    choice: np.ufunc, input: Array, axis: int, keep_dimensions: bool, output_data_type: str
) -> Array:
    target = data_type_named(output_data_type)
    require_axis(axis, input.ndim)
    require_elements(input, [axis], "position")
    size = input.shape[axis]
    if target.is_float or target.highest < size - 1:
        raise Meaningless(f"{target.name} cannot index an axis of size {size}")
    find = np.ndarray.argmax if choice is np.maximum else np.ndarray.argmin
    (values,) = comparable(input)
    if input.size <= FEW or (size >= SHORT_ROW and math.prod(input.shape[axis + 1 :]) < FEW_LINES):
        return as_type(np.asarray(find(values, axis, keepdims=keep_dimensions)), target.dtype)
    countdown = np.arange(size, 0, -1, dtype=np.min_scalar_type(size))[:, None]

    def first_positions(cube: Array, _: Block) -> Array:
        """NumPy is slow on lines that are short or lie side by side, and finding a known value is not."""
        cube = with_long_rows(cube)
        extremes = choice.reduce(cube, 1, keepdims=True)
        if np.isnan(extremes).any():
            return np.asarray(find(cube, 1, keepdims=True))
        return np.asarray(size - ((cube == extremes).view(np.uint8) * countdown).max(1, keepdims=True))

    output = map_lines(first_positions, values, (axis,), target.dtype)
    return output if keep_dimensions else output.squeeze(axis)


@kernel
def arg_min(input: Array, axis: int, *, keep_dimensions: bool, output_data_type: str) -> Array:
    return _position(np.minimum, input, axis, keep_dimensions, output_data_type)


@kernel
def arg_max(input: Array, axis: int, *, keep_dimensions: bool, output_data_type: str) -> Array:
    return _position(np.maximum, input, axis, keep_dimensions, output_data_type)
