"""What each primitive and intrinsic takes and gives, and the phrases that stand for one."""

from collections.abc import Callable
from typing import NamedTuple

from webnn_generator.core import types as t
from webnn_generator.core.nodes import Effect, Op
from webnn_generator.core.types import Kind, Type

NUMBERS = t.union(*(t.holding(t.NUMBER, kind) for kind in (Kind.LIST, Kind.SET, Kind.QUEUE)))
INDEXED = t.union(t.LIST, t.SET, t.MAP)


class Signature(NamedTuple):
    """Further arguments are like the last. `purpose` names it in a message."""

    takes: tuple[Type, ...]
    gives: Type | Callable[..., Type]
    purpose: str = ""


def _exact(*types: Type) -> Type:
    return t.RATIONAL if t.union(*types).may_be(Kind.RATIONAL, Kind.FLOAT) else t.INTEGER


def _extreme(*types: Type) -> Type:
    return t.union(*types).item if len(types) == 1 else t.union(*types)


def _items(*collections: Type) -> Type:
    """Going through a map gives its keys."""
    alternatives = t.union(*collections).alternatives
    return t.holding(t.union(*(t.UNKNOWN if one.kind is Kind.MAP else one.item for one in alternatives)))


def _all(signature: Signature, *operations: Op | Effect) -> dict[Op | Effect, Signature]:
    return dict.fromkeys(operations, signature)


