"""Terms mean what they should, lemmas are true, and the solver agrees with trying every value."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webnn_spec.prover import lemmas
from webnn_spec.prover import terms as t
from webnn_spec.prover.shrinking import smallest
from webnn_spec.prover.solver import NoValues, solve
from webnn_spec.prover.terms import Term, Valuation

RANGES = {"a": (-3, 4), "b": (0, 5), "c": (1, 3)}
POINTS = [dict(zip(RANGES, p, strict=True)) for p in product(*(range(a, b + 1) for a, b in RANGES.values()))]
# Each operation on terms, and on Python's integers.
ARITHMETIC = [
    (t.plus, lambda x, y: x + y),
    (t.minus, lambda x, y: x - y),
    (t.times, lambda x, y: x * y),
    (t.times, lambda x, y: x * y),
    (t.quotient, lambda x, y: x // max(y, 1)),
    (t.remainder, lambda x, y: x % max(y, 1)),
    (lambda x, y: t.choose(t.at_most(x, y), y, x), max),
    (lambda x, y: t.choose(t.less(x, y), 2, -1), lambda x, y: 2 if x < y else -1),
]
TESTS = [(t.at_most, lambda x, y: x <= y), (t.less, lambda x, y: x < y), (t.equal, lambda x, y: x == y)]
LOGIC = [
    (t.both, lambda x, y: x and y),
    (t.both, lambda x, y: x and y),
    (t.either, lambda x, y: x or y),
    (t.same_truth, lambda x, y: x == y),
    (lambda x, y: t.both(x, t.negation(y)), lambda x, y: x and not y),
]


def combined(operations, parts):
    """A term, with its value at each of `POINTS`."""
    return st.builds(
        lambda how, x, y: (how[0](x[0], y[0]), list(map(how[1], x[1], y[1]))),
        st.sampled_from(operations),
        parts,
        parts,
    )


leaves = st.sampled_from(
    [(t.integer(name, *ends), [point[name] for point in POINTS]) for name, ends in RANGES.items()] * 3
    + [(number, [number] * len(POINTS)) for number in (-2, 0, 1, 2, 3, 6)]
)
numbers = st.one_of(leaves, combined(ARITHMETIC, leaves | combined(ARITHMETIC, leaves)))
tests = combined(TESTS, numbers)
formulas = combined(LOGIC, tests | combined(LOGIC, tests))
many = settings(max_examples=2 * settings().max_examples)


@many
@given(numbers | formulas)
def test_a_term_has_the_value_of_what_it_was_made_from(made):
    term, values = made
    assert [Valuation(point)(term) for point in POINTS] == values
    assert t.bounds(term)[0] <= min(values) <= max(values) <= t.bounds(term)[1]


@many
@given(formulas)
def test_the_solver_agrees_with_trying_every_value(made):
    formula, truths = made
    answer = solve(formula)
    if any(truths):
        assert truths[
            POINTS.index({name: Valuation(answer)(t.integer(name, *RANGES[name])) for name in RANGES})
        ]
    else:
        assert answer is NoValues.IMPOSSIBLE


@given(numbers, numbers, numbers, st.sampled_from(POINTS), st.integers(-9, 9))
def test_every_lemma_is_true(x, y, z, point, error):
    made = [
        t.times(x[0], y[0]),
        t.times(z[0], y[0]),
        t.quotient(x[0], z[0]),
        t.nearest(t.times(5, x[0]), 2, 2),
    ]
    formula = t.equal(t.plus(made[0], made[3], t.nearest(t.times(3, y[0]), 2, 2)), t.minus(made[1], made[2]))
    opaque = [term for term in t.subterms([formula]) if term.op in ("times", "quotient", "nearest")]
    mistaken = Valuation(point, {term: Valuation(point)(term) + error for term in opaque[:1]})
    found = [*lemmas.between_pairs(opaque, mistaken), *lemmas.expansions(opaque)]
    found += (lemma for term in opaque for lemma in (*lemmas.basic(term), *lemmas.at_point(term, mistaken)))
    found += lemmas.by_magnitude(formula) if isinstance(formula, Term) else ()
    assert all(Valuation(other)(t.both(*found)) for other in POINTS[::5])


@pytest.mark.parametrize("value", [2049, 2051, -2051, 65519, 3, 2**24 + 1])
def test_rounding_is_that_of_floats(value):
    assert t.nearest(value, 24, 1) == np.float32(value)
    assert value > 65519 or t.nearest(value, 11, 1) == np.float16(value)


def test_products_are_told_apart_by_more_than_their_logarithms():
    height, width = (t.integer(name, 2, 2**32) for name in ("height", "width"))
    has_area = t.both(t.equal(t.times(height, width), 1234567), t.less(height, width))
    assert smallest(has_area) == {"height": 127, "width": 9721}


def test_a_budget_that_runs_out_gives_no_answer():
    x, y, z = (t.integer(name, 1, 2**32) for name in "xyz")
    cubes = [t.times(side, t.times(side, side)) for side in (x, y, z)]
    assert solve(t.equal(t.plus(*cubes[:2]), cubes[2]), 100_000) is NoValues.UNKNOWN
