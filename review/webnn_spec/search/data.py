"""Gives a case's inputs values."""

import math
from collections.abc import Collection
from random import Random
from typing import Any

from webnn_runtime.data_types import DATA_TYPES, DataType
from webnn_spec.engine.case_values import encode_number
from webnn_spec.engine.cases import Case
from webnn_spec.engine.values import SMALL_ELEMENTS

# Quarters are exact in float16 and wider types, and so are their sums and products.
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
    known = DATA_TYPES[data_type]
    pool: list[Any] = (
        list(_QUARTERS) if known.is_float else list(range(1, min(_LARGEST_INTEGER, int(known.highest)) + 1))
    )
    if not positive:
        pool += [0] * (not known.is_float) + [-number for number in pool] * (known.kind != "u")
    values = edge_values(known) if edges else []
    random.shuffle(values)
    values = [encode_number(value) for value in values]
    while len(values) < count:
        values += random.sample(pool, len(pool))
    return values[:count]


def edge_values(known: DataType, kinds: Collection[str] = ("nan", "infinity", "zero", "limits")) -> list[Any]:
    values: dict[str, list[Any]] = {"limits": [known.highest, known.lowest]}
    if known.is_float:
        infinities = [math.inf, -math.inf] * known.has_infinity
        values = {"nan": [math.nan], "infinity": infinities, "zero": [-0.0, 0.0]} | values
    else:
        values["zero"] = [0] * bool(known.lowest or "limits" not in kinds)
    return [value for kind, listed in values.items() if kind in kinds for value in listed]
