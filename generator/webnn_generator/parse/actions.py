"""Builds nodes for each rule of `steps.lark`. A sentence becomes a tuple of actions."""

from itertools import chain
from typing import Any

from webnn_generator.host import primitives
from webnn_generator.parse.predicates import Predicate, spreads_in
from webnn_generator.parse.readings import NoReading, TwoReadings
from webnn_generator.parse.selections import Selections
from webnn_generator.parse.tokens import Token
from webnn_generator.parse.values import denial_of, term_of
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.actions import Action
from webnn_generator.syntax.expressions import EACH, Expr
from webnn_generator.syntax.walk import walk

Body = tuple[Action, ...]

_JUMPS = {"do": "nothing", "re": "rethrow", "exit": "break", "skip": "continue"}
_MOST_REMOVED_AT_ONCE = 8
_SUBSTEPS: Body = (a.Substeps(),)


def _for_each(items: Expr, body: Body) -> Body:
    return (a.ForEach((EACH,), items, body),)


def _update(target: Expr, operator: Any, amount: Expr | None) -> Body:
    if isinstance(target, x.Series):
        return tuple(action for place in target.items for action in _update(place, operator, amount))
    if isinstance(target, x.ItemsOf):
        items = target.collection
        return _for_each(x.Apply("indices", (items,)), _update(x.Index(items, EACH), operator, amount))
    return (a.Assign(target, x.Arithmetic(operator, target, amount or x.Number(1))),)


def _host_argument(hole: Any) -> Expr:
    if isinstance(hole, Token):
        return x.TableLink(hole.value) if hole.kind == "TABLE" else x.Text(hole.value)
    expression: Expr = x.ListOf(hole) if isinstance(hole, tuple) else hole
    return expression


