"""Python for the values and conditions of a resolved model."""

from typing import Literal, assert_never

from webnn_generator.python.layout import CONDITIONS
from webnn_generator.python.names import Namer, long_string, number, snake_case, string
from webnn_generator.python.scope import Scope
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.expressions import Expr
from webnn_generator.syntax.walk import find

# Python's precedence, loosest first.
TERNARY, OR, AND, NOT, COMPARISON, SUM, PRODUCT, UNARY, ATOM = range(9)
Code = tuple[int, str]

_CONSTANTS = {"this": "this", "true": "True", "false": "False", "undefined": "None"}
_MARKERS = {"failure": "FAILURE", "missing": "MISSING", "NaN": "NAN", "Infinity": "INFINITY"}
_COLLECTIONS = {"list": "List", "set": "OrderedSet", "map": "Map", "queue": "Queue", "promise": "Promise"}
_BUILTINS = {"min": "min", "max": "max", "abs": "abs", "round": "round", "sum": "sum", "size": "len"}
_RUNTIME_FUNCTIONS = {
    "floor": "floor", "ceil": "ceil", "product": "product_of", "clone": "clone",
    "concatenated": "concatenated", "list_of": "concatenated", "set_of": "OrderedSet", "queue_of": "Queue",
    "array_buffer": "array_buffer", "type_max": "type_max", "type_min": "type_min",
    "relevant_realm": "realm_of", "relevant_global_object": "realm_of", "associated_document": "realm_of",
    "drop_last": "without_last", "map_values": "MapValues", "map_keys": "concatenated",
}  # fmt: skip
_NEGATIVE_ZERO = x.Apply("negative", (x.Number(0),))


def emit(node: Expr, scope: Scope, at_least: int = TERNARY) -> str:
    precedence, code = _code(node, scope)
    return code if precedence >= at_least else f"({code})"


def described(node: Expr, scope: Scope) -> str:
    with scope.describing():
        return emit(node, scope)


def decision(node: Expr, scope: Scope, at_least: int = TERNARY) -> str:
    """A whole condition, on which the steps branch."""
    return _probed("branch", node, scope, at_least)


def error(node: x.Error, scope: Scope, condition: str) -> str:
    because = [long_string(condition)] if condition else []
    if node.is_dom_exception:
        return scope.call("dom_exception", string(node.name), *because)
    return scope.call("invalid", *because)


def _probed(kind: Literal["branch", "condition"], node: Expr, scope: Scope, at_least: int) -> str:
    site = scope.site(kind, node, lambda: emit(node, scope))
    return emit(node, scope, at_least) if site is None else f"probe.{kind}({site}, {emit(node, scope)})"


def _single_condition(node: Expr, scope: Scope, at_least: int) -> str:
    return (
        emit(node, scope, at_least)
        if isinstance(node, x.Logical)
        else _probed("condition", node, scope, at_least)
    )


def _listed(nodes: tuple[Expr, ...], scope: Scope) -> str:
    return ", ".join(emit(node, scope) for node in nodes)


