"""Convolution and its transpose, as matrix products."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from .arguments import (
    Array,
    Meaningless,
    Shape,
    choose,
    integers,
    optional_integers,
    require_float,
    require_rank,
    require_shape,
    result_shape,
)
from .patches import patches_of
from .precision import kernel, narrow, widen
from .windows import INPUT_LAYOUTS, Window, permutations_to, windows_2d

_FILTER_LAYOUTS = permutations_to("oihw", "oihw", "hwio", "ohwi", "ihwo")
_TRANSPOSED_FILTER_LAYOUTS = permutations_to("iohw", "iohw", "hwoi", "ohwi")

# Elements of the patch matrix that exist at a time. The whole is the input times the filter's area.
_PATCH_ELEMENTS = 524_288


@kernel
def conv2d(
    input: Array,
    filter: Array,
    *,
    padding: Sequence[int] | None = None,
    strides: Sequence[int] | None = None,
    dilations: Sequence[int] | None = None,
    groups: int,
    input_layout: str,
    filter_layout: str,
    bias: Array | None = None,
) -> Array:
    to_nchw = choose("input layout", input_layout, INPUT_LAYOUTS)
    to_oihw = choose("filter layout", filter_layout, _FILTER_LAYOUTS)
    _require_operands(input, filter, bias)
    images, weights = input.transpose(to_nchw), filter.transpose(to_oihw)
    batches, channels, height, width = images.shape
    output_channels, group_channels = weights.shape[:2]
    if channels != groups * group_channels:
        raise Meaningless(f"input has {channels} channels, but filter reads {groups} × {group_channels}")
    _require_groups(groups, output_channels, "output")
    require_shape((output_channels,), bias=bias)
    down, across = windows_2d(weights.shape[2:], padding, strides, dilations)
    shape = result_shape((batches, output_channels, down.places(height), across.places(width)))

    output = np.empty((batches, groups, output_channels // groups, *shape[2:]), input.dtype)
    matrices = widen(weights).reshape(groups, output_channels // groups, -1)
    offsets = None if bias is None else widen(bias).reshape(groups, -1, 1)
    for image, result in zip(images, output, strict=True):
        patches = patches_of(image, down, across, shape[2:])
        _multiply(matrices, patches.reshape(groups, -1, *patches.shape[1:]), offsets, result)
    return output.reshape(shape).transpose(np.argsort(to_nchw))


def _multiply(matrices: Array, patches: Array, offsets: Array | None, output: Array) -> None:
    """Fills `output`, which is [group, channel, row, column], a few groups or rows at a time."""
    groups, channels, rows, columns = output.shape
    depth, pitch = matrices.shape[2], patches.shape[-1]
    # Each block reads its weights anew, so it is worth making it as large as they are.
    budget = max(_PATCH_ELEMENTS, 2 * channels * depth)
    row_step = max(1, min(rows, budget // (depth * pitch)))
    group_step = max(1, budget // (depth * pitch * row_step))
    for group, row in product(range(0, groups, group_step), range(0, rows, row_step)):
        chosen, band = slice(group, group + group_step), slice(row, row + row_step)
        block = patches[chosen, ..., band, :]
        sums = matrices[chosen] @ np.ascontiguousarray(block).reshape(len(block), depth, -1)
        if offsets is not None:
            sums += offsets[chosen]
        output[chosen, :, band] = sums.reshape(len(block), channels, -1, pitch)[..., :columns]


@kernel
def conv_transpose2d(
    input: Array,
    filter: Array,
    *,
    padding: Sequence[int] | None = None,
    strides: Sequence[int] | None = None,
    dilations: Sequence[int] | None = None,
    output_padding: Sequence[int] | None = None,
    output_sizes: Sequence[int] | None = None,
    groups: int,
    input_layout: str,
    filter_layout: str,
    bias: Array | None = None,
) -> Array:
    """Each input element is one place of a window on the output, and adds the filter there."""
    to_nchw = choose("input layout", input_layout, INPUT_LAYOUTS)
    to_iohw = choose("filter layout", filter_layout, _TRANSPOSED_FILTER_LAYOUTS)
    _require_operands(input, filter, bias)
    images, weights = input.transpose(to_nchw), filter.transpose(to_iohw)
    batches, channels, height, width = images.shape
    if channels != weights.shape[0]:
        raise Meaningless(f"input has {channels} channels, but filter reads {weights.shape[0]}")
    _require_groups(groups, channels, "input")
    output_channels = groups * weights.shape[1]
    require_shape((output_channels,), bias=bias)
    down, across = windows_2d(weights.shape[2:], padding, strides, dilations)
    sizes = _transposed_sizes((down, across), (height, width), output_padding, output_sizes)
    output = np.zeros(result_shape((batches, output_channels, *sizes)))

    pixels = widen(images).reshape(batches, groups, -1, height * width)
    for i, j in product(range(down.taps), range(across.taps)):
        from_rows, to_rows = down.read_by_tap(i, height, sizes[0])
        from_columns, to_columns = across.read_by_tap(j, width, sizes[1])
        matrices = widen(weights[:, :, i, j]).reshape(groups, channels // groups, -1).swapaxes(1, 2)
        terms = (matrices @ pixels).reshape(batches, output_channels, height, width)
        output[:, :, to_rows, to_columns] += terms[:, :, from_rows, from_columns]
    if bias is not None:
        output += bias[:, None, None]
    return narrow(output.transpose(np.argsort(to_nchw)), input)


def _transposed_sizes(
    windows: Sequence[Window], places: Shape, padding: Sequence[int] | None, sizes: Sequence[int] | None
) -> Shape:
    """The options only choose among the sizes that a convolution would bring back to the input's."""
    smallest = [window.size_covered(count) for window, count in zip(windows, places, strict=True)]
    if sizes is None:
        extra = optional_integers("output_padding", padding, 2, least=0)
        sizes = [smallest[0] + extra[0], smallest[1] + extra[1]]
    else:
        sizes = integers("output_sizes", sizes, 2, least=1)
    for window, least, size in zip(windows, smallest, sizes, strict=True):
        if not least <= size < least + window.stride:
            raise Meaningless(f"output size {size} is not between {least} and {least + window.stride - 1}")
    return tuple(sizes)


def _require_operands(input: Array, filter: Array, bias: Array | None) -> None:
    require_float(input=input, filter=filter, bias=bias)
    require_rank("input", input, 4)
    require_rank("filter", filter, 4)


def _require_groups(groups: int, channels: int, side: str) -> None:
    if groups < 1 or channels % groups:
        raise Meaningless(f"{channels} {side} channels do not divide into {groups} groups")
