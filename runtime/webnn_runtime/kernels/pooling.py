"""Pooling. Padding contributes nothing, and a window that covers only padding gives 0."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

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
from .precision import kernel, narrow, widen
from .windows import INPUT_LAYOUTS, Window, windows_2d

_ALLOWS_PARTIAL_WINDOW = {"floor": False, "ceil": True}


@dataclass(frozen=True)
class _Pool:
    """The windows along the two spatial axes of a tensor, and the number of places of each."""

    axes: Shape
    windows: tuple[Window, Window]
    places: Shape

    def reduce(self, operation: np.ufunc, values: Array, neutral: float) -> Array:
        """A rectangle's sum or maximum is that of its columns' sums or maxima."""
        for axis, window, places in zip(self.axes, self.windows, self.places, strict=True):
            values = _reduce_axis(operation, values, neutral, axis, window, places)
        return values

    def stays_inside(self, input: Array) -> bool:
        """Whether every window starts on an element of the input."""
        return all(
            not window.before and (places - 1) * window.stride < input.shape[axis]
            for axis, window, places in zip(self.axes, self.windows, self.places, strict=True)
        )

    def counts(self, input: Array) -> Array:
        """How many elements of the input each window covers."""
        rows, columns = (
            _reduce_axis(np.add, np.ones(input.shape[axis]), 0, 0, window, places)
            for axis, window, places in zip(self.axes, self.windows, self.places, strict=True)
        )
        return np.expand_dims(np.outer(rows, columns), [axis for axis in range(4) if axis not in self.axes])


def _reduce_axis(
    operation: np.ufunc, values: Array, neutral: float, axis: int, window: Window, places: int
) -> Array:
    size = values.shape[axis]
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
    batches, channels, *sizes = (input.shape[axis] for axis in to_nchw)
    taps = (
        sizes if window_dimensions is None else integers("window_dimensions", window_dimensions, 2, least=1)
    )
    windows = windows_2d(taps, padding, strides, dilations)
    if output_sizes is None:
        places = tuple(
            window.places(size, partial=partial) for window, size in zip(windows, sizes, strict=True)
        )
    else:
        places = integers("output_sizes", output_sizes, 2, least=1)
        for window, size, count in zip(windows, sizes, places, strict=True):
            if count not in (window.places(size), window.places(size, partial=True)):
                raise Meaningless(f"output size {count} is not the number of windows, rounded either way")
    result_shape((batches, channels, *places))
    return _Pool(to_nchw[2:], windows, places)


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
    return narrow(pool.reduce(np.add, widen(input), 0) / np.maximum(pool.counts(input), 1), input)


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
    return narrow(np.sqrt(pool.reduce(np.add, np.square(widen(input)), 0)), input)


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
    output = pool.reduce(np.maximum, input, -np.inf if is_float(input) else np.iinfo(input.dtype).min)
    return (
        output if pool.stays_inside(input) else np.where(pool.counts(input) > 0, output, input.dtype.type(0))
    )
