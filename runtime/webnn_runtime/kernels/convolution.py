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
from .constants import kept_wide
from .filtering import MANY_CHANNELS, convolve, spread
from .precision import as_type, kernel
from .windows import INPUT_LAYOUTS, Window, permutations_to, windows_2d

_FILTER_LAYOUTS = permutations_to("oihw", "oihw", "hwio", "ohwi", "ihwo")
_FILTERS_TO_OHWI = permutations_to("ohwi", *_FILTER_LAYOUTS)
_TRANSPOSED_FILTER_LAYOUTS = permutations_to("iohw", "iohw", "hwoi", "ohwi")
_TRANSPOSED_FILTERS_TO_HWIO = permutations_to("hwio", *_TRANSPOSED_FILTER_LAYOUTS)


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

    output = _empty_like(input, shape, to_nchw)
    if output.size:
        grouped = images.reshape(batches, groups, group_channels, height, width)
        results = output.transpose(to_nchw).reshape(batches, groups, -1, *shape[2:])
        if input_layout == "nhwc" and group_channels >= MANY_CHANNELS:
            weights = kept_wide(filter, _FILTERS_TO_OHWI[filter_layout]).transpose(0, 3, 1, 2)
        else:
            weights = kept_wide(filter, to_oihw)
        filters = weights.reshape(groups, results.shape[2], *weights.shape[1:])
        convolve(grouped, filters, bias, (down, across), results, input_layout == "nhwc")
    return output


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
    shape = result_shape((batches, output_channels, *sizes))
    output = _empty_like(input, shape, to_nchw)
    if output.size:
        pixels = images.reshape(batches, groups, channels // groups, height, width)
        by_tap = as_type(kept_wide(filter, _TRANSPOSED_FILTERS_TO_HWIO[filter_layout]), np.float64)
        matrices = by_tap.reshape(down.taps, across.taps, groups, channels // groups, weights.shape[1]).mT
        results = output.transpose(to_nchw).reshape(batches, groups, -1, *sizes)
        spread(pixels, matrices, bias, (down, across), results)
    return output


def _empty_like(input: Array, shape: Shape, to_nchw: Shape) -> Array:
    """A result with the type and layout of `input`, whose shape is given in the order nchw."""
    return np.empty([shape[to_nchw.index(axis)] for axis in range(4)], input.dtype)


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
