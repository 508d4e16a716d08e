"""Tensors as bytes, laid out to fill the byte length that the spec's own steps give."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from webnn_runtime.buffers import Bytes, bytes_of, items_in
from webnn_runtime.data_types import Array, DataType, data_type_named, plain
from webnn_runtime.errors import Stuck
from webnn_runtime.infra import List
from webnn_runtime.numbers import is_integer

# So many elements that a byte length which is rounded up to whole words is not.
_MANY = 1024


@dataclass(frozen=True)
class Layout:
    """A tensor's elements fill `used` of its `length` bytes."""

    known: DataType
    shape: tuple[int, ...]
    is_packed: bool
    used: int
    length: int

    def to_bytes(self, array: Array) -> Bytes:
        """Of two packed elements, the first has the low bits of the byte. Spare bits are 0."""
        if self.known.bits == 4:
            array = plain(array).reshape(-1).view(np.uint8)
            if self.is_packed:
                pairs = array[::2] & 15
                pairs[: array.size // 2] |= array[1::2] << 4
                array = pairs
        contents = bytes_of(array)
        return contents if self.used == self.length else bytes(contents).ljust(self.length, b"\0")

    def from_bytes(self, contents: Bytes) -> Array:
        octets = items_in(contents, np.uint8)[: self.used]
        if self.is_packed:
            octets = np.stack([octets, octets >> 4], axis=1).reshape(-1)[: math.prod(self.shape)]
        return (octets & 15 if self.known.bits == 4 else octets).view(self.known.dtype).reshape(self.shape)


@dataclass(frozen=True)
class Storage:
    """Holds a spec's descriptor class, and its steps for "byte length" and "check dimensions"."""

    descriptor_type: Callable[[], Any] | None = None
    byte_length_steps: Callable[[Any], Any] | None = None
    check_dimensions_steps: Callable[[Any], Any] | None = None

    def allows_empty(self, data_type: str) -> bool:
        if not (self.descriptor_type and self.check_dimensions_steps):
            return False
        try:
            return self.check_dimensions_steps(self._descriptor(data_type, [0])) is True
        except Exception:  # steps that break on a 0 do not allow it; `check` reports them
            return False

    def byte_length(self, data_type: str, shape: Sequence[int]) -> int:
        if not (self.descriptor_type and self.byte_length_steps):
            return -(-math.prod(shape) * data_type_named(data_type).bits // 8)
        length = self.byte_length_steps(self._descriptor(data_type, shape))
        if not (is_integer(length) and length >= 0):
            raise Stuck(f"the byte length of {data_type} {list(shape)} is {length}")
        return int(length)

    def layout(self, data_type: str, shape: Sequence[int]) -> Layout:
        known = data_type_named(data_type)
        return Layout(known, tuple(shape), self.is_packed(known), *self._lengths(known, shape))

    def to_bytes(self, data_type: str, array: Array) -> Bytes:
        return self.layout(data_type, array.shape).to_bytes(array)

    def from_bytes(self, data_type: str, shape: Sequence[int], contents: Bytes) -> Array:
        return self.layout(data_type, shape).from_bytes(contents)

    def is_packed(self, known: DataType) -> bool:
        return known.bits == 4 and self.byte_length(known.name, [_MANY]) < _MANY

    def _lengths(self, known: DataType, shape: Sequence[int]) -> tuple[int, int]:
        """The bytes that the elements fill, and those that the spec gives them."""
        count, length = math.prod(shape), self.byte_length(known.name, shape)
        used = -(-count // 2) if self.is_packed(known) else count * known.dtype.itemsize
        if length != used and not (length > used and self._only_rounds_up(known, shape, length)):
            raise Stuck(f"the byte length of {known.name} {list(shape)} is {length}, and it fills {used}")
        return used, length

    def _only_rounds_up(self, known: DataType, shape: Sequence[int], length: int) -> bool:
        """Whether the spare bytes can only be at the end, and not in each element or row."""
        is_dense = self.byte_length(known.name, [_MANY]) * 8 in (
            _MANY * known.bits,
            _MANY * max(known.bits, 8),
        )
        return is_dense and length == self.byte_length(known.name, [math.prod(shape)])

    def _descriptor(self, data_type: str, shape: Sequence[int]) -> Any:
        assert self.descriptor_type is not None
        descriptor = self.descriptor_type()
        vars(descriptor).update(zip(descriptor.__roles__.attributes, (data_type, List(shape)), strict=True))
        return descriptor
