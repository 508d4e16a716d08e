"""The kernel for the operator in named-dimensions.bs. Give it as `--kernels`, or as `load(kernels=...)`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def shape(input: NDArray[Any]) -> NDArray[np.uint32]:
    return np.array(input.shape, np.uint32)
