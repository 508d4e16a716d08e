"""Comparisons, logic and selection. Any value but zero is true; results are uint8 0 or 1."""

import math

import numpy as np

from webnn_runtime.data_types import plain, type_of

from .arguments import Array, broadcast_shape, require_same_type
from .arithmetic import require_pair
from .extremes import comparable
from .halves import INFINITY_BITS, are_many_halves, magnitude_bits
from .memory import FEW, bits_of
from .precision import kernel, map_blocks


def _as_uint8(truth: Array) -> Array:
    return np.asarray(truth).view(np.uint8)


def _compare(test: np.ufunc, a: Array, b: Array) -> Array:
    require_pair(a, b)
    return _as_uint8(test(*comparable(a, b)))


@kernel
def equal(a: Array, b: Array) -> Array:
    return _compare(np.equal, a, b)


@kernel
def not_equal(a: Array, b: Array) -> Array:
    return _compare(np.not_equal, a, b)


@kernel
def greater(a: Array, b: Array) -> Array:
    return _compare(np.greater, a, b)


@kernel
def greater_or_equal(a: Array, b: Array) -> Array:
    return _compare(np.greater_equal, a, b)


@kernel
def lesser(a: Array, b: Array) -> Array:
    return _compare(np.less, a, b)


@kernel
def lesser_or_equal(a: Array, b: Array) -> Array:
    return _compare(np.less_equal, a, b)


@kernel
def logical_and(a: Array, b: Array) -> Array:
    return _compare(np.logical_and, a, b)


@kernel
def logical_or(a: Array, b: Array) -> Array:
    return _compare(np.logical_or, a, b)


@kernel
def logical_xor(a: Array, b: Array) -> Array:
    return _compare(np.logical_xor, a, b)


@kernel
def logical_not(a: Array) -> Array:
    return _as_uint8(np.logical_not(plain(a)))


@kernel
def is_nan(a: Array) -> Array:
    return _as_uint8(magnitude_bits(a) > INFINITY_BITS if are_many_halves(a) else np.isnan(plain(a)))


@kernel
def is_infinite(a: Array) -> Array:
    return _as_uint8(magnitude_bits(a) == INFINITY_BITS if are_many_halves(a) else np.isinf(plain(a)))


@kernel
def where(condition: Array, true_value: Array, false_value: Array) -> Array:
    require_same_type(true_value=true_value, false_value=false_value)
    shape = broadcast_shape(condition.shape, true_value.shape, false_value.shape)
    if math.prod(shape) <= FEW:
        return np.where(plain(condition), true_value, false_value)
    a, b = bits_of(true_value), bits_of(false_value)
    return map_blocks(_select_bits, type_of(a), condition, a, b).view(true_value.dtype)


def _select_bits(condition: Array, a: Array, b: Array) -> Array:
    """With no branch, which a processor would mispredict."""
    chosen = (a ^ b) * (plain(condition) != 0).view(np.int8).astype(a.dtype)
    chosen ^= b
    return np.asarray(chosen)
