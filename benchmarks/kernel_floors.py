"""Floors: bare NumPy doing only work that a kernel as exact as ours cannot avoid.

A floor checks nothing and skips every edge case, and its result may mean nothing. NumPy computes slowly in
float16, so a floor that computes takes float32 instead, and pays for no conversion.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from webnn_runtime.data_types import Array

Run = Callable[[], Any]
# From a call's operands to the work that is timed.
Floor = Callable[..., Run]
Pass = Callable[[Array], object]
_CACHED = 32_768  # float64 elements that stay in the processor's cache


def _computable(operand: Array) -> Array:
    return operand.astype(np.float32) if operand.dtype == np.float16 else operand


def moving(function: Callable[..., object]) -> Floor:
    """One call of NumPy that only moves the operands' elements."""
    return lambda *operands: partial(function, *operands)


def direct(function: Callable[..., object]) -> Floor:
    """One call of NumPy that computes with the operands."""
    return lambda *operands: partial(function, *map(_computable, operands))


def copy_of(shape: Sequence[int]) -> Floor:
    """Moves as many elements as the result has, in one piece."""
    return lambda x, *_: np.ones(shape, x.dtype).copy


def products(*shapes: Sequence[int], times: int = 1) -> Floor:
    """Matrix products with as many multiplications as the operator, on operands that are ready."""

    def prepare(x: Array, *_: Array) -> Run:
        a, b = (np.ones(shape) for shape in shapes)
        return lambda: [a @ b for _ in range(times)]

    return prepare


def passes(*operations: Pass, stores: bool = True) -> Floor:
    """Widens the input a block at a time, makes these passes over each block, and rounds it."""

    def prepare(x: Array, *_: Array) -> Run:
        flat = _computable(x).ravel()
        buffer = np.empty(min(_CACHED, x.size), np.float64 if x.dtype.kind == "f" else x.dtype)

        def run() -> Array:
            output = np.empty_like(flat)
            for start in range(0, flat.size, _CACHED):
                wide = buffer[: flat.size - start]
                wide[...] = flat[start : start + _CACHED]
                for operation in operations:
                    operation(wide)
                if stores:
                    output[start : start + _CACHED] = wide
            return output

        return run

    return prepare


def apply(function: Callable[..., object]) -> Pass:
    return lambda wide: function(wide, out=wide)


def step(wide: Array) -> object:
    """The cheapest arithmetic."""
    return np.multiply(wide, 1, out=wide)


def total(wide: Array) -> object:
    return np.dot(wide, wide) if wide.dtype.kind == "f" else wide.sum(dtype=wide.dtype)
