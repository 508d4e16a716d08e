"""Integrals of a Gaussian to float64 precision, on whole arrays. NumPy has no erf of its own."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arguments import Array

# A power of two, so that the distance from a node is exact.
_NODES_PER_UNIT = 2048


@dataclass(frozen=True)
class _GaussianIntegral:
    """An antiderivative of height * exp(-rate * x²), constant outside [low, high].

    Its value is that at the nearest node of a table, plus the integral from there. Over a gap d with
    midpoint m, the integral of f is d f(m) + d³ f''(m) / 24; the next term is below float64's precision.
    """

    scalar_function: Callable[[float], float]
    height: float
    rate: float
    low: int
    high: int

    @cached_property
    def _table(self) -> Array:
        nodes = np.arange(self.low * _NODES_PER_UNIT, self.high * _NODES_PER_UNIT + 1) / _NODES_PER_UNIT
        return np.fromiter(map(self.scalar_function, nodes.tolist()), np.float64)

    def __call__(self, x: Array) -> Array:
        # Lengths are in units of the nodes' spacing, and buffers are reused.
        rate = self.rate / _NODES_PER_UNIT**2
        height = self.height / _NODES_PER_UNIT
        position = x.clip(self.low, self.high)
        position *= _NODES_PER_UNIT
        node = np.rint(position)
        gap = position - node
        exponent = np.add(position, node, out=position)
        exponent *= exponent
        exponent *= -rate / 4
        node -= self.low * _NODES_PER_UNIT
        # NaN makes an arbitrary index, and reaches the result through the gap.
        value: Array = self._table.take(node.astype(np.intp), mode="clip")

        # f''(m) / f(m) is -2 rate (1 + 2 exponent).
        integral = np.multiply(exponent, -height * rate / 6, out=node)
        integral -= height * rate / 12
        integral *= gap
        integral *= gap
        integral += height
        integral *= gap
        integral *= np.exp(exponent, out=exponent)
        value += integral
        return value


_erf = _GaussianIntegral(math.erf, height=2 / math.sqrt(math.pi), rate=1.0, low=-6, high=6)

# Through erfc, since 1 + erf cancels in the left tail. Left of -15, even x times it is 0 in float32.
normal_distribution = _GaussianIntegral(
    lambda x: math.erfc(-x / math.sqrt(2)) / 2 if x > -15 else 0.0,
    height=1 / math.sqrt(2 * math.pi),
    rate=0.5,
    low=-15,
    high=9,
)


def error_function(x: Array) -> Array:
    """erf, with the sign of zero kept."""
    return np.asarray(np.copysign(_erf(x), x))
