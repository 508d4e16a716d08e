"""Keeps freed tensors' memory in the process, where the next kernel can reuse it."""

import sys

import numpy as np


def retain_freed_memory() -> None:
    """Faulting in fresh pages for each tensor can take longer than computing it.

    glibc keeps up to twice the largest block freed so far, counting blocks below 32 MiB, and gives the
    rest back to the system. This frees such a block. Its pages are never touched, so it costs nothing.
    """
    if sys.platform == "linux":
        np.empty(31 * 2**20, np.uint8)
