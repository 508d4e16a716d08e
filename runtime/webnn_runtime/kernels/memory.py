"""Allocation that keeps large tensors fast, and temporaries small. Nothing here changes a result."""

import sys
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .arguments import Array

_CACHE_LINE = 64


def blocks(shape: Sequence[int], most: int) -> Iterable[tuple[Any, ...]]:
    """Tiles a shape with slices, in row-major order. A tile has one element, or up to `most`."""
    if 0 in shape:
        return ()
    ranges = []
    for size in reversed(shape):
        step = max(1, min(size, most))
        most //= step
        ranges.append([slice(start, min(start + step, size)) for start in range(0, size, step)])
    return product(*reversed(ranges))


def aligned_empty(size: int, dtype: DTypeLike = np.float64) -> Array:
    """A buffer that starts on a cache line, so that no vector load straddles two."""
    raw = np.empty(size + _CACHE_LINE // 8, dtype)
    return raw[-raw.ctypes.data % _CACHE_LINE // raw.itemsize :][:size]


def retain_freed_memory() -> None:
    """Faulting in fresh pages for each tensor can take longer than computing it.

    glibc keeps up to twice the largest block freed so far, counting blocks below 32 MiB, and gives the
    rest back to the system. This frees such a block. Its pages are never touched, so it costs nothing.
    """
    if sys.platform == "linux":
        np.empty(31 * 2**20, np.uint8)
