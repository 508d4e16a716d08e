"""The sums of a convolution, a tile at a time, by the method that suits its layout.

Images and results are [batch, group, channel, row, column], and filters [group, output, input, row, column].
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from .arguments import Array
from .doubles import Product, matrix_product_for
from .memory import Block, blocks, suit_rows
from .patches import patches_of
from .precision import as_type, store, widen
from .windows import Window

# Elements of the patch matrix that exist at a time. The whole is the input times the filter's area.
_PATCH_ELEMENTS, _MOST_PATCH_ELEMENTS = 2**17, 2**22
# From this many on, channels that come last in memory are worth leaving there.
MANY_CHANNELS = 16

Windows = tuple[Window, Window]


@dataclass(frozen=True)
class _Method:
    """`add_up` goes from a tile's patches and its groups to its sums. A tile has up to `places` places."""

    add_up: Callable[[Array, slice], Array]
    places: int
    channels_last: bool

    def tiles(self, batches: int, groups: int, rows: int, columns: int) -> Iterable[Block]:
        if not self.channels_last:
            return blocks((batches, groups, rows, columns), self.places)
        return ((b, g, r, c) for b, r, c, g in blocks((batches, rows, columns, groups), self.places))


def convolve(
    images: Array, filters: Array, bias: Array | None, windows: Windows, output: Array, channels_last: bool
) -> None:
    batches, groups, channels, rows, columns = output.shape
    product = matrix_product_for(images)
    if channels_last and filters.shape[1:3] == (1, 1) and groups >= MANY_CHANNELS and product is np.matmul:
        method = _by_channel(filters, windows)
    elif channels_last and filters.shape[2] >= MANY_CHANNELS:
        method = _by_place(filters, product)
    else:
        method = _by_plane(filters, product)
        suit_rows((batches * groups * channels, rows * columns))
    biases = None if bias is None else widen(bias).reshape(groups, channels, 1, 1)
    for batch, group, down, across in method.tiles(batches, groups, rows, columns):
        tile = output[batch, group, :, down, across]
        shifted = windows[0].from_place(down.start), windows[1].from_place(across.start)
        patches = patches_of(images[batch, group], *shifted, tile.shape[3:], method.channels_last)
        sums = method.add_up(patches, group)
        if biases is not None:
            sums += biases[group]
        store(tile, sums[..., : tile.shape[4]])


def _places_in_a_product(channels: int, depth: int) -> int:
    """Each product reads its weights anew, so it is worth making its patches larger than they are."""
    return max(_PATCH_ELEMENTS, min(4 * channels * depth, _MOST_PATCH_ELEMENTS)) // max(depth, channels)


def _by_plane(filters: Array, product: Product) -> _Method:
    """Filters times patches, in which each place is a column. A tile may take several products."""
    channels, depth = filters.shape[1], filters[0, 0].size
    matrices = as_type(filters, np.float64).reshape(len(filters), channels, depth)
    at_once = _places_in_a_product(channels, depth)

    def add_up(patches: Array, group: slice) -> Array:
        batches, groups, *_, rows, pitch = patches.shape
        sums = np.empty((batches, groups, channels, rows * pitch))
        for batch, some, down in blocks((batches, groups, rows), at_once * 9 // 8 // pitch):
            part = sums[batch, some, :, down.start * pitch : down.stop * pitch]
            terms = np.ascontiguousarray(patches[batch, some, ..., down, :])
            product(matrices[group][some], terms.reshape(*part.shape[:2], depth, part.shape[3]), out=part)
        return sums.reshape(batches, groups, channels, rows, pitch)

    return _Method(add_up, max(at_once, _PATCH_ELEMENTS // max(channels, -(-depth // 8))), False)


def _by_place(filters: Array, product: Product) -> _Method:
    """Patches, in which each place is a row, times filters."""
    channels, depth = filters.shape[1], filters[0, 0].size
    matrices = as_type(filters.transpose(0, 1, 3, 4, 2), np.float64).reshape(len(filters), channels, depth).mT

    def add_up(patches: Array, group: slice) -> Array:
        batches, groups, *_, rows, columns = patches.shape
        terms = np.ascontiguousarray(patches.transpose(1, 0, 5, 6, 3, 4, 2))
        sums = product(terms.reshape(groups, -1, depth), matrices[group])
        return sums.reshape(groups, batches, rows, columns, channels).transpose(1, 0, 4, 2, 3)

    return _Method(add_up, _places_in_a_product(channels, depth), True)


def _by_channel(filters: Array, windows: Windows) -> _Method:
    """For a depthwise convolution whose channels lie side by side. No patch is copied."""
    weights, taps = widen(filters[:, 0].transpose(2, 3, 1, 0)), filters[0].size

    def add_up(patches: Array, group: slice) -> Array:
        terms, factors = patches[:, :, 0].transpose(2, 3, 0, 4, 5, 1), weights[..., group]
        shape = terms.shape[2:]
        if windows[1].stride == 1:  # the places of a row join up, and so can their factors
            terms = terms.reshape(*terms.shape[:4], 1, -1)
            factors = factors.repeat(shape[2], 2).reshape(*factors.shape[:2], 1, -1)
        sums: Array = np.einsum("ijbrxg,ijxg->brxg", terms, factors)
        return sums.reshape(shape).transpose(0, 3, 1, 2)[:, :, None]

    read_for_a_place = min(taps, windows[0].stride * windows[1].stride)
    return _Method(add_up, min(_PATCH_ELEMENTS // (2 + read_for_a_place), 8 * _PATCH_ELEMENTS // taps), True)


def spread(images: Array, matrices: Array, bias: Array | None, windows: Windows, output: Array) -> None:
    """The transpose of `convolve`. `matrices` is [tap row, tap column, group, output, input]."""
    batches, groups, channels, rows, columns = output.shape
    (height, width), product, stride = images.shape[3:], matrix_product_for(images), windows[1].stride
    biases = np.zeros(groups * channels) if bias is None else widen(bias)
    reads = [
        windows[1].read_by_tap(tap, width, columns) for tap in range(windows[1].taps if images.size else 0)
    ]
    across = [(tap, read, written.start) for tap, (read, written) in enumerate(reads) if read.stop]
    # The columns that a tap reaches lie a stride apart. Each such set is summed in an array of its own.
    phases = {start % stride for _, _, start in across}
    most_rows = max(2 * _PATCH_ELEMENTS // (channels * columns), 4 * windows[0].stride)
    for batch, group, band in blocks((batches, groups, rows), most_rows):
        tile, down = output[batch, group, :, band], windows[0].from_element(band.start)
        offsets = biases.reshape(groups, channels, 1, 1)[group]
        if len(phases) < min(stride, columns):
            tile[...] = as_type(offsets + 0.0, tile.dtype)
        sums = {phase: np.zeros(tile[..., phase::stride].shape) for phase in phases}
        for i in range(down.taps if across else 0):
            from_rows, to_rows = down.read_by_tap(i, height, tile.shape[3])
            wide = widen(images[batch, group, :, from_rows])
            for j, from_columns, start in across if from_rows.stop else ():
                read, (first, phase) = wide[..., from_columns], divmod(start, stride)
                part = sums[phase][..., to_rows, first : first + read.shape[4]]
                part += product(matrices[i, j, group], read.reshape(*read.shape[:3], -1)).reshape(part.shape)
        for phase, values in sums.items():
            store(tile[..., phase::stride], values if bias is None else np.add(values, offsets, out=values))
