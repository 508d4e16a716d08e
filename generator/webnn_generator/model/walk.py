"""Visiting and rewriting any part of the model."""

from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")


@cache
def field_names(kind: type) -> tuple[str, ...] | None:
    """The fields of a node class, or None for any other type."""
    return tuple(field.name for field in fields(kind)) if is_dataclass(kind) else None


def walk(root: object) -> Iterator[Any]:
    """Every node in a node or a tuple of nodes, parents first."""
    pending = [root]
    while pending:
        value = pending.pop()
        kind: type = type(value)
        if isinstance(value, tuple):
            pending.extend(reversed(value))
        elif (names := field_names(kind)) is not None:
            yield value
            pending.extend([getattr(value, name) for name in reversed(names)])


def find(root: object, kind: type[T]) -> Iterator[T]:
    return (node for node in walk(root) if isinstance(node, kind))


def map_children(node: T, change: Callable[[Any], Any]) -> T:
    """The node with `change` applied to each node directly under it, in order."""

    def visit(value: Any) -> Any:
        kind: type = type(value)
        if kind is tuple:
            return tuple(map(visit, value))
        return value if field_names(kind) is None else change(value)

    kind: type = type(node)
    rebuilt: T = kind(*[visit(getattr(node, name)) for name in field_names(kind) or ()])
    return rebuilt


def rewrite(node: T, change: Callable[[Any], Any]) -> T:
    """The node with `change` applied to everything in it and then to itself, children first."""
    result: T = change(map_children(node, lambda child: rewrite(child, change)))
    return result
