"""Builds a node for each rule of `values.lark`."""

import re
from dataclasses import replace
from functools import reduce
from itertools import pairwise, takewhile
from typing import Any, cast

from webnn_generator.parse.reach import Reach
from webnn_generator.parse.readings import NoReading, TwoReadings
from webnn_generator.parse.tokens import Token, depth_change
from webnn_generator.problems import MAX_DIGITS
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.expressions import Expr
from webnn_generator.syntax.idl_index import OPERAND
from webnn_generator.syntax.walk import rewrite

_NUMBER_WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_CONSTANTS = {"nan": "NaN", "infinity": "Infinity"}
_SPELLINGS = {
    "plus": "+", "minus": "-", "times": "*", "multiplied": "*", "divided": "/", "mod": "%", "modulo": "%",
    "ceiling": "ceil", "up": "ceil", "down": "floor", "absolute": "abs", "array": "list", "stack": "list",
    "square": "sqrt", "negation": "negative",
    "maximum": "max", "larger": "max", "greater": "max", "minimum": "min", "smaller": "min", "lesser": "min",
}  # fmt: skip
_ARITY = {"floor": 1, "ceil": 1, "abs": 1, "sqrt": 1, "negative": 1, "pow": 2, "clamp": 3}
_ARITY |= dict.fromkeys(("dimensions", "axes", "characters", "lowercase", "uppercase", "topological"), 1)
_ARITY |= dict.fromkeys(("starts_with", "ends_with", "joined", "index_of", "map_from"), 2)
_ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "last": -1}


def term_of(token: Token) -> x.Term:
    return x.Term(token.scope, token.value)


def denial_of(condition: Expr) -> Expr:
    """A test's "not" goes with each item, so to deny "any item is 1" is to say "each item is not 1"."""

    def flip(node: Any) -> Any:
        is_spread = isinstance(node, x.Several | x.ItemsOf)
        return replace(node, quantifier="any" if node.quantifier == "each" else "each") if is_spread else node

    is_compound = isinstance(condition, x.Logical) or isinstance(x.negate(condition), x.Logical)
    return x.negate(condition if is_compound else rewrite(condition, flip))


