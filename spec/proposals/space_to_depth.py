"""The kernel for space-to-depth.bs. Give it as `--kernels`, or as `load(kernels=...)`."""

from typing import Any

from numpy.typing import NDArray


def space_to_depth(input: NDArray[Any], block_size: int, *, layout: str) -> NDArray[Any]:
    """The new channels are ordered by the row in the block, then the column, then the old channel."""
    images = input if layout == "nhwc" else input.transpose(0, 2, 3, 1)
    batches, height, width, channels = images.shape
    rows, columns = height // block_size, width // block_size
    blocks = images.reshape(batches, rows, block_size, columns, block_size, channels).swapaxes(2, 3)
    output = blocks.reshape(batches, rows, columns, -1)
    return output if layout == "nhwc" else output.transpose(0, 3, 1, 2)
