"""Convolution and its transpose, as matrix products."""

from collections.abc import Sequence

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
from .doubles import matrix_product_for
from .memory import blocks
from .patches import patches_of
from .precision import kernel, narrow, store, widen
from .windows import INPUT_LAYOUTS, Window, permutations_to, windows_2d

_FILTER_LAYOUTS = permutations_to("oihw", "oihw", "hwio", "ohwi", "ihwo")
_TRANSPOSED_FILTER_LAYOUTS = permutations_to("iohw", "iohw", "hwoi", "ohwi")

# Elements of the patch matrix that exist at a time. The whole is the input times the filter's area.
_PATCH_ELEMENTS, _MOST_PATCH_ELEMENTS = 2**17, 2**22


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
    if output.size:
        grouped = images.reshape(batches, groups, group_channels, height, width)
        _convolve(grouped, weights, bias, down, across, output)
    return output.reshape(shape).transpose(np.argsort(to_nchw))


def _convolve(
    images: Array, weights: Array, bias: Array | None, down: Window, across: Window, output: Array
) -> None:
    """Fills `output` a tile at a time. Like `images`, it is [batch, group, channel, row, column]."""
    batches, groups, channels, *places = output.shape
    depth = weights[0].size
    matrices = widen(weights).reshape(groups, channels, depth)
    # Each tile reads its weights anew, so it is worth making it larger than they are.
    budget = max(_PATCH_ELEMENTS, min(4 * channels * depth, _MOST_PATCH_ELEMENTS))
    for batch, group, rows, columns in blocks((batches, groups, *places), budget // max(depth, channels)):
        tile = output[batch, group, :, rows, columns]
        windows = down.from_place(rows.start), across.from_place(columns.start)
        patches = patches_of(images[batch, group], *windows, tile.shape[3:])
        pitch = patches.shape[-1]
        terms = np.ascontiguousarray(patches).reshape(*tile.shape[:2], depth, tile.shape[3] * pitch)
        sums = matrix_product_for(images)(matrices[group], terms)
        if bias is not None:
            sums += widen(bias.reshape(groups, channels, 1)[group])
        store(tile, sums.reshape(*tile.shape[:4], pitch)[..., : tile.shape[4]])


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

    pixels = images.reshape(batches, groups, channels // groups, height, width)
    matrices = weights.reshape(groups, channels // groups, *weights.shape[1:]).swapaxes(1, 2)
    for i in range(down.taps if input.size and output.size else 0):
        from_rows, to_rows = down.read_by_tap(i, height, sizes[0])
        for j in range(across.taps if from_rows.stop else 0):
            from_columns, to_columns = across.read_by_tap(j, width, sizes[1])
            read = widen(pixels[..., from_rows, from_columns])
            terms = matrix_product_for(input)(widen(matrices[..., i, j]), read.reshape(*pixels.shape[:3], -1))
            output[:, :, to_rows, to_columns] += terms.reshape(batches, output_channels, *read.shape[3:])
    if bias is not None:
        output += widen(bias)[:, None, None]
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
        sizes = integers("output_sizes", sizes, 2, least=0)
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
