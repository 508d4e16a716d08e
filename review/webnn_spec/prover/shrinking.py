"""Makes the values that satisfy a formula as plain as they can be: first the choices, then the numbers."""

from collections.abc import Iterator, Sequence

from webnn_spec.prover import terms as t
from webnn_spec.prover.simplification import simplified
from webnn_spec.prover.solver import BUDGET, SPLITS, Answer, NoValues, Refinement, solve
from webnn_spec.prover.terms import Bool, Int, Term, Valuation, Values

_MOST_OPTIONS = 64
_MOST_BITS = 70
_MOST_QUESTIONS = 24
_SMALL = (1, 2, 3)
_EACH_QUESTION = BUDGET // 100


def smallest(formula: Bool, budget: int = BUDGET, splits: int = SPLITS, hint: Values | None = None) -> Answer:
    """`hint` are values that may well satisfy it."""
    simple = simplified(formula)
    if hint is not None and Valuation(hint)(formula):
        # What the hint leaves out has another plainest value once its range is narrowed.
        values: Answer = {one.data[0]: Valuation(hint)(one) for one in t.variables(formula)}
    else:
        values = solve(simple.formula, budget, splits)
    if isinstance(values, NoValues):
        return values
    if isinstance(simple.formula, Term):
        values = _Shrinker(simple.formula, values).shrunk()
    return simple.completed(values)


def _distance(variable: Term) -> Int:
    if variable.op == "flag":
        return t.choose(variable, 1 - t.plainest(variable), t.plainest(variable))
    step = t.minus(variable, t.plainest(variable))
    return t.choose(t.less(step, 0), t.minus(0, step), step)


class _Shrinker:
    def __init__(self, formula: Term, values: Values) -> None:
        self._formula, self._values = formula, values
        self._refinement = Refinement(formula)
        self._kept: list[Bool] = []

    def shrunk(self) -> Values:
        variables = t.variables(self._formula)
        choices = [v for v in variables if v.high - v.low < _MOST_OPTIONS]
        huge = [v for v in variables if (v.high - v.low).bit_length() > _MOST_BITS]
        self._make_plain(variables)
        numbers = [v for v in variables if v not in choices and v not in huge]
        self._minimise(t.plus(*map(_distance, choices)))
        self._make_small(numbers)
        self._minimise(t.plus(*map(_distance, numbers)))
        self._make_small(numbers)
        for variable in huge:
            any(self._accepts({variable.data[0]: value}) for value in self._rounder(variable))
        return self._values

    def _accepts(self, changes: Values) -> bool:
        values = {**self._values, **changes}
        if is_true := Valuation(values)(self._formula):
            self._values = values
        return bool(is_true)

    def _make_plain(self, variables: Sequence[Term]) -> None:
        odd = [v for v in variables if Valuation(self._values)(v) != t.plainest(v)]
        if odd and not self._accepts({v.data[0]: t.plainest(v) for v in odd}) and len(odd) > 1:
            self._make_plain(odd[: len(odd) // 2])
            self._make_plain(odd[len(odd) // 2 :])

    def _make_small(self, variables: Sequence[Term]) -> None:
        """One at a time, which needs no solver. A multiple of another number can often be that number."""
        candidates = sorted({*_SMALL, *map(Valuation(self._values), variables)})
        for variable in variables:
            lower = (n for n in candidates if max(variable.low, 1) <= n < Valuation(self._values)(variable))
            any(self._accepts({variable.data[0]: value}) for value in lower)

    def _minimise(self, cost: Int) -> None:
        """By bisection, first of the number of digits. What the solver cannot settle counts as too small.

        It stops within an eighth of a large cost, where questions are hard and gain little.
        """
        low = 0
        for _ in range(_MOST_QUESTIONS):
            high = Valuation(self._values)(cost)
            if high - low <= high // 8 * (high > _MOST_OPTIONS):
                break
            limit = (
                (low + high) // 2
                if high < 8 * low + 8
                else 2 ** ((low.bit_length() + high.bit_length()) // 2)
            )
            self._refinement.learn_points(Valuation(self._values))
            assuming = t.both(*self._kept, t.at_most(cost, limit))
            if (values := self._refinement.at_known_points(_EACH_QUESTION, assuming)) is None:
                low = limit + 1
            else:
                self._values = values
        self._kept.append(t.at_most(cost, Valuation(self._values)(cost)))

    def _rounder(self, variable: Term) -> Iterator[int]:
        """For a float, a bigint or a string: the plainest value, small multiples of it, and fewer digits."""
        value, unit = Valuation(self._values)(variable), t.plainest(variable) or 1
        rounded = (t.nearest(value, digits, 1) for digits in (1, 4, 12))
        for other in (t.plainest(variable), 0, unit, 2 * unit, unit // 2, -unit, *rounded):
            if isinstance(other, int) and variable.low <= other <= variable.high:
                yield other
