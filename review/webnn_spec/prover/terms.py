"""Formulas over integers. Equal terms are one object, so what two specs have in common cancels out."""

from collections.abc import Callable, Container, Iterable, Mapping
from fractions import Fraction
from math import gcd, prod
from operator import attrgetter
from typing import Any, Literal, TypeAlias, get_args
from weakref import WeakValueDictionary
from zlib import crc32

Op = Literal[
    "integer", "flag", "sum", "times", "quotient", "remainder", "nearest", "choose",
    "at most", "equal", "no larger", "not", "and",
]  # fmt: skip
_CODES = {op: code for code, op in enumerate(get_args(Op))}
_MOST_CASES = 16


class Term:
    """An integer term lies from `low` to `high`. One that only chooses among constants has `cases` of them.

    `key` depends on nothing but the structure, so that a formula is written alike in every process.
    """

    __slots__ = ("__weakref__", "cases", "data", "high", "key", "low", "op", "parts")
    op: Op
    parts: tuple[Any, ...]
    data: Any
    low: int
    high: int
    cases: int
    key: int

    def __bool__(self) -> bool:
        raise TypeError("a term is neither true nor false")


Int: TypeAlias = Term | int
Bool: TypeAlias = Term | bool
Values = Mapping[str, int]

_made: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()
_by_key = attrgetter("key")


def _term(
    op: Op, parts: tuple[Any, ...], data: Any = (), low: int = 0, high: int = 1, cases: int = 0
) -> Term:
    term = _made.get((op, parts, data))
    if term is None:
        term = _made[op, parts, data] = Term()
        term.op, term.parts, term.data, term.low, term.high, term.cases = op, parts, data, low, high, cases
        term.key = hash(
            (_CODES[op], data if parts else crc32(data[0].encode()), *[getattr(p, "key", p) for p in parts])
        )
    return term


def integer(name: str, low: int, high: int, plainest: int = 0) -> Int:
    """A variable. A witness gives it the value that is nearest to `plainest`."""
    return low if low == high else _term("integer", (), (name, low, high, plainest), low, high)


def flag(name: str, plainest: bool = False) -> Term:
    return _term("flag", (), (name, 0, 1, int(plainest)))


def bounds(value: Int) -> tuple[int, int]:
    return (value.low, value.high) if isinstance(value, Term) else (value, value)


def linear(value: Int) -> tuple[int, Iterable[tuple[Term, int]]]:
    """The constant of a sum, and its other parts with their weights."""
    if not isinstance(value, Term):
        return value, ()
    return (
        (value.data[0], zip(value.parts, value.data[1], strict=True))
        if value.op == "sum"
        else (0, [(value, 1)])
    )


def weighted(pairs: Iterable[tuple[Int, int]], constant: int = 0) -> Int:
    weights: dict[Term, int] = {}
    for value, factor in pairs:
        offset, parts = linear(value)
        constant += offset * factor
        for part, weight in parts:
            weights[part] = weights.get(part, 0) + weight * factor
    kept = sorted((part for part, weight in weights.items() if weight), key=_by_key)
    if not kept:
        return constant
    if len(kept) == 1 and not constant and weights[kept[0]] == 1:
        return kept[0]
    low = high = constant
    for part in kept:
        ends = weights[part] * part.low, weights[part] * part.high
        low, high = low + min(ends), high + max(ends)
    return _term("sum", tuple(kept), (constant, tuple(weights[part] for part in kept)), low, high)


def plus(*values: Int) -> Int:
    return weighted((value, 1) for value in values)


def minus(left: Int, right: Int) -> Int:
    if isinstance(left, int) and isinstance(right, int):
        return left - right
    return weighted([(left, 1), (right, -1)])


def times(left: Int, right: Int) -> Int:
    if not isinstance(left, Term):
        return weighted([(right, left)])
    if not isinstance(right, Term):
        return weighted([(left, right)])
    for one, other in ((left, right), (right, left)):
        if one.cases:
            return choose(one.parts[0], times(one.parts[1], other), times(one.parts[2], other))
        if one.op == "sum" and len(one.parts) == 1 and not one.data[0]:
            return times(one.data[1][0], times(one.parts[0], other))
    ends = [a * b for a in bounds(left) for b in bounds(right)]
    return _term("times", tuple(sorted((left, right), key=_by_key)), (), min(ends), max(ends))


def factors(term: Term) -> tuple[Int, ...]:
    """Those of a product, or of a multiple of one term. Anything else has none."""
    if term.op == "sum" and len(term.parts) == 1 and not term.data[0]:
        return term.data[1][0], term.parts[0]
    return term.parts if term.op == "times" else ()


