"""Gives a case's inputs values."""

import math
from random import Random
from typing import Any

import numpy as np

from webnn_runtime.kernels.casting import DATA_TYPES
from webnn_spec.engine.case_values import encode_number
from webnn_spec.engine.cases import Case
from webnn_spec.search.calls import SMALL_ELEMENTS

# Quarters are exact in every floating-point type, and so are their sums and products.
_QUARTERS = [number / 4 for number in range(1, 17)]
_LARGEST_INTEGER = 9


def with_data(case: Case, seed: int = 0, *, positive: bool = False, edges: bool = False) -> Case:
    """A copy of the case in which each input has small values that repeat as seldom as they can.

    `edges` puts NaN, the infinities, both zeros and the limits of the type among them.
    """
    random = Random(seed)
    inputs = {
        name: tensor | {"data": small_values(tensor["dataType"], tensor["shape"], random, positive, edges)}
        for name, tensor in case.get("inputs", {}).items()
    }
    return case | {"inputs": inputs}


def small_values(data_type: str, shape: list[int], random: Random, positive: bool, edges: bool) -> Any:
    count = math.prod(shape)
    if not 0 < count <= SMALL_ELEMENTS or data_type not in DATA_TYPES:
        return 1
    dtype = DATA_TYPES[data_type]
    pool: list[Any] = list(_QUARTERS) if dtype.kind == "f" else list(range(1, _LARGEST_INTEGER + 1))
    if not positive:
        pool += [0] * (dtype.kind != "f") + [-number for number in pool] * (dtype.kind != "u")
    values = _edge_values(dtype) if edges else []
    random.shuffle(values)
    values = [encode_number(value) for value in values]
    while len(values) < count:
        values += random.sample(pool, len(pool))
    return values[:count]


def _edge_values(dtype: np.dtype[Any]) -> list[Any]:
    if dtype.kind != "f":
        return [int(np.iinfo(dtype).min), int(np.iinfo(dtype).max), 0]
    largest = float(np.finfo(dtype).max)
    return [math.nan, math.inf, -math.inf, 0.0, -0.0, largest, -largest]
