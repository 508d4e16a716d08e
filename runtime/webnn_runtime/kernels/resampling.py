"""Resizing two axes of a tensor. Coordinates are exact fractions, so no tie is decided by rounding."""

import math
from collections.abc import Sequence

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
from .precision import kernel, narrow, widen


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
    targets = dict(zip(axes, integers("sizes", sizes, 2, least=1), strict=True))
    result_shape([targets.get(axis, size) for axis, size in enumerate(input.shape)])
    # Shrinking first keeps the intermediate tensor no larger than the input or the output.
    return sample(input, sorted(targets.items(), key=lambda target: target[1] / input.shape[target[0]]))


def _scaled(size: int, scale: float) -> int:
    if not 1 <= size * scale < math.inf:
        raise Meaningless(f"an axis of size {size} cannot be scaled by {scale}")
    return math.floor(size * scale)


def _coordinates(input_size: int, output_size: int) -> tuple[Array, Array]:
    """Where each output element's centre falls: an index, and a remainder in 1 / (2 output_size)."""
    denominator = 2 * output_size
    numerators = np.arange(1, denominator, 2, dtype=np.int64) * input_size - output_size
    index, remainder = np.divmod(numerators.clip(0, (input_size - 1) * denominator), denominator)
    return index.astype(np.intp), remainder


def _nearest(input: Array, targets: Sequence[tuple[int, int]]) -> Array:
    for axis, size in targets:
        index, remainder = _coordinates(input.shape[axis], size)
        input = input.take(index + (remainder > size), axis)
    return input


def _linear(input: Array, targets: Sequence[tuple[int, int]]) -> Array:
    if input.itemsize == 8:
        raise Meaningless(f"interpolation needs real numbers, and float64 cannot hold every {input.dtype}")
    # Whole weights and one division at the end leave the ties of integer tensors exact.
    weighted, total_weight = widen(input), 1
    for axis, size in targets:
        index, remainder = _coordinates(input.shape[axis], size)
        lower, upper = weighted.take(index, axis), weighted.take(index + (remainder > 0), axis)
        weight = remainder.reshape(-1, *[1] * (input.ndim - 1 - axis))
        weighted = lower * (2 * size - weight) + np.where(weight > 0, upper * weight, 0.0)
        total_weight *= 2 * size
    output = weighted / total_weight
    return narrow(output if is_float(input) else np.rint(output), input)