def _code(node: Expr, scope: Scope) -> Code:
    match node:
        case x.Variable(name):
            return ATOM, scope.variable(name)
        case x.Constant(word):
            return ATOM, _CONSTANTS.get(word) or scope.use(_MARKERS[word])
        case x.Number(value):
            return UNARY, number(value)
        case x.Text(text):
            return ATOM, string(text)
        case x.Member(base, _, name, is_slot):
            return ATOM, f"{emit(base, scope, ATOM)}.{scope.layout.attribute(name, is_slot)}"
        case x.Part(base, "graph"):
            return ATOM, scope.call("graph_of", emit(base, scope))
        case x.Part(base, name):
            return ATOM, f"{emit(base, scope, ATOM)}.{snake_case(name)}"
        case x.Index(base, index):
            return ATOM, f"{emit(base, scope, ATOM)}[{emit(index, scope)}]"
        case x.ListOf(items):
            listed = f"[{_listed(items, scope)}]"
            return ATOM, listed if scope.is_describing else scope.call("List", listed if items else "")
        case x.Range(start, stop, inclusive):
            return ATOM, scope.call(
                "indices_from", _listed((start, stop), scope), *["inclusive=True"] * inclusive
            )
        case x.Interval(low, high, includes_low, includes_high):
            first = low if includes_low else x.Arithmetic("+", low, x.Number(1))
            return _code(x.Range(first, high, includes_high), scope)
        case x.Arithmetic():
            precedence, code = _arithmetic(node, scope)
            is_bounded = _can_grow(node) and not scope.is_describing
            return (ATOM, scope.call("bounded", code)) if is_bounded else (precedence, code)
        case x.Apply():
            return _apply(node, scope)
        case x.New(name, realm):
            realms = [emit(realm, scope)] if realm else []
            if name in _COLLECTIONS:
                return ATOM, scope.call(_COLLECTIONS[name], *realms * (name == "promise"))
            if name in scope.layout.model.index.interfaces:
                return ATOM, scope.call("new", scope.idl_class(name), *realms)
            return ATOM, f"{scope.idl_class(name)}()"
        case x.Error():
            return ATOM, error(node, scope, "")
        case x.Rejected(thrown, realm):
            return ATOM, rejection(thrown, realm, scope, "")
        case x.NewOperator(name, arguments):
            return ATOM, scope.call("Operator", emit(name, scope), *_given(arguments, scope))
        case x.Conditional(value, condition, otherwise):
            chosen, test = emit(value, scope, OR), decision(condition, scope, OR)
            return TERNARY, f"{chosen} if {test} else {emit(otherwise, scope)}"
        case x.Guarded(value, condition):
            return _code(x.Conditional(value, condition, x.Constant("missing")), scope)
        case x.Series(items):
            return ATOM, scope.call("operands_in", _listed(items, scope))
        case x.Host(primitive, arguments):
            return ATOM, f"{scope.use('host')}.{snake_case(primitive)}({_listed(arguments, scope)})"
        case x.TableLink(identifier):
            if all(table.section != identifier for table in scope.layout.model.pair_tables):
                return _no_answer(f"there is no table at #{identifier}", scope)
            return ATOM, _table(identifier, scope)
        case x.Allowed(table, row, column):
            return ATOM, _allowed(node, table, row, column, scope)
        case x.Invoke(algorithm, arguments):
            return ATOM, f"{scope.function(algorithm)}({_listed(arguments, scope)})"
        case x.Item() if scope.items:
            return ATOM, scope.items[-1][0]
        case x.Counterpart(collection) if scope.items:
            return ATOM, f"{emit(collection, scope, ATOM)}[{scope.items[-1][1]}]"
        case x.Quantified():
            return ATOM, _quantified(node, scope)
        case x.Compare():
            return _compare(node, scope)
        case x.In(item, x.Interval(low, high, includes_low, includes_high)):
            least, middle, most = (emit(part, scope, SUM) for part in (low, item, high))
            return COMPARISON, f"{least} <{'=' * includes_low} {middle} <{'=' * includes_high} {most}"
        case x.In(item, collection):
            return COMPARISON, _membership(item, "in", collection, scope)
        case x.Not(x.In(item, collection)) if not isinstance(collection, x.Interval):
            return COMPARISON, _membership(item, "not in", collection, scope)
        case x.Is(subject, quality):
            return _quality(subject, quality, scope)
        case x.Not(x.Is(subject, "empty")):
            return COMPARISON, f"len({emit(subject, scope)}) > 0"
        case x.Not(x.Is(x.Variable() as subject, "existing" | "given")):
            return COMPARISON, f"{emit(subject, scope)} is {scope.use('MISSING')}"
        case x.Not(condition):
            return NOT, f"not {emit(condition, scope, UNARY)}"
        case x.IsType(subject, name, item_type):
            return ATOM, scope.call(
                "is_a", emit(subject, scope), *map(string, filter(None, (name, item_type)))
            )
        case x.InRangeOf(subject, name):
            return ATOM, scope.call("in_range_of", emit(subject, scope), string(name))
        case x.Outcome(kind):
            return ATOM, scope.own("aborted") if kind == "aborted" else f"{scope.own('attempt')}.failed"
        case x.Logical(operator, conditions):
            parts = (_single_condition(condition, scope, NOT) for condition in conditions)
            return AND if operator == "and" else OR, f" {operator} ".join(parts)
        case x.Invalid(_, message):
            return _no_answer(message, scope)
        case (
            x.Closure() | x.Item() | x.Counterpart() | x.Pronoun() | x.Property() | x.Call() | x.Relation()
            | x.Several() | x.ItemsOf() | x.Limit()
        ):  # fmt: skip
            return _no_answer("this phrase has no meaning in this place", scope)
        case _:
            assert_never(node)


