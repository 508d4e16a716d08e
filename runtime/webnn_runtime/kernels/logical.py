"""Comparisons, logic and selection. Any value but zero is true; results are uint8 0 or 1."""

import numpy as np

from .arguments import Array, broadcast_shape, require_same_type
from .arithmetic import combine
from .precision import kernel


def _as_uint8(truth: Array) -> Array:
    return np.asarray(truth, dtype=np.uint8)


@kernel
def equal(a: Array, b: Array) -> Array:
    return _as_uint8(combine(np.equal, a, b))


@kernel
def not_equal(a: Array, b: Array) -> Array:
    return _as_uint8(combine(np.not_equal, a, b))


@kernel
def greater(a: Array, b: Array) -> Array:
    return _as_uint8(combine(np.greater, a, b))


@kernel
def greater_or_equal(a: Array, b: Array) -> Array:
    return _as_uint8(combine(np.greater_equal, a, b))


@kernel
def lesser(a: Array, b: Array) -> Array:
    return _as_uint8(combine(np.less, a, b))


@kernel
def lesser_or_equal(a: Array, b: Array) -> Array:
    return _as_uint8(combine(np.less_equal, a, b))


@kernel
def logical_and(a: Array, b: Array) -> Array:
    return _as_uint8(combine(np.logical_and, a, b))


@kernel
def logical_or(a: Array, b: Array) -> Array:
    return _as_uint8(combine(np.logical_or, a, b))


@kernel
def logical_xor(a: Array, b: Array) -> Array:
    return _as_uint8(combine(np.logical_xor, a, b))


@kernel
def logical_not(a: Array) -> Array:
    return _as_uint8(np.logical_not(a))


@kernel
def is_nan(a: Array) -> Array:
    return _as_uint8(np.isnan(a))


@kernel
def is_infinite(a: Array) -> Array:
    return _as_uint8(np.isinf(a))


@kernel
def where(condition: Array, true_value: Array, false_value: Array) -> Array:
    require_same_type(true_value=true_value, false_value=false_value)
    broadcast_shape(condition.shape, true_value.shape, false_value.shape)
    return np.where(condition != 0, true_value, false_value)
