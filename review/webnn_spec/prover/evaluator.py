"""Evaluates the core on symbols. Whatever it does not model is a gap, past which nothing is proved."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from webnn_generator.core import nodes as n
from webnn_generator.core.nodes import Effect, Op, Word
from webnn_generator.core.program import Core
from webnn_generator.core.types import COLLECTIONS, NUMBERS, Kind, Type
from webnn_runtime.errors import Place
from webnn_spec.prover import arithmetic as ar
from webnn_spec.prover import terms as t
from webnn_spec.prover.alignment import Alignment
from webnn_spec.prover.host import host_primitive
from webnn_spec.prover.paths import Landing
from webnn_spec.prover.primitives import EXCESS, Primitives
from webnn_spec.prover.terms import Bool, Term
from webnn_spec.prover.values import (
    UNSET,
    Items,
    Number,
    Opaque,
    Reference,
    Special,
    Text,
    Value,
    cases,
    first_of,
    merged,
)

OPERATION, LABELS = "[operation]", "[labels]"

_MOST_NODES = 60_000
_DEEPEST_CALL = 12
_LONGEST_LIST = 96
_NO_ITEMS = Items.of([])
_ARITHMETIC = (
    Op.ADD,
    Op.SUBTRACT,
    Op.MULTIPLY,
    Op.DIVIDE,
    Op.POWER,
    Op.NEGATE,
    Op.SUM,
    Op.PRODUCT,
    Op.FLOOR,
    Op.CEIL,
)
# Any other reason is a phrase that was not understood.
FAULTS_OF_TEXT = (
    n.Reason.UNDEFINED_NAME,
    n.Reason.ARITY,
    n.Reason.MISFIT,
    n.Reason.ASSERTION,
    n.Reason.NO_RESULT,
)
_WORD_KINDS = {Word.FAILURE: Kind.FAILURE, Word.ABSENT: Kind.ABSENT, Word.UNDEFINED: Kind.UNDEFINED}


@dataclass(frozen=True)
class Visit:
    """One evaluation of a test or of arithmetic."""

    place: Place
    node: n.Node
    when: Bool
    value: Value


@dataclass(frozen=True)
class _Frame:
    function: str
    returning: Landing
    depth: int
    jumps: Mapping[str, Landing]
    is_at_bound: bool = False  # in the round that stands for all that longer lists would add


def key_of(field: n.Field) -> str:
    return {"member": "{}", "slot": "[[{}]]", "part": "[{}]"}[field.role].format(field.name)


class Evaluator(Primitives):
    """`shared` objects outlive the call. A change to one is a gap, since other objects may share it too."""

    def __init__(self, core: Core, longest: int, replaced: Sequence[n.Function], is_loose: bool) -> None:
        super().__init__(core, longest, is_loose)
        self.shared: set[Reference] = set()
        self.visits: list[Visit] = []
        self.called: dict[str, n.Function] = {}
        self.alignment = Alignment()
        self._functions = core.functions | {function.name: function for function in replaced}
        self._nodes_left = _MOST_NODES
        self._throwing = Landing(0)
        self._frame = _Frame("", self._throwing, 0, {})

    def run(self, function: str, arguments: Sequence[Value]) -> tuple[Bool, Value]:
        """The condition for nothing to be thrown, and the result. That is None if no path gives one."""

        def start(landing: Landing) -> Value:
            self._throwing, self._nodes_left = landing, _MOST_NODES
            return self.call(function, arguments)

        return self.to_the_end(start)

    def call(self, name: str, arguments: Sequence[Value]) -> Value:
        function, caller, variables, place = self._functions[name], self._frame, self.variables, self.place
        self.called[name] = function
        if caller.depth > _DEEPEST_CALL or len(arguments) != len(function.parameters):
            self.gap("steps that call themselves" if caller.depth > _DEEPEST_CALL else f"this call of {name}")

        def body(returning: Landing) -> Value:
            self._frame = _Frame(name, returning, caller.depth + 1, {})
            self.variables = {p.name: value for p, value in zip(function.parameters, arguments, strict=True)}
            self._block(function.body)
            self.variables = {}
            return Word.UNDEFINED

        try:
            return self.landing(body)
        finally:
            self._frame, self.variables, self.place = caller, variables, place

    def _block(self, block: n.Block) -> None:
        for statement in block:
            if not isinstance(statement, n.Begin):
                self._at(statement)
                self._execute(statement)

    def _at(self, node: n.Node) -> None:
        if node.step and (self._frame.function, node.step) != (self.place.algorithm, self.place.step):
            self.place = Place(self._frame.function, node.step)

    def _execute(self, statement: n.Statement) -> None:
        match statement:
            case n.Assign(target, n.Primitive(op, (left, right))) if self._frame.is_at_bound and _counts(
                statement
            ):
                rounds = Number(1, beyond=Number(t.plus(1, EXCESS)))  # a counter grows as a length does
                step = self.primitive(Op.MULTIPLY, [self.value(right), rounds])
                self._assign(target, self._aligned(target, self.primitive(op, [self.value(left), step])))
            case n.Assign(target, value):
                self._assign(target, self._aligned(target, self.value(value)))
            case n.Do(value):
                self.value(value)
            case n.If(test, then, otherwise):
                self.when(
                    self._test(statement, test), partial(self._block, then), partial(self._block, otherwise)
                )
            case n.For((_,), collection):
                self._loop(statement, self.items(self.value(collection)))
            case n.While():
                self._loop(statement)
            case n.Jump(word) if word in self._frame.jumps:
                self.jump(self._frame.jumps[word])
            case n.Return(value):
                result = Word.UNDEFINED if value is None else self.value(value)
                self.variables = {}
                self.jump(self._frame.returning, result)
            case n.Throw(n.Intrinsic(Effect.ERROR, (), name)):
                self.throw(self._throwing, name)
            case n.Stuck():
                self.value(statement)
            case _:
                self.gap(f"a step of the kind {type(statement).__name__}")

    def _aligned(self, target: n.Expr, value: Value) -> Value:
        if not isinstance(value, Number):
            return value
        return self.alignment.aligned((self._frame.function, target), value, self.here)

    def _test(self, owner: n.Node, test: n.Expr) -> Bool:
        truth = self.truth(self.value(test))
        self.visits.append(Visit(self.place, owner, self.here, truth))
        return truth

    def _goes_on(self, loop: n.For | n.While, items: Items, rounds: int) -> Bool:
        if isinstance(loop, n.For):
            return rounds < len(items.items) and t.less(rounds, items.size)
        self._at(loop)
        if rounds > 2 * self.longest + 2:
            self.note("gap", self.truth(self.value(loop.test)), f"a loop of more than {rounds} rounds")
            return False
        return self._test(loop, loop.test)

    def _loop(self, loop: n.For | n.While, items: Items = _NO_ITEMS) -> None:
        outer = self._frame

        def one_round(breaking: Landing, position: int, continuing: Landing) -> None:
            if isinstance(loop, n.For):
                self.variables = {**self.variables, loop.variables[0].name: items.items[position]}
            is_at_bound = position == self.longest - 1 and isinstance(items.size, Term)
            self._frame = replace(
                outer, jumps={"break": breaking, "continue": continuing}, is_at_bound=is_at_bound
            )
            self._block(loop.body)

        def rounds_from(position: int, breaking: Landing) -> None:
            def onwards() -> None:
                self.landing(partial(one_round, breaking, position))
                rounds_from(position + 1, breaking)

            self.when(self._goes_on(loop, items, position), onwards)

        try:
            self.landing(partial(rounds_from, 0))
        finally:
            self._frame = outer

    def _assign(self, target: n.Expr, value: Value) -> None:
        match target:
            case n.Variable(name):
                self.variables = {**self.variables, name: value}
            case n.Field(base):
                self.each(partial(self._set_field, target, value), self.value(base))
            case n.Index(base, index):
                collection, position = self.value(base), self.whole(self.value(index)).numerator
                self.item(self.items(collection), position)  # stuck unless there is one
                self._change(collection, lambda _, items: items.replaced(position, value), Kind.LIST)
            case n.ListOf(targets):
                items = self.items(value)
                self.require(t.equal(items.size, len(targets)))
                for position, part in enumerate(targets):
                    self._assign(part, self.item(items, position))
            case _:
                self.value(target)
                self.gap("an assignment to such a place")

    def _fields(self, owner: Value) -> dict[str, Value]:
        fields = self.contents(owner, Kind.RECORD, Kind.REFERENCE, Kind.OPERATOR, Kind.GRAPH)
        return fields if isinstance(fields, dict) else self.unfit(fields)

    def _set_field(self, field: n.Field, value: Value, owner: Value) -> None:
        self._store(owner, self._fields(owner) | {key_of(field): value})

    def _store(self, reference: Reference, contents: Value) -> None:
        if reference in self.shared:
            self.note("gap", True, "a change to an operand or a builder that the call was given")
        if isinstance(contents, Items) and len(contents.items) > _LONGEST_LIST:
            self.gap("a list that grows so long")
        self.heap = {**self.heap, reference: contents}

    def _change(self, collection: Value, change: Callable[[Reference, Items], Items], *kinds: Kind) -> None:
        self.each(lambda one: self._store(one, change(one, self.contents(one, *kinds))), collection)

    def _field(self, field: n.Field) -> Value:
        return self.each(lambda owner: self._fields(owner).get(key_of(field), UNSET), self.value(field.base))

    def value(self, node: n.Expr) -> Value:
        self._nodes_left -= 1
        if self._nodes_left < 0:
            self.gap("steps that take so long")
        match node:
            case n.Constant(value):
                return value if isinstance(value, bool | str | Word) else ar.number(value)
            case n.Variable(name):
                return self._set(self.variables.get(name, UNSET))
            case n.Field():
                return self._set(self._field(node))
            case n.Index(base, index):
                items = self.items(self.value(base))
                return self.item(items, self.whole(self.value(index)).numerator)
            case n.Exists(n.Field() as field):
                return t.either(*(when for when, one in cases(self._field(field)) if one is not UNSET))
            case n.Exists(n.Index(base, index)):
                items = self.each(lambda one: self.contents(one, Kind.LIST, Kind.SET), self.value(base))
                last = self.primitive(Op.SUBTRACT, [self.count(items.size), Number(1)])
                return self.primitive(Op.BETWEEN, [self.value(index), Number(0), last])
            case n.ListOf(items):
                return self.list_of(Items.of([self.value(item) for item in items]))
            case n.Primitive(Op.AND | Op.OR as op, conditions):
                return self._until(op is Op.OR, [(True, partial(self.value, one)) for one in conditions])
            case n.Primitive(op, arguments):
                result = self.primitive(op, [self.value(argument) for argument in arguments])
                if op in _ARITHMETIC:
                    self.visits.append(Visit(self.place, node, self.here, result))
                return result
            case n.Intrinsic():
                return self._intrinsic(node, [self.value(argument) for argument in node.arguments])
            case n.Call(function, arguments):
                return self.call(function, [self.value(argument) for argument in arguments])
            case n.Conditional(test, then, otherwise):
                return self.when(
                    self._test(node, test), partial(self.value, then), partial(self.value, otherwise)
                )
            case n.Quantifier(is_any, collection=collection):
                present = enumerate(self.items(self.value(collection)).present())
                return self._until(
                    is_any, [(w, partial(self._passes, node, i, item)) for i, (w, item) in present]
                )
            case n.Comprehension(collection=collection):
                made = Items.of([])
                for when, item in self.items(self.value(collection)).present():
                    kept = self.when(when, partial(self._mapped, node, item), lambda: Items.of([]))
                    made = made.joined(kept)
                return self.list_of(made)
            case n.Allowed(value, names, low, high):
                return self._is_allowed(self.value(value), names, low, high)
            case n.Expect(value, wanted):
                return self._narrowed(self.value(value), wanted)
            case n.Stuck(reason) if reason in FAULTS_OF_TEXT:
                self.stuck()
        self.gap(
            "a phrase that was not understood"
            if isinstance(node, n.Stuck)
            else f"a {type(node).__name__.lower()}"
        )

    def _set(self, value: Value) -> Value:
        """Stuck unless it has a value."""
        return self._kept(value, lambda one: one is not UNSET)

    def _kept(self, value: Value, fits: Callable[[Value], Bool]) -> Value:
        """Stuck unless it fits. The cases that never do are dropped."""
        judged = [(when, one, fits(one)) for when, one in cases(value)]
        if all(verdict is True for _, _, verdict in judged):
            return value
        self.require(
            t.negation(t.either(*(t.both(when, t.negation(verdict)) for when, _, verdict in judged)))
        )
        kept = [(when, one) for when, one, verdict in judged if verdict is not False]
        return first_of(kept) if kept else self.stuck()

    def _narrowed(self, value: Value, wanted: Type) -> Value:
        for when, one in cases(value):
            if isinstance(one, Opaque):
                self.note("gap", when, one.description)
        return self._kept(value, partial(self._is_of, wanted))

    def _is_of(self, wanted: Type, value: Value) -> Bool:
        if isinstance(value, Opaque) or wanted.kind is Kind.UNKNOWN:
            return True
        if not isinstance(value, Reference):
            return wanted.may_be(*_kinds_of(value))
        fitting = [one for one in wanted.only(value.kind).alternatives if self._is_named(value, one.name)]
        if value.kind not in COLLECTIONS or not fitting or wanted.item.kind is Kind.UNKNOWN:
            return bool(fitting)
        items = [(t.both(a, b), one) for a, item in self.heap[value].present() for b, one in cases(item)]
        return t.both(*(t.implies(when, self._is_of(fitting[0].item, one)) for when, one in items))

    def _is_named(self, value: Reference, name: str) -> bool:
        return not name or name == value.name or self._is_a(value, name) is True

    def _until(self, decisive: bool, tests: Sequence[tuple[Bool, Callable[[], Value]]]) -> Bool:
        """Evaluates the tests whose conditions hold, until one comes out as `decisive`."""
        hits: list[Bool] = []
        for when, test in tests:
            is_open = t.both(when, *map(t.negation, hits))
            truth = self.when(is_open, lambda test=test: self.truth(test()))  # type: ignore[misc]
            if truth is not None:
                hits.append(t.both(when, truth if decisive else t.negation(truth)))
        return t.either(*hits) if decisive else t.negation(t.either(*hits))

    def _passes(self, node: n.Quantifier, position: int, item: Value) -> Value:
        outer = self.variables
        self.variables = {**outer, node.item: item, node.position: self.count(position, self.longest - 1)}
        result = self.value(node.test)
        self.variables = outer
        return result

    def _mapped(self, node: n.Comprehension, item: Value) -> Value:
        """A list of one value, or of none."""
        outer = self.variables
        self.variables = {**outer, node.item: item}
        passes = self.truth(self.value(node.test))
        kept = self.when(passes, lambda: Items.of([self.value(node.value)]), lambda: Items.of([]))
        self.variables = outer
        return kept

    def _is_allowed(self, value: Value, names: Sequence[str] | None, low: int, high: int | None) -> Value:
        if names is not None:
            return self.holds(Items.of(names), value)
        return self.primitive(
            Op.BETWEEN, [value, Number(low), Special.INFINITY if high is None else Number(high)]
        )

    def _intrinsic(self, node: n.Intrinsic, arguments: list[Value]) -> Value:
        kind = node.type.kind
        match node.effect, arguments:
            case Effect.NEW, [] if kind in (Kind.LIST, Kind.SET):
                return self.new(kind, Items.of([]))
            case Effect.NEW, [items] if kind is Kind.SET:
                made = self.new(kind, Items.of([]))
                self._extend(made, self.items(items))
                return made
            case Effect.NEW, _ if kind in (Kind.RECORD, Kind.REFERENCE):
                slots = self.core.declarations.slots.get(node.type.name, {})
                own = {f"[[{slot}]]": Opaque("the platform") for slot, held in slots.items() if held is None}
                return self.new(kind, own, node.type.name)
            case Effect.NEW_WITH, _ if kind is Kind.RECORD:
                return self.new(kind, dict(zip(node.labels, arguments, strict=True)), node.name)
            case Effect.NEW_OPERATOR, [name, *values]:
                parts = {"[inputs]": self.list_of(Items.of([])), "[outputs]": self.list_of(Items.of([]))}
                held = {
                    OPERATION: name,
                    LABELS: node.labels,
                    "[label]": Opaque("an operator's label"),
                    **parts,
                }
                return self.new(Kind.OPERATOR, held | dict(zip(node.labels, values, strict=True)))
            case Effect.IS_SETTLED, [promise]:
                return self.each(lambda one: self.contents(one, Kind.PROMISE), promise)
            case Effect.REALM, _:
                return Opaque("a realm")
            case Effect.PAIR_TABLE, _:
                return Opaque("a table of pairs", tuple(self.core.pair_tables[node.name].items()))
            case Effect.HOST, _:
                return host_primitive(self, node.name, arguments)
            case Effect.APPEND | Effect.PREPEND, [collection, item]:
                item = self._aligned(node.arguments[0], item)
                self._change(collection, partial(self._added, item, node.effect), Kind.LIST, Kind.SET)
            case Effect.EXTEND, [collection, items]:
                self.each(lambda one: self._extend(one, self.items(items)), collection)
            case effect, [collection, *rest] if effect in _LIST_CHANGES:
                self._change(collection, lambda _, items: self._changed(effect, items, *rest), Kind.LIST)
            case _:
                self.gap(f"the effect {node.effect.name.lower().replace('_', ' ')}")
        return Word.UNDEFINED

    def _added(self, item: Value, effect: Effect, collection: Reference, items: Items) -> Items:
        one = Items.of([item])
        longer = items.joined(one) if effect is Effect.APPEND else one.joined(items)
        return merged(self.holds(items, item), items, longer) if collection.kind is Kind.SET else longer

    def _extend(self, collection: Value, more: Items) -> None:
        def extended(owner: Reference, items: Items) -> Items:
            for when, item in more.present() if owner.kind is Kind.SET else ():
                items = merged(when, self._added(item, Effect.APPEND, owner, items), items)
            return items if owner.kind is Kind.SET else items.joined(more)

        self._change(collection, extended, Kind.LIST, Kind.SET)

    def _changed(self, effect: Effect, items: Items, *arguments: Value) -> Items:
        if effect in (Effect.REVERSE, Effect.SORT):
            return items.reversed() if effect is Effect.REVERSE else self.sorted(items)
        if effect is Effect.REMOVE:
            kept = Items.of([])
            for when, item in items.present():
                stays = t.both(when, t.negation(self.equal(item, arguments[0], is_item=True)))
                kept = merged(stays, kept.joined(Items.of([item])), kept)
            return kept
        index = self.whole(arguments[0]).numerator
        added, skipped = (arguments[1:], 0) if effect is Effect.INSERT else ((), 1)
        self.require(t.within(index, 0, t.minus(items.size, skipped)))
        joined = Items(index, items.items).joined(Items.of(added)).joined(items.after(t.plus(index, skipped)))
        return Items(joined.size, joined.items[: len(items.items) + len(added)])


_LIST_CHANGES = (Effect.INSERT, Effect.REMOVE, Effect.REMOVE_AT, Effect.SORT, Effect.REVERSE)


def _counts(step: n.Assign) -> bool:
    match step.value:
        case n.Primitive(Op.ADD | Op.SUBTRACT, (n.Variable() as counter, n.Constant())):
            return counter == step.target
    return False


def _kinds_of(value: Value) -> Sequence[Kind]:
    if isinstance(value, Number | Special):
        return NUMBERS
    if isinstance(value, str | Text):
        return Kind.STRING, Kind.ENUM
    return [Kind.BOOLEAN if isinstance(value, Term | bool) else _WORD_KINDS[value]]
