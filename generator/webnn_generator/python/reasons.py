"""Why a step throws or says no, in words. This code runs only then, so it stands apart from the steps.

A reason looks at the step's condition again, to name the part of it that decided, and its values.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.nodes import ARITHMETIC, Effect, Op, Word
from webnn_generator.core.types import Kind
from webnn_generator.python.expressions import OR, emit, going_through
from webnn_generator.python.guards import closure
from webnn_generator.python.names import string
from webnn_generator.python.scope import Imports, Scope
from webnn_generator.syntax.walk import find, rewrite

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


class Fact(NamedTuple):
    test: n.Expr
    holds: bool


class _Text(NamedTuple):
    """A template for the runtime's `say`, and the code for each of its holes."""

    template: str
    values: tuple[str, ...] = ()


def _plain(words: str) -> _Text:
    return _Text(words.replace("{", "{{").replace("}", "}}"))


def _filled(template: str, *parts: _Text) -> _Text:
    return _Text(
        template.format(*(part.template for part in parts)), sum((part.values for part in parts), ())
    )


def _joined(separator: str, parts: Sequence[_Text]) -> _Text:
    return _filled(separator.join(["{}"] * len(parts)), *parts)


@dataclass
class Reasons:
    """Those of one module: for each function, the code of each reason by its key."""

    imports: Imports = field(default_factory=Imports)
    functions: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))

    def add(self, steps: Scope, step: str, facts: Sequence[Fact]) -> str:
        """The arguments with which the step asks for the reason: its key, and the variables that it needs."""
        scope = Scope(steps.layout, steps.function, self.imports)
        scope.names, scope.module = steps.names, ""
        if not facts or steps.is_describing:
            return string(step)
        writer = _Writer(scope)
        text, names = writer.reason(facts)
        known = self.functions[steps.layout.function_of[steps.function.name]]
        key = step if step not in known else f"{step}/{len(known)}"
        variables = [scope.variable(name) for name in names]
        known[key] = f"lambda {', '.join(variables)}: {writer.code(text)}"
        return ", ".join([string(key), *variables])


