"""Python for the expressions of the core."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Literal, assert_never

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.nodes import Effect, Op, Reason, Word
from webnn_generator.core.types import Kind, Type
from webnn_generator.python.names import keywords_for, number, snake_case, string
from webnn_generator.python.scope import Scope

# Python's precedence, loosest first.
TERNARY, OR, AND, NOT, COMPARISON, SUM, PRODUCT, UNARY, ATOM = range(9)
Code = tuple[int, str]

_CLASSES = {
    Kind.LIST: "List",
    Kind.SET: "OrderedSet",
    Kind.MAP: "Map",
    Kind.QUEUE: "Queue",
    Kind.PROMISE: "Promise",
}
_BUILTINS = {Op.ABS: "abs", Op.SIZE: "len", Op.SUM: "sum", Op.MIN: "min", Op.MAX: "max"}
# Each of the others is the runtime's function, or the object's method, of its own name.
_FUNCTIONS: dict[Op | Effect, str] = {
    Op.PRODUCT: "product_of", Op.ROUND: "rounded", Op.MIN: "least", Op.MAX: "greatest",
    Op.VALUES: "MapValues", Op.RANGE: "indices_from", Op.OPERANDS: "operands_in", Op.REVERSED: "in_reverse",
    Op.SORTED: "in_order", Op.SLICE: "sliced", Op.REMAINDER: "modulo", Effect.REALM: "realm_of",
    Effect.REJECTED: "rejected", Effect.ENQUEUE: "enqueue", Effect.ARRAY_BUFFER: "array_buffer",
    Op.CHARACTERS: "concatenated", Effect.MAP_FROM: "map_from", Effect.SHAPE_AGAIN: "shape_again",
    Effect.SHAPES_AGAIN: "shapes_again",
}  # fmt: skip
_ATTRIBUTES = (Effect.IS_SETTLED, Effect.IS_DETACHED, Effect.BYTE_LENGTH)


def emit(node: n.Expr, scope: Scope, at_least: int = TERNARY) -> str:
    precedence, code = _code(node, scope)
    return code if precedence >= at_least else f"({code})"


def described(node: n.Expr, scope: Scope) -> str:
    scope.is_describing = True
    code = emit(node, scope)
    scope.is_describing = False
    return code


def probed(kind: Literal["branch", "condition"], node: n.Expr, scope: Scope, at_least: int = TERNARY) -> str:
    site = scope.site(kind, node)
    if site is None:
        return emit(node, scope, at_least)
    return f"probe.listener.{kind}({site}, {emit(node, scope)})"


def stuck(node: n.Stuck, scope: Scope) -> str:
    """The error that it raises."""
    if node.reason is Reason.ASSERTION:
        return scope.refusing("failed_assertion", node)
    if node.reason in (Reason.UNPARSED, Reason.NO_RESULT):
        return scope.call(node.reason.name.lower())
    return scope.call("unresolved", string(node.reason.value), string(node.message))


def error(node: n.Intrinsic, scope: Scope) -> str:
    if node.name == "TypeError":
        return scope.refusing("invalid", node)
    return scope.refusing("dom_exception", node, string(node.name))


def _listed(nodes: Sequence[n.Expr], scope: Scope) -> str:
    return ", ".join([emit(node, scope) for node in nodes])


def _code(node: n.Expr, scope: Scope) -> Code:
    match node:
        case n.Variable(name):
            return ATOM, scope.variable(name)
        case n.Primitive():
            return _primitive(node, scope)
        case n.Call(function, arguments):
            return ATOM, f"{scope.callee(function)}({_listed(arguments, scope)})"
        case n.Constant(value) if id(node) in scope.refusals and not scope.is_describing:
            return ATOM, scope.refusing("failure" if value else "false", node)
        case n.Constant(value):
            return _constant(value, scope)
        case n.Field(base, "graph", "part"):
            return ATOM, scope.call("graph_of", emit(base, scope))
        case n.Field(base):
            return ATOM, f"{emit(base, scope, ATOM)}.{_attribute(node, scope)}"
        case n.Intrinsic():
            return ATOM, _intrinsic(node, scope)
        case n.Index(base, index):
            return ATOM, f"{emit(base, scope, ATOM)}[{emit(index, scope)}]"
        case n.Exists(n.Field(base) as field):
            return ATOM, f"hasattr({emit(base, scope)}, {string(_attribute(field, scope))})"
        case n.Exists(place):
            assert isinstance(place, n.Index)
            return ATOM, scope.call("has_entry", _listed((place.base, place.index), scope))
        case n.ListOf(items):
            listed = f"[{_listed(items, scope)}]"
            return ATOM, listed if scope.is_describing else scope.call("List", listed if items else "")
        case n.Conditional(test, then, otherwise):
            chosen, decision = emit(then, scope, OR), probed("branch", test, scope, OR)
            return TERNARY, f"{chosen} if {decision} else {emit(otherwise, scope)}"
        case n.Quantifier(is_any, test=test):
            loop = going_through(node, scope)
            scope.loops += 1
            passes = probed("condition", test, scope, OR)
            scope.loops -= 1
            return ATOM, f"{'any' if is_any else 'all'}({passes} {loop})"
        case n.Comprehension(item, collection, test, value):
            loop = going_through(n.Quantifier(True, item, "", collection, test), scope)
            scope.loops += 1
            passing = "" if test == n.Constant(True) else f" if {probed('condition', test, scope, OR)}"
            items_ = f"{emit(value, scope)} {loop}{passing}"
            scope.loops -= 1
            return ATOM, scope.call("List", items_)
        case n.Allowed():
            return COMPARISON, _membership(node, "in", scope)
        case n.Expect(value, wanted, problem):
            if scope.is_describing:
                return _code(value, scope)
            return ATOM, scope.call("expect", emit(value, scope), _kinds(wanted), string(problem))
        case n.Task():
            return ATOM, scope.variable(f"[task {node.step} {id(node)}]")  # defined before its statement
        case n.Stuck():
            return ATOM, scope.call("no_answer", stuck(node, scope))
        case _:
            assert_never(node)


def going_through(node: n.Quantifier, scope: Scope) -> str:
    items, item = emit(node.collection, scope, OR), scope.variable(node.item)
    items = scope.call("each", items) if scope.loops and not scope.is_describing else items
    return (
        f"for {scope.variable(node.position)}, {item} in enumerate({items})"
        if node.position
        else f"for {item} in {items}"
    )


def _constant(value: object, scope: Scope) -> Code:
    match value:
        case bool() | Word.UNDEFINED:
            return ATOM, str(None if isinstance(value, Word) else value)
        case str():
            return ATOM, string(value)
        case Word():
            return ATOM, scope.use("FAILURE" if value is Word.FAILURE else "MISSING")
        case Fraction() if value.denominator > 1 and not scope.is_describing:
            return ATOM, scope.call("divide", str(value.numerator), str(value.denominator))
        case Fraction():
            return UNARY, number(float(value) if value.denominator > 1 else value.numerator)
        case float() if not math.isfinite(value):
            return ATOM, scope.use("NAN" if math.isnan(value) else "INFINITY")
    assert isinstance(value, int | float)
    return UNARY, number(value)


def _attribute(field: n.Field, scope: Scope) -> str:
    return field.name if field.role == "part" else scope.layout.attribute(field.name, field.role == "slot")


def _kinds(wanted: Type) -> str:
    """As the runtime's `expect` takes them: each kind's name, and what its items may be."""
    names = {
        one.name if one.kind is Kind.REFERENCE and one.name else t.family(one).value: one.item
        for one in wanted.alternatives
    }
    inner = {name: "None" if item in (t.NEVER, t.UNKNOWN) else _kinds(item) for name, item in names.items()}
    return "{" + ", ".join(f"{string(name)}: {items}" for name, items in inner.items()) + "}"


def _primitive(node: n.Primitive, scope: Scope) -> Code:
    op, arguments = node.op, node.arguments
    if op in n.COMPARISONS:
        return _comparison(node, scope)
    match op, arguments:
        case Op.AND | Op.OR, _:
            parts = [probed("condition", part, scope, NOT) for part in arguments]
            return AND if op is Op.AND else OR, f" {op.value} ".join(parts)
        case Op.NOT, (n.Allowed() | n.Primitive(Op.IN | Op.BETWEEN) as test,):
            return COMPARISON, _membership(test, "not in", scope)
        case Op.NOT, (test,):
            return NOT, f"not {emit(test, scope, UNARY)}"
        case Op.IN | Op.BETWEEN, _:
            return COMPARISON, _membership(node, "in", scope)
        case _ if op in n.ARITHMETIC:
            return _arithmetic(node, scope)
        case Op.NEGATE, (value,):
            return UNARY, f"-{emit(value, scope, ATOM)}"
        case Op.STARTS_WITH | Op.ENDS_WITH, (text, end):
            return ATOM, f"{emit(text, scope, ATOM)}.{op.value.replace('_', '')}({emit(end, scope)})"
        case Op.HAS_SUBSTRING, (text, part):
            return COMPARISON, f"{emit(part, scope, SUM)} in {emit(text, scope, SUM)}"
        case Op.RANGE_THROUGH, _:
            return ATOM, scope.call("indices_from", _listed(arguments, scope), "inclusive=True")
        case Op.SUM, (items,) if items.type.item.may_be(Kind.FLOAT):
            return ATOM, f"sum(map({scope.use('exact')}, {emit(items, scope)}))"
    if op in _BUILTINS and (len(arguments) > 1 or op not in _FUNCTIONS):
        return ATOM, f"{_BUILTINS[op]}({_listed(arguments, scope)})"
    return ATOM, scope.call(_FUNCTIONS.get(op) or op.name.lower(), _listed(arguments, scope))


def _arithmetic(node: n.Primitive, scope: Scope) -> Code:
    def operand(side: n.Expr, at_least: int = TERNARY) -> str:
        is_inexact = side.type.may_be(Kind.FLOAT) and not scope.is_describing
        return scope.call("exact", emit(side, scope)) if is_inexact else emit(side, scope, at_least)

    op, (left, right) = node.op, node.arguments
    may_fail = op is Op.DIVIDE or (op is Op.REMAINDER and not (isinstance(right, n.Constant) and right.value))
    if op is Op.POWER or (may_fail and not scope.is_describing):
        return ATOM, scope.call(_FUNCTIONS.get(op) or op.name.lower(), operand(left), operand(right))
    precedence = SUM if op in (Op.ADD, Op.SUBTRACT) else PRODUCT
    code = f"{operand(left, precedence)} {op.value} {operand(right, precedence + 1)}"
    is_bounded = id(node) in scope.bounded and not scope.is_describing
    return (ATOM, scope.call("bounded", code)) if is_bounded else (precedence, code)


def _comparison(node: n.Primitive, scope: Scope) -> Code:
    relation, (left, right) = node.op.value, node.arguments
    if n.is_identity_test(node):
        relation = "is" if node.op is Op.EQUAL else "is not"
    elif (site := scope.site("compare", node)) is not None:
        compared = f"{emit(left, scope)}, {string(relation)}, {emit(right, scope)}"
        return ATOM, f"probe.listener.compare({site}, {compared})"
    return COMPARISON, f"{emit(left, scope, SUM)} {relation} {emit(right, scope, SUM)}"


def _membership(test: n.Allowed | n.Primitive, relation: str, scope: Scope) -> str:
    item = emit(test.value if isinstance(test, n.Allowed) else test.arguments[0], scope, SUM)
    match test:
        case n.Allowed(_, None, low, high) if scope.is_describing:
            within = f"{low}..{'N' if high is None else high}"
        case n.Allowed(_, None, low, high):
            within = scope.call("Between", str(low), *[str(high)] * (high is not None))
        case n.Allowed(_, names) if names == scope.layout.core.declarations.data_types:
            within = "any data type" if scope.is_describing else scope.table("DATA_TYPES")
        case n.Allowed(_, names):
            within = f"[{', '.join(map(string, names or ()))}]"
        case n.Primitive(Op.BETWEEN, (_, *ends)):
            within = scope.call("Between", _listed(ends, scope))
        case n.Primitive(_, (_, n.ListOf(items))):
            within = f"[{_listed(items, scope)}]"
        case _:
            within = emit(test.arguments[1], scope, SUM)
    return f"{item} {relation} {within}"


def _intrinsic(node: n.Intrinsic, scope: Scope) -> str:
    effect, name, given = node.effect, node.name, [emit(argument, scope) for argument in node.arguments]
    if effect in _FUNCTIONS:
        return scope.call(_FUNCTIONS[effect], *given)
    match effect:
        case Effect.NEW if node.type.kind in _CLASSES:
            return scope.call(_CLASSES[node.type.kind], *given)
        case Effect.NEW if node.type.kind is Kind.REFERENCE:
            return scope.call("new", scope.idl_class(name), *given)
        case Effect.NEW:
            return f"{scope.idl_class(name)}()"
        case Effect.NEW_WITH if name:
            attributes = (string(scope.layout.attribute(label, False)) for label in node.labels)
            members = ", ".join(map(": ".join, zip(attributes, given, strict=True)))
            return scope.call("with_members", f"{scope.idl_class(name)}()", f"{{{members}}}")
        case Effect.NEW_WITH:
            return scope.call(
                "Map", "{" + ", ".join(map(": ".join, zip(given[::2], given[1::2], strict=True))) + "}"
            )
        case Effect.NEW_OPERATOR:
            keywords = keywords_for(node.labels)
            return scope.call("Operator", given[0], *map("=".join, zip(keywords, given[1:], strict=True)))
        case Effect.ERROR:
            made = error(node, scope)  # it is not thrown here, so it is given its place now
            return f"section.placed({made}, {string(scope.function.name)}, {string(node.step)})"
        case Effect.HAS_FAILED | Effect.RETHROW:
            return scope.variable("[attempt]") + (".failed" if effect is Effect.HAS_FAILED else ".rethrow()")
        case Effect.INSTANCES:
            return scope.call("instances_of", scope.idl_class(name))
        case Effect.GRAPH_PART:
            return scope.call("graph_part", *given, string(name))
        case Effect.PAIR_TABLE:
            return scope.table(scope.layout.table_constant(name))
        case Effect.HOST:
            return f"{scope.use('host')}.{snake_case(name)}({', '.join(given)})"
    owner = f"({given[0]})" if isinstance(node.arguments[0], n.Conditional) else given[0]
    return f"{owner}.{effect.name.lower()}" + ("" if effect in _ATTRIBUTES else f"({', '.join(given[1:])})")
