"""The prover never calls a formula impossible that some values satisfy."""

from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from webnn_spec.check.static.logic import Term, is_impossible, negation, value

A, B = Term("variable", ("a",)), Term("size", (Term("variable", ("list",)),))
sides = st.sampled_from([A, B, value(0), value(1), value(2)])
tests = st.builds(Term, st.sampled_from(["==", "<"]), st.tuples(sides, sides))
formulas = st.recursive(
    tests,
    lambda inner: (
        inner.map(negation) | st.builds(Term, st.sampled_from(["and", "or"]), st.tuples(inner, inner))
    ),
    max_leaves=3,
)


def evaluate(term, values):
    if term in values or term.head == "value":
        return values.get(term, term.parts[0])
    parts = [evaluate(part, values) for part in term.parts]
    match term.head:
        case "==":
            return parts[0] == parts[1]
        case "<":
            return parts[0] < parts[1]
    return {"and": all, "or": any, "not": lambda parts: not parts[0]}[term.head](parts)


@settings(max_examples=10 * settings().max_examples)
@given(formulas, st.lists(formulas, max_size=3))
def test_what_is_called_impossible_has_no_solution(goal, facts):
    candidates = [{A: a / 2, B: b} for a, b in product(range(-2, 8), range(4))]
    has_solution = any(all(evaluate(f, values) for f in (goal, *facts)) for values in candidates)
    assert not (has_solution and is_impossible(goal, facts))


def test_bounds_and_equalities_combine():
    facts = [Term("==", (A, B)), Term("<", (B, value(1)))]
    assert is_impossible(negation(Term("==", (A, value(0)))), facts)
    assert not is_impossible(Term("==", (A, value(0))), facts)
