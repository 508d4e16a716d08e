"""The kernel for moments.bs. Give it as `--kernels`, or as `load(kernels=...)`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def moments(input: NDArray[Any], axis: int, *, keep_dimensions: bool) -> list[NDArray[Any]]:
    """The results are in the order of their dictionary's members."""
    wide = input.astype(np.float64)
    results = wide.mean(axis, keepdims=keep_dimensions), wide.var(axis, keepdims=keep_dimensions)
    return [np.asarray(result, input.dtype) for result in results]
