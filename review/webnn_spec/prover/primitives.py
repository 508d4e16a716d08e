"""What each primitive of the core does to symbolic values. `core/nodes.py` says what that should be."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce
from itertools import combinations

from webnn_generator.core.nodes import Op, Word
from webnn_generator.core.program import Core
from webnn_generator.core.types import COLLECTIONS, Kind
from webnn_runtime import numbers
from webnn_runtime.errors import Stuck
from webnn_spec.prover import arithmetic as ar
from webnn_spec.prover import terms as t
from webnn_spec.prover.paths import Paths
from webnn_spec.prover.terms import Bool, Int, Term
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

# How many more items the longest lists have, if they are not held to the bound. A witness has none.
EXCESS = t.integer("[excess]", 0, 2**20)
LONGEST_TEXT = 64

_LONGEST_RANGE = 64
_LARGEST_EXPONENT = 1100
_NUMBER_TYPES = ("double", "float", "unrestricted double", "unrestricted float", "number")
_ORDERS: dict[Op, Callable[[ar.Numeric, ar.Numeric], Bool]] = {
    Op.LESS: ar.is_less,
    Op.AT_MOST: ar.is_at_most,
    Op.GREATER: lambda a, b: ar.is_less(b, a),
    Op.AT_LEAST: lambda a, b: ar.is_at_most(b, a),
}
_TESTS = (*_ORDERS, Op.BETWEEN, Op.IS_A, Op.IN_RANGE_OF, Op.IS_NEGATIVE)


def code_of(text: str | Text) -> Int:
    if isinstance(text, Text):
        return text.code
    return int.from_bytes(b"\x01" + text.encode("utf-8", "surrogatepass")) if text else 0


def _beyond(value: Value) -> Value:
    return getattr(value, "beyond", None) or value


class Primitives(Paths):
    """Lists from the caller have at most `longest` items. `overruns` are what longer ranges were cut by.

    A test of lengths and constants alone takes their values beyond the bounds. If it `is_loose`, so does any
    test. That lets through more calls than there are, such as one whose axis is past the items that its shape
    is modelled with, so then no call counts as stuck. `stretches` say how positions and counts that grow
    unlike a length differ beyond the bounds.

    `operands` are the caller's. Any two may be one object, which is not modelled.
    """

    def __init__(self, core: Core, longest: int, is_loose: bool) -> None:
        super().__init__(t.equal(EXCESS, 0) if is_loose else True)
        self.core, self.longest, self.is_loose = core, longest, is_loose
        self.operands: set[Reference] = set()
        self.overruns: list[Int] = []
        self.stretches: list[Int] = []

    def primitive(self, op: Op, arguments: Sequence[Value]) -> Value:
        match op, arguments:
            case Op.EQUAL | Op.NOT_EQUAL, [a, b]:
                return self.equal(a, b) if op is Op.EQUAL else t.negation(self.equal(a, b))
            case Op.NOT, [a]:
                return t.negation(self.truth(a))
            case Op.IN, [item, collection]:
                return self.holds(self.items(collection), item)
            case Op.INDEX_OF, [item, collection]:
                present = self.items(collection).present()
                hits = [t.both(when, self.equal(one, item, is_item=True)) for when, one in present]
                self.require(t.either(*hits))
                return first_of([(hit, self.count(n, self.longest - 1)) for n, hit in enumerate(hits)])
            case Op.SIZE, [a]:
                return self.each(self._size, a)
            case Op.SUM | Op.PRODUCT, [a]:
                total, combine = (0, Op.ADD) if op is Op.SUM else (1, Op.MULTIPLY)
                return self._folded(combine, Number(total), self.items(a).present())
            case Op.MIN | Op.MAX, [a]:
                items = self.items(a)
                return self._folded(op, self.item(items, 0), items.present()[1:])
            case Op.MIN | Op.MAX, [_, _, _, *_]:
                return reduce(lambda a, b: self.primitive(op, [a, b]), arguments)
            case Op.HAS_DUPLICATES, [a]:
                pairs = combinations(self.items(a).present(), 2)
                return t.either(
                    *(t.both(when, self.equal(x, y, is_item=True)) for (_, x), (when, y) in pairs)
                )
            case Op.CLONE, [a]:
                return self.each(self._clone, a)
        made = self._new_items(op, arguments)
        return self.each(partial(self._with_beyond, op), *arguments) if made is None else self.list_of(made)

    def _with_beyond(self, op: Op, *arguments: Value) -> Value:
        if op in _TESTS:
            return self._on_plain(op, self._tested(*arguments))
        result, longer = self._on_plain(op, arguments), list(map(_beyond, arguments))
        if longer == list(arguments):
            return result
        if isinstance(result, Number) and isinstance(beyond := self._on_plain(op, longer), Number):
            return replace(result, beyond=beyond)
        self.note("gap", t.less(0, EXCESS), f'"{op.value}" of a length and a float')
        return result

    def _tested(self, *values: Value) -> Sequence[Value]:
        numbers = [one for one in values if isinstance(one, Number)]
        if all(one == self.count(one.numerator, self.longest) for one in numbers):
            return values  # mere lengths, and constants below the bound, keep their order beyond it
        if self.is_loose or all(one.beyond or ar.constant(one) is not None for one in numbers):
            return list(map(_beyond, values))
        return values

    def list_of(self, items: Items) -> Reference:
        return self.new(Kind.LIST, items)

    def truth(self, value: Value) -> Bool:
        truth: Bool = self.each(lambda one: one if isinstance(one, Term | bool) else self.unfit(one), value)
        return truth

    def unfit(self, value: Value) -> Value:
        """The core promises that this never happens, so nothing is assumed about what would."""
        self.gap(value.description if isinstance(value, Opaque) else "a value of an unexpected kind")

    def contents(self, value: Value, *kinds: Kind) -> Value:
        return self.heap[value] if isinstance(value, Reference) and value.kind in kinds else self.unfit(value)

    def items(self, collection: Value) -> Items:
        items: Items = self.each(lambda one: self.contents(one, Kind.LIST, Kind.SET), collection)
        return items

    def whole(self, value: Value) -> Number:
        """Stuck unless it is an integer."""

        def of_one(one: Value) -> Number:
            self.require(ar.is_whole(found := self._finite(one)))
            return Number(ar.floor(found), beyond=found.beyond and Number(ar.floor(found.beyond)))

        whole: Number = self.each(of_one, value)
        growth = t.minus(_beyond(whole).numerator, whole.numerator)
        self.stretches.append(t.choose(t.both(self.here, t.negation(t.equal(growth, EXCESS))), growth, 0))
        return whole

    def item(self, items: Items, index: Int) -> Value:
        if self.is_loose and isinstance(index, int) and index >= len(items.items) >= self.longest:
            self.note("stuck", t.equal(EXCESS, 0))
            return items.items[-1]
        self.require(t.within(index, 0, t.minus(items.size, 1)))
        return self.stuck() if (item := items.at(index)) is None else item

    def count(self, size: Int, most: int = 0) -> Number:
        if isinstance(size, int) and not most:
            return Number(size)
        excess = t.choose(t.at_most(most or self.longest, size), EXCESS, 0)
        return Number(size, beyond=None if excess == 0 else Number(t.plus(size, excess)))

    def holds(self, items: Items, wanted: Value) -> Bool:
        return t.either(
            *(t.both(when, self.equal(item, wanted, is_item=True)) for when, item in items.present())
        )

    def equal(self, left: Value, right: Value, *, is_item: bool = False) -> Bool:
        found = []
        for first, a in cases(left):
            for second, b in cases(right):
                if isinstance(a, str) and isinstance(b, str) and a != b:
                    continue
                when, is_equal = t.both(first, second), self._plainly_equal(a, b, is_item)
                if isinstance(is_equal, str):
                    self.note("gap", when, is_equal)
                else:
                    found.append(t.both(when, is_equal))
        return t.either(*found)

    def _plainly_equal(self, a: Value, b: Value, is_item: bool) -> Bool | str:
        """Or else what is not modelled."""
        match a, b:
            case (Opaque(what), _) | (_, Opaque(what)):
                return what
            case Special.NAN, Special.NAN if is_item:
                return "NaN in a list"
            case Number() | Special(), Number() | Special():
                return ar.is_equal(*self._tested(a, b))
            case Term() | bool(), Term() | bool():
                return t.same_truth(a, b)
            case (Term() | bool(), Number() | Special()) | (Number() | Special(), Term() | bool()):
                return "a comparison of a boolean with a number"
            case (Text(code), str(text)) | (str(text), Text(code)):
                return t.equal(code, code_of(text)) if len(text.encode()) < LONGEST_TEXT else "a long string"
            case Text(), Text():
                return t.equal(a.code, b.code)
            case Reference(), Reference() if a is not b:
                return self._equal_objects(a, b)
        return bool(a == b)

    def _equal_objects(self, a: Reference, b: Reference) -> Bool | str:
        first, second = self.heap[a], self.heap[b]
        if a.kind is b.kind is Kind.LIST:
            pairs = zip(first.present(), second.present(), strict=False)
            alike = (t.implies(when, self.equal(x, y, is_item=True)) for (when, x), (_, y) in pairs)
            return t.both(t.equal(first.size, second.size), *alike)
        if a.kind is b.kind is Kind.RECORD and a.name == b.name:
            members = ((first.get(key, UNSET), second.get(key, UNSET)) for key in first | second)
            return t.both(*(self.equal(x, y, is_item=True) for x, y in members))
        if a in self.operands and b in self.operands:
            return "whether two arguments are one operand"
        return a.kind in (Kind.RECORD, *COLLECTIONS) and "a comparison of unlike collections or dictionaries"

    def _size(self, value: Value) -> Number:
        if isinstance(value, str | Text):
            return Number(len(value) if isinstance(value, str) else value.size)
        return self.count(self.items(value).size)

    def _clone(self, value: Value) -> Reference:
        contents = self.contents(value, Kind.LIST, Kind.SET, Kind.RECORD)
        return self.new(value.kind, contents, value.name)

    def _folded(self, op: Op, result: Value, items: Sequence[tuple[Bool, Value]]) -> Value:
        if not items:
            return result
        (when, item), *rest = items
        return self.when(
            when, lambda: self._folded(op, self.primitive(op, [result, item]), rest), lambda: result
        )

    def _range(self, first: Value, last: Value, extra: int = 0) -> Items:
        """Beyond the bounds, its last item stands for any that longer lists would add."""
        ends = self.whole(first), self.whole(last)
        start, stop = (end.numerator for end in ends)
        shift, growth = (t.minus(_beyond(end).numerator, end.numerator) for end in ends)
        self.require(t.at_most(start, stop))
        size = t.plus(t.minus(stop, start), extra)
        most = t.bounds(size)[1]
        if most > (2 * self.longest + 2 if isinstance(size, Term) else _LONGEST_RANGE):
            most = self.longest
            self.overruns.append(t.choose(t.both(self.here, t.less(most, size)), size, 0))
            size = t.choose(t.at_most(size, most), size, most)
        items = ((t.plus(start, n), t.choose(t.equal(size, n + 1), growth, shift)) for n in range(most))
        return Items(
            size, tuple(Number(n, beyond=None if more == 0 else Number(t.plus(n, more))) for n, more in items)
        )

    def _picked(self, items: Items, indices: Items) -> Items:
        picked = [self.when(when, lambda i=i: self.item(items, i.numerator)) for when, i in indices.present()]  # type: ignore[misc]
        return Items(indices.size, tuple(item for item in picked if item is not None))

    def _new_items(self, op: Op, arguments: Sequence[Value]) -> Items | None:
        match op, arguments:
            case Op.RANGE | Op.RANGE_THROUGH, [start, stop]:
                return self._range(start, stop, op is Op.RANGE_THROUGH)
            case Op.CONCATENATED, _:
                return reduce(Items.joined, map(self.items, arguments))
            case Op.REVERSED, [collection]:
                return self.items(collection).reversed()
            case Op.SORTED, [collection]:
                return self.sorted(self.items(collection))
            case Op.SLICE, [collection, start, stop]:
                return self._picked(self.items(collection), self._range(start, stop))
            case Op.REPEATED, [count, item]:
                indices = self._range(Number(0), count)
                return Items(indices.size, (item,) * len(indices.items))
            case Op.WITHOUT_LAST, [collection, count]:
                items, dropped = self.items(collection), self.whole(count).numerator
                self.require(t.within(dropped, 0, items.size))
                kept = max(len(items.items) - max(t.bounds(dropped)[0], 0), 0)
                return Items(t.minus(items.size, dropped), items.items[:kept])
            case Op.OPERANDS, _:
                return reduce(
                    Items.joined, (self.each(self._flat, value) for value in arguments), Items.of([])
                )
        return None

    def _flat(self, value: Value) -> Items:
        if isinstance(value, Reference) and value.kind is Kind.REFERENCE:
            return Items.of([value])
        return Items.of([]) if value is Word.ABSENT else self.items(value)

    def sorted(self, items: Items) -> Items:
        ordered = list(items.items)
        for last in range(1, len(ordered)):
            for position in range(last, 0, -1):
                a, b = ordered[position - 1 : position + 1]
                is_late = self.when(
                    t.less(last, items.size),
                    lambda a=a, b=b: self.each(
                        lambda x, y: ar.is_less(self._ordinary(y), self._ordinary(x)), a, b
                    ),  # type: ignore[misc]
                    lambda: False,
                )
                ordered[position - 1 : position + 1] = merged(is_late, b, a), merged(is_late, a, b)
        return Items(items.size, tuple(ordered))

    def _ordinary(self, value: Value) -> Number:
        return value if isinstance(value, Number) else self.gap("the order of anything but ordinary numbers")

    def _numeric(self, value: Value) -> ar.Numeric:
        numeric: ar.Numeric = value if isinstance(value, Number | Special) else self.unfit(value)
        return numeric

    def _finite(self, value: Value) -> Number:
        return ar.finite(self._numeric(value)) or self.stuck()

    def _on_plain(self, op: Op, arguments: Sequence[Value]) -> Value:
        """No argument is a `Choice`."""
        match op, arguments:
            case _, [a, b] if op in _ORDERS:
                return _ORDERS[op](self._numeric(a), self._numeric(b))
            case Op.ADD | Op.SUBTRACT, [a, b]:
                return ar.add(self._finite(a), self._finite(b), 1 if op is Op.ADD else -1)
            case Op.MULTIPLY, [a, b]:
                return ar.multiply(self._finite(a), self._finite(b))
            case Op.DIVIDE | Op.REMAINDER, [a, b]:
                self.require(t.negation(t.equal(self._finite(b).numerator, 0)))
                return (ar.divide if op is Op.DIVIDE else ar.modulo)(self._finite(a), self._finite(b))
            case Op.POWER, [a, b]:
                self.note("gap", t.negation(ar.is_whole(self._finite(b))), "an exponent that is no integer")
                return self._power(self._finite(a), ar.floor(self._finite(b)))
            case Op.NEGATE, [a]:
                return ar.negated(self._numeric(a))
            case Op.ABS, [a]:
                return merged(self._on_plain(Op.IS_NEGATIVE, [a]), ar.negated(self._numeric(a)), a)
            case Op.FLOOR | Op.CEIL | Op.ROUND, [a]:
                return Number({Op.FLOOR: ar.floor, Op.CEIL: ar.ceil}.get(op, ar.rounded)(self._finite(a)))
            case Op.MIN | Op.MAX, [a, b]:
                if Special.NAN in (self._numeric(a), self._numeric(b)):
                    self.gap("the minimum or maximum of NaN")
                return merged(ar.is_less(b, a) if op is Op.MIN else ar.is_less(a, b), b, a)
            case Op.BETWEEN, [a, low, high]:
                is_inside = (
                    ar.is_at_most(self._numeric(low), self._numeric(a)),
                    ar.is_at_most(a, self._numeric(high)),
                )
                return t.both(self._is_a(a, "integer"), *is_inside)
            case Op.IS_A, [a, str(name), *item_type]:
                return self._is_a(a, name, *item_type)
            case Op.IN_RANGE_OF, [a, str(name)]:
                low, high = self._range_of(name)
                return t.both(ar.is_at_most(low, self._numeric(a)), ar.is_at_most(a, high))
            case Op.TYPE_MIN | Op.TYPE_MAX, [str(name)]:
                return self._range_of(name)[op is Op.TYPE_MAX]
            case Op.IS_NAN | Op.IS_NEGATIVE_ZERO, [a]:
                return self._numeric(a) is (Special.NAN if op is Op.IS_NAN else Special.NEGATIVE_ZERO)
            case Op.IS_NEGATIVE, [a]:
                return a is Special.NEGATIVE_ZERO or ar.is_less(self._numeric(a), Number(0))
            case Op.NAMED_DIMENSIONS, [str(first), str(second), shape, str(layout)]:
                positions = (layout.find(name[:1]) for name in (first, second))
                return self.list_of(
                    Items.of(self.item(self.items(shape), position) for position in positions)
                )
        self.gap(
            next((a.description for a in arguments if isinstance(a, Opaque)), f'"{op.value}" of such values')
        )

    def _range_of(self, type_name: str) -> tuple[Number, Number]:
        try:
            return Number(numbers.type_min(type_name)), Number(numbers.type_max(type_name))
        except Stuck:
            self.stuck()

    def _power(self, base: Number, exponent: Int) -> Value:
        if isinstance(exponent, Term):
            if not exponent.cases:
                self.gap("a power whose exponent depends on the call")
            condition, then, otherwise = exponent.parts
            return self.when(condition, lambda: self._power(base, then), lambda: self._power(base, otherwise))
        known = ar.constant(base)
        if abs(exponent) > (_LARGEST_EXPONENT if known == 2 else self.longest):
            self.gap("a large power")
        result = (
            ar.number(Fraction(2) ** abs(exponent))
            if known == 2
            else reduce(ar.multiply, [base] * abs(exponent), Number(1))
        )
        return result if exponent >= 0 else self._on_plain(Op.DIVIDE, [Number(1), result])

    def _is_a(self, value: Value, name: str, item_type: str = "") -> Bool:
        if isinstance(value, Opaque):
            self.unfit(value)
        if name in ("sequence", "list"):
            if not (isinstance(value, Reference) and value.kind is Kind.LIST):
                return False
            items = self.items(value).present() if item_type else []
            return t.both(*(t.implies(w, self.primitive(Op.IS_A, [item, item_type])) for w, item in items))
        if isinstance(value, Number | Special):
            if name in numbers.INTEGER_RANGES:
                return t.both(self._is_a(value, "integer"), self._on_plain(Op.IN_RANGE_OF, [value, name]))
            if name == "integer" or (name == "bigint" and isinstance(value, Number) and not value.is_float):
                return bool(found := ar.finite(value)) and ar.is_whole(found)  # type: ignore[arg-type]
            return name in _NUMBER_TYPES
        if isinstance(value, Reference) and value.kind is Kind.RECORD:
            return any(dictionary.name == name for dictionary in self.core.index.ancestry(value.name))
        if isinstance(value, str | Text):
            return name in ("DOMString", "USVString", "string")
        return name == (
            "boolean"
            if isinstance(value, Term | bool)
            else value.name
            if isinstance(value, Reference)
            else None
        )
