"""Decides whether a formula can hold. Values that it gives have been checked without z3."""

from collections import defaultdict
from collections.abc import Iterable
from enum import Enum
from functools import lru_cache
from math import isqrt

from webnn_spec.prover import lemmas
from webnn_spec.prover import terms as t
from webnn_spec.prover.simplification import simplified, substituted
from webnn_spec.prover.smt import Session
from webnn_spec.prover.terms import Bool, Term, Valuation, Values

# In z3's steps, of which it takes about five million a second.
BUDGET = 10_000_000
_ROUNDS = 24
_MOST_CASES = 9
SPLITS = 2
_SMALL, _LARGE = (0, 1, 2), (2**8, 2**16, 2**30)
_LARGEST_DIVISOR, _MOST_DIVISORS = 2**15, 3


class NoValues(Enum):
    IMPOSSIBLE = "impossible"
    UNKNOWN = "unknown"


Answer = Values | NoValues


@lru_cache(maxsize=256)
def solve(formula: Bool, budget: int = BUDGET, splits: int = SPLITS) -> Answer:
    """Tries linear arithmetic with lemmas, then z3's own nonlinear arithmetic, then case by case."""
    simple = simplified(formula)
    if not isinstance(simple.formula, Term):
        return simple.completed({}) if simple.formula else NoValues.IMPOSSIBLE
    answer = Refinement(simple.formula, budget).answer()
    if answer is NoValues.UNKNOWN:
        answer = Refinement(simple.formula, budget // 8, is_exact=True).answer()
    if answer is NoValues.UNKNOWN and splits:
        answer = _by_cases(simple.formula, budget // 4, splits - 1)
    return answer if isinstance(answer, NoValues) else simple.completed(answer)


def _by_cases(formula: Term, budget: int, splits: int) -> Answer:
    """By the small variable that the formula tests most often, which is a rank or an axis."""
    tested = [term.parts[0] for term in t.subterms([formula]) if term.op in ("at most", "equal")]
    small = [v for v in t.variables(formula) if v.op == "integer" and v.high - v.low < _MOST_CASES]
    if not small:
        return NoValues.UNKNOWN
    variable = max(small, key=tested.count)
    for value in range(variable.low, variable.high + 1):
        answer = solve(substituted(formula, {variable: value}), budget, splits)
        if answer is not NoValues.IMPOSSIBLE:
            return answer if answer is NoValues.UNKNOWN else {**answer, variable.data[0]: value}
    return NoValues.IMPOSSIBLE


def _divisors(number: int) -> list[int]:
    """A few, with their partners, for a product that the formula seems to hold to one value."""
    candidates = range(3, min(isqrt(abs(number)), _LARGEST_DIVISOR) + 1)
    found = [divisor for divisor in candidates if number % divisor == 0][-_MOST_DIVISORS:]
    return found + [number // divisor for divisor in found]


class Refinement:
    """Each model in which a product is wrong is ruled out by lemmas, until one is right or none is left."""

    def __init__(self, formula: Term, budget: int = BUDGET, *, is_exact: bool = False) -> None:
        self._formula, self._budget, self._is_exact = formula, budget, is_exact
        self._session = Session(is_exact=is_exact)
        self._described, self._knows_magnitudes = 0, False
        self._told: set[Bool] = set()
        self._points: dict[Term, dict[int, None]] = defaultdict(lambda: dict.fromkeys(_SMALL))
        self._earlier: dict[Term, int] = {}
        self._tell([formula])

    def answer(self) -> Answer:
        for round_ in range(_ROUNDS):
            left = self._budget - self._session.spent
            if not (holds := self._session.check(left)):
                return NoValues.UNKNOWN if holds is None else NoValues.IMPOSSIBLE
            values, believed = self._session.model()
            if Valuation(values)(self._formula):
                return values
            if (
                not self._is_exact
                and round_ % 2 == 0
                and (exact := self.at_known_points(left // 32)) is not None
            ):
                return exact
            self._refine(Valuation(values, believed), believed, round_)
        return NoValues.UNKNOWN

    def at_known_points(self, budget: int, assuming: Bool = True) -> Values | None:
        """Looks only where each product has a factor at a known point, which makes it linear."""
        choices = {
            term: [(factor, value) for factor in term.parts for value in self._points[factor]]
            for term in self._session.opaque
            if term.op == "times"
        }
        self._tell(lemmas.with_factor(term, *point) for term, points in choices.items() for point in points)
        is_linear = (t.either(*(t.equal(*point) for point in points)) for points in choices.values())
        if not self._session.check(budget, t.both(assuming, *is_linear)):
            return None
        values, _ = self._session.model()
        return values if Valuation(values)(self._formula) else None

    def learn_points(self, at: Valuation, terms: Iterable[Term] | None = None) -> None:
        for term in list(self._session.opaque if terms is None else terms):
            if term.op == "nearest":
                self._tell(lemmas.at_point(term, at))
            for factor in term.parts if term.op == "times" else ():
                self._points[factor][at(factor)] = None

    def _tell(self, facts: Iterable[Bool]) -> None:
        session = self._session
        for fact in facts:
            if fact not in self._told:
                self._told.add(fact)
                session.add(fact)
        while self._described < len(session.opaque):
            term = session.opaque[self._described]
            self._described += 1
            session.add(t.both(*lemmas.basic(term)))

    def _refine(self, at: Valuation, believed: dict[Term, int], round_: int) -> None:
        wrong = [term for term, value in believed.items() if value != t.rebuilt(term, map(at, term.parts))]
        found = [lemma for lemma in lemmas.between_pairs(list(believed), at) if not at(lemma)]
        if not (self._knows_magnitudes or self._is_exact):
            # These settle most questions about element counts, to which tangents would only add noise.
            self._knows_magnitudes = True
            found += lemmas.by_magnitude(self._formula)
        else:
            found += (lemma for term in wrong for lemma in lemmas.at_point(term, at))
        if round_ == 2:
            found += lemmas.expansions(list(believed))
        self.learn_points(at, wrong)
        for term in (term for term in wrong if term.op == "times"):
            if self._earlier.get(term) == at(term):
                self._points[term.parts[0]].update(dict.fromkeys(_divisors(at(term))))
            for factor in term.parts if round_ == 1 else ():
                self._points[factor].update(dict.fromkeys(_LARGE))
        self._earlier = believed
        self._tell(found)
