"""Rust for the expressions of the cut."""

import re
from collections.abc import Container
from fractions import Fraction
from itertools import starmap

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.nodes import Effect, Op, Word
from webnn_generator.core.types import Kind
from webnn_generator.python.names import Namer
from webnn_generator.syntax.walk import find
from webnn_generator.targets.layout import (
    BREAK,
    CLOSING_BRACE,
    OPENING_BRACE,
    SPACE,
    call,
    enclosed,
    group,
    indented,
    listed,
)
from webnn_generator.targets.names import snake_case
from webnn_generator.targets.nodes import BUILTINS, Builtin, Failing, First, Refusing
from webnn_generator.targets.rust.types import (
    AND,
    ATOM,
    BLOCK,
    BOOLEAN,
    COMPARISON,
    NUMBER,
    OR,
    PRODUCT,
    SUM,
    TEXT,
    UNARY,
    UNIT,
    VALUE,
    Code,
    Rep,
    Types,
    coerced,
    list_of,
    number,
    string,
    unwrapped,
)

_QUESTIONS = re.compile(r'"(?:[^"\\]|\\.)*"|\?')
_IN_CLOSURE = "\N{INVERTED QUESTION MARK}"
_KINDS = {"stuck": "ErrorKind::Stuck", "unsupported": "ErrorKind::Unsupported"}
_LETTERS = {"n": NUMBER, "b": BOOLEAN, "s": TEXT, "v": VALUE, "N": list_of(NUMBER), "S": list_of(TEXT)}


