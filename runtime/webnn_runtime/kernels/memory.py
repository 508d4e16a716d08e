"""Layouts and allocation that keep large tensors fast, and temporaries small. None changes a result."""

import math
import sys
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

import numpy as np

from .arguments import Array

# Elements handled at a time, so that they stay in the processor's cache. The smaller block is for formulas
# with several temporaries in float64.
BLOCK, SMALL_BLOCK = 65_536, 32_768
# Up to this many elements, the time goes to calling NumPy and not to its passes.
FEW = 2048
# Rows that are this long cost NumPy little more than one unbroken row does.
LONG_ROW = 256
_CACHE_LINE = 64
_WHOLE = slice(None)

Block = tuple[Any, ...]


def blocks(shape: Sequence[int], most: int) -> Iterable[Block]:
    """Tiles a shape with slices, in row-major order. A tile has one element, or up to `most`."""
    if 0 in shape:
        return ()
    if math.prod(shape) <= most:
        return [tuple([slice(0, size) for size in shape])]
    ranges = []
    for size in reversed(shape):
        step = max(1, min(size, most))
        most //= step
        ranges.append([slice(start, min(start + step, size)) for start in range(0, size, step)])
    return product(*reversed(ranges))


def part_of(operand: Array, block: Block) -> Array:
    """What an operand gives to a block of a result to which it broadcasts."""
    cuts = zip(operand.shape, block[len(block) - operand.ndim :], strict=True)
    return operand[*[_WHOLE if size == 1 else cut for size, cut in cuts], ...]


def bits_of(values: Array, kind: str = "i") -> Array:
    return values.view(f"{kind}{values.itemsize}")


def contiguous(values: Array) -> Array:
    """The values in row-major order. A view is copied a few columns at a time where that is faster."""
    if values.size <= BLOCK or values.flags.c_contiguous:
        return values if values.flags.c_contiguous else values.copy()
    width = values.shape[-1]
    if width <= 4:
        step = 1
    elif values.strides[-1] % 1024 == 0 and values.strides[-1] and values.size >= LONG_ROW * width:
        step = 16  # at such distances, the elements of a row compete for the same few places in the cache
    else:
        step = width
    output = np.empty(values.shape, values.dtype)
    for start in range(0, width, step):
        output[..., start : start + step] = values[..., start : start + step]
    return output


def suit_rows(shape: Sequence[int]) -> None:
    """To broadcast, NumPy copies rows that are shorter than its buffer into it. For long rows that is a loss.

    The setting lasts until the kernel returns.
    """
    if math.prod(shape) > BLOCK and next(size for size in reversed(shape) if size > 1) >= LONG_ROW:
        np.setbufsize(LONG_ROW)


def aligned_empty(size: int) -> Array:
    """A float64 buffer. A large one starts on a cache line, so that no vector load straddles two."""
    if size <= FEW:
        return np.empty(size)
    raw = np.empty(size + _CACHE_LINE // 8)
    return raw[-raw.ctypes.data % _CACHE_LINE // raw.itemsize :][:size]


def retain_freed_memory() -> None:
    """Faulting in fresh pages for each tensor can take longer than computing it.

    glibc keeps up to twice the largest block freed so far, counting blocks below 32 MiB, and gives the
    rest back to the system. This frees such a block. Its pages are never touched, so it costs nothing.
    """
    if sys.platform == "linux":
        np.empty(31 * 2**20, np.uint8)
