"""Computing in a wider type and rounding once, quietly and a block at a time."""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike

from webnn_runtime.data_types import DataType, plain, type_of

from .arguments import Array, broadcast_shape, is_float, require_float
from .halves import FEW_HALVES, HALF, are_many_halves, round_into, to_singles
from .memory import BLOCK, SMALL_BLOCK, bits_of, blocks, part_of, suit_rows

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")
Formula = Callable[[Array], Array]

_TABULATED_FROM = 2**17


def kernel(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Silences NumPy's floating-point warnings, restores its settings, and returns scalars as 0-d arrays."""

    @functools.wraps(function)
    @np.errstate(all="ignore")
    def quiet(*arguments: _Parameters.args, **options: _Parameters.kwargs) -> _Result:
        result = function(*arguments, **options)
        return cast(_Result, np.asarray(result)) if isinstance(result, np.generic) else result

    return quiet


def store(output: Array, values: Array) -> None:
    """Copies values of the same shape into any data type. Floats are rounded once, and integers wrap."""
    if values.dtype == output.dtype:
        output[...] = values
    elif output.dtype.isbuiltin == 2:  # one of ml_dtypes
        for block in blocks(output.shape, SMALL_BLOCK):
            output[block] = type_of(output).stored(values[*block, ...])
    elif are_many_halves(values) or are_many_halves(output):
        order = sorted(range(values.ndim), key=lambda axis: -abs(values.strides[axis]))
        _convert_halves(output.transpose(order), values.transpose(order))
    else:
        output[...] = values


def _convert_halves(output: Array, values: Array) -> None:
    for block in blocks(output.shape, BLOCK):
        if values.dtype == HALF:
            output[block] = to_singles(values[block])
        else:
            part = plain(values[block])
            # An integer that float32 cannot hold overflows float16 in any case.
            round_into(output[block], part if part.dtype.kind == "f" else part.astype(np.float32))


def converted(values: Array, dtype: DTypeLike) -> Array:
    """A copy in row-major order, which the caller may overwrite."""
    output = np.empty(values.shape, dtype)
    store(output, values)
    return output


def widen(operand: Array) -> Array:
    """A copy in float64, which the caller may overwrite."""
    if are_many_halves(operand):
        return converted(operand, np.float64)
    return np.array(operand, np.float64, order="C")


def summable(operand: Array) -> Array:
    """A copy in which to add or multiply: wide for floats, and one that wraps around for integers."""
    return widen(operand) if is_float(operand) else np.array(plain(operand), order="C")


def as_type(values: Array, dtype: DTypeLike) -> Array:
    """Like `converted`, but without a copy where none is needed."""
    return values if values.dtype == dtype else converted(values, dtype)


def computable(operand: Array) -> Array:
    """The same values in a type in which NumPy computes quickly."""
    if operand.dtype != HALF:
        return plain(operand)
    return to_singles(operand) if operand.size > FEW_HALVES else operand.astype(np.float32)


def map_blocks(
    formula: Callable[..., Array], target: DataType, *operands: Array, is_wide: bool = False
) -> Array:
    """Applies an element-wise formula to operands that broadcast, and rounds or wraps it to `target`.

    A formula `is_wide` if it makes several temporaries in float64.
    """
    size = SMALL_BLOCK if is_wide else BLOCK
    output = np.empty(broadcast_shape(*[operand.shape for operand in operands]), target.dtype)
    if output.size <= size:
        store(output, np.asarray(formula(*operands)))
        return output
    suit_rows(output.shape)
    for block in blocks(output.shape, size):
        store(output[block], formula(*[part_of(operand, block) for operand in operands]))
    return output


def map_exactly(formula: Callable[..., Array], *operands: Array) -> Array:
    """For a formula that needs no wider type, on operands of one type. Most types take it whole."""
    dtype = operands[0].dtype
    if dtype.isbuiltin != 2 and not (dtype == HALF and any(map(are_many_halves, operands))):
        return np.asarray(formula(*operands))

    def in_blocks(*wholes: Array) -> Array:
        return map_blocks(lambda *parts: formula(*map(computable, parts)), type_of(wholes[0]), *wholes)

    return tabulated(in_blocks, operands[0]) if len(operands) == 1 else in_blocks(*operands)


def map_elements(formula: Formula, input: Array, for_float64: Formula | None = None) -> Array:
    """Applies a function of one real number to wide copies, which it may overwrite.

    float64 may need a more careful formula.
    """
    require_float(input=input)
    chosen = for_float64 if for_float64 and input.dtype == np.float64 else formula

    def in_blocks(values: Array) -> Array:
        flat, output = values.reshape(-1), np.empty(values.size, values.dtype)
        for start in range(0, values.size, SMALL_BLOCK):
            store(output[start : start + SMALL_BLOCK], chosen(widen(flat[start : start + SMALL_BLOCK])))
        return output.reshape(values.shape)

    return tabulated(in_blocks, input)


def tabulated(function: Formula, input: Array) -> Array:
    """Applies an element-wise function to `input` or, if they are far fewer, to the values of its type."""
    if input.size < _TABULATED_FROM or input.itemsize > 2:
        return function(input)
    bits = bits_of(input, "u").reshape(-1)
    table = function(np.arange(256**input.itemsize, dtype=bits.dtype).view(input.dtype))
    output = np.empty(bits.shape, table.dtype)
    for block in blocks(bits.shape, SMALL_BLOCK):
        table.take(bits[block], mode="wrap", out=output[block])
    return output.reshape(input.shape)
