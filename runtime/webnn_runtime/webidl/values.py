"""JavaScript's values as Python holds them, and ECMAScript's conversions between them.

None is undefined, a mapping is a plain object, and any other iterable is an array.
"""

import math
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from webnn_runtime.buffers import Buffer
from webnn_runtime.errors import ValidationError
from webnn_runtime.infra import Marker


class Null(Marker):
    NULL = "null"


NULL = Null.NULL

_DECIMAL = re.compile(r"[+-]?(Infinity|([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?)")
_PREFIXED = re.compile(r"0([xX][0-9a-fA-F]+|[oO][0-7]+|[bB][01]+)")
_DIGITS = re.compile(r"[+-]?[0-9]{1,1000}")
# ECMAScript's white space and line terminators. Python's has U+001C to U+001F and U+0085, and lacks U+FEFF.
_WHITE_SPACE = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)


class BigInt(int):
    """A JavaScript BigInt, which no numeric IDL type accepts. A plain `int` serves as either."""

    def __repr__(self) -> str:
        return f"{int(self)}n"


def is_nullish(value: object) -> bool:
    return value is None or value is NULL


def is_object(value: object) -> bool:
    return not (is_nullish(value) or isinstance(value, bool | int | float | str | np.generic))


def is_dtype(value: object) -> bool:
    """Whether it is a NumPy dtype, or a scalar type that stands for one. Either may name a data type."""
    is_scalar_type = isinstance(value, type) and issubclass(value, np.generic) and not value.__subclasses__()
    return is_scalar_type or isinstance(value, np.dtype)


def as_iterable(value: Any) -> Iterable[Any] | None:
    if isinstance(value, Buffer):
        if value.kind in ("ArrayBuffer", "SharedArrayBuffer", "DataView"):
            return None
        return map(BigInt, value.array.tolist()) if value.kind.startswith("Big") else value.array.tolist()
    if isinstance(value, np.ndarray):
        return value.tolist() if value.ndim else None
    is_array = isinstance(value, Iterable) and not isinstance(value, str | bytes | bytearray | Mapping)
    return value if is_array else None


def to_number(value: Any) -> int | float:
    match value:
        case BigInt():
            raise ValidationError(f"the BigInt {value!r} is not a number")
        case bool():
            return int(value)
        case int() | float():
            return value
        case np.generic() | np.ndarray(size=1):
            return to_number(value.item())
        case Fraction() | Decimal():
            return float(value)
        case None:
            return math.nan
    text = "" if value is NULL else to_string(value).strip(_WHITE_SPACE)
    if _PREFIXED.fullmatch(text):
        return int(text, 0)
    return float(text) if _DECIMAL.fullmatch(text) else math.nan if text else 0


def string_to_bigint(text: str) -> int | None:
    digits = text.strip(_WHITE_SPACE) or "0"
    return (
        int(digits, 0) if _PREFIXED.fullmatch(digits) else int(digits) if _DIGITS.fullmatch(digits) else None
    )


def to_double(value: Any) -> float:
    number = to_number(value)
    if isinstance(number, int) and number.bit_length() > 1023:
        return math.inf if number > 0 else -math.inf
    return float(number)


def to_string(value: Any) -> str:
    match value:
        case str():
            return str(value)
        case None | Marker():
            return "undefined" if value is None else repr(value)
        case bool():
            return str(value).lower()
        case BigInt():
            return str(int(value))
        case int() | float():
            return _number_to_string(to_double(value))
        case np.generic():
            return to_string(value.item())
        case list() | tuple():
            return ",".join("" if is_nullish(item) else to_string(item) for item in value)
        case Buffer() if (items := as_iterable(value)) is not None:
            return to_string(list(items))
    return "[object Object]"


def to_boolean(value: Any) -> bool:
    if is_object(value):
        return True
    return not is_nullish(value) and bool(value) and value == value


def _number_to_string(number: float) -> str:
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"
    if number == 0 or 1e-6 <= abs(number) < 1e21:
        return np.format_float_positional(number + 0.0, trim="-")
    return np.format_float_scientific(number, trim="-", exp_digits=1)