class Values(Reach):
    def _word(self, first: Token, *_rest: Token) -> str:
        return _SPELLINGS.get(first.value, first.value)

    inclusion = openness = opening = closing = direction = counted = _word
    extreme = fold = function = named_function = shape_word = shift = _word

    def _first(self, first: Token, *_rest: Token) -> Token:
        return first

    additive = multiplicative = spoken_additive = spoken_multiplicative = _first

    def end(self, first: Token, *rest: Token) -> int:
        """An index, which counts from the end if it is negative."""
        return -1 - _ORDINALS[first.value] if rest else _ORDINALS[first.value]

    def unlinked(self, *tokens: Token) -> Token:
        words = " ".join(token.value for token in tokens)
        return Token("TERM", re.sub("data ?type", "dataType", words), OPERAND)

    def _same(self, inner: Any) -> Any:
        return inner

    choice = value = primary = list_value = string_value = rank_name = _same

    def arguments(self, *items: Expr) -> tuple[Expr, ...]:
        if any(self._is_open_plural(one) and id(after) not in self._open for one, after in pairwise(items)):
            raise TwoReadings("a plural may be one argument or several; give each argument by itself")
        return items

    def conditional(self, value: Expr, condition: Expr, otherwise: Expr) -> Expr:
        return x.Conditional(value, condition, otherwise)

    def if_given(self, value: Expr, otherwise: Expr) -> Expr:
        return x.Conditional(value, x.Is(value, "given"), otherwise)

    def with_default(self, entry: Expr, default: Expr) -> Expr:
        return x.Conditional(entry, x.Is(entry, "existing"), default)

    def unless(self, usual: Expr, exception: Expr, condition: Expr) -> Expr:
        return x.Conditional(usual, denial_of(condition), exception)

    def buffer_from(self, kind: Token, contents: Expr, realm: Expr) -> Expr:
        if kind.value != "ArrayBuffer":
            raise NoReading(f"only an ArrayBuffer can be created from bytes, not {kind.written!r}")
        return x.Apply("array_buffer", (contents, realm))

    def new_object(self, name: Token, realm: Expr | None) -> Expr:
        return x.New(name.value, realm)

    def new_promise(self, realm: Expr | None) -> Expr:
        return x.New("promise", realm)

    def rejected(self, realm: Expr | None, error: x.Error) -> Expr:
        return x.Rejected(error, realm)

    def new_operator(self, name: Expr, arguments: tuple[Expr, ...] | None) -> Expr:
        return x.NewOperator(name, arguments or ())

    def error(self, name: Token, kind: Token | None = None) -> Expr:
        if (kind or name).value != ("DOMException" if kind else "TypeError"):
            raise NoReading(f"{(kind or name).written!r} is neither a TypeError nor a named DOMException")
        if kind and name.value in ("TypeError", "RangeError", "ReferenceError", "EvalError", "URIError"):
            raise NoReading(f"a {name.value} is no DOMException; write {{{{{name.value}}}}} alone")
        if not name.value.isidentifier():
            raise NoReading(f"{name.written} is not the name of an exception")
        return x.Error(name.value, is_dom_exception=kind is not None)

    def call(self, term: Token, arguments: tuple[Expr, ...] = ()) -> Expr:
        return x.Call(term_of(term), arguments)

    def call_to(self, term: Token, *arguments: Expr) -> Expr:
        return x.Call(term_of(term), arguments)

    def call_for(self, term: Token, subject: Expr, others: tuple[Expr, ...]) -> Expr:
        return self.call_to(term, subject, *others)

    def guarded(self, value: Expr, condition: Expr) -> Expr:
        return x.Guarded(value, condition)

    def guarded_if_given(self, value: Expr) -> Expr:
        return x.Guarded(value, x.Is(value, "given"))

    def clone(self, original: Expr) -> Expr:
        return x.Apply("clone", (original,))

    def range(self, start: Expr, stop: Expr, bound: str = "exclusive") -> Expr:
        return x.Range(start, stop, inclusive=bound == "inclusive")

    def interval(self, kind: str | None, opening: str, low: Expr, high: Expr, closing: str) -> Expr:
        if kind not in (None, {"()": "open", "[]": "closed"}.get(opening + closing, "half-open")):
            raise TwoReadings(f'the brackets of this range do not agree with "{kind}"')
        return x.Interval(low, high, opening == "[", closing == "]")

    def apply(self, function: str, *arguments: Expr) -> Expr:
        if len(arguments) != _ARITY.get(function, max(2, len(arguments))):
            raise NoReading(f"{function}() has the wrong number of arguments")
        if function in ("sqrt", "pow"):
            return self.raised(arguments[0], x.Number(0.5) if function == "sqrt" else arguments[1])
        return self.clamped(*arguments) if function == "clamp" else x.Apply(function, arguments)

    def extreme_of(self, function: str, *arguments: Expr) -> Expr:
        self._refuse_spoken_end(arguments[-1])
        return self.apply(function, *self._each_with_plural(arguments))

    def clamped(self, number: Expr, low: Expr, high: Expr) -> Expr:
        return x.Apply("min", (x.Apply("max", (number, low)), high))

    def rounded(self, number: Expr, function: str) -> Expr:
        return x.Apply(function, (number,))

    def floored(self, number: Expr) -> Expr:
        return self.rounded(number, "floor")

    def ceiled(self, number: Expr) -> Expr:
        return self.rounded(number, "ceil")

    def sum_of(self, *terms: Expr) -> Expr:
        self._refuse_spoken_end(terms[-1], harmless="+-")
        return reduce(lambda left, right: x.Arithmetic("+", left, right), self._each_with_plural(terms))

    def product_of(self, *factors: Expr) -> Expr:
        self._refuse_spoken_end(factors[-1], harmless="*/")
        return reduce(lambda left, right: x.Arithmetic("*", left, right), self._each_with_plural(factors))

    def added_to(self, right: Expr, left: Expr) -> Expr:
        self._refuse_spoken_end(left, harmless="+-")
        return x.Arithmetic("+", left, right)

    def difference(self, left: Expr, right: Expr) -> Expr:
        self._refuse_spoken_end(right)
        return x.Arithmetic("-", *self._each_with_plural((left, right)))

    def difference_between(self, _left: Expr, _right: Expr) -> Expr:
        raise TwoReadings('"difference between" may have a sign or not; write "-" or "absolute difference"')

    def distance(self, left: Expr, right: Expr) -> Expr:
        return self.apply("abs", self.difference(left, right))

    def subtracted_from(self, right: Expr, left: Expr) -> Expr:
        self._refuse_spoken_end(left, harmless="+-")
        return x.Arithmetic("-", left, right)

    def quotient(self, left: Expr, right: Expr) -> Expr:
        self._refuse_spoken_end(right)
        return x.Arithmetic("/", *self._each_with_plural((left, right)))

    def remainder(self, left: Expr, right: Expr) -> Expr:
        return x.Arithmetic("%", left, right)

    def twice(self, number: Expr) -> Expr:
        return x.Arithmetic("*", x.Number(2), number)

    def half(self, number: Expr) -> Expr:
        return x.Arithmetic("/", number, x.Number(2))

    def squared(self, number: Expr) -> Expr:
        return self._opened(self.square_of(number))

    def square_of(self, number: Expr) -> Expr:
        return self.raised(number, x.Number(2))

    def fold_of(self, function: str, items: Expr) -> Expr:
        return x.Apply(function, (items,))

    def indices(self, items: Expr) -> Expr:
        return x.Apply("indices", (items,))

    def positions(self, items: Expr) -> Expr:
        if isinstance(items, x.Variable | x.Member | x.Property):
            raise TwoReadings(
                'an "index" may be an item or a position; drop "index", or go through its indices'
            )
        return items

    def size(self, items: Expr) -> Expr:
        return x.Apply("size", (items,))

    def size_of(self, items: Expr) -> Expr:
        match items:
            case x.Index(x.Apply("dimensions")):  # a dimension is a size already
                return items
        return self._opened(self.size(items))

    def count_of(self, counted: str, whole: Expr) -> Expr:
        """For a list these are its size, but not for an operand, so resolving decides."""
        function = "number_of_dimensions" if counted in ("dimensions", "axes") else "number_of_elements"
        return self._opened(x.Apply(function, (whole,)))

    def end_index(self, index: int, items: Expr) -> Expr:
        return x.Number(index) if index >= 0 else x.Arithmetic("-", self.size(items), x.Number(-index))

    def end_item(self, end: int, items: Expr) -> Expr:
        return x.Index(items, self.end_index(end, items))

    def dimensions_of(self, whole: Expr) -> Expr:
        """Lowering knows whether it is an operand, or a shape already."""
        return (
            x.Apply("dimensions", (whole,)) if isinstance(whole, x.Variable | x.Member | x.Index) else whole
        )

    def axes_of(self, whole: Expr) -> Expr:
        return x.Apply("axes", (whole,))

    def characters_of(self, text: Expr) -> Expr:
        return x.Apply("characters", (text,))

    def own_end_dimension(self, whole: Expr, end: int) -> Expr:
        return self.end_item(end, self.dimensions_of(whole))

    def dimension_at(self, index: Expr, whole: Expr) -> Expr:
        return x.Index(self.dimensions_of(whole), index)

    def nth_item(self, _name: Token, _items: Expr) -> Expr:
        raise TwoReadings('"th" may count from 0 or from 1; write "the item at index"')

    def cubed(self, number: Expr) -> Expr:
        return self._opened(self.raised(number, x.Number(3)))

    def whole_quotient(self, left: Expr, right: Expr) -> Expr:
        return self.truncated(self.quotient(left, right))

    def last_index(self, items: Expr) -> Expr:
        return self.end_index(-1, items)

    def empty_string(self) -> Expr:
        return x.Text("")

    def set_of(self, *items: Expr) -> Expr:
        return x.Apply("set_of", (x.ListOf(items),)) if items else x.New("set")

    def map_of(self, *parts: Expr | Token) -> Expr:
        """Keys and values in turn, after the name of a dictionary if there is one."""
        if len(parts) % 2 and isinstance(parts[0], Token):
            members = (x.Text(part.value) if isinstance(part, Token) else part for part in parts[1:])
            return x.Apply("with_members", (x.New(parts[0].value), *members))
        entries = tuple(self.text(part) if isinstance(part, Token) else part for part in parts)
        return x.Apply("map_of", entries) if parts else x.New("map")

    with_members = map_of

    def to_multiple(self, number: Expr, function: str, step: Expr) -> Expr:
        self._refuse_spoken_end(step)
        return x.Arithmetic("*", self.rounded(x.Arithmetic("/", number, step), function), step)

    def truncated(self, number: Expr) -> Expr:
        return x.Conditional(self.ceiled(number), x.Compare("<", number, x.Number(0)), self.floored(number))

    def mean_of(self, *terms: Expr) -> Expr:
        self._refuse_spoken_end(terms[-1])
        return x.Arithmetic("/", self.sum_of(*terms), x.Number(len(terms)))

    def mean_of_items(self, items: Expr) -> Expr:
        return x.Arithmetic("/", self.fold_of("sum", items), self.size(items))

    def reciprocal(self, number: Expr) -> Expr:
        return x.Arithmetic("/", x.Number(1), number)

    def shifted(self, number: Expr, shift: str, bits: Expr) -> Expr:
        factor = self.raised(x.Number(2), bits)
        return (
            x.Arithmetic("*", number, factor)
            if shift == "<<"
            else self.floored(x.Arithmetic("/", number, factor))
        )

    def item_at(self, index: Expr, items: Expr) -> Expr:
        return x.Index(items, index)

    def property_of(self, term: Token, base: Expr) -> Expr:
        return self._opened(x.Property(base, term_of(term)))

    def counterpart(self, collection: Expr) -> Expr:
        return x.Counterpart(collection)

    def limit(self, column: Token, table: Token | None) -> Expr:
        return x.Limit(cast(x.Column, column.value), table.value if table else "")

    def output_limit(self, column: Token, table: Token | None) -> Expr:
        return x.Limit(cast(x.Column, column.value), table.value if table else "", of_output=True)

    def arithmetic(self, left: Expr, operator: Token, right: Expr) -> Expr:
        node = x.Arithmetic(cast(Any, self._word(operator)), left, right)
        is_spoken = operator.value.isalpha() or self._is_spoken(left) or self._is_spoken(right)
        return self._opened(node) if is_spoken else node

    def negative(self, number: Expr) -> Expr:
        return x.Apply("negative", (number,))

    def raised(self, base: Expr, exponent: Expr) -> Expr:
        return x.Arithmetic("^", base, exponent)

    def index(self, base: Expr, index: Expr) -> Expr:
        # A dictionary is a map, so base["name"] is its member.
        return x.Member(base, index.enum, index.value) if isinstance(index, x.Text) else x.Index(base, index)

    def member(self, base: Expr, name: Token) -> Expr:
        return x.Member(base, name.scope, name.value, is_slot=name.kind == "SLOT")

    def property(self, base: Expr, term: Token) -> Expr:
        return x.Property(base, term_of(term)) if term.kind == "TERM" else self.member(base, term)

    def named_outputs(self, graph: Expr) -> Expr:
        return x.Property(graph, x.Term("computational graph", "outputs"))

    def topological(self, operators: Expr) -> Expr:
        return x.Apply("topological", (operators,))

    def shape_again(self, word: str, operator: Expr, inputs: Expr, shapes: Expr) -> Expr:
        if all(inputs != x.Property(owner, x.Term("operator", "inputs")) for owner in (operator, x.IT)):
            raise NoReading("only the operator's own [=operator/inputs=] can be given other shapes")
        return x.Apply(f"{word}_again", (operator, shapes))

    def type_extreme(self, data_type: Expr, extreme: str) -> Expr:
        return x.Apply(f"type_{extreme}", (data_type,))

    def extreme_of_type(self, extreme: str, name: Token) -> Expr:
        return self.type_extreme(x.Text(name.value), extreme)

    def it(self) -> Expr:
        return x.IT

    def variable(self, name: Token) -> Expr:
        return x.Variable(name.value)

    def text(self, token: Token) -> Expr:
        return x.Text(token.value, "" if token.kind == "METHOD" else token.scope)

    def list_of(self, *items: Expr) -> Expr:
        return x.ListOf(tuple(self._each_with_plural(items)))

    def number(self, token: Token) -> Expr:
        if token.value in _NUMBER_WORDS:
            return x.Number(_NUMBER_WORDS.index(token.value))
        digits = token.value.replace(",", "")
        if digits != token.value and ",0" not in token.value and self._is_in_brackets(token):
            raise TwoReadings(f"{token.value} may be one number or several; drop the comma or add a space")
        if len(digits) > MAX_DIGITS or float(digits) == float("inf"):
            raise NoReading(f"a number is larger than the limit of {MAX_DIGITS} digits")
        return x.Number(int(digits) if digits.isdigit() else float(digits))

    def _is_in_brackets(self, token: Token) -> bool:
        return sum(map(depth_change, takewhile(lambda other: other is not token, self._tokens))) > 0

    def constant(self, token: Token) -> Expr:
        return x.Constant(cast(Any, _CONSTANTS.get(token.value, token.value)))
