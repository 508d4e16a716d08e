"""Convolution and its transpose, as matrix products."""

from collections.abc import Sequence
from functools import partial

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
from .doubles import Product, matrix_product_for
from .memory import blocks, suit_rows
from .patches import patches_of
from .precision import as_type, kernel, store, widen
from .windows import INPUT_LAYOUTS, Window, permutations_to, windows_2d

_FILTER_LAYOUTS = permutations_to("oihw", "oihw", "hwio", "ohwi", "ihwo")
_TRANSPOSED_FILTER_LAYOUTS = permutations_to("iohw", "iohw", "hwoi", "ohwi")

# Elements of the patch matrix that exist at a time. The whole is the input times the filter's area.
_PATCH_ELEMENTS, _MOST_PATCH_ELEMENTS = 2**17, 2**22
# From this many on, channels that come last in memory are worth leaving there.
_MANY_CHANNELS = 16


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

    output = np.empty([shape[to_nchw.index(axis)] for axis in range(4)], input.dtype)
    if output.size:
        grouped = images.reshape(batches, groups, group_channels, height, width)
        results = output.transpose(to_nchw).reshape(batches, groups, -1, *shape[2:])
        filters = kept_wide(filter).transpose(to_oihw).reshape(groups, results.shape[2], *weights.shape[1:])
        _convolve(grouped, filters, bias, (down, across), results, input_layout == "nhwc")
    return output


