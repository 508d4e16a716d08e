"""What every kernel asks of its arguments, and how it refuses them."""

import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import zip_longest
from typing import TypeAlias, TypeVar

from webnn_runtime.data_types import Array as Array
from webnn_runtime.data_types import type_of

Shape: TypeAlias = tuple[int, ...]
_Choice = TypeVar("_Choice")

MAX_RANK = 64  # NumPy's own limit
# With 32-bit addresses, as in the playground, NumPy cannot describe the largest results in float64.
_MOST_ELEMENTS = min(2**31 - 1, sys.maxsize // 8)
_max_elements = ContextVar("max_elements", default=_MOST_ELEMENTS)


class Meaningless(ValueError):
    """The operator has no result for these arguments."""


class TooLarge(Meaningless):
    """The result is well defined, but too large to make."""


@contextmanager
def element_limit(count: int) -> Iterator[None]:
    """Makes kernels refuse to grow their operands into a result of more than `count` elements."""
    token = _max_elements.set(count)
    try:
        yield
    finally:
        _max_elements.reset(token)


def result_shape(sizes: Sequence[int]) -> Shape:
    """Checks the shape of a result before anything is allocated for it."""
    if sizes and min(sizes) < 0:
        raise impossible_shape(sizes)
    if len(sizes) > MAX_RANK:
        raise TooLarge(f"the output would have rank {len(sizes)}, and the limit is {MAX_RANK}")
    if math.prod(sizes) > _max_elements.get():
        raise TooLarge(f"an output of shape {list(sizes)} has more than {_max_elements.get()} elements")
    if 0 in sizes and math.prod(filter(None, sizes)) > sys.maxsize // 16:
        raise TooLarge(f"NumPy has no array of shape {list(sizes)}, though it is empty")
    return tuple(sizes)


def impossible_shape(sizes: Sequence[int]) -> Meaningless:
    return Meaningless(f"the output would have the shape {list(sizes)}, which no operand can have")


def broadcast_shape(*shapes: Shape) -> Shape:
    """The shape to which all of `shapes` stretch, aligned at their last axes."""
    if len(set(shapes)) == 1:
        return result_shape(shapes[0])
    sizes = []
    for aligned in zip_longest(*map(reversed, shapes), fillvalue=1):
        if len(set(aligned) - {1}) > 1:
            raise Meaningless(f"shapes {' and '.join(str(list(s)) for s in shapes)} do not broadcast")
        sizes.append(max(aligned) if all(aligned) else 0)
    return result_shape(sizes[::-1])


def require_stretches_to(name: str, operand: Array, shape: Shape) -> None:
    aligned = zip(reversed(operand.shape), reversed(shape), strict=False)
    if operand.ndim > len(shape) or any(size not in (1, target) for size, target in aligned):
        raise Meaningless(f"{name} has shape {list(operand.shape)}, which cannot stretch to {list(shape)}")


def require_same_type(**operands: Array | None) -> None:
    if len({operand.dtype for operand in operands.values() if operand is not None}) > 1:
        types = {name: operand.dtype for name, operand in operands.items() if operand is not None}
        raise Meaningless("data types differ: " + ", ".join(f"{n} is {t}" for n, t in types.items()))


def require_float(**operands: Array | None) -> None:
    """The operands that are present share one floating-point type."""
    for name, operand in operands.items():
        if operand is not None and not is_float(operand):
            raise Meaningless(f"{name} must be floating-point, not {operand.dtype}")
    if len(operands) > 1:
        require_same_type(**operands)


def require_integer(name: str, operand: Array) -> None:
    if is_float(operand):
        raise Meaningless(f"{name} must hold integers, not {operand.dtype}")


def is_float(operand: Array) -> bool:
    return type_of(operand).is_float


def require_rank(name: str, operand: Array, rank: int) -> None:
    if operand.ndim != rank:
        raise Meaningless(f"{name} must have rank {rank}, not {operand.ndim}")


def require_min_rank(name: str, operand: Array, rank: int) -> None:
    if operand.ndim < rank:
        raise Meaningless(f"{name} must have rank {rank} or more, not {operand.ndim}")


def require_shape(shape: Shape, **operands: Array | None) -> None:
    for name, operand in operands.items():
        if operand is not None and operand.shape != shape:
            raise Meaningless(f"{name} must have shape {list(shape)}, not {list(operand.shape)}")


def require_length(name: str, items: Sequence[object], length: int) -> None:
    if len(items) != length:
        raise Meaningless(f"{name} must have length {length}, not {len(items)}")


def require_axis(axis: int, rank: int) -> None:
    if not 0 <= axis < rank:
        raise Meaningless(f"a tensor of rank {rank} has no axis {axis}")


def require_elements(operand: Array, axes: Sequence[int], wanted: str) -> None:
    if any(operand.shape[axis] == 0 for axis in axes):
        raise Meaningless(f"an empty axis has no {wanted}")


def distinct_axes(axes: Sequence[int] | None, rank: int, *, default: Sequence[int]) -> Shape:
    chosen = tuple(default if axes is None else axes)
    for axis in chosen:
        require_axis(axis, rank)
    if len(set(chosen)) != len(chosen):
        raise Meaningless(f"axes {list(chosen)} name an axis twice")
    return chosen


def integers(name: str, values: Sequence[int], length: int, *, least: int) -> Shape:
    """A list of exactly `length` integers, none below `least`."""
    require_length(name, values, length)
    if any(value < least for value in values):
        raise Meaningless(f"{name} must all be {least} or more, not {list(values)}")
    return tuple(values)


def optional_integers(name: str, values: Sequence[int] | None, length: int, *, least: int) -> Shape:
    """Like `integers`, for the lists (padding, strides, dilations) that default to their least value."""
    return (least,) * length if values is None else integers(name, values, length, least=least)


def choose(name: str, value: str, known: Mapping[str, _Choice]) -> _Choice:
    """Looks up an enum value. A new one is not meaningless: a proposal may have added it."""
    if value not in known:
        raise NotImplementedError(f"no kernel for {name} {value!r}; known values are {', '.join(known)}")
    return known[value]
