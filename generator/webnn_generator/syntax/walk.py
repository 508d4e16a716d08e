"""Visiting and rewriting any part of the model. Equal nodes may be one object, even within a step."""

from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass, replace
from functools import cache
from operator import is_
from typing import Any, TypeVar, cast

from webnn_generator.syntax.actions import Action, Step
from webnn_generator.syntax.span import Span

T = TypeVar("T")
Clause = tuple[Action, ...]

_PLAIN_ANNOTATIONS = ("str", "bool", "int", "Literal[", "tuple[str")
_MOST_KNOWN_CLAUSES = 50_000
# Clauses outlive the steps and models that hold them, and are walked again and again.
_known_clauses: dict[int, tuple[Clause, dict[type, list[Any]]]] = {}


@cache
def field_names(kind: type) -> tuple[str, ...] | None:
    """The fields of a node class, or None for any other type."""
    return tuple(field.name for field in fields(kind)) if is_dataclass(kind) else None


@cache
def _child_fields(kind: type) -> tuple[str, ...] | None:
    """The fields that can hold nodes."""
    if not is_dataclass(kind):
        return None
    own = (field for field in fields(kind) if not field.kw_only and field.name != "misfits")
    return tuple(field.name for field in own if not str(field.type).startswith(_PLAIN_ANNOTATIONS))


def children(node: object) -> list[Any]:
    """The values of the fields that can hold nodes."""
    kind: type = type(node)
    return [getattr(node, name) for name in _child_fields(kind) or ()]


def walk(root: object) -> Iterator[Any]:
    """Every node in a node or a tuple of nodes, parents first."""
    return find(root, object)


def find(root: object, kind: type[T]) -> Iterator[T]:
    found: list[Any] = []
    pending: list[Any] = [root]
    while pending:
        value = pending.pop()
        own: type = type(value)
        if own is tuple:
            pending += value[::-1]
        elif (names := _child_fields(own)) is not None:
            if isinstance(value, kind):
                found.append(value)
            if own is Step:
                found += _in_clause(value.clause, kind)
                pending += (
                    (value.span, *value.substeps[::-1]) if issubclass(Span, kind) else value.substeps[::-1]
                )
            else:
                pending += [getattr(value, name) for name in names[::-1]]
    return iter(found)


def holds(clause: Clause, *kinds: type) -> bool:
    """Whether a step's clause has a node of one of these classes."""
    return not set(kinds).isdisjoint(kinds_in(clause))


def kinds_in(clause: Clause) -> list[type]:
    """The class of each node in a step's clause."""
    return list(map(type, _in_clause(clause, object)))


def _in_clause(clause: Clause, kind: type) -> list[Any]:
    known = _known_clauses.get(id(clause))
    if known is None:
        if len(_known_clauses) > _MOST_KNOWN_CLAUSES:
            _known_clauses.clear()
        known = _known_clauses[id(clause)] = clause, {object: list(walk(clause))}
    by_kind = known[1]
    if kind not in by_kind:
        by_kind[kind] = [node for node in by_kind[object] if isinstance(node, kind)]
    return by_kind[kind]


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
