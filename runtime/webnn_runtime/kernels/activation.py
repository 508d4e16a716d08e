"""Activation functions."""

import math

import numpy as np

from webnn_runtime.data_types import DataType, type_of

from .arguments import Array, Meaningless, require_axis, require_float, require_same_type
from .doubles import sum_and_error
from .extremes import clamped, maximum, negative_part, positive_part
from .gaussian import normal_distribution, precise_gelu
from .halves import are_many_halves
from .lines import map_lines, reduce_lines
from .memory import Block
from .precision import Formula, computable, kernel, map_blocks, map_elements, map_exactly, store, widen


def logistic(x: Array) -> Array:
    """1 / (1 + e^-x)"""
    denominators = np.negative(x)
    np.exp(denominators, out=denominators)
    denominators += 1
    return np.asarray(np.reciprocal(denominators, out=denominators))


def _rectify_plus(x: Array, alpha: float | Array, function: Formula = np.asarray) -> Array:
    """max(x, 0) + alpha function(min(x, 0))"""
    total = alpha * function(negative_part(x))
    total += positive_part(x)
    return total


def _affine(x: Array, alpha: float, beta: float) -> Array:
    x *= alpha
    x += beta
    return x


@kernel
def clamp(
    input: Array, *, min_value: int | float | None = None, max_value: int | float | None = None
) -> Array:
    """A bound that is absent or NaN excludes nothing."""
    low, high = _bound(min_value, type_of(input)), _bound(max_value, type_of(input))
    if low is not None and high is not None and low.item() > high.item():
        raise Meaningless(f"min_value {low} is above max_value {high}")
    return map_exactly(lambda x: clamped(x, low, high), input)


def _bound(value: int | float | None, data_type: DataType) -> Array | None:
    bound = None if value is None else data_type.nearest(value)
    return None if bound is None or math.isnan(bound) else bound


@kernel
def elu(input: Array, *, alpha: float) -> Array:
    return map_elements(lambda x: _rectify_plus(x, alpha, np.expm1), input)


@kernel
def gelu(input: Array) -> Array:
    return map_elements(lambda x: np.multiply(x, normal_distribution(x), out=x), input, precise_gelu)


@kernel
def hard_sigmoid(input: Array, *, alpha: float, beta: float) -> Array:
    """Adding 0 to beta leaves no -0 to choose."""
    return map_elements(lambda x: _affine(x, alpha, beta + 0.0).clip(0.0, 1.0, out=x), input)


@kernel
def hard_swish(input: Array) -> Array:
    return map_elements(_hard_swish, input, _precise_hard_swish)


def _hard_swish(x: Array) -> Array:
    """x min(max(x + 3, 0), 6) / 6"""
    gates = x + 3
    gates.clip(0.0, 6.0, out=gates)
    gates *= x
    return np.asarray(np.divide(gates, 6, out=gates))


def _precise_hard_swish(x: Array) -> Array:
    """Above -1, x + 3 would be rounded."""
    return np.where(x >= 3, x, np.where(x > -1, np.copysign(x / 2 + x * x / 6, x), _hard_swish(x)))


@kernel
def leaky_relu(input: Array, *, alpha: float) -> Array:
    return map_elements(lambda x: _rectify_plus(x, alpha), input)


@kernel
def linear(input: Array, *, alpha: float, beta: float) -> Array:
    return map_elements(lambda x: _affine(x, alpha, beta), input)


@kernel
def prelu(input: Array, slope: Array) -> Array:
    """One of the two terms is zero, so the operands' own type rounds only once."""
    require_same_type(input=input, slope=slope)
    return map_blocks(lambda x, a: _rectify_plus(computable(x), computable(a)), type_of(input), input, slope)


@kernel
def relu(input: Array) -> Array:
    if are_many_halves(input):
        return maximum(input, np.zeros((), input.dtype))
    return map_exactly(positive_part, input)


@kernel
def sigmoid(input: Array) -> Array:
    return map_elements(logistic, input, _precise_logistic)


def _precise_logistic(x: Array) -> Array:
    power = np.exp(-np.abs(x))
    total, error = sum_and_error(np.ones(()), power)
    quotient = np.where(x < 0, power, 1) / total
    return np.asarray(quotient - quotient * error / total)


@kernel
def softmax(input: Array, axis: int) -> Array:
    require_float(input=input)
    require_axis(axis, input.ndim)
    return map_lines(_softmax, input, (axis,))


def _softmax(cube: Array, _: Block) -> Array:
    """The usual shift by each line's maximum is only needed where float64 runs out of range."""
    wide = widen(cube)
    sums = reduce_lines(np.add, np.exp(wide, out=wide))
    if cube.dtype == np.float64 or not (sums.min() > 1e-130 and sums.max() < 1e130):
        store(wide, cube)
        wide -= reduce_lines(np.maximum, wide)
        sums = reduce_lines(np.add, np.exp(wide, out=wide))
    wide *= np.reciprocal(sums, out=sums)
    return wide


@kernel
def softplus(input: Array) -> Array:
    """ln(1 + e^x), as max(x, 0) + ln(1 + e^-|x|), which does not overflow."""
    return map_elements(_softplus, input)


def _softplus(x: Array) -> Array:
    rest = np.abs(x)
    np.exp(np.negative(rest, out=rest), out=rest)
    np.log1p(rest, out=rest)
    rest += x.clip(0.0, np.inf, out=x)
    return np.asarray(rest)


@kernel
def softsign(input: Array) -> Array:
    return map_elements(lambda x: np.divide(x, np.abs(x) + 1, out=x), input)


@kernel
def tanh(input: Array) -> Array:
    return map_elements(lambda x: np.tanh(x, out=x), input)
