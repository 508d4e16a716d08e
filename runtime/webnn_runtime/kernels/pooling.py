"""Pooling. Padding contributes nothing, and a window that covers only padding gives 0."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from webnn_runtime.data_types import plain, type_of

from .arguments import (
    Array,
    Meaningless,
    Shape,
    choose,
    integers,
    is_float,
    require_float,
    require_rank,
    result_shape,
)
from .extremes import with_ordered_zeros
from .memory import blocks
from .precision import ROW_BLOCK, kernel, store, widen
from .windows import INPUT_LAYOUTS, Window, windows_2d

_ALLOWS_PARTIAL_WINDOW = {"floor": False, "ceil": True}


@dataclass(frozen=True)
class _Pool:
    """The windows along the rows and columns of a tensor, and the number of places of each."""

    to_nchw: Shape
    sizes: Shape
    windows: tuple[Window, Window]
    places: Shape

    def map(self, formula: Callable[[Array], Array], input: Array) -> Array:
        """Applies `formula` to a few [batch, channel, row, column] images at a time."""
        images = input.transpose(self.to_nchw)
        shape = result_shape((*images.shape[:2], *self.places))
        output = np.empty([shape[axis] for axis in np.argsort(self.to_nchw)], input.dtype)
        if output.size:
            results = output.transpose(self.to_nchw)
            area = max(math.prod(self.sizes), math.prod(self.places))
            for block in blocks(shape[:2], ROW_BLOCK // area):
                store(results[block], formula(images[block]))
        return output

    def reduce(self, operation: np.ufunc, images: Array, neutral: float) -> Array:
        """A rectangle's sum or maximum is that of its columns' sums or maxima, or of its rows'."""
        (height, width), (rows, columns) = self.sizes, self.places
        # Rows first is faster, but must not leave more than both the input and the output have.
        for side in (0, 1) if rows * width <= max(height * width, rows * columns) else (1, 0):
            images = _reduce_axis(operation, images, neutral, 2 + side, self.windows[side], self.places[side])
        return images

    @cached_property
    def stays_inside(self) -> bool:
        """Whether every window starts on an element of the input."""
        sides = zip(self.windows, self.places, self.sizes, strict=True)
        return all(
            not window.before and (places - 1) * window.stride < size for window, places, size in sides
        )

    @cached_property
    def counts(self) -> tuple[Array, Array]:
        """How many rows each row of windows covers, as a column, and how many columns each column does."""
        rows, columns = (
            _reduce_axis(np.add, np.broadcast_to(np.uint32(1), size), 0, 0, window, places)
            for size, window, places in zip(self.sizes, self.windows, self.places, strict=True)
        )
        return rows[:, None], columns


def _reduce_axis(
    operation: np.ufunc, values: Array, neutral: float, axis: int, window: Window, places: int
) -> Array:
    size = values.shape[axis]
    is_dense = window.stride <= window.taps <= places and window.span(places) <= 2 * size
    if axis == 3 and is_dense and window.taps > 1 and values.size <= ROW_BLOCK:
        return _reduce_joined_rows(operation, values, neutral, window, places)
    output = np.empty((*values.shape[:axis], places, *values.shape[axis + 1 :]), values.dtype)
    source, target = values.swapaxes(0, axis), output.swapaxes(0, axis)
    # Loop over whichever are fewer: a global pool has one place, a local one few taps.
    if places < window.taps:
        for place in range(places):
            target[place] = operation.reduce(source[window.read_at_place(place, size)], initial=neutral)
        return output
    where, elements = window.read_by_tap(0, places, size)
    target[: where.start] = target[where.stop :] = neutral
    target[where] = source[elements]
    for tap in range(1, window.taps):
        where, elements = window.read_by_tap(tap, places, size)
        operation(target[where], source[elements], out=target[where])
    return output


