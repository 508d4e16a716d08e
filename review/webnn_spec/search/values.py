"""The values worth trying for an IDL type."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from webnn_runtime.numbers import INTEGER_RANGES
from webnn_runtime.webidl import types
from webnn_runtime.webidl.types import Type
from webnn_spec.engine.values import Options, Tagged

NAN, INFINITY, NEGATIVE_INFINITY, NEGATIVE_ZERO = (
    Tagged("number", text) for text in ("NaN", "Infinity", "-Infinity", "-0")
)
LARGEST_DIMENSION = INTEGER_RANGES["long"][1]
DEEPEST = 4
KEYS = ("x", "y")
_WORDS = ("name", "")
_FLOATS = (0.5, 2, 1, 0, -1.5, 3)
_EDGE_FLOATS = (NEGATIVE_ZERO, NAN, INFINITY, NEGATIVE_INFINITY, 1e-10, 300.5, -300.5, 7e4, 3e9, 1e39, -1e39)
_EDGE_BIGINTS = (2**31, 2**53 + 1, 2**63, 2**64, -(2**63) - 1)
PLAIN_SHAPE = (2,)
EDGE_SHAPES: tuple[tuple[int, ...], ...] = (
    (2, 0),
    (2**31,),
    (2**16, 2**16),
    (),
    (0,),
    (1,),
    (2, 3),
    (1,) * 9,
    (1,) * 33,
    (-1,),
)

# The objects that there are of a type, by name.
Objects = Callable[[Type], Sequence[Tagged]]


def ordinary(type_: Type) -> tuple[Any, ...]:
    """The values of a simple type that can be part of a valid call."""
    match type_:
        case types.Integer(name):
            return (1, 0, 2, 3) + (-1, -2) * (INTEGER_RANGES[name][0] < 0)
        case types.Floating():
            return _FLOATS
        case types.BigInteger():
            return (Tagged("bigint", "2"),)
        case types.Boolean():
            return True, False
        case types.Enum(_, values):
            return values
        case types.String():
            return _WORDS
    return ()


def edges(type_: Type) -> tuple[Any, ...]:
    """The values at and beyond the limits of a simple type."""
    match type_:
        case types.Integer(name):
            low, high = (max(-(2**53) + 2, min(bound, 2**53 - 3)) for bound in INTEGER_RANGES[name])
            integers = LARGEST_DIMENSION, LARGEST_DIMENSION + 1, low, high, low - 1, high + 1, high + 2
            return *integers, 1.5, NAN, INFINITY, Tagged("bigint", "1")
        case types.Floating():
            return _EDGE_FLOATS
        case types.BigInteger():
            return tuple(Tagged("bigint", str(number)) for number in _EDGE_BIGINTS)
        case types.Enum():
            return ("unknown",)
    return ()


def plain_values(type_: Type, objects: Objects, depth: int = 0) -> list[Any]:
    """The likeliest to be accepted: one value, or one for each object. None for a type such as GPUDevice."""
    match type_ := type_.alternatives()[-1 if is_number(type_) else 0]:
        case types.Dictionary(kind):
            required = (member for member in kind.__members__ if member.required and depth < DEEPEST)
            return [
                Options.of(
                    {m.name: v for m in required for v in plain_values(m.type, objects, depth + 1)[:1]}
                )
            ]
        case types.Record(_, value):
            return [Options.of({key: item}) for key in KEYS for item in plain_values(value, objects, depth)]
        case types.Sequence(item) if item.alternatives()[0].category == "numeric":
            return [PLAIN_SHAPE]
        case types.Sequence(item):
            return [(value,) for value in plain_values(item, objects, depth + 1)]
    return [*ordinary(type_)[:1], *objects(type_)]


def all_values(type_: Type, objects: Objects, depth: int = 0) -> list[Any]:
    """The plain values first. A dictionary, a record or a list departs from its plain one in one place."""
    others = (
        v for inner in type_.alternatives() for v in _others(inner, objects, depth + 1) if depth < DEEPEST
    )
    return list({repr(value): value for value in (*plain_values(type_, objects, depth), *others)}.values())


def is_number(type_: Type) -> bool:
    return all(inner.category in ("numeric", "bigint") for inner in type_.alternatives())


def _others(type_: Type, objects: Objects, depth: int) -> Iterator[Any]:
    match type_:
        case types.Dictionary(kind):
            yield (least := plain_values(type_, objects, depth)[0])
            for member in kind.__members__:
                for value in (*all_values(member.type, objects, depth), None):
                    yield Options.of(dict(least.entries) | {member.name: value})
        case types.Record(_, value):
            items = all_values(value, objects, depth)
            yield from (Options.of({key: item}) for key in KEYS for item in items)
            yield from (
                Options.of(dict.fromkeys(keys, item)) for keys in ([""], KEYS, ()) for item in items[:1]
            )
            yield Options.of(dict(zip(KEYS, items, strict=False)))
        case types.Sequence(item):
            yield from EDGE_SHAPES if item.alternatives()[0].category == "numeric" else [()]
            yield from ((value,) for value in all_values(item, objects, depth))
        case _:
            yield from (*objects(type_), *ordinary(type_), *edges(type_))
