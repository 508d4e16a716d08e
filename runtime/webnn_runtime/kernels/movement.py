"""Operators that rearrange elements without reading them, so every bit survives."""

import builtins
import math
from collections.abc import Callable, Sequence
from itertools import accumulate

import numpy as np

from webnn_runtime.data_types import type_of

from .arguments import (
    Array,
    Meaningless,
    TooLarge,
    choose,
    distinct_axes,
    integers,
    optional_integers,
    require_axis,
    require_length,
    require_min_rank,
    require_same_type,
    require_stretches_to,
    result_shape,
)
from .memory import bits_of
from .precision import kernel

# From the width of the padding to the part of a padded line that it repeats.
_PADDING_MODES: dict[str, Callable[[int], builtins.slice] | None] = {
    "constant": None,
    "edge": lambda width: np.s_[width : width + 1],
    "reflection": lambda width: np.s_[2 * width : width : -1],
}
_MOST_EMPTY_PARTS = 2**16


@kernel
def concat(inputs: Sequence[Array], axis: int) -> Array:
    if not inputs:
        raise Meaningless("there is nothing to concatenate")
    first = inputs[0]
    require_axis(axis, first.ndim)
    before, after = first.shape[:axis], first.shape[axis + 1 :]
    for other in inputs:
        require_same_type(first=first, another=other)
        if (other.ndim, other.shape[:axis], other.shape[axis + 1 :]) != (first.ndim, before, after):
            raise Meaningless(f"shapes {list(first.shape)} and {list(other.shape)} differ off axis {axis}")
    result_shape((*before, sum(other.shape[axis] for other in inputs), *after))
    return np.concatenate(inputs, axis)


@kernel
def expand(input: Array, new_shape: Sequence[int]) -> Array:
    require_stretches_to("input", input, tuple(new_shape))
    return np.broadcast_to(input, result_shape(new_shape))


@kernel
def pad(
    input: Array,
    beginning_padding: Sequence[int],
    ending_padding: Sequence[int],
    *,
    mode: str,
    value: int | float,
) -> Array:
    border = choose("mode", mode, _PADDING_MODES)
    before = integers("beginning_padding", beginning_padding, input.ndim, least=0)
    after = integers("ending_padding", ending_padding, input.ndim, least=0)
    widths = list(zip(before, after, strict=True))
    for size, width in zip(input.shape, widths, strict=True):
        if border and max(width) and not size:
            raise Meaningless("an empty axis has no element to pad with")
        if mode == "reflection" and max(width) >= size > 0:
            raise Meaningless(
                f"an axis of size {size} has only {size - 1} elements to mirror, not {max(width)}"
            )
    shape = result_shape([size + sum(width) for size, width in zip(input.shape, widths, strict=True)])
    if shape == input.shape:
        return input
    output = np.empty(shape, input.dtype)
    inside = tuple(np.s_[start : start + size] for start, size in zip(before, input.shape, strict=True))
    output[inside] = input
    filler = type_of(input).nearest(value)
    for axis in reversed(range(input.ndim if output.size else 0)):
        lines = output[inside[:axis]].swapaxes(0, axis)
        # The ending is the beginning of the lines reversed.
        for side, count in (lines, before[axis]), (lines[::-1], after[axis]):
            if count:
                side[:count] = filler if border is None else side[border(count)]
    return output


@kernel
def reshape(input: Array, new_shape: Sequence[int]) -> Array:
    if math.prod(new_shape) != input.size:
        raise Meaningless(f"{input.size} elements do not fill shape {list(new_shape)}")
    return input.reshape(result_shape(new_shape))


@kernel
def reverse(input: Array, *, axes: Sequence[int] | None = None) -> Array:
    return np.flip(input, distinct_axes(axes, input.ndim, default=range(input.ndim)))


@kernel
def slice(
    input: Array, starts: Sequence[int], sizes: Sequence[int], *, strides: Sequence[int] | None = None
) -> Array:
    """A size is the length of the range that is stepped through, not of the result."""
    ranges = []
    for limit, start, size, stride in zip(
        input.shape,
        integers("starts", starts, input.ndim, least=0),
        integers("sizes", sizes, input.ndim, least=0),
        optional_integers("strides", strides, input.ndim, least=1),
        strict=True,
    ):
        if start + size > limit:
            raise Meaningless(f"{size} elements from {start} run past an axis of size {limit}")
        ranges.append(builtins.slice(start, start + size, min(stride, size + 1)))
    return input[tuple(ranges)]


@kernel
def split(input: Array, splits: int | Sequence[int], *, axis: int) -> list[Array]:
    require_axis(axis, input.ndim)
    size = input.shape[axis]
    if isinstance(splits, int):
        if splits < 1 or size % splits:
            raise Meaningless(f"an axis of size {size} does not divide into {splits} equal parts")
        if splits > max(size, _MOST_EMPTY_PARTS):
            raise TooLarge(f"there would be more than {_MOST_EMPTY_PARTS} empty parts")
        return np.split(input, splits, axis)
    if sum(splits) != size or min(splits, default=-1) < 0:
        raise Meaningless(f"an axis of size {size} does not divide into parts of sizes {list(splits)}")
    return np.split(input, list(accumulate(splits[:-1])), axis)


@kernel
def tile(input: Array, repetitions: Sequence[int]) -> Array:
    counts = integers("repetitions", repetitions, input.ndim, least=0)
    shape = result_shape([size * count for size, count in zip(input.shape, counts, strict=True)])
    return np.empty(shape, input.dtype) if 0 in shape else np.tile(input, counts)


@kernel
def transpose(input: Array, *, permutation: Sequence[int] | None = None) -> Array:
    order = distinct_axes(permutation, input.ndim, default=range(input.ndim)[::-1])
    require_length("permutation", order, input.ndim)
    return input.transpose(order)


@kernel
def triangular(input: Array, *, upper: bool, diagonal: int) -> Array:
    require_min_rank("input", input, 2)
    rows, columns = input.shape[-2:]
    if not input.size:
        return input
    # A mask of bits for each diagonal, from the lowest. A row sees one more of those below than the last.
    bits = bits_of(input)
    masks, edge = np.zeros(rows + columns - 1, bits.dtype), rows - 1 + diagonal
    masks[np.s_[max(0, edge) :] if upper else np.s_[: max(0, edge + 1)]] = -1
    step = masks.itemsize
    by_row = np.ndarray((rows, columns), masks.dtype, masks, (rows - 1) * step, (-step, step))
    return np.asarray(bits & by_row).view(input.dtype)
