"""Gather and scatter. A negative index counts from the end, and one out of range is clamped."""

import math

import numpy as np

from webnn_runtime.data_types import type_of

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
from .memory import blocks
from .precision import ELEMENT_BLOCK, kernel


@kernel
def gather(input: Array, indices: Array, *, axis: int) -> Array:
    require_axis(axis, input.ndim)
    positions = _positions(indices, input.shape[axis])
    result_shape((*input.shape[:axis], *indices.shape, *input.shape[axis + 1 :]))
    return input.take(positions, axis)


@kernel
def gather_elements(input: Array, indices: Array, *, axis: int) -> Array:
    return input.take(_element_offsets(input, indices, axis))


@kernel
def gather_nd(input: Array, indices: Array) -> Array:
    offsets, slice_shape = _slice_offsets(input, indices)
    shape = result_shape((*offsets.shape, *slice_shape))
    return _as_slices(input, slice_shape)[offsets.ravel()].reshape(shape)


@kernel
def scatter_elements(input: Array, indices: Array, updates: Array, *, axis: int) -> Array:
    return _scatter(input, _element_offsets(input, indices, axis), (), updates)


@kernel
def scatter_nd(input: Array, indices: Array, updates: Array) -> Array:
    offsets, slice_shape = _slice_offsets(input, indices)
    return _scatter(input, offsets, slice_shape, updates)


def _scatter(input: Array, offsets: Array, slice_shape: Shape, updates: Array) -> Array:
    require_same_type(input=input, updates=updates)
    require_shape((*offsets.shape, *slice_shape), updates=updates)
    output, slices = _as_slices(input.copy(), slice_shape), _as_slices(updates, slice_shape)
    for block in blocks([offsets.size], ELEMENT_BLOCK):
        # The last update of a place wins. NumPy promises no order, so the others are dropped first.
        targets, from_end = np.unique(offsets.ravel()[block][::-1], return_index=True)
        output[targets] = slices[block][::-1][from_end]
    return output.reshape(input.shape)


def _as_slices(operand: Array, slice_shape: Shape) -> Array:
    """One row for each slice."""
    count = math.prod(operand.shape[: operand.ndim - len(slice_shape)])
    return operand.reshape(count, math.prod(slice_shape))


def _positions(indices: Array, size: int) -> Array:
    """Indices as positions from 0 to size - 1."""
    require_integer("indices", indices)
    if indices.size and not size:
        raise Meaningless("an empty axis has no element to index")
    is_signed = type_of(indices).kind == "i"
    positions = indices.astype(np.int64 if is_signed else np.uint64)
    positions.clip(-size if is_signed else 0, max(0, size - 1), out=positions)
    positions %= max(1, size)
    return positions.view(np.int64).astype(np.intp, copy=False)


def _element_offsets(input: Array, indices: Array, axis: int) -> Array:
    """The row-major offset that each index names; its other coordinates are its own."""
    require_axis(axis, input.ndim)
    require_rank("indices", indices, input.ndim)
    offsets = np.zeros(indices.shape, np.intp)
    for dimension, (size, count) in enumerate(zip(input.shape, indices.shape, strict=True)):
        offsets *= size
        if dimension == axis:
            offsets += _positions(indices, size)
        elif count <= size:
            offsets += np.arange(count).reshape(-1, *[1] * (input.ndim - 1 - dimension))
        else:
            raise Meaningless(f"indices has size {count} on axis {dimension}, where input has only {size}")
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
