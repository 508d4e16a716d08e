"""Builds a node for each rule of `conditions.lark`."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal, cast

import lark

from webnn_generator.model import expressions as x
from webnn_generator.model.expressions import Expr, join, negate
from webnn_generator.model.idl_index import OPERAND
from webnn_generator.model.walk import rewrite, walk
from webnn_generator.parse.readings import NoReading, TwoReadings
from webnn_generator.parse.tokens import Token
from webnn_generator.parse.values import Values, term_of

Connective = Literal["and", "or"]

_SYMBOLS = {"=": "==", "≠": "!=", "≤": "<=", "≥": ">="}
_COMPARISONS = {
    "other": "!=", "least": ">=", "most": "<=",
    "greater": ">", "larger": ">", "more": ">", "less": "<", "smaller": "<", "fewer": "<",
}  # fmt: skip
_OPPOSITES = {"<": ">=", ">": "<="}
_SIGNS = {"positive": ">", "non-negative": ">=", "non-positive": "<=", "non-zero": "!=", "nonzero": "!="}
_GIVEN = ("passed", "present", "provided", "specified")


@dataclass(frozen=True)
class _Subject:
    """The hole in a predicate where its subject goes."""


@dataclass(frozen=True)
class _Predicate:
    test: Expr
    is_negated: bool = False
    is_elided: bool = False  # it has no verb of its own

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
        return replace(node, quantifier="each") if isinstance(node, x.Several | x.ItemsOf) else node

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

    def listed_tests(self, *parts: Any) -> Expr:
        *tests, joint, last = parts
        return join(joint.connective, [*tests, last])

    def not_(self, condition: Expr) -> Expr:
        return negate(condition)

    def neither(self, first: Expr, second: Expr) -> Expr:
        return x.Not(join("or", [first, second]))

    def test(self, subject: Expr, predicate: _Predicate | None = None) -> Expr:
        return predicate.of(subject) if predicate else subject

    def shared_subject(self, subject: Expr, *parts: Any) -> Expr:
        predicates: tuple[_Predicate, ...] = parts[::2]
        connective, *others = {joint.connective for joint in parts[1::2]}
        if others:
            raise TwoReadings('"and" and "or" are mixed with nothing to group them; repeat the subject')
        if any(first.is_negated and second.is_elided for first, second in pairwise(predicates)):
            raise TwoReadings('"not" may or may not reach the second comparison; repeat "is"')
        # "Any item is A and B" is not "any item is A, and any item is B".
        spreads = (node for node in walk(subject) if isinstance(node, x.Several | x.ItemsOf))
        if any((spread.quantifier == "any") != (connective == "or") for spread in spreads):
            raise NoReading(f'two tests joined by "{connective}" cannot share this subject; use a loop')
        return join(connective, [predicate.of(subject) for predicate in predicates])

    def elided(self, operator: str, right: Expr) -> _Predicate:
        return _Predicate(_compare(operator, right), is_elided=True)

    def chained(self, left: Expr, first: str, middle: Expr, second: str, right: Expr) -> Expr:
        return join("and", [self.symbolic(first, middle).of(left), self.symbolic(second, right).of(middle)])

    def not_all(self, collection: Expr, predicate: _Predicate) -> Expr:
        return negate(predicate.of(x.ItemsOf("any", collection)))

    def no_item(self, collection: Expr, predicate: _Predicate) -> Expr:
        return negate(predicate.of(x.ItemsOf("each", collection)))

    def are_distinct(self, collection: Expr, negation: object) -> Expr:
        return _Predicate(self.duplicates(), is_negated=not negation).of(collection)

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

    def pair(self, first: Expr, second: Expr) -> tuple[Expr, Expr]:
        # In "the ranks of a and b", only the plural shows that b's rank is meant too.
        if (
            isinstance(first, x.Property)
            and first.term.text.endswith("s")
            and not isinstance(second, x.Property)
        ):
            return first, x.Property(second, first.term)
        return first, second

    def pair_of_properties(self, term: Token, first: Expr, second: Expr) -> tuple[Expr, Expr]:
        return self.property_of(term, first), self.property_of(term, second)

    def alike(self, _word: Token) -> None:
        return None

    def likeness(self, negation: object, term: Token | None) -> tuple[bool, Token | None]:
        return bool(negation), term

    def differ(self) -> tuple[bool, Token | None]:
        return True, None

    def related(self, pair: tuple[Expr, Expr], likeness: tuple[bool, Token | None]) -> Expr:
        (first, second), (is_negated, term) = pair, likeness
        test = x.Relation(first, term_of(term), second) if term else x.Compare("==", first, second)
        return negate(test) if is_negated else test

    def having(self, *tokens: Token) -> tuple[bool, Token | None]:
        return [token.value for token in tokens] != ["have", "same"], None

    def have_alike(self, first: Expr, second: Expr, having: tuple[bool, Token | None], term: Token) -> Expr:
        return self.related(self.pair_of_properties(term, first, second), having)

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

    def is_neither(self, *values: Expr) -> _Predicate:
        return _negated(_compare("==", x.Several("any", values)))

    def is_missing(self) -> _Predicate:
        return _negated(x.Is(_SUBJECT, "given"))

    def is_outside(self, collection: Expr) -> _Predicate:
        return _negated(self.in_(collection))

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

    def contains_such(self, predicate: _Predicate) -> Expr:
        return predicate.of(x.ItemsOf("any", _SUBJECT))

    def contains_signed(self, sign: str) -> Expr:
        return self.contains_such(_Predicate(self.has_sign(sign)))

    def has_property(self, term: Token, wanted: Expr | _Predicate) -> Expr:
        predicate = wanted if isinstance(wanted, _Predicate) else self.symbolic("==", wanted)
        return predicate.of(self.property_of(term, _SUBJECT))

    def exactly(self, _word: Token) -> str:
        return "=="

    def has_items(self, operator: str | None, count: Expr) -> Expr:
        return self.symbolic(operator or "==", count).of(self.size(_SUBJECT))

    def differs(self, right: Expr) -> Expr:
        return negate(self.equals(right))

    def exceeds(self, right: Expr) -> Expr:
        return _compare(">", right)

    def between(self, low: Expr, high: Expr) -> Expr:
        return self.in_(x.Range(low, high, inclusive=True))

    def scalar(self) -> Expr:
        return x.Compare("==", x.Property(_SUBJECT, x.Term(OPERAND, "rank")), x.Number(0))

    def sign(self, token: Token) -> str:
        return token.value

    def has_sign(self, sign: str) -> Expr:
        if sign in ("even", "odd"):
            is_even = self.divisible(x.Number(2))
            return is_even if sign == "even" else negate(is_even)
        return x.Is(_SUBJECT, "negative") if sign == "negative" else _compare(_SIGNS[sign], x.Number(0))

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
        words = [token.value for token in tokens]
        operator = next((_COMPARISONS[word] for word in words if word in _COMPARISONS), "==")
        return _OPPOSITES[operator] if "no" in words else operator + "=" * ("or" in words)

    def symbol(self, token: Token) -> str:
        return _SYMBOLS.get(token.value, token.value)

    def quality(self, token: Token) -> str:
        return "given" if token.value in _GIVEN else token.value

    def type_name(self, name: Token) -> tuple[str, ...]:
        return (name.value,)

    def sequence_type(self, item: Token | None) -> tuple[str, ...]:
        return ("sequence", item.value if item else "")

    def integer_type(self) -> tuple[str, ...]:
        return ("integer",)

    def kind(self, *complements: Expr) -> Expr:
        return join("and", [x.IsType(x.IT, "integer"), *(_Predicate(test).of(x.IT) for test in complements)])
