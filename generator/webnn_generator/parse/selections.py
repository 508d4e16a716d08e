"""Builds the phrases that pick items by a test: to count them, to find one, or to make a list or a set."""

from functools import reduce
from typing import Any

from webnn_generator.parse.conditions import Conditions
from webnn_generator.parse.predicates import SUBJECT, Predicate
from webnn_generator.parse.readings import NoReading, TwoReadings
from webnn_generator.parse.tokens import Token
from webnn_generator.parse.values import denial_of
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.distribution import distribute
from webnn_generator.syntax.expressions import EACH, Expr, join, negate
from webnn_generator.syntax.walk import find, walk

Count = tuple[Any, Expr]  # "more than", "one"

_ZERO, _ONE = x.Number(0), x.Number(1)


class Selections(Conditions):
    def _select(self, variable: x.Variable, items: Expr, test: Expr, value: Expr | None = None) -> x.Select:
        """Its test is spelled out now, so that a "not" around the whole cannot reach into it."""
        if any(find((test, value), x.ItemsOf)):
            raise NoReading("this goes through the items of two lists at once; use a loop")
        if isinstance(test, x.Logical) and not all(
            {variable, x.IT} & set(walk(one)) for one in test.conditions
        ):
            raise TwoReadings(
                f"a test that is not about |{variable.name}| may stand inside or outside; put it first"
            )
        return x.Select(variable, items, distribute(test), value or variable)

    def _how_many(self, selection: Expr, operator: Any, number: Expr = _ZERO) -> Expr:
        return x.Compare(operator, self.size(selection), number)

    def selection(self, items: Expr, predicate: Predicate) -> x.Select:
        return self._select(EACH, items, predicate.of(EACH))

    def indices_where(self, items: Expr, predicate: Predicate) -> x.Select:
        return self._select(EACH, self.indices(items), predicate.of(x.Index(items, EACH)))

    def named_selection(self, name: Token, items: Expr, test: Expr) -> Expr:
        return self._select(x.Variable(name.value), items, test)

    def comprehension(self, value: Expr, name: Token, items: Expr, test: Expr | None) -> Expr:
        return self._select(x.Variable(name.value), items, test or x.TRUE, value)

    def mapped(self, term: Token, items: Expr) -> Expr:
        return self._select(EACH, items, x.TRUE, self.property(EACH, term))

    def one_whose(self, term: Token, owner: Expr, key: Token, value: Expr) -> Expr:
        """ "The input of the graph whose name is n"."""
        return self.first_such(0, self.property(owner, term), self.whose(key, self.symbolic("==", value)))

    def map_for_each(self, key: Expr, value: Expr, name: Token, items: Expr, test: Expr | None) -> Expr:
        return x.Apply(
            "map_from", tuple(self.comprehension(part, name, items, test) for part in (key, value))
        )

    def map_of_outputs(self, graph: Expr, value: Expr) -> Expr:
        outputs = self.named_outputs(graph)
        values = self._select(EACH, self.map_part_of("values", outputs), x.TRUE, value)
        return x.Apply("map_from", (self.keys_of(outputs), values))

    def described_dimensions(self, adjective: Predicate, whole: Expr) -> Expr:
        return self.selection(self.dimensions_of(whole), adjective)

    def parts_alike(self, part: Expr, sameness: tuple[bool, None], other: Expr) -> Expr:
        return self.related((part, other), sameness)

    def alike_to_those(self, part: x.Apply, sameness: tuple[bool, None], other: Expr) -> Expr:
        """ "The first 3 items of a equal those of b"."""
        whole = part.arguments[0]
        other = self.dimensions_of(other) if getattr(whole, "function", "") == "dimensions" else other
        match part.arguments[1:]:
            case x.Arithmetic("-", _, count), _:
                return self.parts_alike(part, sameness, self.last_items(count, other))
        return self.parts_alike(part, sameness, self.items_before(other, part.arguments[2]))

    def compound(self, *parts: Any) -> Predicate:
        return Predicate(self.shared_subject(SUBJECT, *parts))

    def whose(self, term: Token, predicate: Predicate) -> Predicate:
        return Predicate(predicate.of(self.property(SUBJECT, term)))

    def there_is(self, items: Expr, predicate: Predicate) -> Expr:
        if isinstance(predicate.test, x.Logical):
            return self._how_many(self.selection(items, predicate), ">")
        return predicate.of(x.ItemsOf("any", items))

    def there_is_such(self, no: object, name: Token, items: Expr, test: Expr) -> Expr:
        return self._how_many(self.named_selection(name, items, test), "==" if no else ">")

    def there_is_which(self, no: object, name: Token, items: Expr, predicate: Predicate) -> Expr:
        return self.there_is_such(no, name, items, predicate.of(self.variable(name)))

    no = how_many = Conditions._word

    def for_some(self, how_many: str, name: Token, items: Expr, test: Expr) -> Expr:
        is_each = how_many not in ("any", "no")
        return self.there_is_such(how_many != "any", name, items, denial_of(test) if is_each else test)

    def holds_for(self, test: Expr, how_many: str, name: Token, items: Expr) -> Expr:
        if how_many in ("each", "every", "all") and (
            isinstance(test, x.Not) or getattr(test, "operator", "") == "!="
        ):
            raise TwoReadings(f'"not ... for {how_many}" may deny one or all; write "for any" or "for no"')
        return self.for_some(how_many, name, items, test)

    def occurrences(self, item: Expr, items: Expr) -> Expr:
        return self.size(self.selection(items, self.symbolic("==", item)))

    def how_many_are(self, items: Expr, predicate: Predicate) -> Expr:
        return self.size(self.selection(items, predicate))

    def repeats(self, item: Expr, items: Expr = SUBJECT) -> Expr:
        return self._how_many(x.Select(EACH, items, x.Compare("==", EACH, item), EACH), ">", _ONE)

    def repeats_in(self, items: Expr) -> Expr:
        return self.repeats(SUBJECT, items)

    def first_such(self, end: int, items: Expr, predicate: Predicate) -> Expr:
        return self.end_item(end, self.selection(items, predicate))

    def index_of_such(self, end: int, items: Expr, predicate: Predicate) -> Expr:
        return self.end_item(end, self.indices_where(items, predicate))

    def count(self, operator: str, number: Expr) -> Count:
        return operator, number

    def counted_items(self, count: Count, items: Expr, predicate: Predicate) -> Expr:
        if count == (">=", _ONE):  # which is also read as "any"
            return predicate.of(x.ItemsOf("any", items))
        return self._how_many(self.selection(items, predicate), *count)

    def counted_values(self, count: Count, *parts: Any) -> Expr:
        *subjects, predicate = parts
        self._refuse_shared(subjects)
        if count == (">=", _ONE):
            return self.test(x.Several("any", tuple(subjects)), predicate)
        ones: list[Expr] = [x.Conditional(_ONE, predicate.of(subject), _ZERO) for subject in subjects]
        return x.Compare(count[0], reduce(lambda left, right: x.Arithmetic("+", left, right), ones), count[1])

    def contains_count(self, operator: str, number: Expr, wanted: Expr | Predicate) -> Expr:
        predicate = wanted if isinstance(wanted, Predicate) else self.symbolic("==", wanted)
        return self._how_many(self.selection(SUBJECT, predicate), operator, number)

    def contains_only(self, wanted: str | Expr) -> Expr:
        test = self.has_sign(wanted) if isinstance(wanted, str) else self.equals(wanted)
        return self._how_many(self.selection(SUBJECT, self.does_not(test)), "==")

    def _outside(self, items: Expr, others: Expr) -> Expr:
        return x.Select(EACH, items, negate(x.In(EACH, others)), EACH)

    def is_subset(self, word: Token, other: Expr) -> Expr:
        return self._how_many(self._outside(*(SUBJECT, other)[:: 1 if word.value == "subset" else -1]), "==")

    def set_operation_of(self, operation: str, first: Expr, second: Expr) -> Expr:
        items = {
            "union": self.joined(first, second),
            "intersection": x.Select(EACH, first, x.In(EACH, second), EACH),
            "difference": self._outside(first, second),
        }
        return self.filled_collection("set", items[operation])

    def are_alike(self, items: Expr, negation: object) -> Expr:
        return self._how_many(self.filled_collection("set", items), ">" if negation else "<=", _ONE)

    def have_all_alike(self, items: Expr, term: Token) -> Expr:
        return self.are_alike(self.mapped(term, items), False)

    def have_not_alike(self, items: Expr, term: Token) -> Expr:
        return self.are_alike(self.mapped(term, items), True)

    def differ_at(self, group: tuple[Expr, ...], exception: Expr | None) -> Expr:
        if len(group) != 2:
            raise NoReading("only two lists can be compared item by item")
        first, second = map(self.dimensions_of, group)
        tests = [x.Compare("!=", EACH, exception)] if exception else []
        test = join("and", [*tests, x.Compare("!=", x.Index(first, EACH), x.Index(second, EACH))])
        differing = self._how_many(self._select(EACH, self.indices(first), test), ">")
        return join("or", [x.Compare("!=", self.size(first), self.size(second)), differing])
