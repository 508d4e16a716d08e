"""Short descriptions of the values that steps handle, for messages and traces."""

from collections.abc import Collection, Mapping
from fractions import Fraction
from itertools import islice

_MOST_ITEMS = 12
_MOST_CHARACTERS = 200
_MOST_BITS = 256
_DEEPEST = 4


def describe(value: object, depth: int = 0) -> str:
    if depth > _DEEPEST:
        return "..."
    if type(value) is int and value.bit_length() <= _MOST_BITS:  # by far the commonest
        return str(value)
    match value:
        case None:
            return "undefined"
        case bool():
            return str(value).lower()
        case int() if value.bit_length() > _MOST_BITS:
            return f"an integer of {value.bit_length()} bits"
        case bytes() | bytearray() | memoryview():
            return f"{len(value)} bytes"
        case str():
            return repr(value[:_MOST_CHARACTERS]) + "..." * (len(value) > _MOST_CHARACTERS)
        case list() | tuple():
            return "[" + _joined([describe(item, depth + 1) for item in value[:_MOST_ITEMS]], value) + "]"
        case Fraction():
            return str(value)
        case Mapping():
            entries = islice(value.items(), _MOST_ITEMS)
            parts = [f"{describe(key, depth + 1)}: {describe(item, depth + 1)}" for key, item in entries]
            return "{" + _joined(parts, value) + "}"
    return repr(value)[:_MOST_CHARACTERS]


def _joined(parts: list[str], whole: Collection[object]) -> str:
    return ", ".join(parts + [f"... {len(whole)} in all"] * (len(whole) > len(parts)))
