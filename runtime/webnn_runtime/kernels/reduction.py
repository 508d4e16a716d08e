"""Operators that combine the values along axes. Integer sums and products wrap around."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from webnn_runtime.data_types import data_type_named, plain

from .arguments import (
    Array,
    Meaningless,
    Shape,
    distinct_axes,
    is_float,
    require_axis,
    require_elements,
    require_float,
)
from .doubles import excess_exponents, matrix_product_for
from .extremes import comparable, selected
from .lines import SHORT_ROW, as_cube, fold, map_lines, reduce_lines, reduced_shape, with_long_rows
from .memory import BLOCK, FEW, Block, bits_of, blocks
from .precision import as_type, kernel, store, widen

_Reduction = Callable[[Array, Shape], Array]
# After so many halvings, a product of numbers from 1/2 to 1 is still a normal float64.
_MOST_HALVINGS = 9
# From this many lines on, a cumulative sum adds their next elements in one call.
_MANY_LINES = 192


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


def _terms(operand: Array) -> Array:
    """A copy to compute in."""
    return widen(operand) if is_float(operand) else plain(operand).copy()


def _magnitudes(operand: Array) -> Array:
    terms = _terms(operand)
    return np.asarray(np.abs(terms, out=terms))


def _squares(operand: Array) -> Array:
    terms = _terms(operand)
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


def _position(
    choice: np.ufunc, input: Array, axis: int, keep_dimensions: bool, output_data_type: str
) -> Array:
    target = data_type_named(output_data_type)
    require_axis(axis, input.ndim)
    require_elements(input, [axis], "position")
    size = input.shape[axis]
    if target.is_float or target.highest < size - 1:
        raise Meaningless(f"{target.name} cannot index an axis of size {size}")
    find = np.ndarray.argmax if choice is np.maximum else np.ndarray.argmin
    (values,) = comparable(input)
    if input.size <= FEW or (size >= SHORT_ROW and math.prod(input.shape[axis + 1 :]) < 16):
        return as_type(np.asarray(find(values, axis, keepdims=keep_dimensions)), target.dtype)
    countdown = np.arange(size, 0, -1, dtype=np.min_scalar_type(size))[:, None]

    def first_positions(cube: Array, _: Block) -> Array:
        """NumPy is slow on lines that are short or lie side by side, and finding a known value is not."""
        cube = with_long_rows(cube)
        extremes = choice.reduce(cube, 1, keepdims=True)
        if np.isnan(extremes).any():
            return np.asarray(find(cube, 1, keepdims=True))
        return np.asarray(size - ((cube == extremes).view(np.uint8) * countdown).max(1, keepdims=True))

    output = map_lines(first_positions, values, (axis,), target.dtype)
    return output if keep_dimensions else output.squeeze(axis)


@kernel
def arg_min(input: Array, axis: int, *, keep_dimensions: bool, output_data_type: str) -> Array:
    return _position(np.minimum, input, axis, keep_dimensions, output_data_type)


@kernel
def arg_max(input: Array, axis: int, *, keep_dimensions: bool, output_data_type: str) -> Array:
    return _position(np.maximum, input, axis, keep_dimensions, output_data_type)


@kernel
def cumulative_sum(input: Array, axis: int, *, exclusive: bool, reversed: bool) -> Array:
    require_axis(axis, input.ndim)
    output, direction = np.empty(input.shape, input.dtype), -1 if reversed else 1
    terms = as_cube(input, axis, axis + 1)[:, ::direction]
    results = output.reshape(terms.shape)[:, ::direction]
    if exclusive:
        results[:, :1] = 0
        terms, results = terms[:, :-1], results[:, 1:]
    if terms.size <= FEW:
        store(results, _running_sums(terms, None))
        return output
    outer, length, inner = terms.shape
    for before, after in blocks((outer, inner), max(2 * BLOCK // max(1, length), min(inner, BLOCK // 8))):
        carried = None
        for (along,) in blocks(
            [length], 2 * BLOCK // ((before.stop - before.start) * (after.stop - after.start))
        ):
            sums = _running_sums(terms[before, along, after], carried)
            store(results[before, along, after], sums)
            carried = sums[:, -1]
    return output


def _running_sums(cube: Array, carried: Array | None) -> Array:
    """Adds along each line in order. `carried` is the sums of what came before."""
    outer, length, inner = cube.shape
    is_by_step = outer * inner >= _MANY_LINES and (inner > 1 or length < SHORT_ROW)
    sums = _terms(cube.swapaxes(0, 1)).swapaxes(0, 1) if is_by_step else _terms(cube)
    if carried is not None:
        sums[:, 0] += carried
    if not is_by_step:
        return np.add.accumulate(sums, 1, sums.dtype, out=sums)
    for earlier, later in pairwise(sums.swapaxes(0, 1).reshape(length, outer * inner)):
        later += earlier
    return sums
