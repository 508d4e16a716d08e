"""Linear quantization, with one scale and zero point for each block of the input."""

import math
from collections.abc import Callable

import numpy as np

from webnn_runtime.data_types import DataType, as_double, plain, type_of

from .arguments import Array, Meaningless, require_float, require_rank, require_same_type, require_shape
from .doubles import sum_and_error, to_odd
from .precision import as_type, computable, converted, kernel, map_blocks, widen


@kernel
def quantize_linear(input: Array, scale: Array, zero_point: Array) -> Array:
    """Saturates at the limits of the zero point's type. As an integer, NaN becomes the zero point."""
    require_float(input=input, scale=scale)
    source, target = type_of(input), _quantized_type("zero_point", zero_point)

    def quantize(x: Array, step: Array, zero: Array) -> Array:
        quotients = computable(as_type(np.asarray(computable(x) / computable(step)), source.dtype))
        if target.is_float:
            return np.asarray(np.clip(widen(quotients) + widen(zero), target.lowest, target.highest))
        levels = np.rint(quotients, out=quotients)
        if math.isnan(levels.max()):
            levels[np.isnan(levels)] = 0
        if target.bits > 32:
            whole = _exact(widen(levels).clip(-(2.0**64), 2.0**64)) + _exact(zero)
            return np.asarray(np.clip(whole, target.lowest, target.highest), target.dtype)
        levels = levels if target.bits <= 16 else widen(levels)  # exact for every level in range
        levels += plain(zero).astype(levels.dtype)
        return levels.clip(float(target.lowest), float(target.highest), out=levels)

    return _map_by_block(quantize, target, input, scale, zero_point)


@kernel
def dequantize_linear(input: Array, scale: Array, zero_point: Array) -> Array:
    source = _quantized_type("input", input)
    require_same_type(input=input, zero_point=zero_point)
    require_float(scale=scale)
    target = type_of(scale)

    # float32 rounds the product once if that is the result's type, or if it holds the product exactly.
    is_short = not source.is_float and source.bits <= {"float32": 16, "float16": 8}.get(target.name, 0)

    def dequantize(x: Array, step: Array, zero: Array) -> Array:
        if source.bits > 32:
            products = np.frompyfunc(_long_product, 3, 1)(
                _exact(x) - _exact(zero), widen(step), target.bits < 64
            )
            return np.asarray(products, np.float64)
        levels = converted(x, np.float32 if is_short else np.float64)
        levels -= as_type(zero, levels.dtype)
        steps = as_type(step, levels.dtype)
        if source.bits < 32 or target.bits == 64 or np.abs(levels).max() < 2**29:
            return np.asarray(np.multiply(levels, steps, out=levels))
        # The product has the bits of both factors, which float64 holds only in two parts.
        high = np.trunc(levels / 2**16) * 2**16
        return to_odd(np.asarray(levels * steps), sum_and_error(high * steps, (levels - high) * steps)[1])

    return _map_by_block(dequantize, target, input, scale, zero_point)


def _long_product(level: int, step: float, is_narrowed: bool) -> float:
    """The nearest float64 or, if it `is_narrowed` later, one that then rounds as the exact product does."""
    if not (level and step and math.isfinite(step)):
        return level * step
    numerator, denominator = step.as_integer_ratio()
    if is_narrowed:
        return as_double(level * numerator, to_odd=True) / denominator
    return level * numerator / denominator if denominator > 1 else as_double(level * numerator, to_odd=False)


def _quantized_type(name: str, operand: Array) -> DataType:
    data_type = type_of(operand)
    if data_type.is_float and data_type.bits > 8:
        raise Meaningless(f"{name} must hold integers or 8-bit floats, not {operand.dtype}")
    return data_type


def _exact(whole: Array) -> Array:
    """Whole numbers as Python's integers, which can add two of 64 bits."""
    return np.asarray(np.frompyfunc(int, 1, 1)(whole), object)


def _map_by_block(
    formula: Callable[[Array, Array, Array], Array],
    target: DataType,
    input: Array,
    scale: Array,
    zero_point: Array,
) -> Array:
    require_rank("scale", scale, input.ndim)
    require_shape(scale.shape, zero_point=zero_point)
    sizes = list(zip(input.shape, scale.shape, strict=True))
    if any(size % blocks if blocks else size for size, blocks in sizes):
        raise Meaningless(f"shape {list(input.shape)} does not divide into {list(scale.shape)} blocks")
    if not input.size:
        return np.empty(input.shape, target.dtype)
    # Each axis becomes two, of blocks and of places in a block. The scales broadcast along the second.
    axes = [(size, blocks) for size, blocks in sizes if size > 1] or [(1, 1)]
    split = [count for size, blocks in axes for count in (blocks, size // blocks)]
    once = [count for _, blocks in axes for count in (blocks, 1)]
    output = map_blocks(formula, target, input.reshape(split), scale.reshape(once), zero_point.reshape(once))
    return output.reshape(input.shape)
