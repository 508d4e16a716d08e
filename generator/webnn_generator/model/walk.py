"""Visiting and rewriting any part of the model. Equal nodes may be one object, even within a step."""

from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass, replace
from functools import cache
from operator import is_
from typing import Any, TypeVar, cast

from webnn_generator.model.actions import Action, Step

T = TypeVar("T")
Clause = tuple[Action, ...]

_PLAIN_ANNOTATIONS = ("str", "bool", "int", "Literal[", "tuple[str")
_MOST_KNOWN_CLAUSES = 100_000
# Clauses outlive the steps and models that hold them, and are walked again and again.
_nodes_of_clause: dict[int, tuple[Clause, list[Any]]] = {}


@cache
def field_names(kind: type) -> tuple[str, ...] | None:
    """The fields of a node class, or None for any other type."""
    return tuple(field.name for field in fields(kind)) if is_dataclass(kind) else None


@cache
def _child_fields(kind: type) -> tuple[str, ...] | None:
    """The fields that can hold nodes."""
    if not is_dataclass(kind):
        return None
    return tuple(field.name for field in fields(kind) if not str(field.type).startswith(_PLAIN_ANNOTATIONS))


def walk(root: object) -> Iterator[Any]:
    """Every node in a node or a tuple of nodes, parents first."""
    found: list[Any] = []
    pending: list[Any] = [root]
    while pending:
        value = pending.pop()
        kind: type = type(value)
        if kind is tuple:
            pending += value[::-1]
        elif kind is Step:
            found += (value, *nodes_in(value.clause))
            pending += (value.span, *value.substeps[::-1])
        elif (names := _child_fields(kind)) is not None:
            found.append(value)
            for name in names[::-1]:
                pending.append(getattr(value, name))
    return iter(found)


def nodes_in(clause: Clause) -> list[Any]:
    """What `walk` finds in a step's clause."""
    known = _nodes_of_clause.get(id(clause))
    if known is None:
        if len(_nodes_of_clause) > _MOST_KNOWN_CLAUSES:
            _nodes_of_clause.clear()
        known = _nodes_of_clause[id(clause)] = clause, list(walk(clause))
    return known[1]


def holds(clause: Clause, *kinds: type) -> bool:
    """Whether a step's clause has a node of one of these classes."""
    return not set(kinds).isdisjoint(map(type, nodes_in(clause)))


def find(root: object, kind: type[T]) -> Iterator[T]:
    return iter([node for node in walk(root) if isinstance(node, kind)])


def map_children(node: T, change: Callable[[Any], Any]) -> T:
    """The node with `change` applied to each node directly under it, in order; itself if none changes."""
    kind: type = type(node)
    changed = {}
    for name in _child_fields(kind) or ():
        old = getattr(node, name)
        if (new := _mapped(old, change)) is not old:
            changed[name] = new
    return cast(T, replace(cast(Any, node), **changed)) if changed else node


def _mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    kind: type = type(value)
    if kind is not tuple:
        return value if _child_fields(kind) is None else change(value)
    items = [_mapped(item, change) for item in value]
    return value if all(map(is_, items, value)) else tuple(items)


def rewrite(node: T, change: Callable[[Any], Any]) -> T:
    """The node with `change` applied to everything in it and then to itself, children first."""
    result: T = change(map_children(node, lambda child: rewrite(child, change)))
    return result


def map_actions(steps: tuple[Step, ...], change: Callable[[Any], Any], *kinds: type) -> tuple[Step, ...]:
    """The steps with `change` applied to the actions of each clause that holds one of `kinds`."""

    def visit(step: Step) -> Step:
        clause = _mapped(step.clause, change) if holds(step.clause, *kinds) else step.clause
        substeps = _mapped(step.substeps, visit)
        is_same = clause is step.clause and substeps is step.substeps
        return step if is_same else replace(step, clause=clause, substeps=substeps)

    result: tuple[Step, ...] = _mapped(steps, visit)
    return result
