"""Matrix products."""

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
from .doubles import matrix_product_for
from .precision import kernel, narrow, widen


def _product_shape(a: Array, b: Array) -> Shape:
    if a.shape[-1] != b.shape[-2]:
        raise Meaningless(f"a has {a.shape[-1]} columns but b has {b.shape[-2]} rows")
    return result_shape((*broadcast_shape(a.shape[:-2], b.shape[:-2]), a.shape[-2], b.shape[-1]))


@kernel
def matmul(a: Array, b: Array) -> Array:
    require_same_type(a=a, b=b)
    require_min_rank("a", a, 2)
    require_min_rank("b", b, 2)
    _product_shape(a, b)
    return narrow(matrix_product_for(a)(widen(a), widen(b)) if is_float(a) else plain(a) @ plain(b), a)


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
    left = widen(a).T if a_transpose else widen(a)
    right = widen(b).T if b_transpose else widen(b)
    shape = _product_shape(left, right)
    output = matrix_product_for(a)(left, right)
    output *= alpha
    if c is not None:
        require_stretches_to("c", c, shape)
        addend = widen(c)
        addend *= beta
        output += addend
    return narrow(output, a)
