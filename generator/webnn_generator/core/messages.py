"""Why a step throws or says no, as data that each back end prints in its own language.

A message looks at the step's condition again, to name the part of it that decided, and its values. If it
gets stuck meanwhile, or a `First` finds no item, all of it is "the step's condition held".
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.nodes import ARITHMETIC, Effect, Op, Word
from webnn_generator.core.program import Core
from webnn_generator.core.types import Kind
from webnn_generator.syntax.immutable import Immutable
from webnn_generator.syntax.walk import children, closure, find, rewrite, walk

# What to say where a test holds, and where it does not.
_WORDS: dict[Op | Effect, tuple[str, str]] = {
    Op.EQUAL: ("{} is {}", "{} is not {}"),
    Op.NOT_EQUAL: ("{} is not {}", "{} is {}"),
    Op.LESS: ("{} is less than {}", "{} is not less than {}"),
    Op.AT_MOST: ("{} is not greater than {}", "{} is greater than {}"),
    Op.GREATER: ("{} is greater than {}", "{} is not greater than {}"),
    Op.AT_LEAST: ("{} is not less than {}", "{} is less than {}"),
    Op.IN: ("{} is in {}", "{} is not in {}"),
    Op.BETWEEN: ("{} is from {} to {}", "{} is not from {} to {}"),
    Op.IS_A: ("{} is of type {}", "{} is not of type {}"),
    Op.IN_RANGE_OF: ("{} is in the range of {}", "{} is outside the range of {}"),
    Op.IS_NAN: ("{} is NaN", "{} is not NaN"),
    Op.IS_NEGATIVE: ("{} is negative", "{} is not negative"),
    Op.IS_NEGATIVE_ZERO: ("{} is -0", "{} is not -0"),
    Op.HAS_DUPLICATES: ("{} has duplicates", "{} has no duplicates"),
    Op.STARTS_WITH: ("{} starts with {}", "{} does not start with {}"),
    Op.ENDS_WITH: ("{} ends with {}", "{} does not end with {}"),
    Op.HAS_SUBSTRING: ("{} contains {}", "{} does not contain {}"),
    Effect.IS_SETTLED: ("{} is settled", "{} is pending"),
    Effect.IS_DETACHED: ("{} is detached", "{} is not detached"),
    Effect.HAS_FAILED: ("the step before has failed", "the step before has succeeded"),
}
_PROPERTIES: dict[Op | Effect, str] = {
    Op.SIZE: "size",
    Op.SUM: "sum",
    Op.PRODUCT: "product",
    Effect.BYTE_LENGTH: "byte length",
}
_DEEPEST_DEFINITION = 3
_MOST_FACTS = 3


class Shown(Immutable):
    """A value, as the runtime's `describe` words it."""

    value: n.Expr


class Either(Immutable):
    test: n.Expr
    then: Message
    otherwise: Message


class First(Immutable):
    """The message for the first item that passes the search's test."""

    search: n.Quantifier
    message: Message


class Followed(Immutable):
    """Why the value is false or failure: the message of the latest `Refusal` that gave that result.

    It takes that refusal off the record, so that one which only hands on a failure finds the one before.
    """

    value: n.Expr


class OfHost(Immutable):
    """The host's own words for why its test has come out so."""

    test: n.Intrinsic
    holds: bool


Message = tuple[str | Shown | Either | First | Followed | OfHost, ...]


class Refusal(NamedTuple):
    """`node` makes an error, is a failed assertion, or is the false or failure that a helper returns.

    `code` is a hash of the algorithm's name and the condition, so it stays when steps are renumbered or
    limits change. `variables` are those that the message reads.
    """

    node: n.Expr
    code: str
    variables: tuple[str, ...]
    message: Message


class _Fact(NamedTuple):
    test: n.Expr
    holds: bool


_Facts = tuple[_Fact, ...]


def refusals_in(core: Core, function: n.Function) -> list[Refusal]:
    found: dict[str, Refusal] = {}
    for node, facts in _in_block(function.body, ()):
        message, variables = _Writer(core, function).reason(facts)
        if isinstance(node, n.Constant):
            if function.kind != "helper":
                continue
            result = "failure" if node.value else "false"
            message = _filled('"{}" returns {} at step {}, as {}', function.title, result, node.step, message)
        code = _digest(function.name, *map(_gist, walk(tuple(fact.test for fact in facts[-1:]))))
        while code in found:
            code = _digest(code)
        found[code] = Refusal(node, code, tuple(variables), message)
    return list(found.values())


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:6]


