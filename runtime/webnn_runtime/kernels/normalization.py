"""(x - mean) / sqrt(variance + epsilon) * scale + bias, with statistics from three sources."""

from collections.abc import Sequence

import numpy as np

from webnn_runtime.data_types import type_of

from .arguments import (
    Array,
    Shape,
    choose,
    distinct_axes,
    require_axis,
    require_float,
    require_rank,
    require_shape,
)
from .doubles import excess_exponents
from .lines import as_cube, map_lines, reduce_lines
from .memory import BLOCK, LONG_ROW, Block
from .precision import kernel, map_blocks, widen
from .windows import INPUT_LAYOUTS


def _deviations(cube: Array, epsilon: float | Array) -> tuple[Array, Array]:
    """Each element's distance from its line's mean, and the reciprocal of each line's standard deviation."""
    wide, (_, length, inner) = widen(cube), cube.shape
    if cube.dtype == np.float64:
        exponents = excess_exponents(wide, 1)
        if epsilon:  # it outweighs the squares that underflow
            exponents = exponents.clip(min=0)
        np.ldexp(wide, -exponents, out=wide)
        epsilon = np.ldexp(epsilon, -2 * exponents)
    wide -= reduce_lines(np.add, wide) / length
    squares = np.vecdot(wide.mT, wide.mT) if inner == 1 else np.einsum("oli,oli->oi", wide, wide)
    return wide, 1 / np.sqrt(squares[:, None] / length + epsilon)


def _rescale(wide: Array, scale: Array | None, bias: Array | None) -> Array:
    """Overwrites `wide`."""
    if scale is not None:
        wide *= scale
    if bias is not None:
        wide += bias
    return wide


@kernel
def batch_normalization(
    input: Array,
    mean: Array,
    variance: Array,
    *,
    scale: Array | None = None,
    bias: Array | None = None,
    axis: int,
    epsilon: float,
) -> Array:
    require_float(input=input, mean=mean, variance=variance, scale=scale, bias=bias)
    require_axis(axis, input.ndim)
    require_shape((input.shape[axis],), mean=mean, variance=variance, scale=scale, bias=bias)
    deviations = np.sqrt(widen(variance) + epsilon)
    factors = np.divide(1 if scale is None else widen(scale), deviations, out=deviations)

    def normalize(x: Array, centre: Array, factor: Array, offset: Array | None = None) -> Array:
        wide = widen(x)
        wide -= widen(centre)
        return _rescale(wide, factor, None if offset is None else widen(offset))

    cube = as_cube(input, axis, axis + 1)
    by_feature = [values[:, None] for values in (mean, factors, bias) if values is not None]
    outer, features, inner = cube.shape
    if cube.size > BLOCK and inner < LONG_ROW and outer >= 16:
        # NumPy is slow on short rows, so several are joined, and the factors are repeated to fit.
        count = max(count for count in range(1, 2 + 4 * LONG_ROW // (features * inner)) if outer % count == 0)
        cube = cube.reshape(outer // count, -1)
        by_feature = [np.tile(values, (count, inner)).reshape(-1) for values in by_feature]
    return map_blocks(normalize, type_of(input), cube, *by_feature).reshape(input.shape)


@kernel
def instance_normalization(
    input: Array, *, scale: Array | None = None, bias: Array | None = None, epsilon: float, layout: str
) -> Array:
    to_nchw = choose("layout", layout, INPUT_LAYOUTS)
    require_float(input=input, scale=scale, bias=bias)
    require_rank("input", input, 4)
    require_shape((input.shape[to_nchw[1]],), scale=scale, bias=bias)
    axes = to_nchw[2:]

    def by_line(values: Array, block: Block) -> Array:
        """The channels run along the cube's last axis, or else along its first, once for each image."""
        if to_nchw[1] == 3:
            return widen(values[block[2]])
        return widen(values.take(np.arange(block[0].start, block[0].stop) % len(values)))[:, None, None]

    def normalize(cube: Array, block: Block) -> Array:
        wide, factors = _deviations(cube, epsilon)
        if scale is not None:
            factors *= by_line(scale, block)
        return _rescale(wide, factors, None if bias is None else by_line(bias, block))

    return map_lines(normalize, input, axes)


@kernel
def layer_normalization(
    input: Array,
    *,
    scale: Array | None = None,
    bias: Array | None = None,
    axes: Sequence[int] | None = None,
    epsilon: float,
) -> Array:
    """The dimensions of scale and bias come in the order of `axes`."""
    require_float(input=input, scale=scale, bias=bias)
    reduced = distinct_axes(axes, input.ndim, default=range(1, input.ndim))
    features = tuple(input.shape[axis] for axis in reduced)
    require_shape(features, scale=scale, bias=bias)
    scales, biases = _along_line(scale, reduced), _along_line(bias, reduced)

    def normalize(cube: Array, _: Block) -> Array:
        wide, factors = _deviations(cube, epsilon)
        wide *= factors
        return _rescale(wide, scales, biases)

    return map_lines(normalize, input, reduced)


def _along_line(values: Array | None, axes: Shape) -> Array | None:
    if values is None:
        return None
    return widen(values.transpose(sorted(range(len(axes)), key=axes.__getitem__))).reshape(-1, 1)