class _Writer:
    def __init__(self, scope: Scope) -> None:
        self._scope, self._layout = scope, scope.layout
        self._items: dict[str, _Text] = {}
        self._depth = 0

    def code(self, text: _Text) -> str:
        return (
            text.values[0]
            if text.template == "{}"
            else self._scope.call("say", string(text.template), *text.values)
        )

    def reason(self, facts: Sequence[Fact]) -> tuple[_Text, list[str]]:
        tests = tuple(fact.test for fact in facts)
        variables = [
            one
            for one in find(tests, n.Variable)
            if not one.name.endswith(" ]") and not one.name.startswith(("[item", "[position"))
        ]
        if any(one.may_be_unset and not any(_is_read(one, *fact) for fact in facts) for one in variables):
            return _plain("the step's condition holds"), []
        text = _joined(" and ", [self._said(*fact) for fact in facts])
        names = list(dict.fromkeys(one.name for one in variables))
        names += ["[attempt]"] * any(one.effect is Effect.HAS_FAILED for one in find(tests, n.Intrinsic))
        origins = [one for one in self._origins(set(names)) if one.name not in names]
        if origins:
            is_inner = n.Variable(n.THIS) not in self._scope.function.parameters  # its caller says "where"
            shown = [
                _filled("{} {}" if is_inner else "{} is {}", self._name(one), self._hole(one))
                for one in origins
            ]
            text = _filled("{}, for {}" if is_inner else "{}, where {}", text, _joined(" and ", shown))
        return text, names + [one.name for one in origins]

    def _origins(self, names: set[str]) -> list[n.Variable]:
        """The operands and lists that the function was given, from which these variables were worked out."""
        function = self._scope.function
        names = names - {one.name for one in function.parameters}
        sources = closure(names, lambda name: function.sources.get(name, set()))
        operand = self._layout.core.declarations.operand
        return [
            one
            for one in function.parameters
            if one.name in sources and (one.type == operand or one.type.kind is Kind.LIST)
        ]

    def _said(self, test: n.Expr, holds: bool) -> _Text:
        match test:
            case n.Primitive(Op.NOT, (inner,)) | n.Expect(inner):
                return self._said(inner, holds == isinstance(test, n.Expect))
            case n.Primitive(Op.AND | Op.OR as op, parts) if holds == (op is Op.AND):
                telling = [part for part in parts if not _is_presence(part, holds)] or parts
                return _joined(" and ", [self._said(part, holds) for part in telling])
            case n.Primitive(Op.AND | Op.OR, (*parts, last)):
                choices = (
                    f"{self.code(self._said(part, holds))} if {self._test(part, holds)} else "
                    for part in parts
                )
                return _Text("{}", (f"({''.join(choices)}{self.code(self._said(last, holds))})",))
            case n.Conditional(inner, n.Constant(bool(then)), n.Constant(bool())):
                return self._said(inner, holds == then)
            case n.Quantifier(is_any, item, position, collection, inner) if holds == is_any:
                counted = replace(test, position=position or f"[position of {item}]")
                self._items[item] = _filled(
                    "{}[{}]", self._name(collection), self._hole(n.Variable(counted.position))
                )
                found = f"{self.code(self._said(inner, holds))} {going_through(counted, self._scope)}"
                return _Text("{}", (f"next({found} if {self._test(inner, holds)})",))
            case n.Quantifier(is_any, collection=collection):
                return _filled(
                    f"{'no' if is_any else 'each'} item of {{}} passes the test", self._shown(collection)
                )
            case n.Primitive(Op.EQUAL | Op.NOT_EQUAL as op, (left, right)):
                return self._equality(left, right, holds == (op is Op.EQUAL))
            case n.Allowed(value, names, low, high) if not holds:
                ranks = str(low) if low == high else f"at least {low}" if high is None else f"{low} to {high}"
                return self._needs(value, _plain(ranks if names is None else f"one of {', '.join(names)}"))
            case n.Primitive(Op.IS_A | Op.IN_RANGE_OF as op, (value, *names)):
                kind = " of ".join(str(name.value) for name in names if isinstance(name, n.Constant))
                return _filled(_WORDS[op][not holds], self._shown(value), _plain(kind))
            case n.Primitive(operation, given) | n.Intrinsic(operation, given) if operation in _WORDS:
                return _filled(_WORDS[operation][not holds], *map(self._shown, given))
            case n.Intrinsic(Effect.HOST, given, name):
                arguments = ", ".join([string(name), str(holds), *(emit(one, self._scope) for one in given)])
                return _Text("{}", (f"{self._scope.use('host')}.reason({arguments})",))
            case n.Exists(place):
                return _filled("{} exists" if holds else "{} does not exist", self._name(place))
            case n.Variable("[aborted]"):
                return _plain("the steps were aborted" if holds else "the steps were not aborted")
            case n.Call():
                return self._verdict(test, holds)
        return _filled(f"{{}} is {str(holds).lower()}", self._name(test))

    def _test(self, test: n.Expr, holds: bool) -> str:
        return emit(test if holds else n.negated(test), self._scope, OR)

    def _equality(self, left: n.Expr, right: n.Expr, is_equal: bool) -> _Text:
        word = right.value if isinstance(right, n.Constant) else None
        if isinstance(word, bool) and left.type == t.BOOLEAN:
            return self._said(left, word == is_equal)
        if word is Word.FAILURE and is_equal:
            return _Text("{}", (self._scope.call("followed", emit(left, self._scope)),))
        if isinstance(left, n.Primitive) and left.op is Op.SIZE and word == 0 and is_equal:
            return _filled("{} is empty", self._name(left.arguments[0]))
        if word is Word.ABSENT:
            return _filled("{} is not given" if is_equal else "{} is given", self._name(left))
        if word is not None and not is_equal and self._property(left):
            return self._needs(left, self._shown(right))
        return _filled(_WORDS[Op.EQUAL][not is_equal], self._shown(left), self._shown(right))

    def _needs(self, value: n.Expr, needed: _Text) -> _Text:
        if owned := self._property(value):
            return _filled(
                "{} has {} {} and needs {}", self._name(owned[0]), _plain(owned[1]), self._hole(value), needed
            )
        return _filled("{} is {} and must be {}", self._name(value), self._hole(value), needed)

    def _verdict(self, call: n.Call, holds: bool) -> _Text:
        """A definition in one sentence is spelled out. Longer steps have recorded why they said no."""
        function, title = (
            self._layout.core.functions[call.function],
            self._layout.model.by_name[call.function].title,
        )
        definition = self._layout.definitions.get(call.function)
        if definition is not None and self._depth < _DEEPEST_DEFINITION:
            given = dict(zip(function.parameters, call.arguments, strict=True))
            self._depth += 1
            detail = self._said(
                rewrite(definition, lambda one: given.get(one, one) if isinstance(one, n.Variable) else one),
                holds,
            )
            self._depth -= 1
            return (
                detail
                if self._depth
                else _filled('"{}" is {}: {}', _plain(title), _plain(str(holds).lower()), detail)
            )
        shown = _joined(" and ", [self._shown(one) for one in call.arguments if one != n.Variable(n.THIS)])
        verdict = _filled('"{}" is {} for {}', _plain(title), _plain(str(holds).lower()), shown)
        if holds or definition is not None or not function.says_no:
            return verdict
        return _Text("{}", (self._scope.call("followed", emit(call, self._scope)),))

    def _hole(self, value: n.Expr) -> _Text:
        return _Text("{}", (emit(value, self._scope),))

    def _shown(self, value: n.Expr) -> _Text:
        """Its name and, where that tells more, its value."""
        if isinstance(value, n.Constant):
            return self._name(value)
        if isinstance(value, n.Primitive) and value.op in ARITHMETIC:
            return _formula(value, self._shown)
        if isinstance(value, n.ListOf) and all(isinstance(item, n.Constant) for item in value.items):
            return self._name(value)
        is_opaque = (
            value.type.kind in (Kind.REFERENCE, Kind.PROMISE)
            and value.type != self._layout.core.declarations.operand
        )
        is_opaque |= isinstance(value, n.Field) and value.role == "part"
        return self._name(value) if is_opaque else _filled("{} ({})", self._name(value), self._hole(value))

    def _property(self, value: n.Expr) -> tuple[n.Expr, str] | None:
        match value:
            case n.Call(function, (owner,)) if self._layout.model.by_name[function].scope:
                return owner, self._layout.model.by_name[function].title
            case n.Primitive(operation, (owner,)) | n.Intrinsic(operation, (owner,)) if (
                operation in _PROPERTIES
            ):
                return owner, _PROPERTIES[operation]
        return None

    def _name(self, value: n.Expr) -> _Text:
        if owned := self._property(value):
            return _filled("{}'s {}", self._name(owned[0]), _plain(owned[1]))
        match value:
            case n.Variable(n.THIS):
                return _plain(f"this {value.type.name}".strip())
            case n.Variable(name) if name.startswith("[position"):
                return self._hole(value)
            case n.Variable(name):
                return self._items.get(name) or _plain(name)
            case n.Constant(constant):
                words = constant.name if isinstance(constant, Word) else str(constant)
                return _plain(repr(constant) if isinstance(constant, str) else words.lower())
            case n.Field(base, name, role):
                template = {"member": "{}.{}", "slot": "{}'s [[{}]]", "part": "{}'s {}"}[role]
                return _filled(template, self._name(base), _plain(name))
            case n.Index(base, index):
                return _filled("{}[{}]", self._name(base), self._hole(index))
            case n.ListOf(items):
                return _filled("[{}]", _joined(", ", list(map(self._name, items))))
            case n.Comprehension(collection=collection):
                return _filled("the selection from {}", self._name(collection))
            case n.Expect(inner):
                return self._name(inner)
            case n.Primitive(op) if op in ARITHMETIC:
                return _formula(value, self._name)
            case n.Primitive(op, given) | n.Intrinsic(op, given):
                return _filled("{}({})", _plain(op.name.lower()), _joined(", ", list(map(self._name, given))))
            case n.Call(function, given):
                return _filled(
                    '"{}" of {}',
                    _plain(self._layout.model.by_name[function].title),
                    _joined(" and ", list(map(self._name, given))),
                )
        return _plain("a value")


def _formula(value: n.Primitive, words: Callable[[n.Expr], _Text]) -> _Text:
    def side(one: n.Expr) -> _Text:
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