def rejection(thrown: x.Error, realm: Expr | None, scope: Scope, condition: str) -> str:
    return scope.call("rejected", error(thrown, scope, condition), *([emit(realm, scope)] if realm else []))


def _no_answer(reason: str, scope: Scope) -> Code:
    return ATOM, scope.call("no_answer", string(reason))


def _table(identifier: str, scope: Scope) -> str:
    scope.imports.tables |= not scope.is_describing
    return f"tables.{scope.layout.table_constant(identifier)}"


def _allowed(node: x.Allowed, table: str, row: str, column: str, scope: Scope) -> str:
    if not scope.is_describing:
        return f"{_table(table, scope)}[{string(row)}].{snake_case(column)}"
    match vars(node.cell):
        case {"names": names}:
            return f"[{', '.join(map(string, names))}]"
        case {"low": low, "high": high}:
            return f"{low}..{'N' if high is None else high}"
    return "any data type"


def _given(arguments: tuple[Expr, ...], scope: Scope) -> list[str]:
    """An operator's arguments go by the IDL's names where the steps pass on their own parameters."""
    algorithm = scope.algorithm
    operation = (
        scope.layout.model.index.operators.get(algorithm.title) if algorithm.kind == "method" else None
    )
    declared = zip(algorithm.parameters[1:], operation.arguments if operation else (), strict=False)
    idl_names = {parameter.name: argument.name for parameter, argument in declared}
    keywords, given = Namer(), []
    for argument in arguments:
        named = argument.value if isinstance(argument, x.Guarded) else argument
        name = idl_names.get(named.name, named.name) if isinstance(named, x.Variable) else "argument"
        given.append(f"{keywords.fresh(snake_case(name))}={emit(argument, scope)}")
    return given


def _can_grow(node: Expr) -> bool:
    """Whether repeating this sum or product could double a value's length."""
    if not isinstance(node, x.Arithmetic) or node.operator in "/^":
        return False
    has_literal = isinstance(node.left, x.Number) or isinstance(node.right, x.Number)
    grows = node.operator == "*" or (node.operator == "+" and not has_literal)
    return grows or _can_grow(node.left) or _can_grow(node.right)


def _arithmetic(node: x.Arithmetic, scope: Scope) -> Code:
    def operand(side: Expr, at_least: int) -> str:
        precedence, code = _arithmetic(side, scope) if isinstance(side, x.Arithmetic) else _code(side, scope)
        return code if precedence >= at_least else f"({code})"

    if node.operator == "^" or (node.operator == "/" and not scope.is_describing):
        function = "power" if node.operator == "^" else "divide"
        return ATOM, scope.call(function, operand(node.left, TERNARY), operand(node.right, TERNARY))
    precedence = SUM if node.operator in "+-" else PRODUCT
    return (
        precedence,
        f"{operand(node.left, precedence)} {node.operator} {operand(node.right, precedence + 1)}",
    )


def _apply(node: x.Apply, scope: Scope) -> Code:
    function, arguments = node.function, node.arguments
    if function in _BUILTINS:
        return ATOM, f"{_BUILTINS[function]}({_listed(arguments, scope)})"
    if function in _RUNTIME_FUNCTIONS:
        return ATOM, scope.call(_RUNTIME_FUNCTIONS[function], _listed(arguments, scope))
    match function, arguments:
        case "negative", (value,):
            return UNARY, "-0.0" if node == _NEGATIVE_ZERO else f"-{emit(value, scope, ATOM)}"
        case "reversed", (items,):
            return ATOM, scope.call("List", f"{scope.call('each', emit(items, scope))}[::-1]")
        case "sorted", (items,):
            return ATOM, scope.call("List", f"sorted({scope.call('each', emit(items, scope))})")
        case "slice", (items, start, stop):
            position = scope.own("sliced")
            indices = emit(x.Range(start, stop), scope)
            return ATOM, scope.call(
                "List", f"{emit(items, scope, ATOM)}[{position}] for {position} in {indices}"
            )
        case "repeated", (count, item):
            indices = emit(x.Range(x.Number(0), count), scope)
            return ATOM, scope.call("List", f"{emit(item, scope)} for _ in {indices}")
        case "indices", (items,):
            return ATOM, scope.call("indices_from", "0", f"len({emit(items, scope)})")
        case "copy_of_bytes", (buffer,):
            return ATOM, f"{emit(buffer, scope, ATOM)}.copy_of_bytes()"
        case "buffer_byte_length", (buffer,):
            return ATOM, f"{emit(buffer, scope, ATOM)}.byte_length"
        case "named_dimensions", _:
            return ATOM, scope.call("named_dimensions", _listed(arguments, scope))
    return _no_answer(f"{function} is no function of {len(arguments)} arguments", scope)


