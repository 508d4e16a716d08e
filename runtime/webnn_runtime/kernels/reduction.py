"""Operators that combine the values along axes. Integer sums and products wrap around."""

from collections.abc import Callable, Sequence

import numpy as np

from .arguments import Array, Meaningless, Shape, choose, distinct_axes, is_float, require_axis, require_float
from .casting import DATA_TYPES
from .precision import kernel, narrow, widen


def _reduce(
    formula: Callable[[Array, Shape], Array], input: Array, axes: Sequence[int] | None, keep_dimensions: bool
) -> Array:
    """`formula` takes float64 or integers, and leaves each reduced axis with size 1."""
    reduced = distinct_axes(axes, input.ndim, default=range(input.ndim))
    output = narrow(formula(widen(input) if is_float(input) else input, reduced), input)
    return output if keep_dimensions else output.squeeze(reduced)


def _sum(x: Array, axes: Shape) -> Array:
    return np.asarray(x.sum(axes, dtype=x.dtype, keepdims=True))


def _log_sum_exp(x: Array, axes: Shape) -> Array:
    peak = x.max(axes, keepdims=True)
    shift = np.where(np.isfinite(peak), peak, 0.0)
    # Summing the peak's own term, 1, apart from the rest keeps results near zero accurate.
    at_peak = x == shift
    rest = _sum(np.where(at_peak, 0.0, np.exp(x - shift)), axes)
    return np.asarray(shift + np.log1p(rest + (at_peak.sum(axes, keepdims=True) - 1)))


@kernel
def reduce_l1(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    return _reduce(lambda x, over: _sum(np.abs(x), over), input, axes, keep_dimensions)


@kernel
def reduce_l2(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    require_float(input=input)
    return _reduce(lambda x, over: np.sqrt(_sum(x * x, over)), input, axes, keep_dimensions)


@kernel
def reduce_log_sum(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    require_float(input=input)
    return _reduce(lambda x, over: np.log(_sum(x, over)), input, axes, keep_dimensions)


@kernel
def reduce_log_sum_exp(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    require_float(input=input)
    return _reduce(_log_sum_exp, input, axes, keep_dimensions)


@kernel
def reduce_max(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    return _reduce(lambda x, over: x.max(over, keepdims=True), input, axes, keep_dimensions)


@kernel
def reduce_mean(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    require_float(input=input)
    return _reduce(lambda x, over: x.mean(over, keepdims=True), input, axes, keep_dimensions)


@kernel
def reduce_min(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    return _reduce(lambda x, over: x.min(over, keepdims=True), input, axes, keep_dimensions)


@kernel
def reduce_product(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    return _reduce(lambda x, over: x.prod(over, x.dtype, keepdims=True), input, axes, keep_dimensions)


@kernel
def reduce_sum(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    return _reduce(_sum, input, axes, keep_dimensions)


@kernel
def reduce_sum_square(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    return _reduce(lambda x, over: _sum(x * x, over), input, axes, keep_dimensions)


def _position(
    find: Callable[..., Array], input: Array, axis: int, keep_dimensions: bool, output_data_type: str
) -> Array:
    target = choose("data type", output_data_type, DATA_TYPES)
    require_axis(axis, input.ndim)
    if target.kind == "f" or np.iinfo(target).max < input.shape[axis] - 1:
        raise Meaningless(f"{target} cannot index an axis of size {input.shape[axis]}")
    return np.asarray(find(input, axis, keepdims=keep_dimensions), dtype=target)


@kernel
def arg_min(input: Array, axis: int, *, keep_dimensions: bool, output_data_type: str) -> Array:
    return _position(np.argmin, input, axis, keep_dimensions, output_data_type)


@kernel
def arg_max(input: Array, axis: int, *, keep_dimensions: bool, output_data_type: str) -> Array:
    return _position(np.argmax, input, axis, keep_dimensions, output_data_type)


@kernel
def cumulative_sum(input: Array, axis: int, *, exclusive: bool, reversed: bool) -> Array:
    require_axis(axis, input.ndim)
    direction = -1 if reversed else 1
    terms = input.swapaxes(0, axis)[::direction]
    if exclusive:
        terms = np.concatenate([np.zeros_like(terms[:1]), terms[:-1]])
    sums = terms.cumsum(0, dtype=np.float64 if is_float(input) else input.dtype)
    return narrow(sums[::direction].swapaxes(0, axis), input)
