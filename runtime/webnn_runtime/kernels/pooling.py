"""Pooling. Padding contributes nothing, and a window that covers only padding gives 0."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from webnn_runtime.data_types import plain

from .arguments import (
    Array,
    Meaningless,
    Shape,
    choose,
    integers,
    require_float,
    require_rank,
    result_shape,
)
from .extremes import limits_of, selected
from .memory import BLOCK, Block, blocks, suit_rows
from .precision import as_type, kernel, store, widen
from .reduction import greatest, mean, norm
from .windows import Window, permutations_to, windows_2d

_ALLOWS_PARTIAL_WINDOW = {"floor": False, "ceil": True}
_LAYOUTS = permutations_to("hw", "nchw", "nhwc")


@dataclass(frozen=True)
class _Pool:
    """The windows along the rows and columns of images, and the number of places of each.

    Images are [image, row, column, channel]. Where a tensor's channels come first, each is an image.
    """

    axes: Shape
    sizes: Shape
    windows: tuple[Window, Window]
    places: Shape

    def map(
        self,
        formula: Callable[["_Pool", Array], Array],
        of_whole: Callable[[Array, Shape], Array],
        input: Array,
    ) -> Array:
        """Applies `formula` to a tile at a time, or `of_whole` if one window covers all elements."""
        before, after = input.shape[: self.axes[0]], input.shape[self.axes[1] + 1 :]
        output = np.empty(result_shape((*before, *self.places, *after)), input.dtype)
        if not output.size:
            return output
        if self._is_global:
            return as_type(of_whole(input, self.axes), input.dtype)
        count, channels = math.prod(before), math.prod(after)
        images, results = (
            input.reshape(count, *self.sizes, channels),
            output.reshape(count, *self.places, channels),
        )
        suit_rows((count * self.places[0], self.places[1] * channels))
        parts = lru_cache(1)(self._part)
        for batch, rows, columns in self._tiles(count, channels):
            pool, read = parts((rows.start, rows.stop), (columns.start, columns.stop))
            store(results[batch, rows, columns], formula(pool, images[batch, *read]))
        return output

    @property
    def _is_global(self) -> bool:
        sides = zip(self.windows, self.sizes, strict=True)
        return self.places == (1, 1) and all(
            size and window.read_at_place(0, size).indices(size) == (0, size, 1) for window, size in sides
        )

    def _tiles(self, count: int, channels: int) -> Iterator[Block]:
        """Neighbouring tiles read some of the same elements, which must be few beside their own."""
        sides = list(zip(self.windows, self.sizes, self.places, strict=True))
        least = [4 * window.extent // window.stride + 1 for window in self.windows]
        most = 2 * BLOCK // (channels * math.prod(max(1, size // places) for _, size, places in sides))
        for (columns,) in blocks(self.places[1:], max(most, least[1])):
            rows_at_once = max(most // (columns.stop - columns.start), min(least[0], self.places[0]))
            yield from (
                (batch, rows, columns) for batch, rows in blocks((count, self.places[0]), rows_at_once)
            )

    def _part(self, *ranges: tuple[int, int]) -> tuple["_Pool", Block]:
        """The pool that makes these rows and columns of the result, and those of the input that it reads."""
        places = tuple(stop - start for start, stop in ranges)
        if places == self.places:
            return self, ()
        down, across = (
            window.from_place(start) for window, (start, _) in zip(self.windows, ranges, strict=True)
        )
        rows = down.read_densely(down.span(places[0]), self.sizes[0])[1]
        columns = across.read_densely(across.span(places[1]), self.sizes[1])[1]
        sizes = rows.stop - rows.start, columns.stop - columns.start
        return _Pool(
            self.axes, sizes, (down.from_element(rows.start), across.from_element(columns.start)), places
        ), (rows, columns)

    def reduce(self, operation: np.ufunc, images: Array, neutral: float | Array) -> Array:
        """A rectangle's sum or maximum is that of its columns' sums or maxima, or of its rows'."""
        (height, width), (rows, columns) = self.sizes, self.places
        # Rows first is faster, but must not leave more than both the input and the output have.
        for side in (0, 1) if rows * width <= max(height * width, rows * columns) else (1, 0):
            images = _reduce_axis(operation, images, neutral, 1 + side, self.windows[side], self.places[side])
        return images

    @cached_property
    def covers_elements(self) -> bool:
        """Whether it is certain that no window covers only padding."""
        return all(
            window.dilation <= size
            and window.before < window.extent
            and (places - 1) * window.stride - window.before < size
            for window, places, size in zip(self.windows, self.places, self.sizes, strict=True)
        )

    @cached_property
    def counts(self) -> Array:
        """How many elements each window covers, as [row, column, 1]."""
        rows, columns = (
            _reduce_axis(np.add, np.ones(size, np.uint32), 0, 0, window, places)
            for size, window, places in zip(self.sizes, self.windows, self.places, strict=True)
        )
        return np.asarray(rows[:, None, None] * columns[:, None])

    @cached_property
    def divisors(self) -> Array:
        return np.maximum(self.counts, 1.0)


