"""Computing in a wider type and rounding once, quietly."""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numpy as np

from webnn_runtime.data_types import DataType, plain, type_of

from .arguments import Array, broadcast_shape, require_float
from .memory import aligned_empty, blocks

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

# Elements widened at a time, so that they stay in the processor's cache. Formulas on single elements
# make more temporaries than those on rows.
ROW_BLOCK = 98_304
ELEMENT_BLOCK = 24_576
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
    """A copy in float64, which the caller may overwrite."""
    return np.array(operand, dtype=np.float64, order="C")


def narrow(wide: Array, like: Array) -> Array:
    """The one rounding, to the data type of `like`. Integers wrap around."""
    target = type_of(like)
    return (
        map_blocks(np.asarray, target, wide) if target.ml_dtype else np.asarray(wide, like.dtype, order="C")
    )


def store(output: Array, wide: Array) -> None:
    """Like `narrow`, into a part of the result."""
    output[...] = narrow(wide, output) if type_of(output).ml_dtype else wide


def map_blocks(formula: Callable[..., Array], target: DataType, *operands: Array) -> Array:
    """Applies an element-wise formula to operands that broadcast, and rounds or wraps it to `target`."""
    output = np.empty(broadcast_shape(*(operand.shape for operand in operands)), target.dtype)
    stretched = [np.broadcast_to(operand, output.shape) for operand in operands]
    for block in blocks(output.shape, ELEMENT_BLOCK):
        parts = (operand[*block, ...] for operand in stretched)
        output[block] = target.stored(np.asarray(formula(*parts)))
    return output


def map_exactly(formula: Callable[..., Array], *operands: Array) -> Array:
    """For a formula that needs no wider type, on operands of one type. NumPy's own types take it whole."""
    target = type_of(operands[0])
    if target.ml_dtype:
        return map_blocks(lambda *parts: formula(*map(plain, parts)), target, *operands)
    return np.asarray(formula(*operands))


def map_rows(
    formula: Callable[[Array], Array], operand: Array, row_size: int, block: int = ROW_BLOCK
) -> Array:
    """Applies `formula` to `operand` as wide rows of `row_size`, which it may overwrite."""
    if not operand.size:
        return operand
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
            store(output[start : start + step], formula(wide))
    return output.reshape(operand.shape)


def row_sums(rows: Array) -> Array:
    """Sums along the last axis, which is kept. BLAS adds short rows faster than `sum` does."""
    if rows.shape[-1] > ROW_BLOCK:
        return np.asarray(rows.sum(-1, keepdims=True))
    return np.asarray(rows @ np.ones((rows.shape[-1], 1)))


def map_elements(
    formula: Callable[[Array], Array], input: Array, for_float64: Callable[[Array], Array] | None = None
) -> Array:
    """Applies a function of one real number to each element. float64 may need a more careful formula."""
    require_float(input=input)
    if for_float64 and input.dtype == np.float64:
        formula = for_float64
    return map_rows(formula, input, 1, ELEMENT_BLOCK)
