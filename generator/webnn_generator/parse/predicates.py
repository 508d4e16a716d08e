"""Builds a node for each rule of `predicates.lark`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

from webnn_generator.parse.lists import Lists
from webnn_generator.parse.readings import NoReading
from webnn_generator.parse.tokens import Token
from webnn_generator.parse.values import term_of
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.expressions import Expr, join, negate
from webnn_generator.syntax.idl_index import BUILDER, OPERAND
from webnn_generator.syntax.walk import rewrite, walk

Measure = Callable[[Expr], Expr]  # such as the rank of

_SYMBOLS = {"=": "==", "≠": "!=", "≤": "<=", "≥": ">="}
_COMPARISONS = {
    "other": "!=", "but": "!=",
    "least": ">=", "most": "<=",
    "greater": ">", "larger": ">", "more": ">", "less": "<", "smaller": "<", "fewer": "<",
}  # fmt: skip
_OPPOSITES = {"<": ">=", ">": "<="}
_SIGNS = {"positive": ">", "non-negative": ">=", "non-positive": "<=", "non-zero": "!="}


@dataclass(frozen=True)
class _Subject:
    """The hole in a predicate where its subject goes. With `owner`, the subject must be about that."""

    owner: Expr | None = None


@dataclass(frozen=True)
class _ThatOf:
    """The same property as the subject is, of another owner."""

    owner: Expr


@dataclass(frozen=True)
class Predicate:
    test: Expr
    is_negated: bool = False
    is_elided: bool = False  # it has no verb of its own

    def of(self, subject: Expr) -> Expr:
        if isinstance(self.test, x.Logical) and spreads_in(subject):
            raise NoReading("this makes two tests of each item; use a loop")
        test = rewrite(self.test, lambda node: _filled(node, subject))
        return negate(test) if self.is_negated else test

    @property
    def is_about_items(self) -> bool:
        """Whether it says what its subject contains."""
        holders = (node for node in walk(self.test) if isinstance(node, x.In | x.ItemsOf | x.Select))
        is_of_whole = any(
            isinstance(node, x.Apply)
            and node.function in ("sum", "sorted", "set_of")
            and SUBJECT in node.arguments
            for node in walk(self.test)
        )
        return (
            is_of_whole
            or self.test == x.Is(SUBJECT, "duplicated")
            or any(node.collection == SUBJECT for node in holders)
        )


SUBJECT = cast(Expr, _Subject())


def spreads_in(subject: Expr) -> list[x.Several | x.ItemsOf]:
    return [node for node in walk(subject) if isinstance(node, x.Several | x.ItemsOf)]


def _filled(node: Any, subject: Expr) -> Any:
    match node, subject:
        case _Subject(owner), _:
            if owner and owner not in walk(subject):
                raise NoReading("an operand can only be tested against its own limits")
            return subject
        case _ThatOf(owner), x.Property():
            return replace(subject, base=owner)
        case _ThatOf(owner), x.Apply("size" | "number_of_elements" | "number_of_dimensions" as function):
            return x.Apply(function, (owner,))
        case _ThatOf(), _:
            raise NoReading('"that of" follows no property')
    return node


def _negated(test: Expr) -> Predicate:
    return Predicate(_denying_all(test), is_negated=True)


def _denying_all(test: Expr) -> Expr:
    """ "not A or B" denies both, so an "any" in the object turns into "each"."""

    def flip(node: Any) -> Any:
        return replace(node, quantifier="each") if isinstance(node, x.Several | x.ItemsOf) else node

    return rewrite(test, flip)


def _holds(function: str, *arguments: Expr) -> Expr:
    return x.Compare("==", x.Apply(function, arguments), x.TRUE)


def _compare(operator: str, right: Expr) -> Expr:
    if isinstance(right, x.Limit) and operator in ("==", "!="):
        return x.In(SUBJECT, right) if operator == "==" else x.Not(x.In(SUBJECT, right))
    return x.Compare(cast(Any, operator), SUBJECT, right)


class Predicates(Lists):
    def elided(self, operator: str, right: Expr) -> Predicate:
        return Predicate(_compare(operator, right), is_elided=True)

    def elided_denial(self, operator: str | None, right: Expr) -> Predicate:
        return _negated(_compare(operator or "==", right))

    def is_(self, negation: object, complement: Expr) -> Predicate:
        return _negated(complement) if negation else Predicate(complement)

    def is_neither(self, *values: Expr) -> Predicate:
        return _negated(_compare("==", x.Several("any", values)))

    def is_missing(self) -> Predicate:
        return _negated(x.Is(SUBJECT, "given"))

    def is_outside(self, collection: Expr) -> Predicate:
        return _negated(self.in_(collection))

    def does(self, verb: Expr) -> Predicate:
        return Predicate(verb)

    def does_not(self, verb: Expr) -> Predicate:
        return _negated(verb)

    def symbolic(self, operator: str, right: Expr) -> Predicate:
        return Predicate(_compare(operator, right))

    def exists(self) -> Expr:
        return x.Is(SUBJECT, "existing")

    def contains(self, item: Expr) -> Expr:
        return x.In(item, SUBJECT)

    def contains_any(self, *items: Expr) -> Expr:
        self._refuse_shared_of(items)
        return self.contains(x.Several("any", items))

    def contains_such(self, predicate: Predicate) -> Expr:
        return predicate.of(x.ItemsOf("any", SUBJECT))

    def contains_some(self, number: Expr) -> Expr:
        return self.contains_such(self.symbolic("==", number))

    def adjective(self, word: Token | str) -> Predicate:
        return Predicate(self.has_sign(word) if isinstance(word, str) else self.adjective_term(word, None))

    def measure(self, term: Token | None = None) -> Measure:
        return lambda owner: self.property_of(term, owner) if term else self.size(owner)

    def has_property(self, measure: Measure, wanted: Expr | Predicate) -> Expr:
        predicate = wanted if isinstance(wanted, Predicate) else self.symbolic("==", wanted)
        return predicate.of(measure(SUBJECT))

    def has_compared(self, measure: Measure, operator: str, right: Expr) -> Expr:
        return self.has_property(measure, self.symbolic(operator, right))

    def has_same(self, measure: Measure, other: Expr) -> Expr:
        return self.has_compared(measure, "==", measure(other))

    def has_different(self, measure: Measure, other: Expr) -> Expr:
        return negate(self.has_same(measure, other))

    def comparative(self, word: Token) -> str:
        return _COMPARISONS[word.value]

    def has_more(self, operator: str, measure: Measure, other: Expr) -> Expr:
        return self.has_compared(measure, operator, measure(other))

    def counted_measure(self, word: Token) -> Measure:
        return partial(self.count_of, word.value) if word.value in ("elements", "dimensions") else self.size

    def is_longer(self, word: Token, other: Expr) -> Expr:
        return self.has_more(">" if word.value == "longer" else "<", self.size, other)

    def has_dimensions(self, operator: str | None, count: Expr) -> Expr:
        return self.symbolic(operator or "==", count).of(self.count_of("dimensions", SUBJECT))

    def has_no_items(self) -> Expr:
        return self.has_quality("empty")

    def has_member(self, name: Token) -> Expr:
        return x.Is(self.member(SUBJECT, name), "existing")

    def has_end(self, word: Token, text: Expr) -> Expr:
        return _holds("starts_with" if word.value.startswith("start") else "ends_with", SUBJECT, text)

    def is_end_of(self, word: Token, text: Expr) -> Expr:
        return _holds("starts_with" if word.value == "prefix" else "ends_with", text, SUBJECT)

    string_end = string_part = length_word = inclusion_word = strictly = kind_name = Lists._first
    sign = quality = order = Lists._word

    def sums_to(self, total: Expr) -> Expr:
        return x.Compare("==", self.fold_of("sum", SUBJECT), total)

    def or_more(self, number: Expr, operator: str) -> Expr:
        return _compare(f"{operator}=", number)

    def infinite(self) -> Expr:
        return x.Compare("==", self.apply("abs", SUBJECT), x.Constant("Infinity"))

    def elided_infinite(self) -> Predicate:
        return Predicate(self.infinite(), is_elided=True)

    def elided_sign(self, sign: str) -> Predicate:
        return Predicate(self.has_sign(sign), is_elided=True)

    def vector(self) -> Expr:
        return x.Number(1)

    def matrix(self) -> Expr:
        return x.Number(2)

    def has_rank(self, rank: Expr) -> Expr:
        return x.Compare("==", x.Property(SUBJECT, x.Term(OPERAND, "rank")), rank)

    def number_kind(self, first: Token, *_rest: Token) -> str:
        return (
            "floating-point"
            if first.value.startswith("float")
            else f"{first.value} integer".replace("integer ", "")
        )

    def type_class(self, bits: x.Number | None, kind: str) -> str:
        return f"{f'{bits.value}-bit ' if bits else ''}{kind} type"

    def bare_class(self, kind: str) -> str:
        return self.type_class(None, kind)

    def of_class(self, name: str) -> Expr:
        return x.IsType(SUBJECT, name)

    def has_class(self, name: str) -> Expr:
        return x.IsType(x.Property(SUBJECT, x.Term(OPERAND, "dataType")), name)

    def power_of(self, base: x.Number) -> Expr:
        if base.value != 2:
            raise NoReading("only powers of two are known")
        return x.IsType(SUBJECT, "power of two")

    def is_constant(self) -> Expr:
        graph = x.Property(x.THIS, x.Term(BUILDER, "graph"))
        return x.In(SUBJECT, x.Property(graph, x.Term("computational graph", "constants")))

    def is_ordered(self, strictly: Token | None = None, order: str = "ascending") -> Expr:
        """Strictly, it is also the sorted set of its items."""
        items = self.filled_collection("set", SUBJECT) if strictly else SUBJECT
        return x.Compare("==", SUBJECT, self.sorted(items, order))

    def is_permutation(self, items: Expr) -> Expr:
        return x.Compare("==", self.sorted(SUBJECT), self.sorted(items))

    def is_index_of(self, whole: Expr) -> Expr:
        return self.in_(self.range(x.Number(0), self.count_of("dimensions", whole)))

    def is_no_index_of(self, whole: Expr) -> Predicate:
        return _negated(self.is_index_of(whole))

    def exactly(self, _word: Token) -> str:
        return "=="

    def has_items(self, operator: str | None, count: Expr) -> Expr:
        return self.symbolic(operator or "==", count).of(self.size(SUBJECT))

    def differs(self, right: Expr) -> Expr:
        return negate(_denying_all(self.equals(right)))

    def exceeds(self, right: Expr) -> Expr:
        return _compare(">", right)

    def between(self, low: Expr, high: Expr, bound: str = "exclusive") -> Expr:
        low, high = self._each_with_plural((low, high))
        return self.in_(x.Interval(low, high, bound == "inclusive", bound == "inclusive"))

    def finite(self) -> Expr:
        return self.between(self.negative(x.Constant("Infinity")), x.Constant("Infinity"))

    def finite_signed(self, sign: str) -> Expr:
        return join("and", [self.finite(), self.has_sign(sign)])

    def signed_integer(self, sign: str) -> Expr:
        return join("and", [x.IsType(SUBJECT, "integer"), self.has_sign(sign)])

    def that_of(self, owner: Expr) -> Expr:
        return cast(Expr, _ThatOf(owner))

    def in_limit_of(self, first: Any, second: Any, table: Token | None) -> Expr:
        column, owner = (first, second) if isinstance(first, Token) else (second, first)
        return x.In(cast(Expr, _Subject(owner)), self.limit(column, table))

    def scalar(self) -> Expr:
        return self.has_rank(x.Number(0))

    def has_sign(self, sign: str) -> Expr:
        if sign in ("even", "odd"):
            is_even = self.divisible(x.Number(2))
            return is_even if sign == "even" else negate(is_even)
        return x.Is(SUBJECT, "negative") if sign == "negative" else _compare(_SIGNS[sign], x.Number(0))

    def duplicates(self) -> Expr:
        return x.Is(SUBJECT, "duplicated")

    def equals(self, right: Expr) -> Expr:
        return _compare("==", right)

    def verb_term(self, term: Token, right: Expr | None) -> Expr:
        return x.Relation(SUBJECT, term_of(term), right, is_verb=True)

    def adjective_term(self, term: Token, right: Expr | None) -> Expr:
        return x.Relation(SUBJECT, term_of(term), right)

    def compares(self, operator: str, right: Expr) -> Expr:
        return _compare(operator, right)

    def in_(self, collection: Expr) -> Expr:
        return x.In(SUBJECT, collection)

    def in_either_property(self, base: Expr, *terms: Token) -> Expr:
        return x.In(SUBJECT, x.Several("any", tuple(x.Property(base, term_of(term)) for term in terms)))

    def one_of(self, *items: Expr) -> Expr:
        is_collection = len(items) == 1 and not isinstance(items[0], x.Text | x.Number)
        return x.In(SUBJECT, items[0] if is_collection else x.ListOf(items))

    def in_range_of(self, name: Token) -> Expr:
        return x.InRangeOf(SUBJECT, name.value)

    def of_type(self, names: tuple[str, ...]) -> Expr:
        return x.IsType(SUBJECT, *names)

    def has_quality(self, quality: Any) -> Expr:
        return x.Is(SUBJECT, quality)

    def divides(self, multiple: Expr) -> Expr:
        return x.Compare("==", x.Arithmetic("%", multiple, SUBJECT), x.Number(0))

    def divisible(self, divisor: Expr) -> Expr:
        return x.Compare("==", x.Arithmetic("%", SUBJECT, divisor), x.Number(0))

    def comparison(self, *tokens: Token) -> str:
        words = [token.value for token in tokens]
        operator = next((_COMPARISONS[word] for word in words if word in _COMPARISONS), "==")
        return _OPPOSITES[operator] if "no" in words else operator + "=" * ("or" in words)

    def symbol(self, token: Token) -> str:
        return _SYMBOLS.get(token.value, token.value)

    def type_name(self, name: Token) -> tuple[str, ...]:
        return (name.value,)

    def sequence_type(self, item: Token | None) -> tuple[str, ...]:
        return ("sequence", item.value if item else "")

    def integer_type(self) -> tuple[str, ...]:
        return ("integer",)

    def kind(self, *complements: Expr) -> Expr:
        return join("and", [x.IsType(x.IT, "integer"), *(Predicate(test).of(x.IT) for test in complements)])