class Expressions:
    """`fallible` are the functions that return a `Result`. `variables` are those in scope."""

    def __init__(self, types: Types, function: n.Function, fallible: Container[str]) -> None:
        self.types, self.function, self.fallible = types, function, fallible
        callees = (types.names.functions[one.function] for one in function.all(n.Call))
        self._names = Namer({*types.reserved, *callees})
        self.variables: dict[str, Code] = {}

    def name(self, variable: str, is_read: bool = True) -> str:
        return "_" * (not is_read) + self._names(variable, snake_case(variable))

    def value(self, node: n.Expr, wanted: Rep) -> Code:
        match node:
            case n.Constant(Word() as word) if wanted.word == word.name.title():
                code = Code("None", wanted)
                if isinstance(node, Refusing):
                    return Code(call("after", self.code(node).text, code.text), wanted)
                return code
            case n.ListOf(items) if wanted.name == "List":
                given = listed(
                    "List::from([", (self.value(one, wanted.item).owned.text for one in items), "])"
                )
                return Code(given if items else f"List::<{wanted.item}>::new()", wanted)
            case n.ListOf() | n.Constant() if wanted.inner and wanted.word == "unset":
                return coerced(self.value(node, wanted.inner), wanted)
            case n.Conditional(condition, then, otherwise):
                first, second = (self.value(one, wanted).owned.text for one in (then, otherwise))
                rest = second if isinstance(otherwise, n.Conditional) else _braced(second)
                choice = f"if {self.test(condition)} {_braced(first)} else {rest}"
                return Code(group(choice), wanted, precedence=BLOCK)
        return coerced(self.code(node), wanted)

    def test(self, node: n.Expr) -> str:
        return self.value(node, BOOLEAN).plain.at(OR)

    def number(self, node: n.Expr, precedence: int = BLOCK) -> str:
        """On the right of an operator, a small integer stands as it is."""
        if isinstance(node, n.Constant) and type(node.value) is int and abs(node.value) < 2**31:
            return str(node.value)
        return self.value(node, NUMBER).owned.at(precedence)

    def items(self, node: n.Expr) -> Code:
        """Any collection, as a list to read."""
        code = self.solid(node)
        return code if code.rep.name == "List" else coerced(code, list_of(self._item_of(node.type)))

    def solid(self, node: n.Expr, is_changed: bool = False) -> Code:
        """Without any `Option` around it."""
        code = self.place(node, is_changed) if isinstance(node, n.Variable | n.Field) else self.code(node)
        while code.rep.word:
            code = unwrapped(code, getattr(node, "name", "a value"), is_changed)
        return code

    def place(self, node: n.Variable | n.Field, is_changed: bool = False) -> Code:
        if isinstance(node, n.Variable):
            return self.variables[node.name]
        return self.types.member(self.solid(node.base, is_changed), node.name)

    def error(self, node: Failing) -> str:
        kind = _KINDS.get(node.error, f"ErrorKind::DomException({string(node.error)})")
        method = f"{self.types.place_of(self.function)}.{'invalid' if node.error == 'TypeError' else 'error'}"
        return self._lazily(
            method, [*[kind] * (node.error != "TypeError"), string(node.step), string(node.code)], node.words
        )

    def _lazily(self, function: str, arguments: list[str], words: n.Expr) -> str:
        return _with_closure(function, arguments, "||", self.value(words, VALUE).ok)

    def _item_of(self, *collections: t.Type) -> Rep:
        whole = t.union(*collections)
        return VALUE if whole.may_be(Kind.MAP) else list_of(self.types.of(whole.item)).item

    def code(self, node: n.Expr) -> Code:
        match node:
            case Refusing(value, words):
                plain = _constant(value)
                return Code(self._lazily("refusing", [plain.text], words), plain.rep)
            case n.Constant(value):
                return _constant(value)
            case n.Variable(name) | n.Field(_, name):
                code = self.place(node)
                while code.rep.word == "unset" or (
                    code.rep.word and not node.type.may_be(Kind.ABSENT, Kind.FAILURE) and node.type != t.NEVER
                ):
                    code = unwrapped(code, name)
                return code
            case n.Index(base, index):
                items = self.solid(base)
                given = self.value(index, VALUE if items.rep == VALUE else NUMBER)
                return Code(items.method("at", given.owned.text) + "?", items.rep.item)
            case n.Exists(n.Index(base, index)):
                items, given = self.solid(base), self.code(index)
                if items.rep.name == "List" and given.rep == NUMBER:
                    return Code(items.method("has", given.owned.text), BOOLEAN)
                return Code(
                    coerced(items, VALUE).method("has", coerced(given, VALUE).owned.text) + "?", BOOLEAN
                )
            case n.Exists(n.Field() as field):
                code = self.place(field)
                return Code(
                    code.method("is_some")
                    if code.rep.word == "unset"
                    else call("after", code.borrowed, "true"),
                    BOOLEAN,
                )
            case n.ListOf():
                return self.value(node, list_of(self.types.of(node.type.item)))
            case n.Conditional():
                return self.value(node, self.types.of(node.type))
            case n.Primitive():
                return self._primitive(node)
            case n.Intrinsic(Effect.NEW_WITH, values, name, labels):
                struct = self.types.struct(name)
                pairs = zip(labels, values, strict=True)
                return struct.literal(
                    {label: self.value(one, struct.fields[label][1]) for label, one in pairs}
                )
            case n.Intrinsic(effect, (collection, *given)):
                items = self.solid(collection, is_changed=True)
                return self.change(
                    items, effect.name.lower(), self.arguments(items, effect.name.lower(), given)
                )
            case Builtin():
                return self._builtin(node)
            case n.Call(name, given):
                callee = self.types.cut.functions[name]
                passed = (
                    self.value(x, self.types.of(p.type)).passed
                    for x, p in zip(given, callee.parameters, strict=True)
                )
                text = call(self.types.names.functions[name], *passed) + "?" * (name in self.fallible)
                return Code(text, self.types.result_of(callee))
            case n.Quantifier() | n.Comprehension():
                return self._going_through(node)
            case Failing():
                return Code(f"raise({self.error(node)})?", VALUE)
        raise AssertionError(f"the cut has left {node}")

    def arguments(self, items: Code, method: str, given: list[n.Expr]) -> list[str]:
        """Those of a method that changes a collection."""
        item, key = items.rep.item, VALUE if items.rep == VALUE else NUMBER
        takes = {
            "set": [key, item],
            "insert": [NUMBER, item],
            "remove_at": [NUMBER],
            "extend": [list_of(item)],
        }
        takes["remove"] = [VALUE]
        return [
            self.value(x, rep).owned.text for x, rep in zip(given, takes.get(method, [item]), strict=False)
        ]

    def change(self, items: Code, method: str, arguments: list[str]) -> Code:
        is_sure = items.rep != VALUE and method in ("append", "reverse")
        return Code(
            items.method(method, *arguments) + "?" * (not is_sure), VALUE if method == "dequeue" else UNIT
        )

    def _going_through(self, node: n.Quantifier | n.Comprehension) -> Code:
        items, position = self.items(node.collection), getattr(node, "position", "")

        def closure(body: n.Expr, wanted: Rep) -> tuple[str, str, Code]:
            outer, read = dict(self.variables), {one.name for one in find(body, n.Variable)}
            for name, rep in ((node.item, items.rep.item), (position, NUMBER)):
                self.variables[name] = Code(self.name(name), rep, "place")
            code, self.variables = self.value(body, wanted), outer
            item, at = (self.name(name) if name in read else "_" for name in (node.item, position))
            return item, at, code

        item, at, passes = closure(node.test, BOOLEAN)
        if isinstance(node, First | n.Comprehension):
            is_first = isinstance(node, First)
            made = VALUE if is_first else self._item_of(node.type)
            parts = (item, at, passes), closure(node.words if isinstance(node, First) else node.value, made)
            closures = (group(f"|{x}, {y}|{indented(SPACE + _enclosing(code.ok))}") for x, y, code in parts)
            return Code(
                call("first_of" if is_first else "selected", items.borrowed, *closures) + "?",
                made if is_first else list_of(made),
            )
        method = "any" if node.is_any else "all"
        if at == "_" and not may_fail(passes.text):
            way = "iter().copied()" if items.rep.item.is_copy else "iter().cloned()"
            return Code(
                _with_closure(f"{items.at(ATOM)}.{way}.{method}", [], f"|{item}|", passes.owned.text), BOOLEAN
            )
        return Code(_with_closure(method, [items.borrowed], f"|{item}, {at}|", passes.ok) + "?", BOOLEAN)

    def _builtin(self, node: Builtin) -> Code:
        name, given = node.function, node.arguments
        match name, given:
            case "after" | "leave", (*others, last):
                result = self.code(last).owned
                return Code(call(name, *(self.code(one).passed for one in others), result.text), result.rep)
            case "say", (n.Constant(str(template)), *values):
                return Code(
                    call(
                        "say", string(template), listed("&[", (self.code(one).as_any for one in values), "]")
                    )
                    + "?",
                    VALUE,
                )
            case "clone", (value,) if (
                value.type.kind in (Kind.LIST, Kind.RECORD) and (code := self.code(value)).rep != VALUE
            ):
                return code.owned
        takes, _, gives = BUILTINS[name].partition(">")
        pairs = list(zip(takes, given, strict=True))
        item = self._item_of(
            *(x.type if letter == "L" else t.holding(x.type) for letter, x in pairs if letter in "LT")
        )
        reps = {**_LETTERS, "T": item, "L": list_of(item)}

        def passed(letter: str, value: n.Expr) -> str:
            if letter == "v":
                return self.code(value).as_any
            code = self.value(value, reps[letter])
            return code.owned.text if letter == "T" else code.passed

        return Code(call(name, *starmap(passed, pairs)) + gives[1:], reps[gives[0]])

    def _primitive(self, node: n.Primitive) -> Code:
        op, given = node.op, node.arguments
        match op, given:
            case Op.AND | Op.OR, _:
                parts = (self.value(one, BOOLEAN).plain.at(COMPARISON) for one in given)
                joined = f"{SPACE}{'&&' if op is Op.AND else '||'} ".join(parts)
                return Code(group(indented(joined)), BOOLEAN, precedence=AND if op is Op.AND else OR)
            case Op.NOT, (n.Exists(n.Field() as field),) if self.place(field).rep.word == "unset":
                return Code(self.place(field).method("is_none"), BOOLEAN)
            case Op.NOT, (inner,):
                return Code(f"!{self.value(inner, BOOLEAN).plain.at(UNARY)}", BOOLEAN, precedence=UNARY)
            case Op.NEGATE, (inner,):
                return Code(f"-{self.value(inner, NUMBER).owned.at(ATOM)}", NUMBER, precedence=UNARY)
            case Op.SIZE, (collection,):
                items = self.solid(collection)
                return Code(items.method("size") + "?" * (items.rep == VALUE), NUMBER)
            case Op.IN, (item, collection):
                return self._membership(item, collection)
            case Op.EQUAL | Op.NOT_EQUAL, (left, right):
                return self._equality(left, op.value, right)
        precedence = COMPARISON if op in n.COMPARISONS else PRODUCT if op is Op.MULTIPLY else SUM
        first = self.value(given[0], NUMBER).owned.at(max(precedence, SUM))
        return _binary(first, op.value, self.number(given[1], precedence + 1), precedence)

    def _membership(self, item: n.Expr, collection: n.Expr) -> Code:
        code = self.code(item)
        if isinstance(collection, n.ListOf) and collection.items and code.rep == TEXT:
            names = [
                one.value
                for one in collection.items
                if isinstance(one, n.Constant) and isinstance(one.value, str)
            ]
            if len(names) == len(collection.items):
                patterns = group(f"{SPACE}| ".join(map(string, dict.fromkeys(names))))
                return Code(enclosed("matches!(", f"{code.method('as_str')},{SPACE}{patterns}", ")"), BOOLEAN)
        items = self.items(collection)
        if code.rep != items.rep.item:
            code, items = coerced(code, VALUE), coerced(items, list_of(VALUE))
        return Code(items.method("contains", code.borrowed), BOOLEAN)

    def _equality(self, left: n.Expr, operator: str, right: n.Expr) -> Code:
        first, second = self.code(left), self.code(right)
        value = right.value if isinstance(right, n.Constant) else None
        if isinstance(value, Word) and first.rep.word == value.name.title():
            return Code(first.method("is_none" if operator == "==" else "is_some"), BOOLEAN)
        if first.rep != second.rep:
            first, second = coerced(first, VALUE), coerced(second, VALUE)
        elif first.rep == NUMBER:
            return _binary(first.plain.at(SUM), operator, self.number(right, SUM), COMPARISON)
        elif isinstance(value, str):
            second = Code(string(value), TEXT)
        return _binary(first.plain.at(SUM), operator, second.plain.at(SUM), COMPARISON)


