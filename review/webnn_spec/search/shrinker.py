"""Makes a call as simple as it can be while something stays true of it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any

from webnn_spec.engine.values import SMALL_LENGTH, SMALL_NUMBER, Options, Tagged, Tensor, size_of
from webnn_spec.search.calls import PLAINEST_TYPES, Call, Path

MOST_TESTS = 600


def shrink(call: Call, holds: Callable[[Call], bool], most_tests: int = MOST_TESTS) -> Call:
    tried = {call}
    while True:
        for candidate in _simpler(call):
            if len(tried) > most_tests:
                return call
            if candidate not in tried and candidate.size < call.size:
                tried.add(candidate)
                if holds(candidate):
                    call = candidate
                    break
        else:
            return call


def _simpler(call: Call) -> Iterator[Call]:
    yield replace(call, builder="open")
    yield from (call.with_value(path, None) for path in call.options())
    yield call.with_objects(
        lambda one: replace(one, shape=(1,) * len(one.shape)) if type(one) is Tensor else one
    )
    lists = [(path, value) for path, value in call.parts if type(value) is tuple and value]
    yield from _shorter(call, lists)
    # Sizes that must agree can only shrink together.
    alike: dict[Any, list[Path]] = defaultdict(list)
    for path, value in call.parts:
        if type(value) in (int, float, Tagged) or path[-1] == "data_type":
            alike[value].append(path)
        elif type(value) is Tensor:
            yield call.with_value(path, replace(value, constant=False))
            yield call.with_value(path, replace(value, foreign=False, shape=value.sizes))
        elif type(value) is Call:
            yield from (call.with_value(path, tensor) for tensor in value.tensors())
        elif type(value) in (Options, str) and call.is_size(path):
            yield call.with_value(path, size_of(value))
    for value, paths in alike.items():
        pairs = combinations(paths, 2) if len(paths) <= SMALL_LENGTH else ()
        for group in [paths, *([path] for path in paths), *pairs]:
            for new in _smaller(value):
                yield _with_values(call, dict.fromkeys(group, new))
    yield from _halved_together(call, alike)


def _shorter(call: Call, lists: list[tuple[Path, tuple[Any, ...]]]) -> Iterator[Call]:
    flat = [(path, items) for path, items in lists if type(items[0]) not in (Tensor, Call)]
    for group in [flat, *([one] for one in lists)]:
        longest = max((len(items) for _, items in group), default=0)
        if longest > SMALL_LENGTH:
            yield _with_values(call, {path: items[: longest // 2] for path, items in group})
        yield _with_values(call, {path: items[:-1] for path, items in group})
        for index in range(min(longest, SMALL_LENGTH)):
            shorter = _with_values(call, {path: items[:index] + items[index + 1 :] for path, items in group})
            yield shorter
            # The axes behind a dropped one move up.
            axes = (part for part in shorter.parts if type(part[1]) is int and "shape" not in part[0])
            yield _with_values(shorter, {path: axis - 1 for path, axis in axes if axis > index})


def _halved_together(call: Call, alike: dict[Any, list[Path]]) -> Iterator[Call]:
    """Sizes that are multiples of one number, such as the gates of a hidden size."""
    for factor in [value for value in alike if type(value) is int and value > 1]:
        multiples = (value for value in alike if type(value) is int and value % factor == 0)
        yield _with_values(call, {path: value // factor for value in multiples for path in alike[value]})


def _smaller(value: Any) -> tuple[Any, ...]:
    if type(value) is str:
        return PLAINEST_TYPES[:2]
    if type(value) is not int or value < 0:
        return 0, 1
    if value <= SMALL_NUMBER:
        return 1, 0, 2, value // 2, max(value - 1, 0)
    # A power of two is easier to read than the exact threshold, and takes fewer tests.
    return 1, 2, 2 ** (value.bit_length() // 2), 2 ** ((value - 1).bit_length() - 1)


def _with_values(call: Call, values: dict[Path, Any]) -> Call:
    is_emptied = any(value == 0 and call.is_size(path) for path, value in values.items())
    return call if is_emptied else call.with_values(values)
