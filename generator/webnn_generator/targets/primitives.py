"""Turns the core's primitives and the host's into operators and calls of the support files."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.nodes import Op, constant
from webnn_generator.core.types import Kind, Type
from webnn_generator.syntax.idl import INTEGER_RANGES
from webnn_generator.targets.nodes import after, builtin, failing, list_of, say, test

# The bits of the fraction, the least exponent, and whether there is an infinity.
FLOAT_FORMATS = {
    "float64": (52, -1022, True),
    "float32": (23, -126, True),
    "float16": (10, -14, True),
    "bfloat16": (7, -126, True),
    "float8": (3, -6, False),
    "float8e4m3": (3, -6, False),
    "float8e5m2": (2, -14, True),
}
_NAMES = {Op.SLICE: "sliced", Op.VALUES: "map_values", Op.CONCATENATED: "each"}
_KINDS = {Kind.RATIONAL: "number", Kind.RECORD: "dictionary", Kind.REFERENCE: "operand"}
_SEARCHES = (Op.IN, Op.INDEX_OF)


def primitive(node: n.Primitive, operand: str) -> n.Expr:
    """Its arguments are cut already. `operand` is the name of the operands' interface."""
    op, given = node.op, node.arguments
    match op, given:
        case Op.NOT, (n.Constant(value),):
            return constant(not value)
        case Op.NOT, (n.Primitive(Op.EQUAL | Op.NOT_EQUAL) as inner,):
            return n.negated(inner)
        case Op.NOT, (n.Primitive(Op.NOT, (twice,)),):
            return twice
        case Op.EQUAL | Op.NOT_EQUAL, (n.Constant(left), n.Constant(right)) if type(left) is type(right):
            return constant((left == right) == (op is Op.EQUAL))
        case Op.EQUAL | Op.NOT_EQUAL, (subject, n.Constant(bool(word))) if subject.type == t.BOOLEAN:
            return subject if word == (op is Op.EQUAL) else primitive(test(Op.NOT, subject), operand)
        case Op.NEGATE, (n.Constant(int(number) | float(number)),):
            return constant(-number)
        case Op.SIZE, (text,) if _is_only(text, Kind.STRING, Kind.ENUM):
            return replace(node, arguments=(builtin("characters", t.holding(t.STRING), text),))
        case _ if op in n.ARITHMETIC:
            exact = tuple(builtin("exact", t.RATIONAL, x) if x.type.may_be(Kind.FLOAT) else x for x in given)
            is_operator = op in (Op.ADD, Op.SUBTRACT, Op.MULTIPLY)
            return (
                replace(node, arguments=exact) if is_operator else builtin(op.name.lower(), node.type, *exact)
            )
        case _ if op in (*n.COMPARISONS, Op.NOT, Op.NEGATE, Op.IN, Op.SIZE):
            return node
        case Op.MIN | Op.MAX, (items,):
            return builtin("least" if op is Op.MIN else "greatest", node.type, items)
        case Op.MIN | Op.MAX | Op.CONCATENATED, (_, _, *_):
            return reduce(lambda left, right: builtin(op.name.lower(), node.type, left, right), given)
        case Op.BETWEEN | Op.IS_NAN | Op.IS_NEGATIVE_ZERO, _:
            return _of_a_number("is_between" if op is Op.BETWEEN else op.name.lower(), *given)
        case Op.IS_A, (subject, n.Constant("integer")):
            return _of_a_number("is_integer", subject)
        case Op.IS_A, (subject, *names):
            named = [constant("operand") if name == n.Constant(operand) else name for name in names]
            return builtin("is_a", t.BOOLEAN, subject, *[*named, constant("")][:2])
        case Op.IN_RANGE_OF, (n.Variable() as subject, n.Constant(str(name))) if name in INTEGER_RANGES:
            low, high = map(constant, INTEGER_RANGES[name])
            return test(Op.AND, test(Op.AT_LEAST, subject, low), test(Op.AT_MOST, subject, high))
        case Op.OPERANDS, _:
            return builtin("flattened", node.type, list_of(*given))
    return builtin(_NAMES.get(op) or op.name.lower(), node.type, *given)


