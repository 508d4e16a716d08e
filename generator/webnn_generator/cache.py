"""The one cache. A key is the content that a value was made from, so no entry is ever out of date."""

import os
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

MAX_ENTRIES = 8000

_in_memory: dict[Hashable, Any] = {}


def is_turned_off() -> bool:
    return os.environ.get("WEBNN_SPEC_NO_CACHE", "") not in ("", "0")


def remembered(key: Hashable, make: Callable[[], T]) -> T:
    """What `make` gave for an equal key. Start the key with the name of the stage.

    Nodes are equal wherever they stand, so a value holds no lines: it names steps by their numbers.
    """
    if is_turned_off():
        return make()
    entry: tuple[T] = _in_memory.pop(key, None) or (make(),)
    _in_memory[key] = entry
    if len(_in_memory) > MAX_ENTRIES:
        del _in_memory[next(iter(_in_memory))]
    return entry[0]
