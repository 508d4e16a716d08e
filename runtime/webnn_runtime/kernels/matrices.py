"""Matrix products."""

import numpy as np

from webnn_runtime.data_types import plain

from .arguments import (
    Array,
    Meaningless,
    Shape,
    broadcast_shape,
    is_float,
    require_float,
    require_min_rank,
    require_rank,
    require_same_type,
    require_stretches_to,
    result_shape,
)
from .constants import kept_wide
from .doubles import Product, matrix_product_for
from .memory import BLOCK, blocks, part_of
from .precision import as_type, kernel, store, widen

# With more rows than this on the left, multiplying takes far longer than widening the right.
_FEW_ROWS = 16


def _product_shape(a: Array, b: Array) -> Shape:
    if a.shape[-1] != b.shape[-2]:
        raise Meaningless(f"a has {a.shape[-1]} columns but b has {b.shape[-2]} rows")
    return result_shape((*broadcast_shape(a.shape[:-2], b.shape[:-2]), a.shape[-2], b.shape[-1]))


def wide_product(a: Array, b: Array, product: Product = np.matmul) -> Array:
    """a @ b in float64."""
    left = _wide_matrices(a)
    if b.size <= BLOCK or b.dtype == np.float64 or b.ndim > 2 or left.size > _FEW_ROWS * len(b):
        return product(left, _wide_matrices(b))
    # Each block of `b` is used while it is in the cache.
    sums, order = np.zeros((*a.shape[:-1], b.shape[1])), -1 if _is_transposed(b) else 1
    for block in blocks(b.shape[::order], BLOCK):
        rows, columns = block[::order]
        sums[..., columns] += left[..., rows] @ _wide_matrices(b[rows, columns])
    return sums


def _is_transposed(matrices: Array) -> bool:
    return abs(matrices.strides[-1]) > abs(matrices.strides[-2])


def _wide_matrices(matrices: Array) -> Array:
    """BLAS reads transposed matrices as they lie."""
    if matrices.dtype == np.float64:
        return matrices
    return widen(matrices.mT).mT if _is_transposed(matrices) else widen(matrices)


@kernel
def matmul(a: Array, b: Array) -> Array:
    require_same_type(a=a, b=b)
    require_min_rank("a", a, 2)
    require_min_rank("b", b, 2)
    shape = _product_shape(a, b)
    if not is_float(a):
        return as_type(plain(a) @ plain(b), a.dtype)
    left, right = kept_wide(a), kept_wide(b)
    if b.ndim == 2 and a.ndim > 2 and a.size:  # one tall product is faster than many
        left = left.reshape(-1, a.shape[-1])
    area = max(a.shape[-2] * shape[-1], a.shape[-2] * a.shape[-1], b.shape[-2] * shape[-1])
    if min(a.ndim, b.ndim) == 2 or max(a.size, b.size, area) <= BLOCK // 16:
        return as_type(wide_product(left, right, matrix_product_for(a)), a.dtype).reshape(shape)
    output = np.empty(shape, a.dtype)
    for batch in blocks(shape[:-2], BLOCK // max(1, area)):
        block = (*batch, slice(None), slice(None))
        store(output[block], wide_product(part_of(left, block), part_of(right, block), matrix_product_for(a)))
    return output


@kernel
def gemm(
    a: Array,
    b: Array,
    *,
    c: Array | None = None,
    alpha: float,
    beta: float,
    a_transpose: bool,
    b_transpose: bool,
) -> Array:
    require_float(a=a, b=b, c=c)
    require_rank("a", a, 2)
    require_rank("b", b, 2)
    left = kept_wide(a).T if a_transpose else kept_wide(a)
    right = kept_wide(b).T if b_transpose else kept_wide(b)
    shape = _product_shape(left, right)
    output = wide_product(left, right, matrix_product_for(a))
    if alpha != 1:
        output *= alpha
    if c is not None:
        require_stretches_to("c", c, shape)
        addend = widen(c)
        addend *= beta
        output += addend
    return as_type(output, a.dtype)
