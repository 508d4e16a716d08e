"""The recipes that only change a shape. A negative axis counts from the end."""

import math
from collections.abc import Iterable
from numbers import Integral
from typing import Any, TypeVar

from webnn_runtime.recipes.refusals import RecipeError, shape_of

Operand = TypeVar("Operand")


def squeeze(builder: Any, x: Operand, axes: Iterable[int] | None = None) -> Operand:
    """Removes those of `axes` whose size is 1. With no axes, it removes all of size 1."""
    shape = shape_of("squeeze", x)
    chosen = _axes("squeeze", _listed("squeeze", () if axes is None else axes), len(shape)) or range(
        len(shape)
    )
    return _reshaped(builder, x, [size for axis, size in enumerate(shape) if size != 1 or axis not in chosen])


def unsqueeze(builder: Any, x: Operand, axes: Iterable[int]) -> Operand:
    """Inserts dimensions of size 1. `axes` are their places in the result."""
    shape, listed = shape_of("unsqueeze", x), _listed("unsqueeze", axes)
    rank, sizes = len(shape) + len(listed), iter(shape)
    inserted = _axes("unsqueeze", listed, rank)
    return _reshaped(builder, x, [1 if axis in inserted else next(sizes) for axis in range(rank)])


def flatten(builder: Any, x: Operand, axis: int) -> Operand:
    """A matrix whose rows are the dimensions before `axis`, and whose columns are the rest."""
    shape = shape_of("flatten", x)
    _check_axis("flatten", axis, -len(shape), len(shape))
    return _reshaped(builder, x, [math.prod(shape[:axis]), math.prod(shape[axis:])])


def _reshaped(builder: Any, x: Operand, shape: list[int]) -> Operand:
    result: Operand = builder.reshape(x, shape)
    return result


def _listed(recipe: str, axes: Iterable[int]) -> list[int]:
    if not isinstance(axes, Iterable):
        raise RecipeError(f"{recipe}: axes must be a list, not {axes!r}")
    return list(axes)


def _axes(recipe: str, axes: list[int], rank: int) -> set[int]:
    for axis in axes:
        _check_axis(recipe, axis, -rank, rank - 1)
    distinct = {axis % rank for axis in axes}
    if len(distinct) < len(axes):
        raise RecipeError(f"{recipe}: {axes} names an axis twice")
    return distinct


def _check_axis(recipe: str, axis: Any, least: int, most: int) -> None:
    if not (isinstance(axis, Integral) and least <= int(axis) <= most):
        allowed = f"an integer from {least} to {most}" if least <= most else "an axis of a scalar"
        raise RecipeError(f"{recipe}: the axis {axis!r} is not {allowed}")