def _gist(node: n.Node) -> str:
    own = node.value if isinstance(node, n.Constant) else getattr(node, "op", getattr(node, "function", ""))
    return f"{type(node).__name__} {getattr(own, 'name', own)}{getattr(node, 'name', '')}"


def _in_block(block: n.Block, outer: _Facts) -> Iterator[tuple[n.Expr, _Facts]]:
    """Each refusal, with the tests that lead to it: the checks just before it, or else those around it."""
    passed: _Facts = ()
    for statement in block:
        facts = passed[-_MOST_FACTS:] or outer
        match statement:
            case n.Begin():
                continue
            case n.If(test, then, otherwise) if not isinstance(test, n.Stuck):
                chain = (*(fact for fact in facts if not fact.holds and not passed), _Fact(test, False))
                yield from _in_block(then, (_Fact(test, True),))
                yield from _in_block(otherwise, chain[-_MOST_FACTS:])
            case n.For(body=body) | n.While(body=body) | n.Attempt(body):
                yield from _in_block(body, facts)
            case n.Return(n.Constant(False | Word.FAILURE) as result):
                yield result, facts
            case n.Return(n.Conditional(test, then, otherwise) as either) if either.type.may_be(Kind.FAILURE):
                yield from _in_block((n.If(test, (n.Return(then),), (n.Return(otherwise),)),), facts)
            case n.Return() | n.Throw() | n.Do() | n.Assign() | n.Stuck():
                yield from _in_value(statement, facts)
        is_check = isinstance(statement, n.If) and not statement.otherwise and n.always_ends(statement.then)
        passed = (*passed, _Fact(statement.test, False)) if isinstance(statement, n.If) and is_check else ()


def _in_value(node: object, facts: _Facts) -> Iterator[tuple[n.Expr, _Facts]]:
    match node:
        case n.Intrinsic(Effect.ERROR) | n.Stuck(n.Reason.ASSERTION):
            yield node, facts
        case n.Task(body):
            yield from _in_block(body, facts)
        case _:
            for child in children(node):
                yield from _in_value(child, facts)


def _filled(template: str, *holes: Message | str) -> Message:
    """The template is ours. Text from the spec only fills its holes."""
    parts: Message = ()
    for words, hole in zip(template.split("{}"), (*holes, ""), strict=False):
        parts += (words, hole) if isinstance(hole, str) else (words, *hole)
    merged: Message = ()
    for part in filter(None, parts):
        if merged and isinstance(part, str) and isinstance(merged[-1], str):
            merged = (*merged[:-1], merged[-1] + part)
        else:
            merged += (part,)
    return merged


def _joined(separator: str, parts: Sequence[Message]) -> Message:
    return _filled(separator.join(["{}"] * len(parts)), *parts)


