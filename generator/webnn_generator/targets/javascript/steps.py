"""JavaScript for one function of the cut."""

from collections.abc import Iterator
from fractions import Fraction

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.nodes import Effect, Op, Word
from webnn_generator.core.types import Kind
from webnn_generator.python.names import Namer
from webnn_generator.syntax.walk import find
from webnn_generator.targets.javascript.context import Module, member, number, string
from webnn_generator.targets.layout import (
    BREAK,
    CLOSING_BRACKET,
    COMMA,
    OPENING_BRACKET,
    SPACE,
    block,
    call,
    enclosed,
    group,
    indented,
    listed,
)
from webnn_generator.targets.names import camel_case, link, place_members, remark
from webnn_generator.targets.nodes import Builtin, Failing, First, Refusing
from webnn_generator.targets.scopes import Local, Scopes

# JavaScript's precedence, loosest first.
TERNARY, OR, AND, COMPARISON, SUM, PRODUCT, UNARY, ATOM = range(8)
Code = tuple[int, str]

_ERRORS = {"TypeError": "invalid", "stuck": "stuckAt", "unsupported": "unsupported"}
_METHODS = {"starts_with": "startsWith", "ends_with": "endsWith", "has_substring": "includes"}
_OBJECTS = (*t.COLLECTIONS, Kind.RECORD)
_SAFE = 2**53 - 1