def compared_by(node: n.Expr) -> tuple[Type, Type] | None:
    """The types of the values that it tests for equality."""
    match node:
        case n.Primitive(Op.EQUAL | Op.NOT_EQUAL, (left, right)):
            return left.type, right.type
        case n.Primitive(op, (item, items)) if op in _SEARCHES:
            return item.type, items.type.item
        case n.Primitive(Op.HAS_DUPLICATES, (items,)):
            return items.type.item, items.type.item
        case n.Intrinsic(n.Effect.REMOVE, (items, item)):
            return item.type, items.type.item
        case n.Intrinsic(_, (first, *_, last) | (first as last,)) if Kind.SET in (
            node.type.kind,
            first.type.kind,
        ):
            return t.union(last.type, last.type.item), t.union(last.type, last.type.item)
    return None


def allowed(node: n.Allowed, value: n.Expr) -> n.Expr:
    if node.names is not None:
        return test(Op.IN, value, list_of(*map(constant, node.names)))
    if node.low == node.high:
        return test(Op.EQUAL, value, constant(node.low))
    if node.high is None and _is_only(value, Kind.INTEGER):
        return test(Op.AT_LEAST, value, constant(node.low))
    high = float("inf") if node.high is None else node.high
    return _of_a_number("is_between", value, constant(node.low), constant(high))


def expect(value: n.Expr, wanted: Type, problem: str, step: str = "") -> n.Expr:
    """The support files know the kinds of a value and of its items, each as a list of words."""
    if t.fits(value.type, wanted):
        return value
    items = wanted.item if wanted.item != t.UNKNOWN else t.NEVER
    if items.item not in (t.NEVER, t.UNKNOWN):
        return after([value], failing("unsupported", "it checks the items of lists in a list", step))
    kinds = (
        " ".join(dict.fromkeys(_KINDS.get(t.family(one), t.family(one)) for one in type_.alternatives))
        for type_ in (wanted, items)
    )
    narrowed = t.narrowed(value.type, wanted)
    return builtin("expect", narrowed, value, *map(constant, kinds), constant(problem))


def host(node: n.Intrinsic, given: list[n.Expr]) -> n.Expr | None:
    """None for what only the reference's own host can do."""

    def number(value: n.Expr) -> n.Expr:
        return expect(value, t.NUMBER, "the platform needs a number")

    match node.name, given:
        case "is_rank_unsupported" | "is_byte_length_unsupported", [value]:
            return builtin(node.name, t.BOOLEAN, number(value))
        case "float_values", [_, n.Constant(str(name)), n.Constant(), n.ListOf((_, _) as bounds)]:
            if known := FLOAT_FORMATS.get(name.replace("binary", "float")):
                return list_of(*map(constant, known[:2]), *map(number, bounds))
        case "closest_float", [n.Constant(str(name)), value]:
            if name in FLOAT_FORMATS:
                return builtin("nearest_float", t.FLOAT, *map(constant, FLOAT_FORMATS[name]), number(value))
        case "closest_float", [values, value] if values.type == t.UNKNOWN:
            return builtin("closest_float", t.FLOAT, values, number(value))
    return None


def element_size(section: str, views: Mapping[str, str]) -> n.Function:
    """The table of typed arrays, as a function of the data type."""
    data_type, sizes = n.Variable("dataType", type=t.STRING), dict[int, list[str]]()
    for name, view in views.items():
        if bits := re.fullmatch(r"(?:Int|Uint|BigInt|BigUint|Float)(8|16|32|64)Array", view):
            sizes.setdefault(int(bits[1]) // 8, []).append(name)
    rows = (
        n.If(test(Op.IN, data_type, list_of(*map(constant, names))), (n.Return(constant(size)),))
        for size, names in sizes.items()
    )
    unknown = replace(failing("stuck", "", ""), words=say("no typed array matches the data type ", data_type))
    title = "element size"
    return n.Function(
        f"{title} in {section}", (data_type,), (*rows, unknown), t.INTEGER, title=title, section=section
    )


def _is_only(value: n.Expr, *kinds: Kind) -> bool:
    return value.type != t.NEVER and value.type.without(*kinds) == t.NEVER


def _of_a_number(name: str, subject: n.Expr, *others: n.Expr) -> n.Expr:
    """A test that no other value passes."""
    passes = builtin(name, t.BOOLEAN, subject, *others)
    if _is_only(subject, *t.NUMBERS):
        return passes
    return test(Op.AND, builtin("is_a", t.BOOLEAN, subject, constant("number"), constant("")), passes)
