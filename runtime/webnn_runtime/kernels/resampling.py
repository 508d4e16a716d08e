"""Resizing two axes of a tensor. Coordinates are exact fractions, so no tie is decided by rounding."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from .arguments import (
    Array,
    Meaningless,
    choose,
    distinct_axes,
    integers,
    is_float,
    require_length,
    require_rank,
    result_shape,
)
from .memory import BLOCK, blocks, suit_rows
from .precision import as_type, kernel, store


@dataclass(frozen=True)
class _Centres:
    """Where the centres of some output elements fall on an axis: at index + remainder / denominator.

    The indices count from the start of `cut`, which has all the elements that are read.
    """

    axis: int
    cut: slice
    index: Array
    remainder: Array
    denominator: int

    @cached_property
    def _nearest_index(self) -> Array:
        return np.asarray(self.index + (2 * self.remainder > self.denominator))

    @cached_property
    def _neighbours(self) -> list[tuple[Array, Array]]:
        """Two indices and their whole weights. A centre on an element has it twice, lest 0 multiply ∞."""
        is_between = self.remainder > 0
        upper = np.where(is_between, self.remainder, self.denominator / 2).reshape(-1, *[1] * (3 - self.axis))
        return [(self.index, self.denominator - upper), (self.index + is_between, upper)]

    def nearest(self, values: Array) -> Array:
        return values.take(self._nearest_index, self.axis, mode="wrap")

    def blend(self, values: Array) -> Array:
        """The interpolation times the denominator."""
        terms = []
        for index, weight in self._neighbours:
            terms.append(as_type(values.take(index, self.axis, mode="wrap"), np.float64))
            terms[-1] *= weight
        return np.asarray(np.add(terms[0], terms[1], out=terms[0]))


@kernel
def resample2d(
    input: Array,
    *,
    mode: str,
    scales: Sequence[float] | None = None,
    sizes: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
) -> Array:
    sample = choose("mode", mode, {"nearest-neighbor": _nearest, "linear": _linear})
    require_rank("input", input, 4)
    axes = distinct_axes(axes, 4, default=(2, 3))
    require_length("axes", axes, 2)
    if sizes is None:
        scales = (1.0, 1.0) if scales is None else scales
        require_length("scales", scales, 2)
        sizes = [_scaled(input.shape[axis], scale) for axis, scale in zip(axes, scales, strict=True)]
    targets = dict(zip(axes, integers("sizes", sizes, 2, least=0), strict=True))
    if any(size and not input.shape[axis] for axis, size in targets.items()):
        raise Meaningless("an empty axis has no element to sample")
    if sample is _linear and input.itemsize == 8 and not is_float(input):
        raise Meaningless(f"interpolation needs real numbers, and float64 cannot hold every {input.dtype}")
    shape = result_shape([targets.get(axis, size) for axis, size in enumerate(input.shape)])
    output = np.empty(shape, input.dtype)

    if not output.size:
        return output

    # An axis that shrinks comes first, so that nothing larger lies between. Rows are cheaper than columns.
    order = sorted(axes, key=lambda axis: (True, -axis) if shape[axis] > input.shape[axis] else (False, axis))
    centres_for = lru_cache(8)(
        lambda axis, start, stop: _centres(axis, input.shape[axis], shape[axis], start, stop)
    )
    suit_rows(shape)
    for block in blocks(shape, 4 * BLOCK if sample is _nearest and max(shape) <= BLOCK else BLOCK):
        first, second = (centres_for(axis, block[axis].start, block[axis].stop) for axis in order)
        cuts = list(block)
        cuts[first.axis], cuts[second.axis] = first.cut, second.cut
        store(output[block], sample(input[*cuts], first, second))
    return output


def _scaled(size: int, scale: float) -> int:
    if not (scale > 0 and size * scale < math.inf):
        raise Meaningless(f"an axis of size {size} cannot be scaled by {scale}")
    return math.floor(size * scale)


def _centres(axis: int, input_size: int, output_size: int, start: int, stop: int) -> _Centres:
    denominator = 2 * output_size
    numerators = np.arange(2 * start + 1, 2 * stop, 2, dtype=np.int64) * input_size - output_size
    index, remainder = np.divmod(
        np.minimum(np.maximum(numerators, 0), (input_size - 1) * denominator), denominator
    )
    cut = slice(int(index[0]), int(index[-1]) + 2)
    return _Centres(axis, cut, (index - cut.start).astype(np.intp), remainder, denominator)


def _nearest(values: Array, first: _Centres, second: _Centres) -> Array:
    return second.nearest(first.nearest(values))


def _linear(values: Array, first: _Centres, second: _Centres) -> Array:
    """Whole weights and one division at the end leave the ties of integer tensors exact."""
    means = second.blend(first.blend(values))
    means /= first.denominator * second.denominator
    return means if is_float(values) else np.asarray(np.rint(means, out=means))
