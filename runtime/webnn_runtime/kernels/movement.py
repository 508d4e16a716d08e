"""Operators that rearrange elements without reading them, so every bit survives."""

import builtins
import math
from collections.abc import Sequence
from itertools import accumulate
from typing import Literal

import numpy as np

from .arguments import (
    Array,
    Meaningless,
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
from .casting import cast_number
from .precision import kernel

_PADDING_MODES: dict[str, Literal["constant", "edge", "reflect"]] = {
    "constant": "constant",
    "edge": "edge",
    "reflection": "reflect",
}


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
    numpy_mode = choose("mode", mode, _PADDING_MODES)
    before = integers("beginning_padding", beginning_padding, input.ndim, least=0)
    after = integers("ending_padding", ending_padding, input.ndim, least=0)
    widths = list(zip(before, after, strict=True))
    for size, width in zip(input.shape, widths, strict=True):
        if numpy_mode == "reflect" and max(width) >= size:
            raise Meaningless(
                f"an axis of size {size} has only {size - 1} elements to mirror, not {max(width)}"
            )
    shape = result_shape([size + sum(width) for size, width in zip(input.shape, widths, strict=True)])
    if shape == input.shape:
        return input
    if numpy_mode != "constant":
        return np.pad(input, widths, numpy_mode)
    output = np.full(shape, cast_number(value, input.dtype))
    output[tuple(np.s_[start : start + size] for start, size in zip(before, input.shape, strict=True))] = (
        input
    )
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
        integers("sizes", sizes, input.ndim, least=1),
        optional_integers("strides", strides, input.ndim, least=1),
        strict=True,
    ):
        if start + size > limit:
            raise Meaningless(f"{size} elements from {start} run past an axis of size {limit}")
        ranges.append(builtins.slice(start, start + size, min(stride, size)))
    return input[tuple(ranges)]


@kernel
def split(input: Array, splits: int | Sequence[int], *, axis: int) -> list[Array]:
    require_axis(axis, input.ndim)
    size = input.shape[axis]
    if isinstance(splits, int):
        if splits < 1 or size % splits:
            raise Meaningless(f"an axis of size {size} does not divide into {splits} equal parts")
        return np.split(input, splits, axis)
    if sum(splits) != size or min(splits) < 1:
        raise Meaningless(f"an axis of size {size} does not divide into parts of sizes {list(splits)}")
    return np.split(input, list(accumulate(splits[:-1])), axis)


@kernel
def tile(input: Array, repetitions: Sequence[int]) -> Array:
    counts = integers("repetitions", repetitions, input.ndim, least=1)
    result_shape([size * count for size, count in zip(input.shape, counts, strict=True)])
    return np.tile(input, counts)


@kernel
def transpose(input: Array, *, permutation: Sequence[int] | None = None) -> Array:
    order = distinct_axes(permutation, input.ndim, default=range(input.ndim)[::-1])
    require_length("permutation", order, input.ndim)
    return input.transpose(order)


@kernel
def triangular(input: Array, *, upper: bool, diagonal: int) -> Array:
    require_min_rank("input", input, 2)
    rows, columns = input.shape[-2:]
    above_main = np.arange(columns) - np.arange(rows)[:, None]
    return np.where(above_main >= diagonal if upper else above_main <= diagonal, input, input.dtype.type(0))
