"""Running sums, which add the elements of each line in order. Integers wrap around."""

from itertools import pairwise

import numpy as np

from .arguments import (
    Array,
    require_axis,
)
from .lines import SHORT_ROW, as_cube
from .memory import BLOCK, FEW, blocks
from .precision import kernel, store, summable

# From this many lines on, a cumulative sum adds their next elements in one call.
_MANY_LINES = 192


@kernel
def cumulative_sum(input: Array, axis: int, *, exclusive: bool, reversed: bool) -> Array:
    require_axis(axis, input.ndim)
    output, direction = np.empty(input.shape, input.dtype), -1 if reversed else 1
    terms = as_cube(input, axis, axis + 1)[:, ::direction]
    results = output.reshape(terms.shape)[:, ::direction]
    if exclusive:
        results[:, :1] = 0
        terms, results = terms[:, :-1], results[:, 1:]
    if terms.size <= FEW:
        store(results, _running_sums(terms, None))
        return output
    (outer, length, inner), most = terms.shape, 2 * BLOCK
    for before, after in blocks((outer, inner), max(most // length, min(inner, BLOCK // 8))):
        carried = None
        for (along,) in blocks([length], most // terms[before, 0, after].size):
            sums = _running_sums(terms[before, along, after], carried)
            store(results[before, along, after], sums)
            carried = sums[:, -1]
    return output


def _running_sums(cube: Array, carried: Array | None) -> Array:
    """Adds along each line in order. `carried` is the sums of what came before."""
    outer, length, inner = cube.shape
    is_by_step = outer * inner >= _MANY_LINES and (inner > 1 or length < SHORT_ROW)
    sums = summable(cube.swapaxes(0, 1)).swapaxes(0, 1) if is_by_step else summable(cube)
    if carried is not None:
        sums[:, 0] += carried
    if not is_by_step:
        return np.add.accumulate(sums, 1, sums.dtype, out=sums)
    for earlier, later in pairwise(sums.swapaxes(0, 1).reshape(length, outer * inner)):
        later += earlier
    return sums