def quotient(dividend: Int, divisor: Int) -> Int:
    """Rounded down. A divisor below 1 counts as 1, here and in `remainder`."""
    whole, rest, divisor = _without_multiples(dividend, divisor)
    ends = [a // max(b, 1) for a in bounds(rest) for b in bounds(divisor)]
    low, high = min(ends), max(ends)
    return plus(whole, low if low == high else _term("quotient", (rest, divisor), (), low, high))


def remainder(dividend: Int, divisor: Int) -> Int:
    _, rest, divisor = _without_multiples(dividend, divisor)
    (low, high), (least, most) = bounds(rest), bounds(divisor)
    if low >= 0 and (high < least or not high):
        return rest
    return _term("remainder", (rest, divisor), (), 0, min(high, most - 1) if low >= 0 else most - 1)


def _without_multiples(dividend: Int, divisor: Int) -> tuple[Int, Int, Int]:
    """`whole`, `rest` and `divisor`, such that the dividend is whole × divisor + rest."""
    divisor = divisor if bounds(divisor)[1] > 1 else 1
    if isinstance(divisor, Term):
        return 0, dividend, divisor
    constant, parts = linear(dividend)
    whole = weighted([(part, w // divisor) for part, w in parts if w % divisor == 0], constant // divisor)
    return whole, minus(dividend, times(whole, divisor)), divisor


def spacing_at(value: int, digits: int, least_spacing: int) -> int:
    return max(1 << max(abs(value).bit_length() - digits, 0), least_spacing)


def nearest(value: Int, digits: int, least_spacing: int) -> Int:
    """The nearest multiple of `least_spacing` that has at most so many binary digits. Ties go to even."""
    if not isinstance(value, Term):
        spacing = spacing_at(value, digits, least_spacing)
        return round(Fraction(value, spacing)) * spacing
    if value.op == "nearest" and value.data[0] <= digits and value.data[1] >= least_spacing:
        return value
    low, high = (bounds(nearest(end, digits, least_spacing))[0] for end in bounds(value))
    return low if low == high else _term("nearest", (value,), (digits, least_spacing), low, high)


def choose(condition: Bool, then: Int, otherwise: Int) -> Int:
    if not isinstance(condition, Term):
        return then if condition else otherwise
    if condition.op == "not":
        condition, then, otherwise = condition.parts[0], otherwise, then
    if isinstance(then, Term) and then.op == "choose" and then.parts[0] is condition:
        then = then.parts[1]
    if isinstance(otherwise, Term) and otherwise.op == "choose" and otherwise.parts[0] is condition:
        otherwise = otherwise.parts[2]
    if then == otherwise:
        return then
    ends = *_bounds_if(then, condition, True), *_bounds_if(otherwise, condition, False)
    counts = [side.cases if isinstance(side, Term) else 1 for side in (then, otherwise)]
    cases = sum(counts) if all(counts) and sum(counts) <= _MOST_CASES else 0
    return _term("choose", (condition, then, otherwise), (), min(ends), max(ends), cases)


def _bounds_if(value: Int, condition: Term, holds: bool) -> tuple[int, int]:
    if condition.op != "at most" or value is not condition.parts[0]:
        return bounds(value)
    return (value.low, condition.data) if holds else (condition.data + 1, value.high)


def _normal(difference: Term) -> tuple[Term, int, int]:
    """`subject`, `factor` and `constant`, such that the difference is factor × subject + constant."""
    if difference.op != "sum":
        return difference, 1, 0
    constant, weights = difference.data
    factor = gcd(*weights) * (1 if weights[0] > 0 else -1)
    subject = weighted(zip(difference.parts, [weight // factor for weight in weights], strict=True))
    assert isinstance(subject, Term)
    return subject, factor, constant


def at_most(left: Int, right: Int) -> Bool:
    if isinstance(left, Term) and isinstance(right, int) and left.op != "sum" and not left.cases:
        return left.low <= right and (left.high <= right or _term("at most", (left,), right))
    difference = minus(left, right)
    low, high = bounds(difference)
    if high <= 0 or low > 0 or not isinstance(difference, Term):
        return high <= 0
    subject, factor, constant = _normal(difference)
    limit = -constant // factor if factor > 0 else (constant - 1) // -factor
    test = _by_cases(at_most, subject, limit) if subject.cases else _term("at most", (subject,), limit)
    return test if factor > 0 else negation(test)


def less(left: Int, right: Int) -> Bool:
    if isinstance(right, int):
        return at_most(left, right - 1)
    return negation(at_most(right, left))


def within(value: Int, low: Int, high: Int) -> Bool:
    return both(negation(less(value, low)), at_most(value, high))


def equal(left: Int, right: Int) -> Bool:
    difference = minus(left, right)
    if not isinstance(difference, Term):
        return difference == 0
    subject, factor, constant = _normal(difference)
    value, rest = divmod(-constant, factor)
    if rest or not subject.low <= value <= subject.high:
        return False
    if subject.cases:
        return _by_cases(equal, subject, value)
    if value == subject.low:
        return at_most(subject, value)
    return at_most(value, subject) if value == subject.high else _term("equal", (subject,), value)


def _by_cases(test: Callable[[Int, Int], Bool], subject: Term, value: int) -> Bool:
    condition, then, otherwise = subject.parts
    return choose_truth(condition, test(then, value), test(otherwise, value))


def no_larger(left: Int, right: Int) -> Term:
    """Compares two positive numbers by their logarithms, in which a product is a sum."""
    return _term("no larger", (left, right))


def negation(formula: Bool) -> Bool:
    if not isinstance(formula, Term):
        return not formula
    return formula.parts[0] if formula.op == "not" else _term("not", (formula,))


def conjuncts(formula: Bool) -> tuple[Any, ...]:
    if isinstance(formula, Term):
        return formula.parts if formula.op == "and" else (formula,)
    return () if formula else (False,)


def both(*formulas: Bool) -> Bool:
    parts: dict[Term, None] = {}
    for formula in formulas:
        if formula is False:
            return False
        parts.update(dict.fromkeys(conjuncts(formula)))
    for part in parts:
        if part.op == "not" and all(inner in parts for inner in conjuncts(part.parts[0])):
            return False
    if len(parts) < 2:
        return next(iter(parts), True)
    return _term("and", tuple(sorted(parts, key=_by_key)))


def apart(*formulas: Bool) -> tuple[Bool, list[Bool]]:
    """The conjuncts that the formulas share, and what is left of each."""
    shared = set(conjuncts(formulas[0])).intersection(*map(conjuncts, formulas[1:]))
    if not shared:
        return True, list(formulas)
    common = both(*(part for part in conjuncts(formulas[0]) if part in shared))
    return common, [both(*(part for part in conjuncts(f) if part not in shared)) for f in formulas]


def either(*formulas: Bool) -> Bool:
    possible = [formula for formula in formulas if formula is not False]
    if len(possible) < 2:
        return possible[0] if possible else False
    common, rests = apart(*possible)
    return both(common, negation(both(*map(negation, rests))))


def implies(premise: Bool, conclusion: Bool) -> Bool:
    return negation(both(premise, negation(conclusion)))


def choose_truth(condition: Bool, then: Bool, otherwise: Bool) -> Bool:
    if then is otherwise:
        return then
    if then is True or otherwise is True:
        return either(condition, otherwise) if then is True else either(negation(condition), then)
    return either(both(condition, then), both(negation(condition), otherwise))


def same_truth(left: Bool, right: Bool) -> Bool:
    common, (first, second) = apart(left, right)
    return implies(common, True if first is second else choose_truth(first, second, negation(second)))


def subterms(roots: Iterable[Any], known: Container[Term] = ()) -> list[Term]:
    """Each after its parts. Those that are `known` are left out, with their parts."""
    seen: set[Term] = set()
    ordered, pending = [], [(root, False) for root in roots]
    while pending:
        term, is_ready = pending.pop()
        if is_ready:
            ordered.append(term)
        elif isinstance(term, Term) and term not in seen and term not in known:
            seen.add(term)
            pending.append((term, True))
            pending += [(part, False) for part in term.parts]
    return ordered


def variables(*roots: Any) -> list[Term]:
    return sorted((term for term in subterms(roots) if not term.parts), key=attrgetter("data"))


def plainest(variable: Term) -> int:
    return int(min(max(variable.data[3], variable.low), variable.high))


_REBUILD: dict[Op, Callable[..., Any]] = {
    "sum": lambda data, *parts: weighted(zip(parts, data[1], strict=True), data[0]),
    "times": lambda _, left, right: times(left, right),
    "quotient": lambda _, left, right: quotient(left, right),
    "remainder": lambda _, left, right: remainder(left, right),
    "nearest": lambda data, value: nearest(value, *data),
    "choose": lambda _, *parts: choose(*parts),
    "at most": lambda limit, subject: at_most(subject, limit),
    "equal": lambda value, subject: equal(subject, value),
    "no larger": lambda _, left, right: no_larger(left, right),
    "not": lambda _, formula: negation(formula),
    "and": lambda _, *parts: both(*parts),
}
_COMPUTE: dict[Op, Callable[..., Any]] = {
    "sum": lambda data, *parts: data[0] + sum(map(prod, zip(parts, data[1], strict=True))),
    "times": lambda _, left, right: left * right,
    "quotient": lambda _, left, right: left // max(right, 1),
    "remainder": lambda _, left, right: left % max(right, 1),
    "nearest": lambda data, value: nearest(value, *data),
    "choose": lambda _, condition, then, otherwise: then if condition else otherwise,
    "at most": lambda limit, subject: subject <= limit,
    "equal": lambda value, subject: subject == value,
    "no larger": lambda _, left, right: left <= right,
    "not": lambda _, formula: not formula,
    "and": lambda _, *parts: all(parts),
}


def rebuilt(term: Term, parts: Iterable[Any]) -> Any:
    return _REBUILD[term.op](term.data, *parts)


class Valuation:
    """The value of any term, given the variables' by name. One that is left out has its plainest.

    `assumed` overrides the values of terms.
    """

    def __init__(self, values: Values, assumed: Mapping[Term, int] | None = None) -> None:
        self.values = values
        self._results: dict[Any, Any] = dict(assumed or {})

    def __call__(self, root: Any) -> Any:
        if not isinstance(root, Term):
            return root
        results = self._results
        for term in subterms([root], results):
            if term.parts:
                parts = [results[part] if isinstance(part, Term) else part for part in term.parts]
                results[term] = _COMPUTE[term.op](term.data, *parts)
            else:
                value = self.values.get(term.data[0], plainest(term))
                results[term] = bool(value) if term.op == "flag" else value
        return results[root]
