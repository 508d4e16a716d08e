"""Linear quantization, with one scale and zero point for each block of the input."""

import numpy as np

from .arguments import (
    Array,
    Meaningless,
    Shape,
    require_float,
    require_integer,
    require_rank,
    require_same_type,
    require_shape,
)
from .precision import kernel, narrow, widen


@kernel
def quantize_linear(input: Array, scale: Array, zero_point: Array) -> Array:
    """Saturates at the limits of the zero point's type. NaN becomes the zero point."""
    require_float(input=input, scale=scale)
    require_integer("zero_point", zero_point)
    _require_blocks(input, scale, zero_point)
    quotient = np.rint(widen(input) / _spread(widen(scale), input.shape))
    limits = np.iinfo(zero_point.dtype)
    span = 2.0**limits.bits
    levels = _exact(np.nan_to_num(quotient).clip(-span, span), limits.bits)
    levels += _exact(_spread(zero_point, input.shape), limits.bits)
    return levels.clip(limits.min, limits.max).astype(zero_point.dtype).reshape(input.shape)


@kernel
def dequantize_linear(input: Array, scale: Array, zero_point: Array) -> Array:
    require_integer("input", input)
    require_same_type(input=input, zero_point=zero_point)
    require_float(scale=scale)
    _require_blocks(input, scale, zero_point)
    bits = np.iinfo(input.dtype).bits
    levels = _exact(input, bits) - _exact(_spread(zero_point, input.shape), bits)
    return narrow(widen(levels).reshape(input.shape) * _spread(scale, input.shape), scale)


def _exact(whole: Array, bits: int) -> Array:
    """Whole numbers, flat, in a type that can add two of them: int64, or Python's integers past 32 bits."""
    flat = whole.ravel()
    return flat.astype(np.int64) if bits <= 32 else np.asarray(np.frompyfunc(int, 1, 1)(flat))


def _require_blocks(input: Array, scale: Array, zero_point: Array) -> None:
    require_rank("scale", scale, input.ndim)
    require_shape(scale.shape, zero_point=zero_point)
    if any(size % blocks for size, blocks in zip(input.shape, scale.shape, strict=True)):
        raise Meaningless(f"shape {list(input.shape)} does not divide into {list(scale.shape)} blocks")


def _spread(per_block: Array, shape: Shape) -> Array:
    """Repeats each value over its block."""
    for axis, size in enumerate(shape):
        if 1 < per_block.shape[axis] < size:
            per_block = per_block.repeat(size // per_block.shape[axis], axis)
    return np.broadcast_to(per_block, shape)