def _convolve(
    images: Array,
    filters: Array,
    bias: Array | None,
    windows: tuple[Window, Window],
    output: Array,
    channels_last: bool,
) -> None:
    """Fills `output` a tile at a time. Like `images`, it is [batch, group, channel, row, column]."""
    batches, groups, channels, rows, columns = output.shape
    depth, product = filters[0, 0].size, matrix_product_for(images)
    # Each product reads its weights anew, so it is worth making its patches larger than they are.
    budget = max(_PATCH_ELEMENTS, min(4 * channels * depth, _MOST_PATCH_ELEMENTS)) // max(depth, channels)
    if (
        channels_last
        and filters.shape[1:3] == (1, 1)
        and groups >= _MANY_CHANNELS
        and images.dtype != np.float64
    ):
        add_up = partial(_sums_by_channel, widen(filters[:, 0, 0].transpose(1, 2, 0)))
        budget = _PATCH_ELEMENTS // min(depth, windows[0].stride * windows[1].stride)
        budget = min(budget, _MOST_PATCH_ELEMENTS // 2 // depth)
    elif channels_last := channels_last and images.shape[2] >= _MANY_CHANNELS:
        matrices = as_type(filters.transpose(0, 1, 3, 4, 2), np.float64).reshape(groups, channels, depth)
        add_up = partial(_sums_by_place, product, matrices.mT)
    else:
        add_up = partial(
            _sums_by_plane, product, as_type(filters, np.float64).reshape(groups, channels, depth), budget
        )
        budget = max(
            budget, min(_PATCH_ELEMENTS // channels, 8 * budget, 8 * _PATCH_ELEMENTS // max(1, depth))
        )
    if channels_last:
        tiles = [(b, g, r, c) for b, r, c, g in blocks((batches, rows, columns, groups), budget)]
    else:
        tiles = list(blocks((batches, groups, rows, columns), budget))
    biases = None if bias is None else widen(bias).reshape(groups, channels, 1, 1)
    suit_rows((output.size // (rows * columns), rows * columns) if not channels_last else ())
    for batch, group, down, across in tiles:
        tile = output[batch, group, :, down, across]
        shifted = windows[0].from_place(down.start), windows[1].from_place(across.start)
        sums = add_up(patches_of(images[batch, group], *shifted, tile.shape[3:], channels_last), group)
        if biases is not None:
            sums += biases[group]
        store(tile, sums[..., : tile.shape[4]])


def _sums_by_plane(product: Product, matrices: Array, budget: int, patches: Array, group: slice) -> Array:
    """Filters times patches, in which each place is a column. Only `budget` places are copied at a time."""
    (batches, groups, *_, rows, pitch), (channels, depth) = patches.shape, matrices.shape[1:]
    sums, matrices = np.empty((batches, groups, channels, rows * pitch)), matrices[group]
    for batch, some, down in blocks((batches, groups, rows), budget * 9 // 8 // pitch):
        part = sums[batch, some, :, down.start * pitch : down.stop * pitch]
        terms = np.ascontiguousarray(patches[batch, some, ..., down, :])
        product(matrices[some], terms.reshape(*part.shape[:2], depth, part.shape[3]), out=part)
    return sums.reshape(batches, groups, channels, rows, pitch)


def _sums_by_place(product: Product, matrices: Array, patches: Array, group: slice) -> Array:
    """Patches, in which each place is a row, times filters."""
    batches, groups, *_, rows, columns = patches.shape
    terms = np.ascontiguousarray(patches.transpose(1, 0, 5, 6, 3, 4, 2)).reshape(
        groups, -1, matrices.shape[1]
    )
    return (
        product(terms, matrices[group]).reshape(groups, batches, rows, columns, -1).transpose(1, 0, 4, 2, 3)
    )


def _sums_by_channel(filters: Array, patches: Array, group: slice) -> Array:
    """For a depthwise convolution whose channels lie side by side. No patch is copied."""
    terms, factors = patches[:, :, 0].transpose(2, 3, 0, 4, 5, 1), filters[:, :, None, group]
    if (
        terms.strides[4] == terms[0, 0, 0, 0, 0].nbytes
    ):  # the places of a row join up, and so can their factors
        factors = factors.repeat(terms.shape[4], 2)
    sums: Array = np.einsum("ijbrxg,ijxg->brxg", terms, factors)
    return sums.transpose(0, 3, 1, 2)[:, :, None]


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
    output = np.empty([shape[to_nchw.index(axis)] for axis in range(4)], input.dtype)
    if output.size:
        pixels = images.reshape(batches, groups, channels // groups, height, width)
        matrices = widen(
            weights.reshape(groups, channels // groups, *weights.shape[1:]).transpose(3, 4, 0, 2, 1)
        )
        results = output.transpose(to_nchw).reshape(batches, groups, -1, *sizes)
        _spread(pixels, matrices, bias, (down, across), results)
    return output


def _spread(
    pixels: Array, matrices: Array, bias: Array | None, windows: tuple[Window, Window], output: Array
) -> None:
    """Fills `output` a band of rows at a time. Like `pixels`, it is [batch, group, channel, row, column].

    `matrices` is [tap row, tap column, group, output channel, input channel].
    """
    batches, groups, channels, rows, columns = output.shape
    (height, width), product = pixels.shape[3:], matrix_product_for(pixels)
    most_rows = max(2 * _PATCH_ELEMENTS // (channels * columns), 4 * windows[0].stride)
    for batch, group, band in blocks((batches, groups, rows), most_rows):
        tile = output[batch, group, :, band]
        down, across = windows[0].from_element(band.start), windows[1]
        # The columns that one tap reaches lie a stride apart. Each such set has an array of its own.
        sums = np.zeros((min(across.stride, columns), *tile.shape[:4], -(-columns // across.stride)))
        for i in range(down.taps if pixels.size else 0):
            from_rows, to_rows = down.read_by_tap(i, height, tile.shape[3])
            wide = widen(pixels[batch, group, :, from_rows])
            for j in range(across.taps if from_rows.stop else 0):
                from_columns, to_columns = across.read_by_tap(j, width, columns)
                read = wide[..., from_columns]
                terms = product(matrices[i, j, group], read.reshape(*read.shape[:3], -1))
                first, phase = divmod(to_columns.start, across.stride)
                part = sums[phase, ..., to_rows, first : first + read.shape[4]]
                part += terms.reshape(part.shape)
        if bias is not None:
            sums += widen(bias).reshape(groups, channels, 1, 1)[group]
        for phase, values in enumerate(sums):
            part = tile[..., phase :: across.stride]
            store(part, values[..., : part.shape[4]])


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
