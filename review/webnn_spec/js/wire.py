"""JavaScript's values in transit, as binding.js writes and reads them.

A string, a boolean, null or a safe integer is itself. Anything else is a list that starts with a tag.
Bytes travel beside the JSON, as blobs.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from webnn_runtime.buffers import VIEW_TYPES, Buffer, Bytes, items_in
from webnn_runtime.errors import DOMException, Stuck, ValidationError
from webnn_runtime.objects import Interface, Record
from webnn_runtime.promises import Promise
from webnn_runtime.webidl.values import NULL, BigInt

Blob = bytes | bytearray


class RemoteBuffer(Buffer):
    """A copy of a buffer of JavaScript's. What the steps write to it has to be sent back."""

    written: bytes | None = None

    def write(self, contents: Bytes) -> None:
        self.written = items_in(contents, "uint8").tobytes()


class Reader:
    """Reads the values of one request. `buffers` collects those that it holds, by their number."""

    def __init__(self, instances: dict[int, Interface], blobs: list[Blob]) -> None:
        self._instances, self._blobs = instances, iter(blobs)
        self.buffers: dict[int, RemoteBuffer] = {}

    def read(self, value: Any) -> Any:
        match value:
            case None:
                return NULL
            case ["instance", handle]:
                return self._instances[handle]
            case ["array", items]:
                return [self.read(item) for item in items]
            case ["object", entries]:
                return {key: self.read(item) for key, item in entries}
            case ["number", text]:
                return float(text)
            case ["bigint", digits]:
                return BigInt(digits, 16)
            case ["buffer", number, kind]:
                array = np.frombuffer(next(self._blobs), VIEW_TYPES.get(kind, np.uint8))
                self.buffers[number] = RemoteBuffer(kind, array)
                return self.buffers[number]
            case ["undefined"]:
                return None
        return value


class Writer:
    """Writes the values of one reply. `handle_of` numbers an instance or a promise."""

    def __init__(self, handle_of: Callable[[Any], int]) -> None:
        self._handle_of = handle_of
        self.blobs: list[Blob] = []

    def write(self, value: Any) -> Any:
        match value:
            case Interface():
                return ["instance", self._handle_of(value), type(value).__name__]
            case Promise():
                return ["promise", self._handle_of(value)]
            case None:
                return ["undefined"]
            case BigInt():
                return ["bigint", str(int(value))]
            case float():
                return ["number", repr(value).replace("inf", "Infinity")]
            case list() | tuple():
                return ["array" if isinstance(value, list) else "frozen", [self.write(i) for i in value]]
            case dict():
                # A short cut for opSupportLimits(), which is large and which tests call in loops.
                if isinstance(value, Record):
                    with suppress(TypeError, ValueError):
                        return ["json", json.dumps(value, allow_nan=False)]
                return ["object", [[key, self.write(item)] for key, item in value.items()]]
            case bytes() | bytearray():
                self.blobs.append(value)
                return ["buffer", len(self.blobs) - 1]
            case ValidationError():
                return ["error", "TypeError", str(value)]
            case DOMException():
                return ["exception", value.name, str(value).removeprefix(f"{value.name}: ")]
            case Stuck():
                return ["error", "Stuck", str(value)]
            case Exception():
                return ["error", type(value).__name__, str(value)]
        return None if value is NULL else value