def _constant(value: object) -> Code:
    match value:
        case bool():
            return Code(str(value).lower(), BOOLEAN)
        case Word():
            return Code(f"Value::{value.name.title()}", VALUE)
        case str():
            return Code(f"text({string(value)})", TEXT)
        case float():
            return Code(f"float({number(value)})", NUMBER)
    assert isinstance(value, int | Fraction)
    if value.denominator == 1 and abs(value.numerator) < 2**127:
        return Code(f"{'int' if -(2**31) <= value < 2**31 else 'integer'}({value})", NUMBER)
    return Code(f'fraction("{value.numerator}", "{value.denominator}")', NUMBER)


def _braced(code: str) -> str:
    return f"{{{indented(SPACE + code)}{SPACE}}}"


def _binary(left: str, operator: str, right: str, precedence: int) -> Code:
    text = group(left + indented(f"{SPACE}{operator} {right}"))
    return Code(text, BOOLEAN if precedence == COMPARISON else NUMBER, precedence=precedence)


def _with_closure(function: str, arguments: list[str], parameters: str, body: str) -> str:
    opening = f"{function}({''.join(f'{one}, ' for one in arguments)}{parameters}"
    return group(f"{opening} {OPENING_BRACE}{indented(BREAK + _enclosing(body))}{BREAK}{CLOSING_BRACE})")


def _enclosing(body: str) -> str:
    """In a closure, a question mark does not leave the function."""
    return _QUESTIONS.sub(lambda found: _IN_CLOSURE if found[0] == "?" else found[0], body)


def may_fail(code: str) -> bool:
    return "?" in _QUESTIONS.findall(code)


def finished(code: str) -> str:
    return code.replace(_IN_CLOSURE, "?")
