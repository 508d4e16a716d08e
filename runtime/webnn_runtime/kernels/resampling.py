"""Resizing two axes of a tensor. Coordinates are exact fractions, so no tie is decided by rounding."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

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
from .memory import blocks
from .precision import ELEMENT_BLOCK, kernel, store, widen


@dataclass(frozen=True)
class _Centres:
    """Where the centres of some output elements fall on an axis: at index + remainder / denominator."""

    index: Array
    remainder: Array
    denominator: int

    @property
    def nearest(self) -> Array:
        return self.index + (2 * self.remainder > self.denominator)

    @property
    def next(self) -> Array:
        return self.index + (self.remainder > 0)

    def blend(self, lower: Array, upper: Array) -> Array:
        """The interpolation times the denominator."""
        from_upper = np.where(self.remainder > 0, upper * self.remainder, 0.0)
        return np.asarray(lower * (self.denominator - self.remainder) + from_upper)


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

    source, target = np.moveaxis(input, axes, (2, 3)), np.moveaxis(output, axes, (2, 3))
    for block in blocks(target.shape, ELEMENT_BLOCK):
        down = _centres(source.shape[2], target.shape[2], np.r_[block[2]][:, None])
        across = _centres(source.shape[3], target.shape[3], np.r_[block[3]])
        sample(source[block[:2]], down, across, target[block])
    return output


def _scaled(size: int, scale: float) -> int:
    if not (scale > 0 and size * scale < math.inf):
        raise Meaningless(f"an axis of size {size} cannot be scaled by {scale}")
    return math.floor(size * scale)


def _centres(input_size: int, output_size: int, places: Array) -> _Centres:
    denominator = 2 * output_size
    numerators = (2 * places.astype(np.int64) + 1) * input_size - output_size
    index, remainder = np.divmod(numerators.clip(0, (input_size - 1) * denominator), denominator)
    return _Centres(index.astype(np.intp), remainder, denominator)


def _nearest(images: Array, down: _Centres, across: _Centres, output: Array) -> None:
    output[...] = images[..., down.nearest, across.nearest]


def _linear(images: Array, down: _Centres, across: _Centres, output: Array) -> None:
    def along(rows: Array) -> Array:
        return across.blend(widen(images[..., rows, across.index]), widen(images[..., rows, across.next]))

    # Whole weights and one division at the end leave the ties of integer tensors exact.
    means = down.blend(along(down.index), along(down.next)) / (down.denominator * across.denominator)
    store(output, means if is_float(images) else np.rint(means))