def _quantified(node: x.Quantified, scope: Scope) -> str:
    collection = emit(node.collection, scope)
    collection = collection if scope.is_describing else scope.call("each", collection)
    depth = str(len(scope.items) or "")
    has_index = any(find(node.test, x.Counterpart))
    item, index = scope.own(f"item{depth}"), scope.own(f"position{depth}") if has_index else ""
    scope.items.append((item, index))
    test = _single_condition(node.test, scope, OR)
    scope.items.pop()
    loop = f"{index}, {item} in enumerate({collection})" if has_index else f"{item} in {collection}"
    return f"{'any' if node.quantifier == 'any' else 'all'}({test} for {loop})"


def _compare(node: x.Compare, scope: Scope) -> Code:
    operator, left, right = node.operator, node.left, node.right
    if operator in ("==", "!="):
        if right in (x.Constant("NaN"), _NEGATIVE_ZERO):
            test = scope.call("is_negative_zero" if right == _NEGATIVE_ZERO else "is_nan", emit(left, scope))
            return (ATOM, test) if operator == "==" else (NOT, f"not {test}")
        if isinstance(right, x.Constant) and right.word != "Infinity":
            subject = emit(left, scope, SUM)
            if isinstance(left, x.Number | x.Text):  # Python warns of `is` on a literal
                subject = f"[{subject}][0]"
            return COMPARISON, f"{subject} {'is' if operator == '==' else 'is not'} {emit(right, scope)}"
    site = scope.site("compare", node, lambda: emit(node, scope))
    if site is not None:
        return ATOM, f"probe.compare({site}, {emit(left, scope)}, {string(operator)}, {emit(right, scope)})"
    return COMPARISON, f"{emit(left, scope, SUM)} {operator} {emit(right, scope, SUM)}"


def _membership(item: Expr, relation: str, collection: Expr, scope: Scope) -> str:
    if isinstance(collection, x.Range):
        last = collection.stop if collection.inclusive else x.Arithmetic("-", collection.stop, x.Number(1))
        between = scope.call("Between", _listed((collection.start, last), scope))
        return f"{emit(item, scope, SUM)} {relation} {between}"
    if isinstance(collection, x.ListOf):
        return f"{emit(item, scope, SUM)} {relation} [{_listed(collection.items, scope)}]"
    return f"{emit(item, scope, SUM)} {relation} {emit(collection, scope, SUM)}"


def _quality(subject: Expr, quality: str, scope: Scope) -> Code:
    match quality, subject:
        case "existing" | "given", x.Member(base, _, name, is_slot):
            attribute = scope.layout.attribute(name, is_slot)
            return ATOM, f"hasattr({emit(base, scope)}, {string(attribute)})"
        case "existing" | "given", x.Index(base, key):
            return ATOM, scope.call("has_entry", _listed((base, key), scope))
        case "existing" | "given", _:
            return COMPARISON, f"{emit(subject, scope, SUM)} is not {scope.use('MISSING')}"
        case "empty", _:
            return COMPARISON, f"len({emit(subject, scope)}) == 0"
        case "negative" | "duplicated", _:
            return ATOM, scope.call(
                "is_negative" if quality == "negative" else "has_duplicates", emit(subject, scope)
            )
    return ATOM, f"{emit(subject, scope, ATOM)}.is_{quality}"


def is_condition(node: Expr) -> bool:
    return isinstance(node, CONDITIONS)
