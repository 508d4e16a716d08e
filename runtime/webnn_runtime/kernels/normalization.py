"""(x - mean) / sqrt(variance + epsilon) * scale + bias, with statistics from three sources."""

import math
from collections.abc import Sequence
from types import EllipsisType

import numpy as np

from .arguments import Array, choose, distinct_axes, require_axis, require_float, require_rank, require_shape
from .doubles import excess_exponents
from .memory import blocks
from .precision import ROW_BLOCK, kernel, map_rows, row_sums, store, widen
from .windows import INPUT_LAYOUTS


def _standardize_rows(rows: Array, epsilon: float | Array, input: Array) -> Array:
    """Overwrites each row with its distances from its mean, in standard deviations."""
    size = rows.shape[-1]
    if input.dtype == np.float64:
        exponents = excess_exponents(rows, -1)
        if epsilon:  # it outweighs the squares that underflow
            exponents = exponents.clip(min=0)
        np.ldexp(rows, -exponents, out=rows)
        epsilon = np.ldexp(epsilon, -2 * exponents)
    rows -= row_sums(rows) / size
    rows *= 1 / np.sqrt(np.vecdot(rows, rows)[..., None] / size + epsilon)
    return rows


def _rescale(wide: Array, scale: Array | None, bias: Array | None) -> Array:
    """Overwrites `wide`. The factors run along its last axis."""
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
    output = np.empty(input.shape, input.dtype)
    for block in blocks(input.shape, ROW_BLOCK):
        features = block[axis]
        wide = widen(input[block])
        features_last = wide.swapaxes(axis, -1)
        features_last -= widen(mean[features])
        features_last /= np.sqrt(widen(variance[features]) + epsilon)
        _rescale(features_last, _flat(scale, features), _flat(bias, features))
        store(output[block], wide)
    return output


@kernel
def instance_normalization(
    input: Array, *, scale: Array | None = None, bias: Array | None = None, epsilon: float, layout: str
) -> Array:
    to_nchw = choose("layout", layout, INPUT_LAYOUTS)
    require_float(input=input, scale=scale, bias=bias)
    require_rank("input", input, 4)
    output = np.empty(input.shape, input.dtype)
    images, results = input.transpose(to_nchw), output.transpose(to_nchw)
    batches, channels, height, width = images.shape
    require_shape((channels,), scale=scale, bias=bias)
    if not input.size:
        return output
    for block in blocks((batches, channels), ROW_BLOCK // (height * width)):
        wide = widen(images[block])
        rows = _standardize_rows(wide.reshape(*wide.shape[:2], -1), epsilon, input)
        _rescale(rows.swapaxes(1, 2), _flat(scale, block[1]), _flat(bias, block[1]))
        store(results[block], wide)
    return output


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
    last = range(input.ndim - len(reduced), input.ndim)
    flat_scale, flat_bias = _flat(scale), _flat(bias)
    output = map_rows(
        lambda rows: _rescale(_standardize_rows(rows, epsilon, input), flat_scale, flat_bias),
        np.moveaxis(input, reduced, last),
        math.prod(features),
    )
    return np.moveaxis(output, last, reduced)


def _flat(factors: Array | None, features: slice | EllipsisType = ...) -> Array | None:
    return None if factors is None else widen(factors[features]).ravel()
