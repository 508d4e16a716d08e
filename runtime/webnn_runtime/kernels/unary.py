"""Element-wise functions of one operand. IEEE 754 rounds a reciprocal and a square root correctly."""

import numpy as np

from .arguments import Array, is_float, require_float
from .gaussian import error_function, precise_error_function
from .halves import HALF, are_many_halves
from .precision import kernel, map_elements, map_exactly


@kernel
def identity(input: Array) -> Array:
    return input


@kernel
def abs(input: Array) -> Array:
    return np.abs(input) if input.dtype == HALF else map_exactly(np.abs, input)


@kernel
def neg(input: Array) -> Array:
    if are_many_halves(input):
        return np.asarray(input.view(np.uint16) ^ 0x8000).view(HALF)
    return map_exactly(np.negative, input)


@kernel
def sign(input: Array) -> Array:
    """NaN is neither above nor below zero, so its sign is 0."""
    return map_exactly(
        lambda x: np.subtract((x > 0).view(np.int8), (x < 0).view(np.int8)).astype(x.dtype), input
    )


@kernel
def ceil(input: Array) -> Array:
    return map_exactly(np.ceil, input) if is_float(input) else input


@kernel
def floor(input: Array) -> Array:
    return map_exactly(np.floor, input) if is_float(input) else input


@kernel
def round_even(input: Array) -> Array:
    return map_exactly(np.rint, input) if is_float(input) else input


@kernel
def cos(input: Array) -> Array:
    return map_elements(_cosine, input, np.cos)


def _cosine(x: Array) -> Array:
    """(1 - t²) / (1 + t²), like `_sine`. It cancels near a root, where NumPy's own is used."""
    squares = np.square(np.tan(x * 0.5))
    cosines = 1 - squares
    squares += 1
    cosines /= squares
    (near_root,) = (np.abs(cosines, out=squares) < 2**-6).nonzero()
    cosines[near_root] = np.cos(x[near_root])
    return np.asarray(cosines)


@kernel
def erf(input: Array) -> Array:
    return map_elements(error_function, input, precise_error_function)


@kernel
def exp(input: Array) -> Array:
    return map_elements(lambda x: np.exp(x, out=x), input)


@kernel
def log(input: Array) -> Array:
    return map_elements(lambda x: np.log(x, out=x), input)


@kernel
def reciprocal(input: Array) -> Array:
    require_float(input=input)
    return map_exactly(np.reciprocal, input)


@kernel
def sin(input: Array) -> Array:
    return map_elements(_sine, input, np.sin)


def _sine(x: Array) -> Array:
    """2t / (1 + t²) with t = tan(x / 2). With AVX-512, NumPy takes a tangent 8 times as fast as a sine."""
    x *= 0.5
    t = np.tan(x, out=x)
    denominators = np.square(t)
    denominators += 1
    t += t
    return np.asarray(np.divide(t, denominators, out=t))


@kernel
def sqrt(input: Array) -> Array:
    require_float(input=input)
    return map_exactly(np.sqrt, input)


@kernel
def tan(input: Array) -> Array:
    return map_elements(np.tan, input)