class _Writer:
    def __init__(self, core: Core, function: n.Function) -> None:
        self._core, self._function = core, function
        self._items: dict[str, Message] = {}
        self._depth = 0

    def reason(self, facts: _Facts) -> tuple[Message, list[str]]:
        if not facts:
            return ("the steps end in this error",), []
        tests = tuple(fact.test for fact in facts)
        variables = [
            one
            for one in find(tests, n.Variable)
            if not one.name.endswith(" ]") and not one.name.startswith(("[item", "[position"))
        ]
        if any(one.may_be_unset and not any(_is_read(one, *fact) for fact in facts) for one in variables):
            return ("the step's condition holds",), []
        text = _joined(" and ", [self._said(*fact) for fact in facts])
        names = list(dict.fromkeys(one.name for one in variables))
        names += ["[attempt]"] * any(one.effect is Effect.HAS_FAILED for one in find(tests, n.Intrinsic))
        origins = [one for one in self._origins(set(names)) if one.name not in names]
        if origins:
            is_inner = n.Variable(n.THIS) not in self._function.parameters  # its caller says "where"
            shown = [
                _filled("{} {}" if is_inner else "{} is {}", self._name(one), (Shown(one),))
                for one in origins
            ]
            text = _filled("{}, for {}" if is_inner else "{}, where {}", text, _joined(" and ", shown))
        return text, names + [one.name for one in origins]

    def _origins(self, names: set[str]) -> list[n.Variable]:
        """The operands and lists that the function was given, from which these variables were worked out."""
        function = self._function
        names = names - {one.name for one in function.parameters}
        sources = closure(names, lambda name: function.sources.get(name, ()))
        operand = self._core.declarations.operand
        return [
            one
            for one in function.parameters
            if one.name in sources and (one.type == operand or one.type.kind is Kind.LIST)
        ]

    def _said(self, test: n.Expr, holds: bool) -> Message:
        match test:
            case n.Primitive(Op.NOT, (inner,)) | n.Expect(inner):
                return self._said(inner, holds == isinstance(test, n.Expect))
            case n.Primitive(Op.AND | Op.OR as op, parts) if holds == (op is Op.AND):
                telling = [part for part in parts if not _is_presence(part, holds)] or parts
                return _joined(" and ", [self._said(part, holds) for part in telling])
            case n.Primitive(Op.AND | Op.OR, (*parts, last)):
                message = self._said(last, holds)
                for part in reversed(parts):
                    message = (Either(part if holds else n.negated(part), self._said(part, holds), message),)
                return message
            case n.Conditional(inner, n.Constant(bool(then)), n.Constant(bool())):
                return self._said(inner, holds == then)
            case n.Quantifier(is_any, item, position, collection, inner) if holds == is_any:
                counter = n.Variable(position or f"[position of {item}]", type=t.INTEGER)
                self._items[item] = _filled("{}[{}]", self._name(collection), (Shown(counter),))
                deciding = inner if holds else n.negated(inner)
                search = replace(test, is_any=True, position=counter.name, test=deciding)
                return (First(search, self._said(inner, holds)),)
            case n.Quantifier(is_any, collection=collection):
                return _filled(
                    f"{'no' if is_any else 'each'} item of {{}} passes the test", self._shown(collection)
                )
            case n.Primitive(Op.EQUAL | Op.NOT_EQUAL as op, (left, right)):
                return self._equality(left, right, holds == (op is Op.EQUAL))
            case n.Allowed(value, names, low, high) if not holds:
                ranks = str(low) if low == high else f"at least {low}" if high is None else f"{low} to {high}"
                return self._needs(value, ranks if names is None else f"one of {', '.join(names)}")
            case n.Primitive(Op.IS_A | Op.IN_RANGE_OF as op, (value, *names)):
                kind = " of ".join(str(name.value) for name in names if isinstance(name, n.Constant))
                return _filled(_WORDS[op][not holds], self._shown(value), kind)
            case n.Primitive(operation, given) | n.Intrinsic(operation, given) if operation in _WORDS:
                return _filled(_WORDS[operation][not holds], *map(self._shown, given))
            case n.Intrinsic(Effect.HOST):
                return (OfHost(test, holds),)
            case n.Exists(place):
                return _filled("{} exists" if holds else "{} does not exist", self._name(place))
            case n.Variable("[aborted]"):
                return ("the steps were aborted" if holds else "the steps were not aborted",)
            case n.Call():
                return self._verdict(test, holds)
        return _filled(f"{{}} is {str(holds).lower()}", self._name(test))

    def _equality(self, left: n.Expr, right: n.Expr, is_equal: bool) -> Message:
        word = right.value if isinstance(right, n.Constant) else None
        if isinstance(word, bool) and left.type == t.BOOLEAN:
            return self._said(left, word == is_equal)
        if word is Word.FAILURE and is_equal:
            return (Followed(left),)
        if isinstance(left, n.Primitive) and left.op is Op.SIZE and word == 0 and is_equal:
            return _filled("{} is empty", self._name(left.arguments[0]))
        if word is Word.ABSENT:
            return _filled("{} is not given" if is_equal else "{} is given", self._name(left))
        if word is not None and not is_equal and self._property(left):
            return self._needs(left, self._shown(right))
        return _filled(_WORDS[Op.EQUAL][not is_equal], self._shown(left), self._shown(right))

    def _needs(self, value: n.Expr, needed: Message | str) -> Message:
        if owned := self._property(value):
            return _filled(
                "{} has {} {} and needs {}", self._name(owned[0]), owned[1], (Shown(value),), needed
            )
        return _filled("{} is {} and must be {}", self._name(value), (Shown(value),), needed)

    def _verdict(self, call: n.Call, holds: bool) -> Message:
        """A definition in one sentence is spelled out. Longer steps have recorded why they said no."""
        function, definition = self._core.functions[call.function], self._core.definitions.get(call.function)
        verdict = _filled('"{}" is {}', function.title, str(holds).lower())
        if definition is not None and self._depth < _DEEPEST_DEFINITION:
            given = dict(zip(function.parameters, call.arguments, strict=True))
            self._depth += 1
            detail = self._said(
                rewrite(definition, lambda one: given.get(one, one) if isinstance(one, n.Variable) else one),
                holds,
            )
            self._depth -= 1
            return detail if self._depth else _filled("{}: {}", verdict, detail)
        shown = _joined(" and ", [self._shown(one) for one in call.arguments if one != n.Variable(n.THIS)])
        if holds or definition is not None or not function.says_no:
            return _filled("{} for {}", verdict, shown)
        return (Followed(call),)

    def _shown(self, value: n.Expr) -> Message:
        """Its name and, where that tells more, its value."""
        if isinstance(value, n.Constant):
            return self._name(value)
        if isinstance(value, n.Primitive) and value.op in ARITHMETIC:
            return _formula(value, self._shown)
        if isinstance(value, n.ListOf) and all(isinstance(item, n.Constant) for item in value.items):
            return self._name(value)
        is_opaque = (
            value.type.kind in (Kind.REFERENCE, Kind.PROMISE)
            and value.type != self._core.declarations.operand
        )
        is_opaque |= isinstance(value, n.Field) and value.role == "part"
        return self._name(value) if is_opaque else _filled("{} ({})", self._name(value), (Shown(value),))

    def _property(self, value: n.Expr) -> tuple[n.Expr, str] | None:
        match value:
            case n.Call(function, (owner,)) if self._core.functions[function].scope:
                return owner, self._core.functions[function].title
            case n.Primitive(operation, (owner,)) | n.Intrinsic(operation, (owner,)) if (
                operation in _PROPERTIES
            ):
                return owner, _PROPERTIES[operation]
        return None

    def _name(self, value: n.Expr) -> Message:
        if owned := self._property(value):
            return _filled("{}'s {}", self._name(owned[0]), owned[1])
        match value:
            case n.Variable(n.THIS):
                return (f"this {value.type.name}".strip(),)
            case n.Variable(name) if name.startswith("[position"):
                return (Shown(value),)
            case n.Variable(name):
                return self._items.get(name) or (name,)
            case n.Constant(constant):
                words = constant.name if isinstance(constant, Word) else str(constant)
                return (repr(constant) if isinstance(constant, str) else words.lower(),)
            case n.Field(base, name, role):
                template = {"member": "{}.{}", "slot": "{}'s [[{}]]", "part": "{}'s {}"}[role]
                return _filled(template, self._name(base), name)
            case n.Index(base, index):
                return _filled("{}[{}]", self._name(base), (Shown(index),))
            case n.ListOf(items):
                return _filled("[{}]", _joined(", ", list(map(self._name, items))))
            case n.Comprehension(collection=collection):
                return _filled("the selection from {}", self._name(collection))
            case n.Expect(inner):
                return self._name(inner)
            case n.Primitive(op) if op in ARITHMETIC:
                return _formula(value, self._name)
            case n.Primitive(op, given) | n.Intrinsic(op, given):
                return _filled("{}({})", op.name.lower(), _joined(", ", list(map(self._name, given))))
            case n.Call(function, given):
                return _filled(
                    '"{}" of {}',
                    self._core.functions[function].title,
                    _joined(" and ", list(map(self._name, given))),
                )
        return ("a value",)


