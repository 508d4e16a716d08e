"""Numbers for the places whose value the steps cast to a data type."""

from typing import Any

from webnn_runtime.data_types import DATA_TYPES
from webnn_spec.engine.values import Tagged
from webnn_spec.search.values import INFINITY, NAN, NEGATIVE_INFINITY, NEGATIVE_ZERO

_MOST_EXACT = 2**53


def numbers_to_cast(data_type: str) -> tuple[Any, ...]:
    """At and beyond the limits of the type, and those that it must round."""
    known = DATA_TYPES[data_type]
    if known.is_float:
        largest = known.highest
        beyond = (2 * largest, -2 * largest) if known.bits < 64 else ()
        return largest, -largest, *beyond, -1e-60, -1, 1.1, NAN
    # A tie goes to the even number, so one of these two goes up.
    rounded = (2.5, 3.5, 1, -1, NEGATIVE_ZERO, NAN) if data_type == "int32" else ()
    return INFINITY, NEGATIVE_INFINITY, *rounded, *[_integer(_MOST_EXACT + 1)] * (known.bits == 64)


def alike_when_cast(data_type: str) -> list[tuple[Any, Any]]:
    """Pairs that differ, and that a cast makes equal: one at each end of the type."""
    known = DATA_TYPES.get(data_type)
    if known is None:
        return []
    if known.is_float:
        overflow = 2 * 2.0 ** (1 - known.least_exponent)
        has_pair = known.has_infinity and known.bits < 64
        return [(overflow, 1.5 * overflow), (-overflow, -1.5 * overflow)] * has_pair
    low, high = int(known.lowest), int(known.highest)
    return [(_integer(high), _integer(high + 1)), (_integer(low), _integer(low - 1))]


def _integer(number: int) -> Any:
    return number if abs(number) <= _MOST_EXACT else Tagged("bigint", str(number))
