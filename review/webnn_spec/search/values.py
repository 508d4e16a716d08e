"""The values worth trying for an IDL type."""

from typing import Any

from webnn_runtime.numbers import INTEGER_RANGES
from webnn_runtime.webidl import types
from webnn_runtime.webidl.types import Type
from webnn_spec.engine.values import Tagged

NAN, INFINITY, NEGATIVE_INFINITY, NEGATIVE_ZERO = (
    Tagged("number", text) for text in ("NaN", "Infinity", "-Infinity", "-0")
)
LARGEST_DIMENSION = INTEGER_RANGES["long"][1]
_WORDS = ("name", "")
_FLOATS = (0.5, 2, 1, 0, -1.5, 3)
_EDGE_FLOATS = (
    *(NEGATIVE_ZERO, NAN, INFINITY, NEGATIVE_INFINITY, 1e-10, 300.5, -300.5, 7e4, 3e9, 1e39, -1e39),
    # Where rounding shows: to -0, at a tie of float16 and of float32, and twice in a row or once.
    *(-1e-60, 1 + 2**-11, 1 + 3 * 2**-11, 65520.0, 1 + 2**-24, 1 + 2**-11 + 2**-30),
)
_EDGE_BIGINTS = (2**31, 2**53 + 1, 2**63, 2**64, -(2**63) - 1)
# An empty shape, and two that are too large.
EDGE_SHAPES: tuple[tuple[int, ...], ...] = ((2, 0), (2**31,), (2**16, 2**16))


def ordinary(type_: Type) -> tuple[Any, ...]:
    """The values of a simple type that can be part of a valid call."""
    match type_:
        case types.Integer(name):
            return (1, 0, 2, 3) + (-1, -2) * (INTEGER_RANGES[name][0] < 0)
        case types.Floating():
            return _FLOATS
        case types.BigInteger():
            return (Tagged("bigint", "2"),)
        case types.Boolean():
            return True, False
        case types.Enum(_, values):
            return values
        case types.String():
            return _WORDS
    return ()


def edges(type_: Type) -> tuple[Any, ...]:
    """The values at and beyond the limits of a simple type."""
    match type_:
        case types.Integer(name):
            low, high = (max(-(2**53) + 2, min(bound, 2**53 - 3)) for bound in INTEGER_RANGES[name])
            integers = LARGEST_DIMENSION, LARGEST_DIMENSION + 1, low, high, high + 1
            return *integers, 1.5, NAN, INFINITY, Tagged("bigint", "1")
        case types.Floating():
            return _EDGE_FLOATS
        case types.BigInteger():
            return tuple(Tagged("bigint", str(number)) for number in _EDGE_BIGINTS)
    return ()


def is_number(type_: Type) -> bool:
    return all(inner.category in ("numeric", "bigint") for inner in type_.alternatives())