def _formula(value: n.Primitive, words: Callable[[n.Expr], Message]) -> Message:
    def side(one: n.Expr) -> Message:
        is_loose = isinstance(one, n.Primitive) and one.op in ARITHMETIC and value.op is not Op.ADD
        return _filled("({})" if is_loose else "{}", words(one))

    return _joined(f" {value.op.value} ", list(map(side, value.arguments)))


def _is_presence(test: n.Expr, holds: bool) -> bool:
    """That a value is there goes without saying where the value is shown."""
    is_given = (
        isinstance(test, n.Primitive)
        and test.op is Op.NOT_EQUAL
        and test.arguments[1] == n.Constant(Word.ABSENT)
    )
    return holds and (is_given or isinstance(test, n.Exists))


def _is_read(variable: n.Variable, test: n.Expr, holds: bool) -> bool:
    """Whether a test cannot have come out so without reading the variable."""
    match test:
        case n.Primitive(Op.NOT, (inner,)):
            return _is_read(variable, inner, not holds)
        case n.Primitive(Op.AND | Op.OR as op, parts):
            return any(
                _is_read(variable, part, holds) for part in (parts if holds == (op is Op.AND) else parts[:1])
            )
        case n.Quantifier(collection=first) | n.Conditional(first):
            return variable in find(first, n.Variable)
    return variable in find(test, n.Variable)
