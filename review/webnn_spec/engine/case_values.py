"""Between a case's JSON and the values that the API takes and gives."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from webnn_runtime.data_types import Array, DataType, data_type_named, plain
from webnn_runtime.webidl.values import NULL, BigInt, to_double

SPECIAL_NUMBERS = {"NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf, "-0": -0.0}
REFERENCES = ("operand", "object")
_MOST_EXACT = 2**53


def decode(value: Any, objects: Mapping[str, Any]) -> Any:
    """An argument, as JavaScript would pass it."""
    if isinstance(value, list):
        return [decode(item, objects) for item in value]
    if not isinstance(value, dict):
        is_rounded = isinstance(value, int) and abs(value) > _MOST_EXACT
        return NULL if value is None else to_double(value) if is_rounded else value
    match tag_of(value):
        case "operand" | "object" as tag:
            return objects[value[tag]]
        case "bigint":
            return BigInt(value["bigint"])
        case "number":
            return SPECIAL_NUMBERS[value["number"]]
    return {key: decode(item, objects) for key, item in value.items()}


def tag_of(value: dict[str, Any]) -> str | None:
    """A record of operands may have a key such as "number", but its value is never a string."""
    key = next(iter(value), None)
    is_tagged = len(value) == 1 and key in (*REFERENCES, "bigint", "number") and isinstance(value[key], str)
    return key if is_tagged else None


def encode_number(number: int | float) -> Any:
    if isinstance(number, int):
        return (
            {"bigint": str(int(number))}
            if isinstance(number, BigInt) or abs(number) > _MOST_EXACT
            else number
        )
    if not math.isfinite(number):
        return {"number": "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"}
    return {"number": "-0"} if number == 0 and math.copysign(1, number) < 0 else number


def encode_data(array: Array) -> list[Any]:
    values = plain(array).ravel()
    numbers: list[Any] = values.tolist()
    if values.dtype.kind == "f" or values.itemsize == 8:
        is_odd = (
            ~np.isfinite(values) | (values == 0) if values.dtype.kind == "f" else abs(values / 2) >= 2**51
        )
        for position in is_odd.nonzero()[0].tolist():
            numbers[position] = encode_number(numbers[position])
    return numbers


def to_array(tensor: Mapping[str, Any]) -> Array:
    """A tensor's data, rounded to its type. Without data it holds zeros."""
    known, data = data_type_named(tensor["dataType"]), tensor.get("data", 0)
    shape = tensor.get("sizes", tensor["shape"])
    if not all(type(size) is int for size in shape):
        raise NotImplementedError('an operand with a dynamic dimension has no values without "sizes"')
    if isinstance(data, np.ndarray):
        return known.stored(data).reshape(shape)
    if isinstance(data, list) and data and _are_plain(data, known):
        return known.stored(np.array(data, float if known.is_float else known.plain_dtype)).reshape(shape)
    numbers = [
        decode(n, {}) if isinstance(n, dict) else n for n in (data if isinstance(data, list) else [data])
    ]
    if known.is_float:
        flat = known.stored(np.array([to_double(n + 0) if isinstance(n, int) else n for n in numbers], float))
    else:
        flat = known.stored(np.array([_stored_integer(n, known) for n in numbers], known.plain_dtype))
    return flat.reshape(shape) if isinstance(data, list) else np.full(shape, flat[0], flat.dtype)


def _are_plain(numbers: list[Any], known: DataType) -> bool:
    """Whether NumPy takes them all as they are."""
    kinds = set(map(type, numbers))
    if known.is_float:
        return kinds == {float} or (kinds <= {int, float} and max(map(abs, numbers)) < _MOST_EXACT)
    return kinds == {int} and known.lowest <= min(numbers) and max(numbers) <= known.highest


def _stored_integer(number: int | float, known: DataType) -> int:
    """What a typed array stores: the whole part, wrapped around."""
    whole = int(number) if isinstance(number, int) or math.isfinite(number) else 0
    return (whole - int(known.lowest)) % (1 << known.bits) + int(known.lowest)
