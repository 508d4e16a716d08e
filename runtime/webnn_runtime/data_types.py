"""The data types that can be computed: the pin's, and those that a spec may add.

A spec may list any other name. It validates, and `data_type_named` raises NotImplementedError for it.
"""

import importlib
import math
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


@dataclass(frozen=True)
class DataType:
    """`kind` is NumPy's letter, which the dtypes of ml_dtypes do not give reliably."""

    name: str
    kind: Literal["f", "i", "u"]
    bits: int
    fraction_bits: int = 0
    has_infinity: bool = False
    ml_dtype: str = ""  # its name in ml_dtypes, if NumPy lacks it

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        if not self.ml_dtype:
            return np.dtype(self.name)
        try:
            scalar: type[np.generic] = getattr(importlib.import_module("ml_dtypes"), self.ml_dtype)
        except ImportError:
            raise NotImplementedError(
                f"{self.name} values need the package ml_dtypes, which cannot be loaded here; shapes do not"
            ) from None
        return np.dtype(scalar)

    @cached_property
    def plain_dtype(self) -> np.dtype[Any]:
        """A dtype of NumPy's own that holds each of its values."""
        return np.dtype(("f4" if self.is_float else f"{self.kind}1") if self.ml_dtype else self.name)

    @cached_property
    def is_float(self) -> bool:
        return self.kind == "f"

    @property
    def least_exponent(self) -> int:
        """That of the smallest normal value."""
        return 2 - (1 << self.bits - self.fraction_bits - 2)

    @cached_property
    def highest(self) -> int | float:
        """The largest finite value."""
        if not self.is_float:
            return (1 << self.bits - (self.kind == "i")) - 1
        step = 2.0**-self.fraction_bits
        if self.has_infinity:
            return math.ldexp(2 - step, 1 - self.least_exponent)
        return math.ldexp(2 - 2 * step, 2 - self.least_exponent)  # the last value of the last binade is NaN

    @cached_property
    def lowest(self) -> int | float:
        return 0 if self.kind == "u" else -self.highest - (self.kind == "i")

    def stored(self, values: Array) -> Array:
        """Numbers in this type: rounded once to a float type, or whole ones wrapped into an integer type."""
        return (
            values
            if values.dtype == self.dtype
            else self._rounded(plain(values)).astype(self.dtype, copy=False)
        )

    def nearest(self, number: int | float) -> Array:
        """The value nearest to an MLNumber, ties to even, in 0-d and plain. NaN is 0 in an integer type."""
        if self.is_float:
            return self._rounded(np.array(as_double(number, to_odd=self.bits < 64)))
        whole = 0 if number != number else round(min(max(number, self.lowest), self.highest))
        return np.array(whole, self.plain_dtype)

    @np.errstate(all="ignore")
    def _rounded(self, values: Array) -> Array:
        if self.ml_dtype and self.is_float:
            # ml_dtypes converts through float32, which would round twice.
            values = _rounded_to_odd(values)
            spacing = np.maximum(np.frexp(values)[1] - 1, self.least_exponent) - self.fraction_bits
            values = np.ldexp(np.rint(np.ldexp(values, -spacing)), spacing)
            overflow = values * math.inf if self.has_infinity else math.nan
            values = np.where(np.abs(values) > self.highest, overflow, values)
        return np.asarray(values, self.plain_dtype)

    def distances(self, first: Array, second: Array) -> Array:
        """How many steps from one value of the type to the next lie between the items, as uint64."""
        low, high = self._ordinals(first), self._ordinals(second)
        # Unsigned subtraction gives the exact distance even between the ends of int64.
        return np.subtract(np.maximum(low, high), np.minimum(low, high), dtype=np.uint64, casting="unsafe")

    def _ordinals(self, values: Array) -> Array:
        if not self.is_float:
            return plain(values)
        bits = values.view(f"i{values.itemsize}").astype(np.int64)
        return np.where(bits < 0, -(bits & (1 << self.bits - 1) - 1), bits)


DATA_TYPES = {
    data_type.name: data_type
    for data_type in (
        DataType("float32", "f", 32, 23, has_infinity=True),
        DataType("float16", "f", 16, 10, has_infinity=True),
        DataType("int32", "i", 32),
        DataType("uint32", "u", 32),
        DataType("int64", "i", 64),
        DataType("uint64", "u", 64),
        DataType("int8", "i", 8),
        DataType("uint8", "u", 8),
        DataType("float64", "f", 64, 52, has_infinity=True),
        DataType("int16", "i", 16),
        DataType("uint16", "u", 16),
        DataType("bfloat16", "f", 16, 7, has_infinity=True, ml_dtype="bfloat16"),
        DataType("float8e4m3", "f", 8, 3, ml_dtype="float8_e4m3fn"),
        DataType("float8", "f", 8, 3, ml_dtype="float8_e4m3fn"),
        DataType("float8e5m2", "f", 8, 2, has_infinity=True, ml_dtype="float8_e5m2"),
        DataType("int4", "i", 4, ml_dtype="int4"),
        DataType("uint4", "u", 4, ml_dtype="uint4"),
    )
}


def data_type_named(name: str) -> DataType:
    if name not in DATA_TYPES:
        raise NotImplementedError(f"no kernel knows the data type {name}")
    return DATA_TYPES[name]


@cache
def why_not_computable(name: str) -> str:
    """Empty if arrays of the type can be made here."""
    try:
        _ = data_type_named(name).dtype
    except NotImplementedError as reason:
        return str(reason)
    return ""


def type_of(array: Array) -> DataType:
    return _type_with(array.dtype)


@cache
def _type_with(dtype: np.dtype[Any]) -> DataType:
    return data_type_named(name_of(dtype))


@cache
def name_of(dtype: np.dtype[Any], listed: tuple[str, ...] = ()) -> str:
    """Where a type has two names, the one that a spec has `listed`. NumPy's, if it is no data type."""
    names = [name for name, known in DATA_TYPES.items() if dtype.name == (known.ml_dtype or name)]
    return next((name for name in names if name in listed), names[0] if names else dtype.name)


def plain(array: Array) -> Array:
    """The same values in a dtype of NumPy's own, on which all of its functions work."""
    return array.astype(type_of(array).plain_dtype) if array.dtype.isbuiltin == 2 else array


def _rounded_to_odd(values: Array) -> Array:
    """Floats that round to a narrow type as `values` do. A set last bit records what was dropped."""
    if values.dtype.kind == "f":
        return values.astype(np.promote_types(values.dtype, np.float64), copy=False)
    if values.itemsize == 8:
        dropped = values & 0x7FF
        kept = values - dropped | np.minimum(dropped, 1) << 11
        values = np.where(np.abs(values.astype(np.float64)) < 2.0**53, values, kept)
    return values.astype(np.float64)


def as_double(number: int | float, *, to_odd: bool) -> float:
    """The nearest float64 or, with `to_odd`, one that rounds to a narrower type as the number does."""
    if isinstance(number, float):
        return number
    magnitude = abs(int(number))
    if to_odd:
        excess = max(0, magnitude.bit_length() - 53)
        kept, dropped = divmod(magnitude, 1 << excess)
        magnitude = (kept | (dropped != 0)) << excess
    value = float(magnitude) if magnitude < 2**1024 - 2**970 else math.inf
    return -value if number < 0 else value
