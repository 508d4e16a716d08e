"""Computing in float64 and rounding once, quietly."""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numpy as np

from .arguments import Array, require_float
from .memory import aligned_empty

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

# Elements widened at a time, so that they stay in the processor's cache. Formulas on single elements
# make more temporaries than those on rows.
_ROW_BLOCK = 98_304
_ELEMENT_BLOCK = 24_576
# NumPy copies rows that are shorter than its buffer into it. From this length on, that is a loss.
_LONG_ROW = 256


def kernel(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Silences NumPy's floating-point warnings, and returns its scalars as 0-d arrays."""

    @functools.wraps(function)
    def quiet(*arguments: _Parameters.args, **options: _Parameters.kwargs) -> _Result:
        with np.errstate(all="ignore"):
            result = function(*arguments, **options)
        return cast(_Result, np.asarray(result)) if isinstance(result, np.generic) else result

    return quiet


def widen(operand: Array) -> Array:
    """A float64 copy, which the caller may overwrite."""
    return np.array(operand, dtype=np.float64, order="C")


def narrow(wide: Array, like: Array) -> Array:
    """The one rounding, to the data type of `like`."""
    return np.asarray(wide, dtype=like.dtype, order="C")


def map_rows(
    formula: Callable[[Array], Array], operand: Array, row_size: int, block: int = _ROW_BLOCK
) -> Array:
    """Applies `formula` to `operand` as float64 rows of `row_size`, which it may overwrite."""
    rows = operand.reshape(-1, row_size)
    output = np.empty(rows.shape, operand.dtype)
    step = max(1, min(len(rows), block // row_size))
    buffer = aligned_empty(step * row_size).reshape(step, row_size)
    with np.errstate():  # restores the size of NumPy's buffer
        if row_size >= _LONG_ROW:
            np.setbufsize(_LONG_ROW)
        for start in range(0, len(rows), step):
            wide = buffer[: len(rows) - start]
            wide[...] = rows[start : start + step]
            output[start : start + step] = formula(wide)
    return output.reshape(operand.shape)


def row_sums(rows: Array) -> Array:
    """Sums along the last axis, which is kept. BLAS adds faster than `sum` does."""
    return np.asarray(rows @ np.ones((rows.shape[-1], 1)))


def map_elements(formula: Callable[[Array], Array], input: Array) -> Array:
    """Applies a function of one real number to each element."""
    require_float(input=input)
    return map_rows(formula, input, 1, _ELEMENT_BLOCK)