def _reduce_joined_rows(
    operation: np.ufunc, rows: Array, neutral: float, window: Window, places: int
) -> Array:
    """Slides along all rows as one, an element at a time, which vectorises. Then it picks the places."""
    span, size = window.span(places), rows.shape[-1]
    if window.before or span > size:
        padded = np.full((*rows.shape[:-1], span), neutral, rows.dtype)
        where, elements = window.read_densely(span, size)
        padded[..., where] = rows[..., elements]
        rows = padded
    joined, output = rows.ravel(), np.empty(rows.shape, rows.dtype)
    count = joined.size - window.extent + 1
    so_far = joined[:count]
    for start in range(window.dilation, window.extent, window.dilation):
        so_far = operation(so_far, joined[start : start + count], out=output.ravel()[:count])
    return output[..., : (places - 1) * window.stride + 1 : window.stride]


def _lowest(values: Array) -> float:
    return -np.inf if is_float(values) else type_of(values).lowest


def _pool(
    input: Array,
    window_dimensions: Sequence[int] | None,
    padding: Sequence[int] | None,
    strides: Sequence[int] | None,
    dilations: Sequence[int] | None,
    layout: str,
    rounding: str,
    output_sizes: Sequence[int] | None,
) -> _Pool:
    to_nchw = choose("layout", layout, INPUT_LAYOUTS)
    partial = choose("rounding", rounding, _ALLOWS_PARTIAL_WINDOW)
    require_rank("input", input, 4)
    sizes = tuple(input.shape[axis] for axis in to_nchw[2:])
    taps = (
        sizes if window_dimensions is None else integers("window_dimensions", window_dimensions, 2, least=1)
    )
    windows = windows_2d(taps, padding, strides, dilations)
    if output_sizes is None:
        places = tuple(
            window.places(size, partial=partial) for window, size in zip(windows, sizes, strict=True)
        )
    else:
        places = integers("output_sizes", output_sizes, 2, least=0)
        for window, size, count in zip(windows, sizes, places, strict=True):
            if count not in (window.places(size), window.places(size, partial=True)):
                raise Meaningless(f"output size {count} is not the number of windows, rounded either way")
    return _Pool(to_nchw, sizes, windows, places)


@kernel
def average_pool2d(
    input: Array,
    *,
    window_dimensions: Sequence[int] | None = None,
    padding: Sequence[int] | None = None,
    strides: Sequence[int] | None = None,
    dilations: Sequence[int] | None = None,
    layout: str,
    output_shape_rounding: str,
    output_sizes: Sequence[int] | None = None,
) -> Array:
    pool = _pool(
        input, window_dimensions, padding, strides, dilations, layout, output_shape_rounding, output_sizes
    )
    require_float(input=input)

    def mean(images: Array) -> Array:
        sums = pool.reduce(np.add, widen(images), 0)
        counts = np.multiply(*pool.counts)
        sums /= np.maximum(counts, 1, out=counts)
        return sums

    return pool.map(mean, input)


@kernel
def l2_pool2d(
    input: Array,
    *,
    window_dimensions: Sequence[int] | None = None,
    padding: Sequence[int] | None = None,
    strides: Sequence[int] | None = None,
    dilations: Sequence[int] | None = None,
    layout: str,
    output_shape_rounding: str,
    output_sizes: Sequence[int] | None = None,
) -> Array:
    pool = _pool(
        input, window_dimensions, padding, strides, dilations, layout, output_shape_rounding, output_sizes
    )
    require_float(input=input)

    def norm(images: Array) -> Array:
        wide = widen(images)
        sums = pool.reduce(np.add, np.square(wide, out=wide), 0)
        return np.asarray(np.sqrt(sums, out=sums))

    return pool.map(norm, input)


@kernel
def max_pool2d(
    input: Array,
    *,
    window_dimensions: Sequence[int] | None = None,
    padding: Sequence[int] | None = None,
    strides: Sequence[int] | None = None,
    dilations: Sequence[int] | None = None,
    layout: str,
    output_shape_rounding: str,
    output_sizes: Sequence[int] | None = None,
) -> Array:
    pool = _pool(
        input, window_dimensions, padding, strides, dilations, layout, output_shape_rounding, output_sizes
    )

    def largest(images: Array) -> Array:
        maxima = with_ordered_zeros(
            np.maximum, lambda x: pool.reduce(np.maximum, x, _lowest(x)), plain(images)
        )
        for counts in () if pool.stays_inside else pool.counts:
            np.copyto(maxima, 0, where=counts == 0)
        return maxima

    return pool.map(largest, input)