def _reduce_axis(
    operation: np.ufunc, values: Array, neutral: float | Array, axis: int, window: Window, places: int
) -> Array:
    size = values.shape[axis]
    is_dense = window.stride <= window.taps <= places and window.span(places) <= 2 * size
    if axis == 2 and is_dense and window.taps > 1 and (window.stride == 1 or values.shape[3] < 16):
        return _reduce_joined_rows(operation, values, neutral, window, places)
    output = np.empty((*values.shape[:axis], places, *values.shape[axis + 1 :]), values.dtype)
    source, target = values.swapaxes(0, axis), output.swapaxes(0, axis)
    # Loop over whichever are fewer: a wide window has few places, a narrow one few taps.
    if places < window.taps:
        for place in range(places):
            target[place] = operation.reduce(source[window.read_at_place(place, size)], initial=neutral)
        return output
    reads = [window.read_by_tap(tap, places, size) for tap in range(window.taps)]
    where, elements = reads.pop(len(reads) // 2)
    target[: where.start] = target[where.stop :] = neutral
    if reads and reads[-1][0] == where:
        operation(source[elements], source[reads.pop()[1]], out=target[where])
    else:
        target[where] = source[elements]
    for where, elements in reads:
        operation(target[where], source[elements], out=target[where])
    return output


def _reduce_joined_rows(
    operation: np.ufunc, images: Array, neutral: float | Array, window: Window, places: int
) -> Array:
    """Slides along all rows as one, a column at a time, which vectorises. Then it picks the places."""
    span, (count, height, width, channels) = window.span(places), images.shape
    if window.before or span > width:
        padded = np.empty((count, height, span, channels), images.dtype)
        where, elements = window.read_densely(span, width)
        padded[:, :, : where.start] = padded[:, :, where.stop :] = neutral
        padded[:, :, where] = images[:, :, elements]
        images = padded
    joined, output = images.reshape(-1, channels), np.empty(images.shape, images.dtype)
    length = len(joined) - window.extent + 1
    so_far = joined[:length]
    for start in range(window.dilation, window.extent, window.dilation):
        so_far = operation(so_far, joined[start : start + length], out=output.reshape(-1, channels)[:length])
    return output[:, :, : (places - 1) * window.stride + 1 : window.stride]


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
    axes = choose("layout", layout, _LAYOUTS)
    partial = choose("rounding", rounding, _ALLOWS_PARTIAL_WINDOW)
    require_rank("input", input, 4)
    sizes = tuple(input.shape[axis] for axis in axes)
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
    return _Pool(axes, sizes, windows, places)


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
    return pool.map(_means, mean, input)


def _means(pool: _Pool, images: Array) -> Array:
    return np.asarray(pool.reduce(np.add, widen(images), 0) / pool.divisors)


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
    return pool.map(_norms, norm, input)


def _norms(pool: _Pool, images: Array) -> Array:
    wide = widen(images)
    return np.asarray(np.sqrt(pool.reduce(np.add, np.square(wide, out=wide), 0)))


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
    return pool.map(_maxima, greatest, input)


def _maxima(pool: _Pool, images: Array) -> Array:
    maxima = selected(
        np.maximum, lambda x: pool.reduce(np.maximum, x, limits_of(x.dtype)[0]).copy(), plain(images)
    )
    if not pool.covers_elements:
        np.copyto(maxima, 0, where=pool.counts == 0)
    return maxima
