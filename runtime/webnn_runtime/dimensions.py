"""Dynamic dimensions, in whatever form a spec's IDL gives them: a string, or a dictionary."""

from collections.abc import Callable, Iterable
from typing import Any

from webnn_runtime.infra import List
from webnn_runtime.objects import Dictionary, with_members
from webnn_runtime.webidl import types


def is_static(shape: Iterable[Any]) -> bool:
    return not any(isinstance(size, str | Dictionary) for size in shape)


def name_member(kind: type[Dictionary]) -> types.Member | None:
    return next((member for member in kind.__members__ if isinstance(member.type, types.String)), None)


def bound_member(kind: type[Dictionary]) -> types.Member | None:
    """The upper bound. A lower one has a default."""
    bounds = (one for one in kind.__members__ if isinstance(one.type, types.Integer) and one.default is None)
    return next(bounds, None)


def name_of_dimension(size: Any) -> str:
    """Empty if it has none. Only dimensions with one name must have one size."""
    if isinstance(size, Dictionary) and (member := name_member(type(size))):
        size = vars(size).get(member.attribute)
    return size if isinstance(size, str) else ""


def bound_of(size: Any) -> int | None:
    if isinstance(size, Dictionary):
        member = bound_member(type(size))
        return vars(size).get(member.attribute) if member else None
    return None if isinstance(size, str) else int(size)


def is_dimension(type_: types.Type, dimension: types.Type) -> bool:
    """Whether it has a number, and a dynamic form of `dimension`, which is the type of a shape's items."""
    own = type_.alternatives()
    dynamic = [one for one in dimension.alternatives() if one.category != "numeric"]
    return any(one.category == "numeric" for one in own) and any(one in own for one in dynamic)


def copied(value: Any, type_: types.Type, dimension: types.Type, replace: Callable[[Any], Any]) -> Any:
    """A converted argument anew, with what `replace` gives for each object and dynamic dimension."""
    if is_dimension(type_, dimension) and not isinstance(value, List):
        return value if is_static([value]) else replace(value)
    for form in type_.alternatives():
        if isinstance(form, types.Sequence) and isinstance(value, List):
            return List(copied(item, form.item, dimension, replace) for item in value)
        if isinstance(form, types.Dictionary) and isinstance(value, form.kind):
            given = (
                (one, vars(value)[one.attribute]) for one in value.__members__ if one.attribute in vars(value)
            )
            members = {one.attribute: copied(item, one.type, dimension, replace) for one, item in given}
            return with_members(form.kind(), members)
        if isinstance(form, types.Interface) and isinstance(value, form.kind):
            return replace(value)
    return value
