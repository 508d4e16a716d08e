"""Visiting and rewriting any part of the model. Equal nodes may be one object, even within a step."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, is_dataclass, replace
from functools import cache
from operator import is_
from typing import Any, TypeVar, cast

from webnn_generator.syntax.actions import Action, Step
from webnn_generator.syntax.span import Span

T = TypeVar("T")
Clause = tuple[Action, ...]

_PLAIN_ANNOTATIONS = ("str", "bool", "int", "Literal[", "tuple[str")


@cache
def field_names(kind: type) -> tuple[str, ...] | None:
    """The fields of a node class, or None for any other type."""
    return tuple(field.name for field in fields(kind)) if is_dataclass(kind) else None


@cache
def _child_fields(kind: type) -> tuple[str, ...] | None:
    """For a class of nodes, the fields that can hold nodes; None for any other class."""
    if not is_dataclass(kind):
        return None
    own = (field for field in fields(kind) if not field.kw_only and field.name != "misfits")
    return tuple(one.name for one in own if not str(one.type).startswith(_PLAIN_ANNOTATIONS))


def children(node: Any) -> list[Any]:
    """The values of the fields that can hold nodes, or the items of a tuple."""
    kind: type = type(node)
    return list(node) if kind is tuple else [getattr(node, name) for name in _child_fields(kind) or ()]


def closure(start: Iterable[T], following: Callable[[T], Iterable[T]]) -> list[T]:
    """These and all that they lead to, nearest first."""
    found = list(dict.fromkeys(start))
    seen = set(found)
    for one in found:
        new = [other for other in dict.fromkeys(following(one)) if other not in seen]
        found += new
        seen.update(new)
    return found


def walk(root: object) -> Iterator[Any]:
    """Every node in a node or a tuple of nodes, parents first."""
    found: list[Any] = []
    _collect(root, found)
    return iter(found)


def find(root: object, kind: type[T]) -> Iterator[T]:
    return iter([node for node in walk(root) if isinstance(node, kind)])


def _collect(value: Any, found: list[Any]) -> None:
    kind: type = type(value)
    if kind is tuple:
        for item in value:
            _collect(item, found)
    elif kind is Step:
        found.append(value)
        for action in value.clause:
            found += _nodes_of(action)
        _collect((*value.substeps, value.span), found)
    elif (names := _child_fields(kind)) is not None:
        found.append(value)
        for name in names:
            _collect(getattr(value, name), found)


def nodes_in(step: Step) -> list[Any]:
    """Those of its own clause."""
    return [node for action in step.clause for node in _nodes_of(action)]


def _nodes_of(action: Action) -> list[Any]:
    """Actions are walked again and again, and shared among specs, so each keeps the list."""
    kept = vars(action)
    if "_nodes" not in kept:
        kept["_nodes"] = list(walk(action))
    nodes: list[Any] = kept["_nodes"]
    return nodes


def find_in(step: Step, kind: type[T]) -> list[T]:
    return [node for node in nodes_in(step) if type(node) is kind]


def holds(step: Step, *kinds: type) -> bool:
    """Whether its clause has a node of one of these classes."""
    return any(not set(kinds).isdisjoint(map(type, _nodes_of(action))) for action in step.clause)


def kinds_in(step: Step) -> list[type]:
    return list(map(type, nodes_in(step)))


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


def moved(node: Any, lines: int) -> Any:
    """The same node further down. Its clauses hold no lines, and stay the same objects."""
    if isinstance(node, Span):
        return (
            Span(node.line + lines, node.end_line + lines, node.column, node.in_proposal)
            if node.line
            else node
        )
    if isinstance(node, Step):
        substeps = tuple(moved(step, lines) for step in node.substeps)
        return Step(node.clause, substeps, node.number, moved(node.span, lines), node.erratum)
    return map_children(node, lambda child: moved(child, lines))


def map_actions(steps: tuple[Step, ...], change: Callable[[Any], Any], *kinds: type) -> tuple[Step, ...]:
    """The steps with `change` applied to the actions of each clause that holds one of `kinds`."""

    def visit(step: Step) -> Step:
        clause = _mapped(step.clause, change) if holds(step, *kinds) else step.clause
        substeps = _mapped(step.substeps, visit)
        is_same = clause is step.clause and substeps is step.substeps
        return step if is_same else replace(step, clause=clause, substeps=substeps)

    result: tuple[Step, ...] = _mapped(steps, visit)
    return result
