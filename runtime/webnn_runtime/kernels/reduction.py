"""Operators that combine the values along axes. Integer sums and products wrap around."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from webnn_runtime.data_types import plain

from .arguments import (
    Array,
    Shape,
    distinct_axes,
    is_float,
    require_elements,
    require_float,
)
from .doubles import excess_exponents, matrix_product_for
from .extremes import selected
from .lines import fold, map_lines, reduce_lines, reduced_shape, with_long_rows
from .memory import Block, bits_of
from .precision import as_type, kernel, summable, widen

_Reduction = Callable[[Array, Shape], Array]
# After so many halvings, a product of numbers from 1/2 to 1 is still a normal float64.
_MOST_HALVINGS = 9


def _reduce(
    formula: _Reduction, input: Array, axes: Sequence[int] | None, keep_dimensions: bool, undefined: str = ""
) -> Array:
    """`formula` reduces an operand along axes, and keeps them. An empty line has nothing `undefined`."""
    reduced = distinct_axes(axes, input.ndim, default=range(input.ndim))
    if undefined:
        require_elements(input, reduced, undefined)
    if not input.size:
        reduced_shape(input.shape, reduced)
    output = as_type(np.asarray(formula(input, reduced)), input.dtype)
    return output if keep_dimensions else output.squeeze(reduced)


def _magnitudes(operand: Array) -> Array:
    terms = summable(operand)
    return np.asarray(np.abs(terms, out=terms))


def _squares(operand: Array) -> Array:
    terms = summable(operand)
    return np.asarray(np.square(terms, out=terms))


def _sum(input: Array, axes: Shape) -> Array:
    if not is_float(input):
        return fold(np.add, np.asarray, plain(input), axes)
    if input.dtype == np.float64:
        sums = map_lines(_refined_sums, input, axes, input.dtype)
    else:
        sums = fold(np.add, widen, input, axes)
    if input.size and np.count_nonzero(sums) < sums.size:
        # NumPy starts each sum from +0. Only terms that are all -0 add up to -0.
        sums[(sums == 0) & (fold(np.maximum, np.asarray, bits_of(input), axes) < 0)] = -0.0
    return sums


def _refined_sums(cube: Array, _: Block) -> Array:
    return matrix_product_for(cube)(np.ones((1, cube.shape[1])), cube)


def _in_range(formula: _Reduction) -> _Reduction:
    """For a formula whose result scales as its terms do. Those of float64 could overflow midway."""

    def scaled(input: Array, axes: Shape) -> Array:
        if input.dtype != np.float64:
            return formula(input, axes)
        exponents = excess_exponents(input, axes)
        return np.asarray(np.ldexp(formula(np.asarray(np.ldexp(input, -exponents)), axes), exponents))

    return scaled


@_in_range
def mean(input: Array, axes: Shape) -> Array:
    sums = _sum(input, axes)
    sums /= math.prod([input.shape[axis] for axis in axes])
    return sums


@_in_range
def norm(input: Array, axes: Shape) -> Array:
    sums = fold(np.add, _squares, input, axes)
    return np.asarray(np.sqrt(sums, out=sums))


def greatest(input: Array, axes: Shape) -> Array:
    return selected(np.maximum, lambda x: fold(np.maximum, np.asarray, x, axes), plain(input))


def _least(input: Array, axes: Shape) -> Array:
    return selected(np.minimum, lambda x: fold(np.minimum, np.asarray, x, axes), plain(input))


def _product(input: Array, axes: Shape) -> Array:
    if is_float(input) and input.size:
        return map_lines(_real_products, input, axes, input.dtype)
    return fold(np.multiply, np.asarray, plain(input), axes)


def _real_products(cube: Array, _: Block) -> Array:
    """Multiplies the halves of each line. Exponents are added apart, so that only the whole can overflow."""
    factors = with_long_rows(widen(cube))
    exponents = np.zeros((len(cube), 1, cube.shape[2]), np.int64)
    while factors.shape[1] > 1:
        exponents += np.frexp(factors, factors)[1].sum(1, np.int64, keepdims=True)
        for _halving in range(_MOST_HALVINGS):
            if half := factors.shape[1] // 2:
                factors[:, :half] *= factors[:, -half:]
                factors = factors[:, :-half]
    return np.asarray(np.ldexp(factors, exponents.clip(-(2**20), 2**20).astype(np.intc)))


def _log_sum_exp(cube: Array, _: Block) -> Array:
    if not cube.size:
        return np.full((len(cube), 1, cube.shape[2]), -np.inf)
    wide = widen(cube)
    peak = reduce_lines(np.maximum, wide)
    shift = np.where(np.isfinite(peak), peak, 0.0)
    wide -= shift
    # Summing the peak's own term, 1, apart from the rest keeps results near zero accurate.
    at_peak = wide == 0
    np.exp(wide, out=wide)
    wide -= at_peak
    others = reduce_lines(np.add, wide)
    wide[...] = at_peak
    return np.asarray(shift + np.log1p(others + (reduce_lines(np.add, wide) - 1)))


@kernel
def reduce_l1(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    return _reduce(lambda x, along: fold(np.add, _magnitudes, x, along), input, axes, keep_dimensions)


@kernel
def reduce_l2(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    require_float(input=input)
    return _reduce(norm, input, axes, keep_dimensions)


@kernel
def reduce_log_sum(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    require_float(input=input)
    return _reduce(lambda x, along: np.log(fold(np.add, widen, x, along)), input, axes, keep_dimensions)


@kernel
def reduce_log_sum_exp(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    require_float(input=input)
    return _reduce(lambda x, along: map_lines(_log_sum_exp, x, along, x.dtype), input, axes, keep_dimensions)


@kernel
def reduce_max(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    return _reduce(greatest, input, axes, keep_dimensions, "maximum")


@kernel
def reduce_mean(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    require_float(input=input)
    return _reduce(mean, input, axes, keep_dimensions, "mean")


@kernel
def reduce_min(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    return _reduce(_least, input, axes, keep_dimensions, "minimum")


@kernel
def reduce_product(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    return _reduce(_product, input, axes, keep_dimensions)


@kernel
def reduce_sum(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    return _reduce(_in_range(_sum), input, axes, keep_dimensions)


@kernel
def reduce_sum_square(input: Array, *, axes: Sequence[int] | None = None, keep_dimensions: bool) -> Array:
    return _reduce(lambda x, along: fold(np.add, _squares, x, along), input, axes, keep_dimensions)
