"""The small changes that can be made to one node of the core."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.declarations import Declarations
from webnn_generator.core.nodes import Effect, Op, Reason
from webnn_generator.syntax.walk import children
from webnn_spec.analysis.coverage.points import is_check

FALSE = n.Constant(False, type=t.BOOLEAN)

_PAIRS: tuple[tuple[Any, Any], ...] = (
    (Op.EQUAL, Op.NOT_EQUAL), (Op.FLOOR, Op.CEIL), (Op.MIN, Op.MAX), (Op.SUM, Op.PRODUCT), (Op.AND, Op.OR),
    (Op.RANGE, Op.RANGE_THROUGH), (Effect.APPEND, Effect.PREPEND), ("break", "continue"),
    ("signed", "unsigned"),
)  # fmt: skip
_OTHERS: dict[Any, tuple[Any, ...]] = {
    **{one: (other,) for pair in _PAIRS for one, other in (pair, pair[::-1])},
    # For an ordering: the same with its boundary moved, and its opposite.
    Op.LESS: (Op.AT_MOST, Op.AT_LEAST), Op.AT_MOST: (Op.LESS, Op.GREATER),
    Op.GREATER: (Op.AT_LEAST, Op.AT_MOST), Op.AT_LEAST: (Op.GREATER, Op.LESS),
    Op.ADD: (Op.SUBTRACT, Op.MULTIPLY), Op.SUBTRACT: (Op.ADD,), Op.MULTIPLY: (Op.ADD, Op.DIVIDE),
    Op.DIVIDE: (Op.MULTIPLY,), Op.REMAINDER: (Op.DIVIDE,), Op.POWER: (Op.MULTIPLY,), Op.ROUND: (Op.FLOOR,),
}  # fmt: skip
_TESTS = (Op.IN, Op.BETWEEN, Op.IS_A, Op.IN_RANGE_OF, Op.HAS_DUPLICATES, Op.IS_NAN, Op.IS_NEGATIVE)


def changes_in(node: Any, declared: Declarations) -> Iterator[tuple[Any, Any]]:
    """Each part of a node or a block, with each node that can stand in its place."""
    match node:
        case n.If(_, (n.Stuck(Reason.ASSERTION),)) | n.Intrinsic(Effect.HOST):
            return
        case n.Primitive(Op.IN, (item, n.ListOf(items) as listed)):  # whose order does not matter
            yield node, _negated(node)
            yield from changes_in(item, declared)
            names = tuple(str(one.value) for one in items if isinstance(one, n.Constant))
            if not names or not set(names) <= set(declared.data_types):
                yield from changes_in(items, declared)
                return
            for other in _with_one_toggled(names, declared):
                yield listed, replace(listed, items=tuple(n.Constant(name, type=t.STRING) for name in other))
            return
    yield from ((node, new) for new in _changes(node, declared))
    for part in node if isinstance(node, tuple) else children(node):
        yield from changes_in(part, declared)


def _changes(node: Any, declared: Declarations) -> Iterator[Any]:
    match node:
        case n.If() if is_check(node):
            yield replace(node, test=FALSE)
        case n.Jump(word):
            yield replace(node, word=_OTHERS[word][0])
        case n.Intrinsic(effect):
            yield from (replace(node, effect=other) for other in _OTHERS.get(effect, ()))
        case n.Quantifier(is_any):
            yield replace(node, is_any=not is_any)
        case n.Allowed(_, names, low, high):
            yield _negated(node)
            own = replace(node, cell=("", "", ""))
            if names is not None:
                yield from (replace(own, names=other) for other in _with_one_toggled(names, declared))
                return
            yield from (replace(own, low=other) for other in (low - 1, low + 1) if other >= 0)
            yield from (replace(own, high=high + step) for step in (-1, 1) if high is not None)
        case n.Exists():
            yield _negated(node)
        case n.Primitive(op) if op in _TESTS:
            yield _negated(node)
        case n.Primitive(Op.NOT, (n.Call() as inner,)) | n.Primitive(Op.NEGATE | Op.REVERSED, (inner,)):
            yield inner
        case n.Primitive(op, parts) if node.source:  # without one, it only spells out another phrase
            yield from (replace(node, op=other) for other in _OTHERS.get(op, ()))
            if op is Op.NOT_EQUAL and all(_is_computed_number(side) for side in parts):
                yield from (replace(node, op=Op.LESS), replace(node, op=Op.GREATER))
            for position in range(len(parts)) if op in (Op.AND, Op.OR) else ():
                rest = parts[:position] + parts[position + 1 :]
                yield replace(node, arguments=rest) if rest[1:] else rest[0]
        case n.ListOf(items):
            for at in (at for at in range(len(items) - 1) if items[at] != items[at + 1]):
                yield replace(node, items=(*items[:at], items[at + 1], items[at], *items[at + 2 :]))
        case n.Constant(value) if node.source:
            yield from (replace(node, value=other) for other in _other_values(value, node.type, declared))


def _other_values(value: Any, type_: t.Type, declared: Declarations) -> tuple[Any, ...]:
    if isinstance(value, bool):
        return (not value,)
    if type_.kind in t.NUMBERS:
        return (value - 1, value + 1) if abs(value) < float("inf") else ()
    values = declared.index.enums[type_.name].values if type_.kind is t.Kind.ENUM else ()
    return (values[values.index(value) - 1],) if value in values and values[1:] else _OTHERS.get(value, ())


def _is_computed_number(node: n.Expr) -> bool:
    return not isinstance(node, n.Constant) and node.type.only(*t.NUMBERS) == node.type != t.UNKNOWN


def _negated(test: n.Expr) -> n.Expr:
    return n.Primitive(Op.NOT, (test,), type=t.BOOLEAN, step=test.step)


def _with_one_toggled(names: tuple[str, ...], declared: Declarations) -> Iterator[tuple[str, ...]]:
    """With one data type more, or one less."""
    for toggled in declared.data_types:
        yield tuple(name for name in names if name != toggled) if toggled in names else (*names, toggled)