class Writer:
    def __init__(self, module: Module, function: n.Function) -> None:
        self._module, self._use, self._function = module, module.call, function
        self._context = context = module.context
        self._scopes, self._is_plain = Scopes(function), context.widths.is_plain
        callees = (context.names.functions[one.function] for one in function.all(n.Call))
        self._names = Namer({*context.reserved, *callees})
        self._unread: set[str] = set()
        self._step = ""

    def function(self) -> str:
        function, name = self._function, self._context.names.functions[self._function.name]
        parameters = [self._declared(one) for one in self._scopes.parameters]
        parameters = [one + "_" * parameters[:at].count(one) for at, one in enumerate(parameters)]
        code = block(f"export function {call(name, *parameters)}", self._block(function.body))
        heading = f"/** {remark(function.title)}: {link(function.section)} */"
        if function.kind == "helper" and not function.all(Failing):
            return f"{heading}\n{code}"
        place = listed("{", place_members(function, string), "}", SPACE)
        exported = "export " * (function.kind == "method")
        return f"{exported}const {self._context.place_of(function)} = {place};\n\n{heading}\n{code}"

    def _name(self, variable: str) -> str:
        return "_" * (variable in self._unread) + self._names(variable, camel_case(variable))

    def _declared(self, local: Local) -> str:
        self._unread = self._unread - {local.name} if local.is_read else self._unread | {local.name}
        return self._name(local.name)

    def _block(self, statements: n.Block) -> Iterator[str]:
        for statement in statements:
            if statement.step not in ("", self._step):
                self._step = statement.step
                yield f"// {remark(statement.step)}"
            locals_ = self._scopes.declared[id(statement)]
            yield from (f"let {self._declared(one)};" for one in locals_ if not one.is_set_at_once)
            own = [one for one in locals_ if one.is_set_at_once]
            list(map(self._declared, own))
            yield self._statement(
                statement, "let " if any(one.is_set_again for one in own) else "const " * bool(own)
            )

    def _statement(self, node: n.Statement, keyword: str) -> str:
        match node:
            case n.If(condition, then, otherwise):
                header, lines = enclosed("if (", self._test(condition), ")"), list(self._block(then))
                if self._scopes.is_chained(node):
                    return block(header, lines, f"}} else {self._statement(otherwise[0], '')}")
                return block(header, lines, block("} else", self._block(otherwise)) if otherwise else "}")
            case n.For((variable,), Builtin("range", (n.Constant() as start, stop)), body) if (
                keyword == "const " and self._is_plain(start, stop)
            ):
                name, first = self._name(variable.name), self._emit(start)
                end = self._names(f"[end of {variable.name}]", f"{name.lstrip('_')}End")
                checked = self._use("rangeEnd", first, self._emit(stop))
                parts = f"let {name} = {first}, {end} = {checked};{SPACE}{name} < {end};{SPACE}{name}++"
                return block(enclosed("for (", parts, ")"), self._block(body))
            case n.For((variable,), items, body):
                header = f"for ({keyword}{self._name(variable.name)} of {self._emit(items)})"
                return block(header, self._block(body))
            case n.While(condition, body):
                return block(enclosed("while (", self._test(condition), ")"), self._block(body))
            case n.Assign(n.Index(base, index), value):
                return self._use("setItem", *map(self._emit, (base, index, value))) + ";"
            case n.Assign(n.ListOf(places), value):
                names = listed("[", (self._place(one) for one in places), "]")
                return f"{keyword}{names} = {self._use('unpacked', self._emit(value), str(len(places)))};"
            case n.Assign(target, value):
                return f"{keyword}{self._place(target)} = {self._emit(value)};"
            case n.Do(value):
                is_call = isinstance(value, n.Call | n.Intrinsic) and value.type.kind is not Kind.RECORD
                return f"{self._emit(value)};" if is_call else self._use("after", self._emit(value)) + ";"
            case n.Return(n.Primitive(Op.AND | Op.OR) as value):
                inner = indented(BREAK + self._test(value))
                return "return " + group(f"{OPENING_BRACKET}{inner}{BREAK}{CLOSING_BRACKET};")
            case n.Return(value):
                return "return;" if value is None else f"return {self._emit(value)};"
            case Failing():
                return f"throw {self._error(node)};"
            case n.Jump(word):
                return f"{word};"
        raise AssertionError(f"the cut has left {node}")

    def _place(self, place: n.Expr) -> str:
        if isinstance(place, n.Field):
            return self._emit(place.base, ATOM) + member(place.name)
        assert isinstance(place, n.Variable)
        return self._name(place.name)

    def _error(self, node: Failing) -> str:
        named = [] if node.error in _ERRORS else [string(node.error)]
        place = self._context.place_of(self._function), string(node.step), string(node.code)
        return self._lazily(_ERRORS.get(node.error, "domException"), [*named, *place], node.words)

    def _lazily(self, function: str, arguments: list[str], words: n.Expr) -> str:
        return hugged(self._module.name(function), arguments, "", self._emit(words))

    def _test(self, node: n.Expr) -> str:
        """Without a group of its own, since its brackets make one."""
        if isinstance(node, n.Primitive) and node.op in (Op.AND, Op.OR):
            parts = (self._emit(one, COMPARISON) for one in node.arguments)
            return f" {'&&' if node.op is Op.AND else '||'}{SPACE}".join(parts)
        return self._emit(node)

    def _emit(self, node: n.Expr, at_least: int = TERNARY) -> str:
        precedence, code = self._code(node)
        return code if precedence >= at_least else f"({code})"

    def _code(self, node: n.Expr) -> Code:
        match node:
            case Refusing(value, words):
                return ATOM, self._lazily("refusing", [self._constant(value)], words)
            case n.Constant(value):
                return UNARY if isinstance(value, int) and value < 0 else ATOM, self._constant(value)
            case n.Variable(name, True) | n.Field(_, name, _, True):
                return ATOM, self._use("present", self._place(node), string(name))
            case n.Variable() | n.Field():
                return ATOM, self._place(node)
            case n.Index(base, index):
                return ATOM, self._use("itemAt", self._emit(base), self._emit(index))
            case n.Exists(n.Index(base, index)):
                return ATOM, self._use("hasItem", self._emit(base), self._emit(index))
            case n.Exists(place):
                return COMPARISON, f"{self._place(place)} !== undefined"
            case n.ListOf(items):
                return ATOM, listed("[", map(self._emit, items), "]")
            case n.Primitive():
                return self._primitive(node)
            case n.Intrinsic(Effect.NEW_WITH, values, name, labels):
                members = dict(zip(labels, map(self._emit, values), strict=True))
                if node.type.kind is Kind.REFERENCE:
                    return ATOM, f"new {self._use('Operand', *members.values())}"
                return ATOM, self._context.dictionary(name, members)
            case n.Intrinsic(Effect.APPEND, (items, item)) if items.type.kind is Kind.LIST:
                return ATOM, call(f"{self._emit(items, ATOM)}.push", self._emit(item))
            case n.Intrinsic(effect, given):
                return ATOM, self._use(camel_case(effect.name.lower()), *map(self._emit, given))
            case Builtin(name, (text, part)) if name in _METHODS:
                return ATOM, call(f"{self._emit(text, ATOM)}.{_METHODS[name]}", self._emit(part))
            case Builtin("clone", (items,)) if items.type.kind is Kind.LIST:
                return ATOM, self._use("copyOf", self._emit(items))
            case Builtin("bounded" | "exact", (value,)) if self._is_plain(value):
                return self._code(value)
            case Builtin(name, given):
                return ATOM, self._use(camel_case(name), *map(self._emit, given))
            case n.Call(name, given):
                return ATOM, self._use(self._context.names.functions[name], *map(self._emit, given))
            case n.Conditional(condition, then, otherwise):
                choices = f"{SPACE}? {self._emit(then, OR)}{SPACE}: {self._emit(otherwise)}"
                return TERNARY, group(self._emit(condition, OR) + indented(choices))
            case n.Quantifier() | n.Comprehension():
                return ATOM, self._going_through(node)
            case Failing():
                return ATOM, self._use("raise", self._error(node))
        raise AssertionError(f"the cut has left {node}")

    def _going_through(self, node: n.Quantifier | n.Comprehension) -> str:
        items = self._emit(node.collection, ATOM)
        if isinstance(node, n.Comprehension):
            if node.test != n.Constant(True):
                items = hugged(
                    f"{items}.filter", [], self._bound(node.item, node.test), self._emit(node.test)
                )
            name, made = self._bound(node.item, node.value), self._emit(node.value)
            return hugged(
                f"{items}.map", [], name, f"({made})" if isinstance(node.value, n.Intrinsic) else made
            )
        names = ", ".join(self._bound(one, node) for one in (node.item, node.position) if one)
        if isinstance(node, First):
            found = group(f"{self._emit(node.test, AND)} &&{SPACE}{self._emit(node.words, COMPARISON)}")
            return hugged(self._module.name("firstOf"), [items], names, found)
        return hugged(f"{items}.{'some' if node.is_any else 'every'}", [], names, self._emit(node.test))

    def _bound(self, name: str, within: n.Expr) -> str:
        return self._declared(Local(name, t.NEVER, is_read=n.Variable(name) in find(within, n.Variable)))

    def _constant(self, value: object) -> str:
        match value:
            case bool() | Word.ABSENT:
                return "null" if value is Word.ABSENT else str(value).lower()
            case Word():
                return self._module.name(value.name)
            case str():
                return string(value)
            case float():
                return self._use("float", number(value))
        assert isinstance(value, int | Fraction)
        if value.denominator == 1 and abs(value.numerator) <= _SAFE:
            return str(value)
        return self._use("fraction", f"{value.numerator}n", f"{value.denominator}n")

    def _primitive(self, node: n.Primitive) -> Code:
        op, given = node.op, node.arguments
        match op, given:
            case Op.AND | Op.OR, _:
                return AND if op is Op.AND else OR, group(indented(self._test(node)))
            case Op.NOT, (n.Exists(n.Field() as place),):
                return COMPARISON, f"{self._place(place)} === undefined"
            case Op.NOT, (inner,):
                return UNARY, f"!{self._emit(inner, UNARY)}"
            case Op.SIZE, (items,) if items.type.may_be(Kind.STRING, Kind.ENUM):
                return ATOM, self._use("sizeOf", self._emit(items))
            case Op.SIZE, (items,):
                return ATOM, f"{self._emit(items, ATOM)}.length"
            case Op.IN, (item, items) if self._are_simple(item, items, items.type.item):
                return ATOM, call(f"{self._emit(items, ATOM)}.includes", self._emit(item))
            case Op.IN, (item, items):
                return ATOM, self._use("contains", self._emit(items), self._emit(item))
            case Op.EQUAL | Op.NOT_EQUAL, (left, right) if not self._are_simple(left, right, right.type):
                equal = self._use("isEqual", self._emit(left), self._emit(right))
                return (ATOM, equal) if op is Op.EQUAL else (UNARY, f"!{equal}")
            case Op.EQUAL | Op.NOT_EQUAL, (left, right):
                return COMPARISON, self._binary(left, f"{op.value}=", right, SUM, SUM)
            case _, (left, right) if op in n.COMPARISONS and any(map(self._is_plain, given)):
                return COMPARISON, self._binary(left, op.value, right, SUM, SUM)
            case _ if op in n.COMPARISONS:
                return COMPARISON, f"{self._use('compare', *map(self._emit, given))} {op.value} 0"
            case _, (left, right) if self._is_plain(node, left, right):
                precedence = PRODUCT if op is Op.MULTIPLY else SUM
                return precedence, self._binary(left, op.value, right, precedence, precedence + 1)
        return ATOM, self._use(op.name.lower(), *map(self._emit, given))

    def _binary(self, left: n.Expr, operator: str, right: n.Expr, *at_least: int) -> str:
        return group(
            f"{self._emit(left, at_least[0])} {operator}{indented(SPACE + self._emit(right, at_least[1]))}"
        )

    def _are_simple(self, left: n.Expr, right: n.Expr, compared: t.Type) -> bool:
        """Whether `===` tells if they are equal."""
        is_number = left.type.may_be(*t.NUMBERS) and compared.may_be(*t.NUMBERS)
        is_object = left.type.may_be(*_OBJECTS) and (
            compared.may_be(*_OBJECTS) or right.type.may_be(Kind.MAP)
        )
        return (
            not is_object
            and not right.type.may_be(Kind.MAP)
            and (not is_number or self._is_plain(left, right))
        )


def hugged(function: str, arguments: list[str], parameters: str, body: str) -> str:
    """A call whose last argument is an arrow function, which starts on the line of the call."""
    opening = f"{function}({''.join(f'{one}, ' for one in arguments)}({parameters}) =>"
    return group(f"{opening}{indented(SPACE + body + COMMA)}{BREAK})")