_N, _ANY = t.NUMBER, t.UNKNOWN
_ORDERED = t.union(t.NUMBER, t.STRING)
SIGNATURES: dict[Op | Effect, Signature] = {
    **_all(Signature((_N,), _exact, "arithmetic"), Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.REMAINDER),
    **_all(Signature((_N,), t.RATIONAL, "arithmetic"), Op.DIVIDE, Op.POWER),
    **_all(
        Signature((_N,), lambda one: t.union(one, one.only(Kind.INTEGER)), "arithmetic"), Op.NEGATE, Op.ABS
    ),
    **_all(Signature((_N,), t.INTEGER, "rounding"), Op.FLOOR, Op.CEIL, Op.ROUND),
    **_all(Signature((_N,), _extreme, "an ordering"), Op.MIN, Op.MAX),
    **_all(
        Signature((_N,), t.BOOLEAN, "an ordering"),
        Op.LESS,
        Op.AT_MOST,
        Op.GREATER,
        Op.AT_LEAST,
        Op.IS_NEGATIVE,
    ),
    **_all(Signature((_ANY,), t.BOOLEAN), Op.EQUAL, Op.NOT_EQUAL, Op.IS_A, Op.IS_NAN, Op.IS_NEGATIVE_ZERO),
    **_all(Signature((t.BOOLEAN,), t.BOOLEAN, "a condition"), Op.NOT, Op.AND, Op.OR),
    **_all(Signature((t.STRING,), t.INTEGER, "a type's range"), Op.TYPE_MIN, Op.TYPE_MAX),
    **_all(Signature((_N,), t.holding(t.INTEGER), "arithmetic"), Op.RANGE, Op.RANGE_THROUGH),
    **_all(Signature((t.COLLECTION,), _items, "going through items"), Op.CONCATENATED, Op.REVERSED),
    **_all(
        Signature((t.STRING,), t.BOOLEAN, "a test of text"), Op.STARTS_WITH, Op.ENDS_WITH, Op.HAS_SUBSTRING
    ),
    **_all(Signature((t.STRING,), t.STRING, "a change of case"), Op.LOWERCASE, Op.UPPERCASE),
    Op.CHARACTERS: Signature((t.STRING,), t.holding(t.STRING), "going through characters"),
    Op.JOINED: Signature((t.holding(t.STRING), t.STRING), t.STRING, "a concatenation"),
    Op.INDEX_OF: Signature((_ANY, t.union(t.LIST, t.SET)), t.INTEGER, "a search"),
    Op.IN: Signature((_ANY, t.COLLECTION), t.BOOLEAN, '"in"'),
    Op.BETWEEN: Signature((_ANY, _N), t.BOOLEAN, "arithmetic"),
    Op.IN_RANGE_OF: Signature((_N, t.STRING), t.BOOLEAN, "a type's range"),
    Op.SIZE: Signature((t.union(t.COLLECTION, t.STRING, t.BYTES),), t.INTEGER, "a size"),
    Op.SUM: Signature((NUMBERS,), lambda items: _exact(items.item), "a sum"),
    Op.PRODUCT: Signature((NUMBERS,), lambda items: _exact(items.item), "a product"),
    Op.HAS_DUPLICATES: Signature((t.COLLECTION,), t.BOOLEAN, "going through items"),
    Op.CLONE: Signature((_ANY,), lambda one: one.only(*t.COLLECTIONS, Kind.RECORD, Kind.BYTES)),
    Op.VALUES: Signature((t.MAP,), lambda entries: t.holding(entries.item), "going through values"),
    Op.SORTED: Signature(
        (t.union(*(t.holding(_ORDERED, kind) for kind in (Kind.LIST, Kind.SET, Kind.QUEUE))),),
        _items,
        "sorting",
    ),
    Op.SLICE: Signature((t.union(t.LIST, t.SET), _N), lambda items, *_: _items(items), "a slice"),
    Op.REPEATED: Signature((_N, _ANY), lambda _, item: t.holding(item), "a count"),
    Op.WITHOUT_LAST: Signature((t.LIST, _N), lambda items, _: items, "removing items"),
    Op.NAMED_DIMENSIONS: Signature((_ANY, _ANY, t.LIST, t.STRING), lambda *given: given[2], "a layout"),
    Effect.NEW_OPERATOR: Signature((t.STRING, _ANY), t.OPERATOR, "an operation's name"),
    Effect.APPEND: Signature((t.COLLECTION.without(Kind.MAP), _ANY), t.UNDEFINED, "adding an item"),
    Effect.PREPEND: Signature((t.union(t.LIST, t.SET), _ANY), t.UNDEFINED, "adding an item"),
    Effect.EXTEND: Signature((t.COLLECTION.without(Kind.MAP), t.COLLECTION), t.UNDEFINED, "extending"),
    Effect.INSERT: Signature((t.LIST, _N, _ANY), t.UNDEFINED, "adding an item"),
    Effect.REMOVE: Signature((INDEXED, _ANY), t.UNDEFINED, "removing items"),
    Effect.REMOVE_AT: Signature((t.LIST, _N), t.UNDEFINED, "removing items"),
    Effect.SORT: Signature((t.holding(_ORDERED),), t.UNDEFINED, "sorting"),
    Effect.REVERSE: Signature((t.LIST,), t.UNDEFINED, "reversing"),
    Effect.DEQUEUE: Signature((t.QUEUE,), lambda queue: t.union(queue.item, t.UNDEFINED), '"dequeue"'),
    Effect.REJECTED: Signature((t.ERROR, _ANY), t.PROMISE),
    Effect.RESOLVE: Signature((t.PROMISE, _ANY), t.UNDEFINED, '"resolve"'),
    Effect.REJECT: Signature((t.PROMISE, t.ERROR), t.UNDEFINED, '"reject"'),
    Effect.IS_SETTLED: Signature((t.PROMISE,), t.BOOLEAN, '"settled"'),
    **_all(Signature((_ANY,), t.UNDEFINED), Effect.ENQUEUE, Effect.RETHROW),
    Effect.MAP_FROM: Signature((t.LIST,), lambda _, values: t.holding(values.item, Kind.MAP), "a map"),
    Effect.SHAPE_AGAIN: Signature((t.OPERATOR, t.holding(t.LIST, Kind.MAP)), t.LIST, "running steps again"),
    Effect.SHAPES_AGAIN: Signature(
        (t.OPERATOR, t.holding(t.LIST, Kind.MAP)), t.holding(t.LIST), "running steps again"
    ),
    Effect.HAS_FAILED: Signature((_ANY,), t.BOOLEAN),
    Effect.REALM: Signature((_ANY,), t.PLATFORM),
    Effect.BYTE_LENGTH: Signature((t.BUFFER,), t.INTEGER, "a byte length"),
    Effect.IS_DETACHED: Signature((t.BUFFER,), t.BOOLEAN, '"detached"'),
    Effect.COPY_OF_BYTES: Signature((t.BUFFER,), t.BYTES, "a copy of bytes"),
    Effect.WRITE: Signature((t.BUFFER, t.BYTES), t.UNDEFINED, "writing"),
    Effect.ARRAY_BUFFER: Signature((t.BYTES, _ANY), t.BYTES, "a new buffer"),
}


def takes(operation: Op | Effect, count: int) -> list[Type]:
    """The type of each of so many arguments."""
    listed = (NUMBERS,) if operation in (Op.MIN, Op.MAX) and count == 1 else SIGNATURES[operation].takes
    return [listed[min(position, len(listed) - 1)] for position in range(count)]


# The surface's functions, verbs and qualities.
OPERATIONS: dict[str, Op | Effect] = {
    **{op.value: op for op in Op},
    **dict.fromkeys(("list_of", "map_keys"), Op.CONCATENATED),
    **dict.fromkeys(("relevant_realm", "relevant_global_object", "associated_document"), Effect.REALM),
    **{effect.name.lower(): effect for effect in Effect},
    "buffer_byte_length": Effect.BYTE_LENGTH,
    "remove all": Effect.REMOVE,
    "remove at": Effect.REMOVE_AT,
    "is duplicated": Op.HAS_DUPLICATES,
    "is detached": Effect.IS_DETACHED,
    "is settled": Effect.IS_SETTLED,
}
