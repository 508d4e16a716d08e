"""What a sliding window covers at each of its places, as one strided view."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from .arguments import Array, Shape
from .precision import store
from .windows import Window


@dataclass(frozen=True)
class _Layout:
    """One axis of a buffer in which tap t at place p is at t * tap_step + p * place_step."""

    length: int
    tap_step: int
    place_step: int
    copies: list[tuple[slice, slice]]  # where in the buffer, and from where in the image


def _lay_out(window: Window, places: int, size: int) -> _Layout:
    """The padded axis itself or, if the window skips most of that, each tap's elements in turn."""
    span = window.span(places)
    if span <= window.taps * places:
        # A step that is never taken may be huge, and a stride has only 32 bits on some platforms.
        steps = min(window.dilation, span), min(window.stride, span)
        return _Layout(span, *steps, [window.read_densely(span, size)])
    copies = []
    for tap in range(window.taps):
        where, elements = window.read_by_tap(tap, places, size)
        if where.stop:
            copies.append((slice(tap * places + where.start, tap * places + where.stop), elements))
    return _Layout(window.taps * places, places, 1, copies)


def patches_of(
    images: Array, down: Window, across: Window, places: Shape, channels_last: bool = False
) -> Array:
    """[batch, ..., row, column] images as wide [batch, ..., tap row, tap column, place row, place column].

    Padding reads as zero. With `channels_last`, the middle axes come last in memory. Otherwise the last axis
    may end in a few extra columns, whose values mean nothing.
    """
    batches, *middle, height, width = images.shape
    rows, columns = _lay_out(down, places[0], height), _lay_out(across, places[1], width)
    # If rows of places run on to the buffer's edge, they join up and are copied in one piece.
    # The last one then runs into a spare row.
    run_on = (
        not channels_last
        and rows.place_step == columns.place_step == 1
        and columns.length <= 1.125 * places[1]
    )
    sizes = rows.length + int(run_on and across.taps > 1), columns.length
    if channels_last:
        memory = np.zeros((batches, *sizes, *middle))
        buffer = memory.transpose(0, *range(3, images.ndim), 1, 2)
    else:
        buffer = memory = np.zeros((batches, *middle, *sizes))
    for (to_rows, from_rows), (to_columns, from_columns) in product(rows.copies, columns.copies):
        store(buffer[..., to_rows, to_columns], images[..., from_rows, from_columns])
    *outer, row, column = buffer.strides
    shape = (batches, *middle, down.taps, across.taps, places[0], columns.length if run_on else places[1])
    steps = row * rows.tap_step, column * columns.tap_step, row * rows.place_step, column * columns.place_step
    return np.ndarray(shape, np.float64, memory, 0, (*outer, *steps)) if memory.size else np.empty(shape)
