"""What the cut adds to the nodes of the core.

Of the primitives it keeps only those that a language has an operator for, and of the effects only
`NEW_WITH` and those that change a collection. The others become calls of `Builtin` functions.
"""

from __future__ import annotations

from typing import Any, Literal

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.nodes import Op, constant
from webnn_generator.core.types import Type
from webnn_generator.syntax.walk import children

# What each function of the support files takes and gives: a number, boolean or string, any value, a list of
# numbers or strings (in capitals), or a list `L` of any one type `T`. With "?", it can get stuck.
BUILTINS = {
    name: signature
    for signature, names in {
        "n>n": "abs",
        "n>n?": "exact bounded floor ceil round",
        "nn>n": "min max",
        "nn>n?": "divide remainder power",
        "N>n?": "least greatest sum product",
        "n>b": "is_nan is_negative is_negative_zero is_integer "
        "is_rank_unsupported is_byte_length_unsupported",
        "nnn>b": "is_between",
        "s>n?": "type_min type_max",
        "ns>b?": "in_range_of",
        "Nn>n?": "closest_float",
        "nnbn>n?": "nearest_float",
        "ss>b": "starts_with ends_with has_substring",
        "s>s": "lowercase uppercase",
        "Ss>s?": "joined",
        "s>S": "characters",
        "nn>N?": "range range_through",
        "N>N": "sorted",
        "L>L": "reversed",
        "L>L?": "each",
        "LL>L?": "concatenated",
        "Ln>L?": "without_last",
        "Lnn>L?": "sliced",
        "nT>L?": "repeated",
        "ssLs>L?": "named_dimensions",
        "L>b?": "has_duplicates",
        "TL>n?": "index_of",
        "v>v?": "clone map_values flattened new_set new_queue new_map",
        "vss>b": "is_a",
        "vsss>v?": "expect",
        "v>v": "followed",
        "s>v": "words",
        "sbn>v": "host_reason",
        ">v": "builder",
        ">b?": "spend enter",
    }.items()
    for name in names.split()
}


class Builtin(n.Call):
    """One of `BUILTINS`, or one of these, which take any types:

    - `after(first, value)` is `value`, once `first` has not got stuck.
    - `leave(value)` is `value`, and undoes an `enter()`.
    - `say(template, *values)` makes the words of a message.
    """


class Failing(n.Stuck):
    """Ends the call, for the reason that `words` gives. Both an expression and a statement.

    `error` is "TypeError", the name of a DOMException, "stuck" or "unsupported".
    """

    error: str
    code: str
    words: n.Expr


class Refusing(n.Constant):
    """False or failure, with the words that `followed` gives for it."""

    words: n.Expr


class First(n.Quantifier):
    """The words for the first item that passes. Obligation: there is one."""

    words: n.Expr


def builtin(name: str, type_: Type, *arguments: n.Expr) -> Builtin:
    return Builtin(name, arguments, type=type_)


def test(op: Op, *arguments: n.Expr) -> n.Primitive:
    return n.Primitive(op, arguments, type=t.BOOLEAN)


def list_of(*items: n.Expr) -> n.ListOf:
    return n.ListOf(items, type=t.holding(t.union(*(item.type for item in items))))


def after(checks: list[n.Expr], value: n.Expr) -> n.Expr:
    for check in reversed(checks):
        value = builtin("after", value.type, check, value)
    return value


def failing(error: Literal["stuck", "unsupported"], message: str, step: str) -> Failing:
    return Failing(n.Reason.STRUCTURE, message, error, "", say(message), type=t.NEVER, step=step)


def say(*parts: str | n.Expr) -> n.Expr:
    """Strings stand as they are. Values are described, unless they are words themselves."""
    given = [
        builtin("words", t.UNKNOWN, constant(part)) if isinstance(part, str) and "{}" in part else part
        for part in parts
    ]
    template = "".join(part if isinstance(part, str) else "{}" for part in given)
    return builtin("say", t.UNKNOWN, constant(template), *(one for one in given if not isinstance(one, str)))


def is_builtin(node: n.Node, *names: str) -> bool:
    return isinstance(node, Builtin) and node.function in names


def root_of(place: n.Expr) -> n.Expr:
    while isinstance(place, n.Field | n.Index):
        place = place.base
    return place


def places_of(node: n.Node) -> tuple[n.Expr, ...]:
    """What a node sets."""
    return node.places if isinstance(node, n.Assign) else node.variables if isinstance(node, n.For) else ()


def leaves(block: n.Block) -> bool:
    """Whether no statement after it can be reached."""
    return n.always_ends(block, or_jumps=True)


def operands_of(node: n.Node) -> list[Any]:
    """The nodes directly under it."""
    parts = (one for child in children(node) for one in (child if isinstance(child, tuple) else [child]))
    return [part for part in parts if isinstance(part, n.Node)]


def changed_by(node: n.Node) -> n.Expr | None:
    """The dictionary or collection that a node changes."""
    match node:
        case n.Assign(n.Field(base) | n.Index(base)):
            return base
        case n.Intrinsic(effect, (collection, *_)) if effect in n.CHANGES:
            return collection
    return None
