"""A tensor's elements as a reader is shown them."""

import math
from decimal import Decimal

from webnn_runtime.data_types import Array, DataType, plain, type_of

_EXACT_DIGITS = 7
_LONGEST_WHOLE = 1e21  # from here on JavaScript writes an exponent


def shown_numbers(array: Array) -> list[str]:
    """In row-major order, spelled as in JavaScript."""
    data_type = type_of(array)
    return [_shown(number, data_type) for number in plain(array).ravel().tolist()]


def _shown(number: float, data_type: DataType) -> str:
    """Whole and short values are exact. Any other is rounded to the fewest digits that still name it."""
    if not math.isfinite(number):
        return str(number).replace("nan", "NaN").replace("inf", "Infinity")
    if number == int(number) and abs(number) < _LONGEST_WHOLE:
        return f"{Decimal(number):f}"
    if len(Decimal(number).as_tuple().digits) > _EXACT_DIGITS:
        roundings = (float(f"{number:.{digits}e}") for digits in range(17))
        number = next(rounded for rounded in roundings if data_type.nearest(rounded).item() == number)
    return repr(number).replace("e-0", "e-")
