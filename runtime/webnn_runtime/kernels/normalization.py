"""(x - mean) / sqrt(variance + epsilon) * scale + bias, with statistics from three sources."""

import math
from collections.abc import Sequence

import numpy as np

from .arguments import Array, choose, distinct_axes, require_axis, require_float, require_rank, require_shape
from .precision import kernel, map_rows, narrow, row_sums, widen
from .windows import INPUT_LAYOUTS


def _standardize_rows(rows: Array, epsilon: float) -> Array:
    """Overwrites each row with its distances from its mean, in standard deviations."""
    size = rows.shape[-1]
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
    wide = widen(input)
    features_last = wide.swapaxes(axis, -1)
    features_last -= widen(mean)
    features_last /= np.sqrt(widen(variance) + epsilon)
    _rescale(features_last, _flat(scale), _flat(bias))
    return narrow(wide, input)


@kernel
def instance_normalization(
    input: Array, *, scale: Array | None = None, bias: Array | None = None, epsilon: float, layout: str
) -> Array:
    to_nchw = choose("layout", layout, INPUT_LAYOUTS)
    require_float(input=input, scale=scale, bias=bias)
    require_rank("input", input, 4)
    images = widen(input.transpose(to_nchw))
    batches, channels = images.shape[:2]
    require_shape((channels,), scale=scale, bias=bias)
    rows = _standardize_rows(images.reshape(batches, channels, -1), epsilon)
    _rescale(rows.swapaxes(1, 2), _flat(scale), _flat(bias))
    return narrow(rows.reshape(images.shape).transpose(np.argsort(to_nchw)), input)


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
        lambda rows: _rescale(_standardize_rows(rows, epsilon), flat_scale, flat_bias),
        np.moveaxis(input, reduced, last),
        math.prod(features),
    )
    return np.moveaxis(output, last, reduced)


def _flat(factors: Array | None) -> Array | None:
    return None if factors is None else widen(factors).ravel()
