"""Element-wise functions of one operand. IEEE 754 rounds a reciprocal and a square root correctly."""

import numpy as np

from .arguments import Array, is_float, require_float
from .gaussian import error_function, precise_error_function
from .precision import kernel, map_elements, map_exactly


@kernel
def identity(input: Array) -> Array:
    return input


@kernel
def abs(input: Array) -> Array:
    return map_exactly(np.abs, input)


@kernel
def neg(input: Array) -> Array:
    return map_exactly(np.negative, input)


@kernel
def sign(input: Array) -> Array:
    """NaN is neither above nor below zero, so its sign is 0."""
    return map_exactly(lambda x: np.subtract(x > 0, x < 0, dtype=x.dtype), input)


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
    return map_elements(np.cos, input)


@kernel
def erf(input: Array) -> Array:
    return map_elements(error_function, input, precise_error_function)


@kernel
def exp(input: Array) -> Array:
    return map_elements(np.exp, input)


@kernel
def log(input: Array) -> Array:
    return map_elements(np.log, input)


@kernel
def reciprocal(input: Array) -> Array:
    require_float(input=input)
    return map_exactly(np.reciprocal, input)


@kernel
def sin(input: Array) -> Array:
    return map_elements(np.sin, input)


@kernel
def sqrt(input: Array) -> Array:
    require_float(input=input)
    return map_exactly(np.sqrt, input)


@kernel
def tan(input: Array) -> Array:
    return map_elements(np.tan, input)
