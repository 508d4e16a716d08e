"""Allocation that keeps large tensors fast. Nothing here changes a result."""

import sys

import numpy as np

from .arguments import Array

_CACHE_LINE = 64


def aligned_empty(size: int) -> Array:
    """A float64 buffer that starts on a cache line, so that no vector load straddles two."""
    raw = np.empty(size + _CACHE_LINE // 8)
    return raw[-raw.ctypes.data % _CACHE_LINE // 8 :][:size]


def retain_freed_memory() -> None:
    """Faulting in fresh pages for each tensor can take longer than computing it.

    glibc keeps up to twice the largest block freed so far, counting blocks below 32 MiB, and gives the
    rest back to the system. This frees such a block. Its pages are never touched, so it costs nothing.
    """
    if sys.platform == "linux":
        np.empty(31 * 2**20, np.uint8)
