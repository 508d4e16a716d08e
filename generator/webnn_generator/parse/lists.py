"""Builds a node for each rule of `lists.lark`."""

from collections.abc import Callable
from functools import reduce

from webnn_generator.parse.readings import NoReading
from webnn_generator.parse.tokens import Token
from webnn_generator.parse.values import Values
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.expressions import Expr

Dropping = Callable[[Expr], Expr]

_ZERO, _ONE = x.Number(0), x.Number(1)


class Lists(Values):
    def collection(self, *tokens: Token) -> str:
        return self._word(tokens[-1])

    def empty_collection(self, kind: str) -> Expr:
        return x.ListOf(()) if kind == "list" else x.New(kind)

    def collection_with(self, kind: str, content: Expr) -> Expr:
        if x.is_plural(content):
            return self.filled_collection(kind, content)
        return x.ListOf((content,)) if kind == "list" else self.filled_collection(kind, x.ListOf((content,)))

    def filled_collection(self, kind: str, items: Expr) -> Expr:
        if kind == "map":
            raise NoReading("a new map cannot be filled from a list")
        return x.Apply(f"{kind}_of", (items,))

    def repeated(self, count: Expr, item: Expr) -> Expr:
        return x.Apply("repeated", (count, item))

    def repeated_like(self, other: Expr, item: Expr) -> Expr:
        return self.repeated(self.size(other), item)

    def picked(self, items: Expr, indices: Expr) -> Expr:
        return x.Select(x.EACH, indices, x.TRUE, x.Index(items, x.EACH))

    def joined(self, *lists: Expr) -> Expr:
        return reduce(lambda first, second: x.Apply("concatenated", (first, second)), lists)

    def with_appended(self, items: Expr, item: Expr) -> Expr:
        return self.joined(items, x.ListOf((item,)))

    def without(self, items: Expr, drop: Dropping) -> Expr:
        return drop(items)

    def last_few(self, count: Expr = _ONE) -> Dropping:
        return lambda items: x.Apply("drop_last", (items, count))

    def first_few(self, count: Expr = _ONE) -> Dropping:
        return lambda items: self.slice(items, count, None)

    def one_at(self, index: Expr) -> Dropping:
        return lambda items: self.joined(self.items_before(items, index), self.items_after(items, index))

    def slice(self, items: Expr, start: Expr | None, stop: Expr | None = None) -> Expr:
        """As in Infra, `stop` is exclusive."""
        return x.Apply("slice", (items, start or _ZERO, stop or self.size(items)))

    def last_items(self, count: Expr, items: Expr) -> Expr:
        return self.slice(items, x.Arithmetic("-", self.size(items), count), None)

    def items_between(self, items: Expr, start: Expr, stop: Expr, bound: str) -> Expr:
        return self.slice(items, start, x.Arithmetic("+", stop, _ONE) if bound == "inclusive" else stop)

    def reversed(self, items: Expr) -> Expr:
        return x.Apply("reversed", (items,))

    def sorted(self, items: Expr, order: str = "ascending") -> Expr:
        ascending = x.Apply("sorted", (items,))
        return ascending if order == "ascending" else self.reversed(ascending)

    def copied(self, items: Expr) -> Expr:
        return self.filled_collection("list", items)

    def with_prepended(self, items: Expr, item: Expr) -> Expr:
        return self.joined(x.ListOf((item,)), items)

    def with_inserted(self, items: Expr, item: Expr, side: str, index: Expr) -> Expr:
        index = x.Arithmetic("+", index, _ONE) if side == "after" else index
        return self.joined(self.items_before(items, index), x.ListOf((item,)), self.slice(items, index))

    def spot(self, place: int | Expr) -> Dropping:
        return lambda items: self.end_index(place, items) if isinstance(place, int) else place

    def with_replaced(self, items: Expr, spot: Dropping, item: Expr) -> Expr:
        index = spot(items)
        return self.joined(self.items_before(items, index), x.ListOf((item,)), self.items_after(items, index))

    def items_after(self, items: Expr, index: Expr) -> Expr:
        return self.slice(items, x.Arithmetic("+", index, _ONE), None)

    def items_before(self, items: Expr, stop: Expr) -> Expr:
        return self.slice(items, None, stop)

    def _last_word(self, *tokens: Token) -> str:
        return tokens[-1].value

    set_operation = map_part = case = _last_word

    def map_part_of(self, part: str, entries: Expr) -> Expr:
        return x.Property(entries, x.Term("map", part))

    def keys_of(self, entries: Expr) -> Expr:
        return self.map_part_of("keys", entries)

    def index_of(self, item: Expr, items: Expr) -> Expr:
        return x.Apply("index_of", (item, items))

    def cased(self, case: str, text: Expr) -> Expr:
        return x.Apply(f"{case[:5]}case", (text,))

    def substring(self, text: Expr, start: Expr, stop: Expr | None) -> Expr:
        return self.joined_strings(self.slice(self.characters_of(text), start, stop), None)

    def joined_strings(self, texts: Expr, separator: Expr | None) -> Expr:
        return x.Apply("joined", (texts, separator or x.Text("")))

    def named_dimensions(self, first: Token, second: Token, operand: Expr) -> Expr:
        return x.Apply("named_dimensions", (x.Text(first.value), x.Text(second.value), operand))
