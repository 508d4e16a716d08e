"""Builds a node for each rule of `conditions.lark`."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal, cast

import lark

from webnn_generator.model import expressions as x
from webnn_generator.model.expressions import Expr, join, negate
from webnn_generator.model.walk import rewrite
from webnn_generator.parse.readings import TwoReadings
from webnn_generator.parse.tokens import Token
from webnn_generator.parse.values import Values, term_of

Connective = Literal["and", "or"]

_SYMBOLS = {"=": "==", "≠": "!=", "≤": "<=", "≥": ">="}
_COMPARISONS = {
    "equal": "==", "same": "==", "anything": "!=", "least": ">=", "most": "<=",
    "greater": ">", "larger": ">", "less": "<", "smaller": "<",
}  # fmt: skip


@dataclass(frozen=True)
class _Subject:
    """The hole in a predicate where its subject goes."""


@dataclass(frozen=True)
class _Predicate:
    test: Expr
    is_negated: bool = False

    def of(self, subject: Expr) -> Expr:
        test = rewrite(self.test, lambda node: subject if isinstance(node, _Subject) else node)
        return negate(test) if self.is_negated else test


@dataclass(frozen=True)
class _Joint:
    connective: Connective
    has_comma: bool


_SUBJECT = cast(Expr, _Subject())


def _negated(test: Expr) -> _Predicate:
    """ "not A or B" denies both, so an "any" in the object turns into "each"."""

    def flip(node: Any) -> Any:
        return replace(node, quantifier="each") if isinstance(node, x.Several) else node

    return _Predicate(rewrite(test, flip), is_negated=True)


def _compare(operator: str, right: Expr) -> Expr:
    if isinstance(right, x.Limit) and operator == "==":
        return x.In(_SUBJECT, right)
    return x.Compare(cast(Any, operator), _SUBJECT, right)


@lark.v_args(inline=True)
class Conditions(Values):
    def condition(self, *parts: Any) -> Expr:
        groups: list[list[Expr]] = [[parts[0]]]
        tight: list[set[Connective]] = [set()]
        loose: list[Connective] = []
        for joint, test in zip(parts[1::2], parts[2::2], strict=True):
            if joint.has_comma:
                groups.append([test])
                tight.append(set())
                loose.append(joint.connective)
            else:
                groups[-1].append(test)
                tight[-1].add(joint.connective)
        if any(len(connectives) > 1 for connectives in tight) or sum(a != b for a, b in pairwise(loose)) > 1:
            raise TwoReadings('"and" and "or" are mixed with nothing to group them; add a comma or brackets')
        clauses = [join(min(used, default="and"), group) for used, group in zip(tight, groups, strict=True)]
        # "A, and if B, or if C" reads as "A and (B or C)": each comma opens the rest of the sentence.
        result = clauses.pop()
        while clauses:
            result = join(loose.pop(), [clauses.pop(), result])
        return result

    def joint(self, *tokens: Token) -> _Joint:
        words = [token.value for token in tokens]
        return _Joint("and" if "and" in words else "or", has_comma="," in words)

    def neither(self, first: Expr, second: Expr) -> Expr:
        return x.Not(join("or", [first, second]))

    def test(self, subject: Expr, predicate: _Predicate | None = None) -> Expr:
        return predicate.of(subject) if predicate else subject

    def plural_test(self, collection: Expr, predicate: _Predicate) -> Expr:
        # "Its items are not smaller" denies that all of them are.
        return predicate.of(x.ItemsOf("any" if predicate.is_negated else "each", collection))

    def both(self, first: Expr, second: Expr, negation: object, complement: Expr) -> Expr:
        subject = x.Several("any" if negation else "each", (first, second))
        return self.is_(negation, complement).of(subject)

    def each_of_two(self, first: Expr, second: Expr, predicate: _Predicate) -> Expr:
        return predicate.of(x.Several("each", (first, second)))

    def neither_of_two(self, first: Expr, second: Expr, predicate: _Predicate) -> Expr:
        return negate(predicate.of(x.Several("each", (first, second))))

    def are_equal(self, first: Expr, second: Expr, negation: object) -> Expr:
        return x.Compare("!=" if negation else "==", first, second)

    def items_include(self, collection: Expr, number: Expr) -> Expr:
        return x.Compare("==", x.ItemsOf("any", collection), number)

    def any_have(self, _type: Token, collection: Expr, name: Token, operator: str, value: Expr) -> Expr:
        return _Predicate(_compare(operator, value)).of(self.member(x.ItemsOf("any", collection), name))

    def returns(self, result: Expr, value: Expr) -> Expr:
        return x.Compare("==", result, value)

    def does_not_return(self, result: Expr, value: Expr) -> Expr:
        return x.Compare("!=", result, value)

    def fails(self) -> Expr:
        return x.Outcome("fails")

    def throws(self) -> Expr:
        return x.Outcome("throws")

    def aborted(self) -> Expr:
        return x.Outcome("aborted")

    def that(self) -> Expr:
        return x.Pronoun("that")

    def shared_property(self, first: Expr, second: Expr, term: Token) -> Expr:
        return x.Property(x.Several("any", (first, second)), term_of(term))

    def any_of(self, *items: Expr) -> Expr:
        return x.Several("any", items)

    alternatives = any_of

    def each_of(self, *items: Expr) -> Expr:
        return x.Several("each", items)

    def any_item(self, collection: Expr) -> Expr:
        return x.ItemsOf("any", collection)

    def each_item(self, collection: Expr) -> Expr:
        return x.ItemsOf("each", collection)

    def is_(self, negation: object, complement: Expr) -> _Predicate:
        return _negated(complement) if negation else _Predicate(complement)

    def is_neither(self, first: Expr, second: Expr) -> _Predicate:
        return _negated(_compare("==", x.Several("any", (first, second))))

    def does(self, verb: Expr) -> _Predicate:
        return _Predicate(verb)

    def does_not(self, verb: Expr) -> _Predicate:
        return _negated(verb)

    def symbolic(self, operator: str, right: Expr) -> _Predicate:
        return _Predicate(_compare(operator, right))

    def exists(self) -> Expr:
        return x.Is(_SUBJECT, "existing")

    def contains(self, item: Expr) -> Expr:
        return x.In(item, _SUBJECT)

    def duplicates(self) -> Expr:
        return x.Is(_SUBJECT, "duplicated")

    def equals(self, right: Expr) -> Expr:
        return _compare("==", right)

    def verb_term(self, term: Token, right: Expr | None) -> Expr:
        return x.Relation(_SUBJECT, term_of(term), right, is_verb=True)

    def adjective_term(self, term: Token, right: Expr | None) -> Expr:
        return x.Relation(_SUBJECT, term_of(term), right)

    def compares(self, operator: str, right: Expr) -> Expr:
        return _compare(operator, right)

    def in_(self, collection: Expr) -> Expr:
        return x.In(_SUBJECT, collection)

    def in_either_property(self, base: Expr, *terms: Token) -> Expr:
        return x.In(_SUBJECT, x.Several("any", tuple(x.Property(base, term_of(term)) for term in terms)))

    def one_of(self, *items: Expr) -> Expr:
        is_collection = len(items) == 1 and not isinstance(items[0], x.Text | x.Number)
        return x.In(_SUBJECT, items[0] if is_collection else x.ListOf(items))

    def in_range_of(self, name: Token) -> Expr:
        return x.InRangeOf(_SUBJECT, name.value)

    def of_type(self, names: tuple[str, ...]) -> Expr:
        return x.IsType(_SUBJECT, *names)

    def has_quality(self, quality: Any) -> Expr:
        return x.Is(_SUBJECT, quality)

    def divides(self, multiple: Expr) -> Expr:
        return x.Compare("==", x.Arithmetic("%", multiple, _SUBJECT), x.Number(0))

    def divisible(self, divisor: Expr) -> Expr:
        return x.Compare("==", x.Arithmetic("%", _SUBJECT, divisor), x.Number(0))

    def comparison(self, *tokens: Token) -> str:
        words = [token.value for token in tokens if token.value != "at"]
        return _COMPARISONS[words[0]] + ("=" if "or" in words else "")

    def symbol(self, token: Token) -> str:
        return _SYMBOLS.get(token.value, token.value)

    def quality(self, token: Token) -> str:
        return "given" if token.value == "passed" else token.value

    def type_name(self, name: Token) -> tuple[str, ...]:
        return (name.value,)

    def sequence_type(self, item: Token | None) -> tuple[str, ...]:
        return ("sequence", item.value if item else "")

    def integer_type(self) -> tuple[str, ...]:
        return ("integer",)

    def kind(self, *complements: Expr) -> Expr:
        return join("and", [x.IsType(x.IT, "integer"), *(_Predicate(test).of(x.IT) for test in complements)])
