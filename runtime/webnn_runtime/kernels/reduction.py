"""Operators that combine the values along axes. Integer sums and products wrap around."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from webnn_runtime.data_types import data_type_named, plain

from .arguments import (
    Array,
    Meaningless,
    distinct_axes,
    is_float,
    require_axis,
    require_elements,
    require_float,
    result_shape,
)
from .doubles import excess_exponents, matrix_product_for
from .extremes import with_ordered_zeros
from .memory import blocks
from .precision import ROW_BLOCK, kernel, narrow, store, widen

# A product of so many numbers from 1/2 to 1 is still a normal float64.
_MOST_FACTORS = 1000


def _reduce(
    formula: Callable[[Array], Array],
    input: Array,
    axes: Sequence[int] | None,
    keep_dimensions: bool,
    undefined: str = "",
) -> Array:
    """`formula` gives a number for each row, and may overwrite it. An empty row has nothing `undefined`."""
    reduced = distinct_axes(axes, input.ndim, default=range(input.ndim))
    if undefined:
        require_elements(input, reduced, undefined)
    terms = np.moveaxis(input, sorted(reduced), range(input.ndim - len(reduced), input.ndim))
    output = np.empty(result_shape(terms.shape[: input.ndim - len(reduced)]), input.dtype)
    length = math.prod(input.shape[axis] for axis in reduced)
    for block in blocks(output.shape, ROW_BLOCK // max(1, length)):
        results, rows = output[*block, ...], _terms(terms[*block, ...])
        store(results, formula(rows.reshape(results.size, length)).reshape(results.shape))
    return np.expand_dims(output, reduced) if keep_dimensions else output


def _terms(operand: Array) -> Array:
    """A copy to compute in."""
    return widen(operand) if is_float(operand) else np.array(plain(operand), order="C")


def _sum(rows: Array) -> Array:
    return np.asarray(rows.sum(1, dtype=rows.dtype))


def _extreme(choice: np.ufunc, rows: Array) -> Array:
    return with_ordered_zeros(choice, lambda values: choice.reduce(values, 1), rows)


def _in_range(formula: Callable[[Array], Array], input: Array) -> Callable[[Array], Array]:
    """For a formula whose result scales as its terms do. Those of float64 could overflow midway."""

    def scaled(rows: Array) -> Array:
        exponents = excess_exponents(rows, 1)
        return np.asarray(np.ldexp(formula(np.ldexp(rows, -exponents)), exponents[:, 0]))

    return scaled if input.dtype == np.float64 else formula


def _sum_of_squares(rows: Array) -> Array:
    return _sum(np.square(rows, out=rows))


def _product(rows: Array) -> Array:
    if rows.dtype.kind != "f":
        return np.asarray(rows.prod(1, rows.dtype))
    # The exponents are added apart, so that only the whole product can overflow or underflow.
    exponents = np.zeros(len(rows), np.int64)
    while rows.shape[1] > 1:
        exponents += np.frexp(rows, rows)[1].sum(1, np.int64)
        rows = np.multiply.reduceat(rows, np.arange(0, rows.shape[1], _MOST_FACTORS), axis=1)
    return np.asarray(np.ldexp(rows.prod(1), exponents.clip(-(2**20), 2**20).astype(np.intc)))


def _log_sum_exp(rows: Array) -> Array:
    peak = rows.max(1, initial=-np.inf)
    shift = np.where(np.isfinite(peak), peak, 0.0)
    rows -= shift[:, None]
    # Summing the peak's own term, 1, apart from the rest keeps results near zero accurate.
    at_peak = rows == 0
    np.exp(rows, out=rows)
    rows[at_peak] = 0
    return np.asarray(shift + np.log1p(_sum(rows) + (at_peak.sum(1) - 1)))


@kernel
def reduce_l1(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    return _reduce(lambda rows: _sum(np.abs(rows, out=rows)), input, axes, keep_dimensions)


@kernel
def reduce_l2(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    require_float(input=input)
    return _reduce(
        _in_range(lambda rows: np.sqrt(_sum_of_squares(rows)), input), input, axes, keep_dimensions
    )


@kernel
def reduce_log_sum(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    require_float(input=input)
    return _reduce(lambda rows: np.log(_sum(rows)), input, axes, keep_dimensions)


@kernel
def reduce_log_sum_exp(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    require_float(input=input)
    return _reduce(_log_sum_exp, input, axes, keep_dimensions)


@kernel
def reduce_max(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    return _reduce(partial(_extreme, np.maximum), input, axes, keep_dimensions, "maximum")


@kernel
def reduce_mean(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    require_float(input=input)
    return _reduce(_in_range(lambda rows: rows.mean(1), input), input, axes, keep_dimensions, "mean")


@kernel
def reduce_min(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    return _reduce(partial(_extreme, np.minimum), input, axes, keep_dimensions, "minimum")


@kernel
def reduce_product(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    return _reduce(_product, input, axes, keep_dimensions)


@kernel
def reduce_sum(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    if input.dtype != np.float64:
        return _reduce(_sum, input, axes, keep_dimensions)
    product = matrix_product_for(input)
    return _reduce(
        _in_range(lambda rows: product(rows, np.ones((rows.shape[1], 1)))[:, 0], input),
        input,
        axes,
        keep_dimensions,
    )


@kernel
def reduce_sum_square(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    return _reduce(_sum_of_squares, input, axes, keep_dimensions)


def _position(
    find: Callable[..., Array], input: Array, axis: int, keep_dimensions: bool, output_data_type: str
) -> Array:
    target = data_type_named(output_data_type)
    require_axis(axis, input.ndim)
    require_elements(input, [axis], "position")
    if target.is_float or target.highest < input.shape[axis] - 1:
        raise Meaningless(f"{target.name} cannot index an axis of size {input.shape[axis]}")
    return target.stored(np.asarray(find(plain(input), axis, keepdims=keep_dimensions)))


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
    sums = _terms(terms)
    sums.cumsum(0, sums.dtype, out=sums)
    return narrow(sums[::direction].swapaxes(0, axis), input)
