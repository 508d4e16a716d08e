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
from .precision import kernel, narrow, widen
from .windows import INPUT_LAYOUTS, Window, permutations_to, windows_2d

_FILTER_LAYOUTS = permutations_to("oihw", "oihw", "hwio", "ohwi", "ihwo")
_TRANSPOSED_FILTER_LAYOUTS = permutations_to("iohw", "iohw", "hwoi", "ohwi")

# Elements of the patch matrix that exist at a time. The whole is the input times the filter's area.
_PATCH_ELEMENTS = 262_144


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
        _convolve(image.reshape(groups, -1, height, width), matrices, offsets, down, across, result)
    return output.reshape(shape).transpose(np.argsort(to_nchw))


def _convolve(
    image: Array, matrices: Array, offsets: Array | None, down: Window, across: Window, output: Array
) -> None:
    """Fills `output`, a few groups or rows at a time. It and `image` are [group, channel, row, column]."""
    groups, _, rows, columns = output.shape
    row_elements = matrices.shape[2] * columns
    row_step = max(1, min(rows, _PATCH_ELEMENTS // row_elements))
    group_step = max(1, _PATCH_ELEMENTS // (row_elements * row_step))
    for group, row in product(range(0, groups, group_step), range(0, rows, row_step)):
        chosen = slice(group, group + group_step)
        block = output[chosen, :, row : row + row_step]
        sums = matrices[chosen] @ _patches(image[chosen], down.starting_at(row), across, block.shape[2:])
        if offsets is not None:
            sums += offsets[chosen]
        block[...] = sums.reshape(block.shape)


def _patches(image: Array, down: Window, across: Window, places: Shape) -> Array:
    """For each group, a float64 matrix whose columns hold what the window covers at each place."""
    groups, channels, height, width = image.shape
    patches = np.zeros((groups, channels, down.taps, across.taps, *places))
    vertical = [down.read_by_tap(tap, places[0], height) for tap in range(down.taps)]
    horizontal = [across.read_by_tap(tap, places[1], width) for tap in range(across.taps)]
    for i, (to_rows, from_rows) in enumerate(vertical):
        for j, (to_columns, from_columns) in enumerate(horizontal):
            patches[:, :, i, j, to_rows, to_columns] = image[:, :, from_rows, from_columns]
    return patches.reshape(groups, -1, places[0] * places[1])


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
