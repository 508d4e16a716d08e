"""Activation functions."""

import numpy as np

from webnn_runtime.data_types import type_of

from .arguments import Array, Meaningless, broadcast_shape, require_axis, require_float, require_same_type
from .doubles import sum_and_error
from .extremes import maximum, minimum
from .gaussian import normal_distribution, precise_gelu
from .precision import kernel, map_elements, map_exactly, map_rows, row_sums


def logistic(x: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-x)))


def rectify(x: Array) -> Array:
    return maximum(x, np.zeros((), x.dtype))


@kernel
def clamp(
    input: Array, *, min_value: int | float | None = None, max_value: int | float | None = None
) -> Array:
    """A bound that is absent or NaN excludes nothing."""
    low = None if min_value is None else type_of(input).nearest(min_value)
    high = None if max_value is None else type_of(input).nearest(max_value)
    if low is not None and high is not None and low > high:
        raise Meaningless(f"min_value {low} is above max_value {high}")
    output = input
    if low is not None and not np.isnan(low):
        output = map_exactly(lambda x: maximum(x, low), output)
    if high is not None and not np.isnan(high):
        output = map_exactly(lambda x: minimum(x, high), output)
    return output


@kernel
def elu(input: Array, *, alpha: float) -> Array:
    return map_elements(lambda x: rectify(x) + alpha * np.expm1(np.minimum(x, 0)), input)


@kernel
def gelu(input: Array) -> Array:
    return map_elements(lambda x: np.multiply(x, normal_distribution(x), out=x), input, precise_gelu)


@kernel
def hard_sigmoid(input: Array, *, alpha: float, beta: float) -> Array:
    return map_elements(lambda x: np.minimum(rectify(alpha * x + beta), 1), input)


@kernel
def hard_swish(input: Array) -> Array:
    return map_elements(_hard_swish, input, _precise_hard_swish)


def _hard_swish(x: Array) -> Array:
    return np.asarray(x * np.clip(x + 3, 0, 6) / 6)


def _precise_hard_swish(x: Array) -> Array:
    """Above -1, x + 3 would be rounded."""
    return np.where(x >= 3, x, np.where(x > -1, np.copysign(x / 2 + x * x / 6, x), _hard_swish(x)))


@kernel
def leaky_relu(input: Array, *, alpha: float) -> Array:
    return map_elements(lambda x: rectify(x) + alpha * np.minimum(x, 0), input)


@kernel
def linear(input: Array, *, alpha: float, beta: float) -> Array:
    return map_elements(lambda x: alpha * x + beta, input)


@kernel
def prelu(input: Array, slope: Array) -> Array:
    """One of the two terms is zero, so the operands' own type rounds only once."""
    require_same_type(input=input, slope=slope)
    broadcast_shape(input.shape, slope.shape)
    return map_exactly(lambda x, factor: rectify(x) + factor * np.minimum(x, x.dtype.type(0)), input, slope)


@kernel
def relu(input: Array) -> Array:
    return map_exactly(rectify, input)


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
    rows, size = input.swapaxes(axis, -1), input.shape[axis]
    is_in_range = True

    def normalized(wide: Array) -> Array:
        nonlocal is_in_range
        sums = row_sums(np.exp(wide, out=wide))
        is_in_range = is_in_range and 1e-130 < sums.min() <= sums.max() < 1e130
        return np.asarray(np.multiply(wide, 1 / sums, out=wide))

    # The usual shift by each row's maximum is only needed where float64 runs out of range.
    output = map_rows(normalized, rows, size)
    if not is_in_range:
        del output
        output = map_rows(
            lambda wide: normalized(np.subtract(wide, wide.max(1)[:, None], out=wide)), rows, size
        )
    return output.swapaxes(axis, -1)


@kernel
def softplus(input: Array) -> Array:
    """ln(1 + e^x), in a form that does not overflow."""
    return map_elements(lambda x: np.logaddexp(0.0, x), input)


@kernel
def softsign(input: Array) -> Array:
    return map_elements(lambda x: x / (1 + np.abs(x)), input)


@kernel
def tanh(input: Array) -> Array:
    return map_elements(np.tanh, input)