class Actions(Selections):
    def _by_rule(self, rule: str, parts: list[Any]) -> Any:
        if not rule.startswith("host__"):
            return super()._by_rule(rule, parts)
        _, name, wording = rule.split("__")
        self.unread(*self._tokens, reason=f"the platform's part, {name}, is written by hand and not compiled")
        host = x.Host(name, tuple(map(_host_argument, parts)), int(wording))
        return (a.Perform(host),) if primitives()[name].role in ("action", "store") else host

    def body(self, *parts: Body) -> Body:
        return tuple(chain(*parts))

    sentence = loop = actions = action = let = body

    def then(self, body: Body | None = None) -> Body:
        return body or _SUBSTEPS

    def trailing_if(self, body: Body, condition: Expr, otherwise: Body | None = None) -> Body:
        first = condition.conditions[0] if isinstance(condition, x.Logical) else condition
        if x.IT in walk(first):
            raise TwoReadings('"it" could be more than one thing here; name it')
        return self.branch(condition, body, otherwise)

    def trailing_unless(self, body: Body, condition: Expr) -> Body:
        return self.trailing_if(body, denial_of(condition))

    def unless_branch(self, condition: Expr, body: Body) -> Body:
        return self.branch(denial_of(condition), body)

    def otherwise(self, body: Body | None) -> Body:
        return (a.Otherwise(body or _SUBSTEPS),)

    def branch(self, condition: Expr, body: Body, otherwise: Body | None = None) -> Body:
        return a.If(condition, body), *(self.otherwise(otherwise) if otherwise else ())

    def for_each(self, *parts: Any) -> Body:
        *names, collection, body = parts
        variables = tuple(x.Variable(name.value) for name in names if name)
        return (a.ForEach(variables, collection, body),)

    def for_each_such(self, name: Token, collection: Expr, predicate: Predicate, body: Body) -> Body:
        return self.for_each(name, collection, self.branch(predicate.of(self.variable(name)), body))

    def for_each_at(self, name: Token, index: Token, items: Expr, body: Body) -> Body:
        item = self.binding(self.variable(name), x.Index(items, self.variable(index)))
        return self.for_each(index, self.indices(items), item + body * (body != _SUBSTEPS))

    counter = side = taking = Selections._word

    def for_each_counter(self, word: str, name: Token, collection: Expr, body: Body) -> Body:
        if word == "index":
            collection = self.positions(collection)
        elif isinstance(collection, x.Variable | x.Member | x.Property):
            collection = self.axes_of(collection) if word == "axis" else self.dimensions_of(collection)
        return self.for_each(name, collection, body)

    def for_each_between(
        self, name: Token, low: Expr, above: str, same: Token, below: str, high: Expr, body: Body
    ) -> Body:
        if same.value != name.value or not {above, below} <= {"<", "<="}:
            raise NoReading(f"the bounds must rise from left to right, around |{name.value}|")
        start = low if above == "<=" else x.Arithmetic("+", low, x.Number(1))
        return self.for_each(name, x.Range(start, high, inclusive=below == "<="), body)

    def let_each(self, places: x.ListOf, value: Expr) -> Body:
        """Several names for some items of a list take one each."""
        is_part = isinstance(value, x.Apply) and value.function == "slice"
        return self.binding(places, value) if is_part else self.binding(*places.items, value)

    def remove_first(self, item: Expr, items: Expr) -> Body:
        return self.remove_at(self.index_of(item, items), items)

    def for_each_where(self, name: Token, collection: Expr, condition: Expr, body: Body) -> Body:
        return self.for_each(name, collection, self.branch(condition, body))

    def through(self, start: Expr, stop: Expr) -> Expr:
        return self.range(start, stop, "inclusive")

    def until(self, condition: Expr, body: Body) -> Body:
        return self.while_(denial_of(condition), body)

    def for_each_instance(self, kind: Token, name: Token, condition: Expr, body: Body) -> Body:
        return (a.ForEachInstance(kind.value, x.Variable(name.value), condition, body),)

    def repeat(self, count: Expr, body: Body) -> Body:
        return (a.ForEach((a.REPETITION,), self.range(x.Number(0), count), body),)

    def countdown(self, start: Expr, stop: Expr, bound: str = "inclusive") -> Expr:
        lowest = stop if bound == "inclusive" else x.Arithmetic("+", stop, x.Number(1))
        # From -1 down to 0 is empty, and an inclusive range cannot be.
        return self.reversed(self.range(lowest, x.Arithmetic("+", start, x.Number(1))))

    def while_(self, condition: Expr, body: Body) -> Body:
        return (a.While(condition, body),)

    def switch(self, subject: Expr) -> Body:
        return (a.Switch(subject),)

    def switch_on_type(self, subject: Expr) -> Body:
        return (a.Switch(subject, on_type=True),)

    def assert_(self, condition: Expr) -> Body:
        return (a.Assert(condition),)

    def enqueue_steps(self, timeline: Expr | None = None) -> Body:
        return (a.Enqueue(timeline),)

    def abort_when(self, condition: Expr) -> Body:
        return (a.AbortWhen(condition),)

    def when_empty(self, name: Token, value: Expr) -> Body:
        return (a.If(x.Is(x.IT, "empty"), (a.Assign(x.Variable(name.value), value),)),)

    def heading(self, title: Token) -> Body:
        return (a.Heading(title.value.rstrip(": ")),)

    def task(self, term: Token, target: Expr, body: Body = _SUBSTEPS) -> Body:
        return (a.Perform(x.Call(term_of(term), (target, x.Closure(body)))),)

    def binding(self, *targets_and_value: Expr) -> Body:
        *targets, value = targets_and_value
        return tuple(a.Assign(target, value, isinstance(target, x.Variable | x.ListOf)) for target in targets)

    def let_respectively(self, places: Expr, values: x.Series) -> Body:
        return self.binding(places, x.ListOf(values.items))

    def set_respectively(self, places: Expr, values: x.Series) -> Body:
        return self.set(places, x.ListOf(values.items))

    def swap(self, first: Expr, second: Expr) -> Body:
        return self.set(x.ListOf((first, second)), x.ListOf((second, first)))

    def swap_at(self, first: Expr, second: Expr, items: Expr) -> Body:
        return self.swap(x.Index(items, first), x.Index(items, second))

    def set(self, *targets_and_value: Expr) -> Body:
        *targets, value = targets_and_value
        return tuple(a.Assign(target, value) for target in targets)

    def series(self, *items: Expr) -> Expr:
        return x.Series(tuple(self._each_with_plural(items)))

    def create_buffer(self, kind: Token, name: Token, contents: Expr, realm: Expr) -> Body:
        return self.binding(x.Variable(name.value), self.buffer_from(kind, contents, realm))

    def copy_to(self, original: Expr, target: Expr) -> Body:
        return (a.Assign(target, self.clone(original)),)

    def increment(self, target: Expr, amount: Expr | None) -> Body:
        return _update(target, "+", amount)

    def decrement(self, target: Expr, amount: Expr | None) -> Body:
        return _update(target, "-", amount)

    def divide(self, target: Expr, divisor: Expr) -> Body:
        return _update(target, "/", divisor)

    def multiply(self, target: Expr, factor: Expr) -> Body:
        return _update(target, "*", factor)

    def add_to(self, item: Expr, target: Expr) -> Body:
        # Only a named collection, such as an operator's inputs, is added to. Lists are appended to.
        if isinstance(target, x.Property):
            return self.append(item, target)
        if isinstance(item, x.Series):
            raise NoReading("several values cannot be added at once; append them, or use +")
        return _update(target, "+", item)

    def add_entry(self, key: Expr, target: Expr, value: Expr) -> Body:
        return (a.Assign(x.Index(target, key), value),)

    def round(self, target: Expr, function: str = "round") -> Body:
        return self.set(target, self.rounded(target, function))

    def append(self, item: Expr, collection: Expr) -> Body:
        items = item.items if isinstance(item, x.Series) else (item,)
        if any(isinstance(each, x.Guarded) for each in items):
            raise NoReading('an item that may be absent needs a step of its own, with "If"')
        return tuple(a.Change("append", collection, each) for each in items)

    def insert(self, item: Expr, collection: Expr, side: str, index: Expr) -> Body:
        index = x.Arithmetic("+", index, x.Number(1)) if side == "after" else index
        return (a.Insert(collection, item, index),)

    def insert_beside(self, item: Expr, collection: Expr, side: str, place: Expr) -> Body:
        """An item of the same list stands for its place. Infra's "before" takes anything else as an index."""
        if isinstance(place, x.Index) and place.base == collection:
            return self.insert(item, collection, side, place.index)
        may_be_own_item = isinstance(place, x.Index) and x.IT in walk((collection, place.base))
        if side == "after" or place == x.IT or may_be_own_item:
            raise TwoReadings(f'an item or an index could follow "{side}"; write "index", or list[index]')
        return self.insert(item, collection, side, place)

    def sort(self, collection: Expr, order: str) -> Body:
        lists = collection.items if isinstance(collection, x.Series) else (collection,)
        return self.body(*((a.Sort(one), *self.reverse(one) * (order == "descending")) for one in lists))

    def prepend(self, item: Expr, collection: Expr) -> Body:
        return (a.Change("prepend", collection, item),)

    def write(self, contents: Expr, buffer: Expr) -> Body:
        return (a.Change("write", buffer, contents),)

    def extend(self, collection: Expr, items: Expr) -> Body:
        return (a.Change("extend", collection, items),)

    def remove(self, item: Expr, collection: Expr) -> Body:
        if isinstance(item, x.Index) and item.base == collection:
            return self.remove_at(item.index, collection)
        return (a.Change("remove", collection, item),)

    def remove_all(self, item: Expr, collection: Expr) -> Body:
        return (a.Change("remove all", collection, item),)

    def remove_at(self, index: Expr, collection: Expr) -> Body:
        return (a.Change("remove at", collection, index),)

    def remove_end(self, end: int, collection: Expr) -> Body:
        return self.remove_at(self.end_index(end, collection), collection)

    def remove_ends(self, end: int, count: x.Number, collection: Expr) -> Body:
        if end not in (0, -1) or count.value not in range(1, _MOST_REMOVED_AT_ONCE + 1):
            raise NoReading(
                f"only the first or last 1 to {_MOST_REMOVED_AT_ONCE} items can be removed at once"
            )
        return self.remove_end(end, collection) * int(count.value)

    def remove_place(self, place: Expr) -> Body:
        if not isinstance(place, x.Index):
            raise NoReading('the step does not say what to remove this from; add "from" and a list')
        return self.remove_at(place.index, place.base)

    def remove_such(self, *parts: Any) -> Body:
        """The items are picked first, since the test may speak of the list."""
        items, predicate = sorted(parts, key=lambda part: isinstance(part, Predicate))
        match predicate.of(EACH):
            case x.Compare("==", x.EACH, item) if not spreads_in(item):
                return self.remove_all(item, items)
        return _for_each(self.selection(items, predicate), self.remove_all(EACH, items))

    def remove_duplicates(self, items: Expr) -> Body:
        kept = x.Variable("kept items")
        return (
            self.binding(kept, self.filled_collection("set", items))
            + self.clear(items)
            + self.extend(items, kept)
        )

    def clear(self, collection: Expr) -> Body:
        return _for_each(collection, self.remove_all(EACH, collection))

    def replace_such(self, items: Expr, predicate: Predicate, value: Expr) -> Body:
        return _for_each(self.indices_where(items, predicate), self.set(x.Index(items, EACH), value))

    def replace_equal(self, item: Expr, items: Expr, value: Expr) -> Body:
        return self.replace_such(items, self.symbolic("==", item), value)

    def fill(self, items: Expr, value: Expr) -> Body:
        return _for_each(self.indices(items), self.set(x.Index(items, EACH), value))

    def swap_ends(self, end: int, items: Expr) -> Body:
        return self.swap(*self.end_pair(end, items))

    def truncate(self, items: Expr, size: Expr) -> Body:
        return self.while_(x.Compare(">", self.size(items), size), self.remove_end(-1, items))

    def pad(self, items: Expr, end: int, item: Expr, size: Expr) -> Body:
        if end not in (0, -1):
            raise NoReading("padding is leading or trailing")
        return self.while_(
            x.Compare("<", self.size(items), size), (self.append if end else self.prepend)(item, items)
        )

    def double(self, target: Expr) -> Body:
        return self.multiply(target, x.Number(2))

    def halve(self, target: Expr) -> Body:
        return self.divide(target, x.Number(2))

    def negate(self, target: Expr) -> Body:
        return self.set(target, self.negative(target))

    def clamp(self, target: Expr, low: Expr, high: Expr) -> Body:
        return self.set(target, self.clamped(target, low, high))

    def create(self, value: Expr, name: Token) -> Body:
        return self.binding(self.variable(name), value)

    several_places = series

    def take(self, name: Token, how: str, items: Expr) -> Body:
        if how == "dequeuing":
            return self.dequeue(name, items)
        return self.binding(self.variable(name), self.end_item(-1, items)) + self.pop(None, items) * (
            how == "popping"
        )

    def pop(self, name: Token | None, items: Expr) -> Body:
        return self.take(name, "popping", items) if name else self.remove_end(-1, items)

    def dequeue(self, name: Token, queue: Expr) -> Body:
        return (a.Dequeue(x.Variable(name.value), queue),)

    def reverse(self, collection: Expr) -> Body:
        return (a.Reverse(collection),)

    def return_(self, value: Expr | None) -> Body:
        return (a.Return(value or x.Constant("undefined")),)

    def throw(self, error: x.Error) -> Body:
        return (a.Throw(error),)

    def rethrow_any(self) -> Body:
        return self.branch(self.throws(), (a.Jump("rethrow"),))

    def resolve(self, promise: Expr, value: Expr) -> Body:
        return (a.Settle("resolve", promise, value),)

    def reject(self, promise: Expr, error: Expr) -> Body:
        return (a.Settle("reject", promise, error),)

    def perform(self, term: Token, *arguments: Expr) -> Body:
        return (a.Perform(x.Call(term_of(term), arguments)),)

    def run_method(self, method: Token, target: Expr, this: Expr | None) -> Body:
        if this not in (None, target):
            raise NoReading("the method steps are run for one object with another as this")
        return (a.RunMethod(method.scope, method.value, target),)

    def jump(self, first: Token, *_rest: Token) -> Body:
        kind: Any = _JUMPS.get(first.value, first.value)
        return (a.Jump(kind),)

    def label(self, value: Expr | None = None) -> Body:
        return (a.Case(value),)

    def type_label(self, names: tuple[str, ...]) -> Body:
        if any(names[1:]):
            raise NoReading('a switch cannot tell sequences apart by their items; use "If"')
        return (a.Case(x.Text(names[0])),)
