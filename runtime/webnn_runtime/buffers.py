"""Web IDL's buffer sources. A NumPy array is a typed array, and bytes are an ArrayBuffer."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from webnn_runtime.data_types import DATA_TYPES, name_of
from webnn_runtime.errors import ValidationError

VIEW_TYPES: dict[str, np.dtype[Any]] = {
    "Int8Array": np.dtype("int8"),
    "Uint8Array": np.dtype("uint8"),
    "Int16Array": np.dtype("int16"),
    "Uint16Array": np.dtype("uint16"),
    "Int32Array": np.dtype("int32"),
    "Uint32Array": np.dtype("uint32"),
    "BigInt64Array": np.dtype("int64"),
    "BigUint64Array": np.dtype("uint64"),
    "Float16Array": np.dtype("float16"),
    "Float32Array": np.dtype("float32"),
    "Float64Array": np.dtype("float64"),
}
_VIEW_NAMES = {(dtype.kind, dtype.itemsize): name for name, dtype in VIEW_TYPES.items()}
_WHOLE_BUFFERS = ("ArrayBuffer", "SharedArrayBuffer")

# A byte sequence, which nothing changes. A view lets a tensor hold a kernel's result without a copy.
Bytes = bytes | memoryview


def zero_bytes(count: int) -> Bytes:
    """They take no memory, since most tensors are written before they are read."""
    return np.ndarray(count, np.uint8, b"\0", strides=[0]).data


def bytes_of(array: NDArray[Any]) -> Bytes:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8).data.toreadonly()


def items_in(contents: Bytes, dtype: DTypeLike) -> NDArray[Any]:
    return np.ascontiguousarray(memoryview(contents)).view(dtype)


@dataclass(eq=False, repr=False)
class Buffer:
    """`kind` is the JavaScript class. `array` shares the caller's memory.

    `is_lent` promises that the array stays as it is for as long as anything made from it is in use.
    """

    kind: str
    array: NDArray[Any]
    is_detached: bool = False
    is_lent: bool = False
    lent_bytes: Bytes | None = None

    @property
    def byte_length(self) -> int:
        return 0 if self.is_detached else self.array.nbytes

    def is_a(self, type_name: str) -> bool:
        if type_name == "ArrayBufferView":
            return self.kind not in _WHOLE_BUFFERS
        return type_name in (self.kind, "AllowSharedBufferSource", "BufferSource")

    def copy_of_bytes(self) -> Bytes:
        native = self.array.astype(self.array.dtype.newbyteorder("="), copy=False)
        if self.is_lent:
            self.lent_bytes = bytes_of(np.require(native, requirements="A"))
            return self.lent_bytes
        return b"" if self.is_detached else native.tobytes()

    def write(self, contents: Bytes) -> None:
        if not self.array.flags.writeable:
            raise ValidationError("the buffer to write to is read-only")
        items = items_in(contents, self.array.dtype.newbyteorder("="))
        self.array[...] = items.reshape(self.array.shape)

    def __repr__(self) -> str:
        return f"<{self.kind} of {self.byte_length} bytes>"


class Receiver(Buffer):
    """Keeps what is written to it without a copy, for a reader that then destroys the tensor."""

    contents: Bytes = b""

    def write(self, contents: Bytes) -> None:
        self.contents = contents

    def take(self, taken: set[int]) -> Bytes:
        """The caller may change them. They are copied unless a kernel made them for this result alone."""
        octets = getattr(self.contents, "obj", None)
        if isinstance(octets, np.ndarray) and is_free_to_take(octets, taken):
            return octets.data
        return memoryview(array_buffer(self.contents))


def is_free_to_take(array: NDArray[Any], taken: set[int]) -> bool:
    """Whether a kernel made its memory for this result alone. Inputs and constants are read-only."""
    owner = array if array.base is None else array.base
    is_whole = owner is array or (
        type(owner) is np.ndarray and owner.base is None and owner.nbytes == array.nbytes
    )
    if not (is_whole and array.flags.carray) or id(owner) in taken:
        return False
    taken.add(id(owner))
    return True


def as_buffer(value: object, *, is_lent: bool = False) -> Buffer | None:
    match value:
        case Buffer():
            return value
        case bytes() | bytearray():
            return Buffer("ArrayBuffer", np.frombuffer(value, np.uint8))
        case np.ndarray() | memoryview():
            array = np.asarray(value)
            known = DATA_TYPES.get(name_of(array.dtype))
            if known and known.ml_dtype and known.is_float:  # JavaScript has only their bits
                array = array.view(f"u{array.itemsize}")
            kind = _VIEW_NAMES.get((array.dtype.kind, array.dtype.itemsize))
            return Buffer(kind, array, is_lent=is_lent) if kind else None
    return None


def array_buffer(contents: Bytes, _realm: object = None) -> bytearray:
    return bytearray(items_in(contents, np.uint8).data)
