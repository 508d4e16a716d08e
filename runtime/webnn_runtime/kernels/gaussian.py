"""Integrals of a Gaussian to float64's precision, on whole arrays. NumPy has no erf of its own."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arguments import Array
from .doubles import leading_bits, sum_and_error
from .memory import aligned_empty

# The table has 2^16 nodes, 2^-11 apart, from -16 upwards.
_NODES = 2**16
_SPACING = 2.0**-11
_FIRST_NODE = -16
# Near this number float64 values are one spacing apart. Adding it therefore rounds to a node, and leaves
# that node's index in the sum's lowest bits.
_ROUNDER = 1.5 * 2**52 * _SPACING - _FIRST_NODE
# √½, as its leading 26 bits and the rest.
_ROOT_HALF_HIGH = math.isqrt(2**51) / 2**26
_ROOT_HALF_LOW = (math.isqrt(2**199) % 2**74) / 2**100


@dataclass(frozen=True)
class _GaussianIntegral:
    """An antiderivative of f(x) = height exp(-x² / 2v), taken as constant where |x| > 15.

    Its value is that at the nearest node of a table, plus the integral from there. Over a gap d with
    midpoint m, that integral is d f(m) exp(d² (m² - v) / 24v²), to within float64's precision.
    """

    scalar_function: Callable[[float], float]
    height: float
    variance: float

    @cached_property
    def _table(self) -> Array:
        nodes = _FIRST_NODE + _SPACING * np.arange(_NODES)
        table = _each(self.scalar_function, nodes)
        # Adding to -0 keeps the sign of a zero, as an odd function must.
        table[(nodes == 0) & (table == 0)] = -0.0
        return table

    def __call__(self, x: Array) -> Array:
        # Four buffers are reused throughout, to stay in the cache.
        position, rounded, spare, value = aligned_empty(4 * x.size).reshape(4, -1)
        x.reshape(-1).clip(-15.0, 15.0, out=position)
        np.add(position, _ROUNDER, out=rounded)
        index = np.bitwise_and(rounded.view(np.int64), _NODES - 1, out=spare.view(np.int64))
        self._table.take(index.astype(np.intp, copy=False), mode="wrap", out=value)
        node = np.subtract(rounded, _ROUNDER, out=rounded)
        gap = np.subtract(position, node, out=spare)

        # The two exponents add up to (4m² - 4v) (d² - 12v) / 96v² - 1/2.
        exponent = np.add(position, node, out=position)
        np.square(exponent, out=exponent)
        exponent -= 4 * self.variance
        factor = np.square(gap, out=node)
        factor -= 12 * self.variance
        exponent *= factor
        exponent *= 1 / (96 * self.variance**2)
        integral = np.exp(exponent, out=exponent)
        integral *= gap
        integral *= self.height * math.exp(-0.5)
        value += integral
        return np.reshape(value, x.shape)


error_function = _GaussianIntegral(math.erf, height=2 / math.sqrt(math.pi), variance=0.5)

# Through erfc, since 1 + erf cancels in the left tail. From -15 down, even x times it is 0 in float32.
normal_distribution = _GaussianIntegral(
    lambda x: math.erfc(-x / math.sqrt(2)) / 2 if x > -15 else 0.0,
    height=1 / math.sqrt(2 * math.pi),
    variance=1.0,
)


def precise_error_function(x: Array) -> Array:
    """For float64 operands, which need the last bits that the table loses."""
    return _each(math.erf, x)


def precise_gelu(x: Array) -> Array:
    """x erfc(-x / √2) / 2, for float64 operands. The tail is so steep that the quotient's rounding counts."""
    near = x.clip(-40.0, 40.0)
    high = leading_bits(near, 26)
    z, error = sum_and_error(high * -_ROOT_HALF_HIGH, (high - near) * _ROOT_HALF_HIGH - near * _ROOT_HALF_LOW)
    return np.asarray(x * (_each(math.erfc, z) / 2 - error * np.exp(-z * z) / math.sqrt(math.pi)))


def _each(function: Callable[[float], float], x: Array) -> Array:
    return np.fromiter(map(function, x.ravel().tolist()), np.float64, x.size).reshape(x.shape)
