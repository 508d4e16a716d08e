"""Work along some axes of a tensor, in the order in which it lies in memory.

A line is the elements that differ only on those axes. A cube is an array whose axis 1 runs along the lines,
with all earlier axes as its axis 0 and all later ones as its axis 2.
"""

import math
from collections.abc import Callable

import numpy as np

from .arguments import Array, Shape, result_shape
from .memory import BLOCK, FEW, LONG_ROW, Block, blocks, part_of, suit_rows
from .precision import Formula, store

# NumPy's inner loops lose more than a transposed copy costs on rows that are shorter than this.
SHORT_ROW = 48
# Fewer long lines than this that lie side by side are better taken one at a time.
FEW_LINES = 16
_ONES = np.ones(BLOCK)


def as_cube(values: Array, first: int, last: int) -> Array:
    """For lines along the axes from `first` up to `last`, which is left out."""
    shape = values.shape
    return values.reshape(math.prod(shape[:first]), math.prod(shape[first:last]), math.prod(shape[last:]))


def reduce_lines(operation: np.ufunc, cube: Array) -> Array:
    """Combines each line's elements in their own type. Axis 1 is kept. A sum of -0 may be +0."""
    _, length, inner = cube.shape
    if length == 1:
        return cube.copy()
    if cube.size > FEW:
        is_short = length * inner < SHORT_ROW
        if operation is np.add and cube.dtype == np.float64 and length <= BLOCK:  # BLAS adds faster
            if inner == 1:
                return np.asarray(cube[:, :, 0] @ _ONES[:length])[:, None, None]
            if not is_short:
                return np.asarray(_ONES[:length] @ cube)[:, None]
        cube = with_long_rows(cube)
    return np.asarray(operation.reduce(cube, 1, cube.dtype, keepdims=True))


def with_long_rows(cube: Array) -> Array:
    """The same cube. If its rows in memory are short, it is a copy in which a longer axis comes last."""
    outer, length, inner = cube.shape
    if cube.size <= FEW or (inner if inner > 1 else length) >= SHORT_ROW:
        return cube
    if length >= SHORT_ROW and inner < FEW_LINES:
        return cube.swapaxes(1, 2).copy().swapaxes(1, 2)
    order = (1, 2, 0) if inner < 4 and outer > inner else (1, 0, 2)
    return cube.transpose(order).copy().transpose(np.argsort(order))


def fold(operation: np.ufunc, terms: Formula, input: Array, axes: Shape) -> Array:
    """Combines the `terms` of each line's elements, in any order. The axes are kept, with size 1."""
    if input.size <= FEW:
        values = terms(input)
        return np.asarray(operation.reduce(values, axes, values.dtype, keepdims=True))
    # The last axes go first, unless their rows are short.
    runs = _runs(axes)[:: -1 if input.shape[-1] >= SHORT_ROW else 1]
    totals = None
    for block in blocks(input.shape, BLOCK * 4 if terms is np.asarray else BLOCK):
        values = terms(input[block])
        for first, last in runs:
            shape = (*values.shape[:first], *[1] * (last - first), *values.shape[last:])
            values = reduce_lines(operation, as_cube(values, first, last)).reshape(shape)
        if totals is None:
            totals = np.empty(reduced_shape(input.shape, axes), values.dtype)
        part = part_of(totals, block)
        if any(block[axis].start for axis in axes):
            operation(part, values, out=part)
        else:
            part[...] = values
    assert totals is not None
    return totals


def reduced_shape(shape: Shape, axes: Shape) -> Shape:
    return result_shape([1 if axis in axes else size for axis, size in enumerate(shape)])


def _runs(axes: Shape) -> list[tuple[int, int]]:
    """The ranges of neighbouring axes."""
    firsts = sorted(axis for axis in axes if axis - 1 not in axes)
    lasts = sorted(axis + 1 for axis in axes if axis + 1 not in axes)
    return list(zip(firsts, lasts, strict=True))


def map_lines(
    formula: Callable[[Array, Block], Array],
    input: Array,
    axes: Shape,
    reduced_to: np.dtype[np.generic] | None = None,
) -> Array:
    """Applies `formula` to cubes of whole lines, and tells it which block of the whole cube each is.

    It gives a line for each line or, with `reduced_to`, a number of that type. Then the axes have size 1.
    """
    runs = _runs(axes) or [(input.ndim, input.ndim)]
    if len(runs) > 1:
        order = [axis for axis in range(input.ndim) if axis not in axes] + sorted(axes)
        last = tuple(range(input.ndim - len(axes), input.ndim))
        return map_lines(formula, input.transpose(order), last, reduced_to).transpose(np.argsort(order))
    if reduced_to is None:
        output = np.empty(input.shape, input.dtype)
    else:
        output = np.empty(reduced_shape(input.shape, axes), reduced_to)
    if output.size:
        cube, results = as_cube(input, *runs[0]), as_cube(output, *runs[0])
        suit_rows(cube.shape)
        for block in _blocks_of_lines(cube.shape):
            store(results[block], formula(cube[block], block))
    return output


def _blocks_of_lines(shape: Shape) -> list[Block]:
    """Lines that lie side by side are taken many at a time even if they are long, since they share memory."""
    outer, length, inner = shape
    count = BLOCK // max(1, length)
    if inner < FEW_LINES and length >= SHORT_ROW and math.prod(shape) > FEW:
        tiles = [(before, after) for (before,) in blocks([outer], count) for (after,) in blocks([inner], 1)]
    else:
        tiles = list(blocks((outer, inner), max(count, min(inner, LONG_ROW))))
    return [(before, slice(None), after) for before, after in tiles]
