"""Gather and scatter. A negative index counts from the end, and one out of range is clamped."""

import math
from collections.abc import Iterable

import numpy as np

from webnn_runtime.data_types import plain

from .arguments import (
    Array,
    Meaningless,
    Shape,
    require_axis,
    require_integer,
    require_min_rank,
    require_rank,
    require_same_type,
    require_shape,
    result_shape,
)
from .memory import SMALL_BLOCK, Block, blocks
from .precision import kernel


@kernel
def gather(input: Array, indices: Array, *, axis: int) -> Array:
    require_axis(axis, input.ndim)
    positions = _positions(indices, input.shape[axis])
    result_shape((*input.shape[:axis], *indices.shape, *input.shape[axis + 1 :]))
    return input.take(positions, axis)


@kernel
def gather_elements(input: Array, indices: Array, *, axis: int) -> Array:
    _require_element_indices(input, indices, axis)
    output, elements = np.empty(indices.shape, input.dtype), input.reshape(-1)
    for block in blocks(indices.shape, SMALL_BLOCK):
        elements.take(_element_offsets(input.shape, indices, axis, block), mode="wrap", out=output[block])
    return output


@kernel
def gather_nd(input: Array, indices: Array) -> Array:
    offsets, slice_shape = _slice_offsets(input, indices)
    shape = result_shape((*offsets.shape, *slice_shape))
    return _as_slices(input, slice_shape).take(offsets.ravel(), 0).reshape(shape)


@kernel
def scatter_elements(input: Array, indices: Array, updates: Array, *, axis: int) -> Array:
    _require_element_indices(input, indices, axis)
    _require_updates(input, updates, indices.shape)
    parts = (
        (_element_offsets(input.shape, indices, axis, block).ravel(), updates[block].ravel())
        for block in blocks(indices.shape, SMALL_BLOCK)
    )
    return _scatter(input.flatten(), parts).reshape(input.shape)


@kernel
def scatter_nd(input: Array, indices: Array, updates: Array) -> Array:
    offsets, slice_shape = _slice_offsets(input, indices)
    _require_updates(input, updates, (*offsets.shape, *slice_shape))
    output, slices = _as_slices(input.copy(), slice_shape), _as_slices(updates, slice_shape)
    parts = ((offsets.ravel()[block], slices[block]) for block in blocks([offsets.size], SMALL_BLOCK))
    return _scatter(output, parts).reshape(input.shape)


def _require_updates(input: Array, updates: Array, shape: Shape) -> None:
    require_same_type(input=input, updates=updates)
    require_shape(shape, updates=updates)


def _scatter(output: Array, parts: Iterable[tuple[Array, Array]]) -> Array:
    """The last update of a place wins. NumPy promises no order, so each is first replaced by the last."""
    latest = np.empty(len(output) if output.size else 0, np.uint16)
    for offsets, updates in parts if output.size else ():
        order = np.arange(len(offsets), dtype=np.uint16)
        latest[offsets] = order
        if np.count_nonzero(latest.take(offsets) != order):
            np.maximum.at(latest, offsets, order)
            updates = updates.take(latest.take(offsets), 0)
        output[offsets] = updates
    return output


def _as_slices(operand: Array, slice_shape: Shape) -> Array:
    """One item for each slice: a row, or else its one element."""
    count, size = math.prod(operand.shape[: operand.ndim - len(slice_shape)]), math.prod(slice_shape)
    return operand.reshape(count) if size == 1 else operand.reshape(count, size)


def _require_indexable(indices: Array, size: int) -> None:
    require_integer("indices", indices)
    if indices.size and not size:
        raise Meaningless("an empty axis has no element to index")


def _positions(indices: Array, size: int) -> Array:
    """Indices as positions from 0 to size - 1, in a new array."""
    _require_indexable(indices, size)
    indices = plain(indices)
    if not indices.size or (indices.min() >= 0 and indices.max() < size):
        return indices.astype(np.intp)
    wide = indices.astype(f"{indices.dtype.kind}8")
    positions = wide.clip(-size if indices.dtype.kind == "i" else 0, size - 1, out=wide).view(np.int64)
    positions += (positions >> 63) & size
    return positions.astype(np.intp, copy=False)


def _require_element_indices(input: Array, indices: Array, axis: int) -> None:
    require_axis(axis, input.ndim)
    require_rank("indices", indices, input.ndim)
    for dimension, (size, count) in enumerate(zip(input.shape, indices.shape, strict=True)):
        if dimension == axis:
            _require_indexable(indices, size)
        elif count > size:
            raise Meaningless(f"indices has size {count} on axis {dimension}, where input has only {size}")


def _element_offsets(shape: Shape, indices: Array, axis: int, block: Block) -> Array:
    """The row-major offset that each index of a block names; its other coordinates are its own."""
    offsets = _positions(indices[block], shape[axis])
    if axis < len(shape) - 1:
        offsets *= math.prod(shape[axis + 1 :])
    own = np.zeros((), np.intp)
    for dimension, (size, cut) in enumerate(zip(shape, block, strict=True)):
        own = (own * size)[..., None] + (0 if dimension == axis else np.arange(cut.start, cut.stop))
    offsets += own
    return offsets


def _slice_offsets(input: Array, indices: Array) -> tuple[Array, Shape]:
    """The row-major number of the slice that each coordinate tuple names, and the shape of a slice."""
    require_min_rank("indices", indices, 1)
    require_integer("indices", indices)
    depth = indices.shape[-1]
    if depth > input.ndim:
        raise Meaningless(f"indices holds {depth} coordinates for an input of rank {input.ndim}")
    offsets = np.zeros(result_shape(indices.shape[:-1]), np.intp)
    for dimension, size in enumerate(input.shape[:depth]):
        offsets *= size
        offsets += _positions(indices[..., dimension], size)
    return offsets, input.shape[depth:]
