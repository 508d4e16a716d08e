"""True things about products, quotients and rounding, which is all that the linear solver knows of them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, product

from webnn_spec.prover import terms as t
from webnn_spec.prover.terms import Bool, Int, Term, Valuation

_MOST_PARTS = 4


def basic(term: Term) -> Iterator[Bool]:
    if term.op == "times":
        a, b = term.parts
        yield from (with_factor(term, factor, value) for factor in term.parts for value in (0, 1))
        for x, y in product((1, -1), repeat=2):
            first, second = t.times(x, a), t.times(y, b)
            is_large = t.both(t.at_most(2, first), t.at_most(2, second))
            yield t.implies(
                is_large, t.at_most(t.weighted([(first, 2), (second, 2)], -4), t.times(x * y, term))
            )
            yield t.implies(
                t.both(t.at_most(1, first), t.at_most(1, second)),
                t.at_most(t.plus(first, second, -1), t.times(x * y, term)),
            )
    elif term.op == "quotient":
        dividend, divisor = term.parts
        fits = t.within(t.minus(dividend, t.times(term, divisor)), 0, t.minus(divisor, 1))
        yield t.choose_truth(t.less(0, divisor), fits, t.equal(term, dividend))
    else:
        value, (digits, spacing) = term.parts[0], term.data
        magnitude = t.choose(t.less(value, 0), t.minus(0, value), value)
        error = t.minus(term, value)
        scaled = t.times(2**digits, error)
        yield t.either(
            t.within(error, -(spacing // 2), spacing // 2), t.within(scaled, t.minus(0, magnitude), magnitude)
        )
        yield from (
            t.implies(t.at_most(x, 0), t.at_most(y, 0))
            for x, y in [(value, term), (t.minus(0, value), t.minus(0, term))]
        )


def with_factor(term: Term, factor: Term, value: int) -> Bool:
    other = term.parts[factor is term.parts[0]]
    return t.implies(t.equal(factor, value), t.equal(term, t.times(value, other)))


def at_point(term: Term, at: Valuation) -> Iterator[Bool]:
    """What rules out a wrong value of the term, and others near it."""
    if term.op == "times":
        a, b = term.parts
        x, y = at(a), at(b)
        tangent = t.weighted([(a, y), (b, x)], -x * y)
        yield t.implies(t.either(t.equal(a, x), t.equal(b, y)), t.equal(term, tangent))
        for across, up in product((1, -1), repeat=2):
            is_beyond = t.both(t.less(across * x, t.times(across, a)), t.less(up * y, t.times(up, b)))
            yield t.implies(is_beyond, t.less(t.times(across * up, tangent), t.times(across * up, term)))
    elif term.op == "nearest":
        value, (digits, least) = term.parts[0], term.data
        spacing = t.spacing_at(at(value), digits, least)
        low, high = (0 if spacing == least else spacing << (digits - 1)), spacing << digits
        is_there = t.within(value, low, high) if at(value) >= 0 else t.within(value, -high, -low)
        steps, twice = t.quotient(value, spacing), t.times(2, t.remainder(value, spacing))
        goes_up = t.less(spacing, t.plus(twice, t.remainder(steps, 2))) if spacing > 1 else False
        yield t.implies(is_there, t.equal(term, t.times(spacing, t.plus(steps, t.choose(goes_up, 1, 0)))))


def between_pairs(opaque: Sequence[Term], at: Valuation) -> Iterator[Bool]:
    """For the terms whose values contradict each other."""
    for first, second in combinations([term for term in opaque if term.op == "nearest"], 2):
        for one, other in ((first, second), (second, first)) if first.data == second.data else ():
            yield t.implies(t.at_most(one.parts[0], other.parts[0]), t.at_most(one, other))
    for first, second in combinations([term for term in opaque if term.op == "times"], 2):
        for (a, b), (c, d) in product((first.parts, first.parts[::-1]), (second.parts, second.parts[::-1])):
            if b is d and at(first) - at(second) != (at(a) - at(c)) * at(b):
                yield from _with_one_factor(t.minus(a, c), b, t.minus(first, second))


def _with_one_factor(step: Int, factor: Int, change: Int) -> Iterator[Bool]:
    """`change` is step × factor."""
    yield from (
        t.implies(t.equal(step, value), t.equal(change, t.times(value, factor))) for value in (-1, 0, 1)
    )
    for sign in (1, -1):
        is_far = t.both(t.at_most(0, factor), t.at_most(2, t.times(sign, step)))
        yield t.implies(is_far, t.at_most(t.times(2, factor), t.times(sign, change)))


def expansions(opaque: Sequence[Term], *, only_known: bool = False) -> list[Bool]:
    """Each product of short sums, multiplied out. `only_known` wants one of the new products to be there."""
    found = []
    for term in (term for term in opaque if term.op == "times"):
        sides: list[list[tuple[Int, int]]] = [
            [(constant, 1), *parts] for constant, parts in map(t.linear, term.parts)
        ]
        if all(len(side) <= _MOST_PARTS + 1 for side in sides) and any(
            part.op == "sum" for part in term.parts
        ):
            pairs = [(t.times(a, b), x * y) for (a, x), (b, y) in product(*sides)]
            found.append(
                (
                    t.equal(term, t.weighted(pairs)),
                    [part for part, _ in pairs if isinstance(part, Term) and part.op == "times"],
                )
            )
    uses = Counter([*opaque, *(part for _, parts in found for part in parts)])
    return [lemma for lemma, parts in found if not only_known or any(uses[part] > 1 for part in parts)]


def by_magnitude(formula: Term) -> Iterator[Bool]:
    """Whole products are in the order of their logarithms, and so are their factors."""
    holds_product: set[Term] = set()
    inner: set[Term] = set()
    wholes: dict[Term, None] = {}
    leaves: dict[Term, None] = {}
    ordered = t.subterms([formula])
    for term in ordered:
        parts = [part for part in _multiplied_parts(term) if isinstance(part, Term)]
        if term.op == "times" or not holds_product.isdisjoint(parts):
            holds_product.add(term)
        else:
            wholes.update(dict.fromkeys(part for part in term.parts if part in holds_product))
    for term in reversed(ordered):
        if term in wholes or term in inner:
            parts = [part for part in _multiplied_parts(term) if isinstance(part, Term)]
            inner.update(parts)
            if not _multiplied_parts(term):
                leaves[term] = None
    for first, second in combinations(wholes, 2):
        yield _in_order(first, second)
    for first, second in combinations(leaves, 2):
        yield _in_order(first, second)
    for term in (term for term in leaves if term.op == "quotient"):
        yield _in_order(t.times(term, term.parts[1]), term.parts[0])


def _multiplied_parts(term: Term) -> Sequence[Int]:
    return term.parts[1:] if term.op == "choose" else t.factors(term)


def _in_order(first: Int, second: Int) -> Bool:
    agree = (t.same_truth(t.at_most(a, b), t.no_larger(a, b)) for a, b in ((first, second), (second, first)))
    return t.implies(t.both(t.less(0, first), t.less(0, second)), t.both(*agree))
