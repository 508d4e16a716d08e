"""Guesses, from two values that the steps compared, which change of the call makes them meet."""

import math
from collections.abc import Iterator
from typing import Any

from webnn_spec.search.calls import Call, Path
from webnn_spec.search.domain import resized, with_rank

_LONGEST_LIST = 10_000
_LARGEST = 2**32


class Hints:
    """Nothing at or under the path `keep` is changed."""

    def __init__(self, call: Call, keep: Path | None = None) -> None:
        self._call = call
        self._parts = [part for part in call.parts if keep is None or not _overlaps(part[0], keep)]
        self._kept = call.at(keep) if keep else None
        self._numbers = [(path, value) for path, value in self._parts if type(value) is int]

    def direct(self, left: Any, right: Any) -> Iterator[Call]:
        """For a value that stands in the call as it is compared."""
        for offset in (0, 1, -1) if is_whole(left) and is_whole(right) else (0,):
            for old, new in ((left, right), (right, left)):
                yield from self.substituted(old, new + offset if offset else new)

    def substituted(self, old: Any, new: Any) -> Iterator[Call]:
        if is_whole(new):
            new = int(new)
        elif type(new) is tuple and all(map(is_whole, new)):
            new = tuple(map(int, new))
        elif type(new) not in (str, float) or (type(new) is float and not math.isfinite(new)):
            return
        paths = [path for path, value in self._parts if value == old and _may_hold(path, value, new)]
        everywhere = self._call
        for path in reversed(paths):
            yield self._call.with_value(path, new)
            everywhere = everywhere.with_value(path, new)
        yield everywhere
        if type(new) is int and 0 <= new <= _LONGEST_LIST:
            for path, value in reversed(self._parts):
                if type(value) is tuple and len(value) == old:
                    resize = with_rank if path[-1] == "shape" else resized
                    yield self._call.with_value(path, resize(value, new))

    def indirect(self, left: Any, right: Any) -> Iterator[Call]:
        """For a value that is a sum, a product or a remainder of numbers in the call."""
        if not all(type(side) not in (str, tuple) and abs(side) < _LARGEST**2 for side in (left, right)):
            return
        gap = math.ceil(abs(right - left))
        others = [value for _, value in self._numbers]
        divisor = self._kept if type(self._kept) is int else max(others, default=1)

        def guesses(value: int) -> list[Any]:
            shifted = [value + gap, value - gap, value + gap + 1, value - gap - 1]
            if left and right:
                return [value * right / left, value * left / right, *shifted]
            return [value * divisor, *shifted, divisor, value * 2, 1]

        paths = [path for path, _ in self._numbers]
        for guessed in zip(*map(guesses, others), strict=True):
            for path, old, new in zip(paths, others, guessed, strict=True):
                if is_whole(new) and _may_hold(path, old, int(new)):
                    yield self._call.with_value(path, int(new))


def is_whole(value: Any) -> bool:
    return (
        type(value) not in (str, tuple, bool)
        and hasattr(value, "real")
        and abs(value) < _LARGEST
        and value % 1 == 0
    )


def _may_hold(path: Path, old: Any, new: Any) -> bool:
    if type(old) is bool:
        return False
    if "shape" not in path[1:]:
        return type(new) is not int or new >= 0 or type(old) is float
    return all(type(size) is int and size > 0 for size in (new if type(new) is tuple else [new]))


def _overlaps(path: Path, other: Path) -> bool:
    return path[: len(other)] == other[: len(path)]
