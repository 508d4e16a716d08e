"""Decides whether a formula can hold. Values that it gives have been checked without z3."""

from collections.abc import Iterable, Iterator
from enum import Enum
from functools import lru_cache
from itertools import islice, product
from math import isqrt

from webnn_spec.prover import lemmas
from webnn_spec.prover import terms as t
from webnn_spec.prover.simplification import simplified, substituted
from webnn_spec.prover.smt import Session
from webnn_spec.prover.terms import Bool, Term, Valuation, Values

# In z3's steps, of which it takes about five million a second.
BUDGET = 10_000_000
QUICK_BUDGET = BUDGET // 16  # for the cheapest strategy, which settles most questions
_FIRST_ROUNDS, _EXPANDING_ROUND, _ROUNDS = 2, 3, 24
_MOST_CASES = 9
SPLITS = 2
_SMALL, _LARGE = (0, 1, 2), (2**8, 2**16, 2**30)
_LARGEST_DIVISOR, _MOST_DIVISORS = 2**15, 3


class NoValues(Enum):
    IMPOSSIBLE = "impossible"
    UNKNOWN = "unknown"


Answer = Values | NoValues


@lru_cache(maxsize=256)
def solve(formula: Bool, budget: int = BUDGET, splits: int = SPLITS, *, is_quick: bool = False) -> Answer:
    """Quick mode runs only the cheapest strategy."""
    simple = simplified(formula)
    if not isinstance(simple.formula, Term):
        return simple.completed({}) if simple.formula else NoValues.IMPOSSIBLE
    answers = islice(_strategies(simple.formula, budget, splits), 1 if is_quick else None)
    answer = next((answer for answer in answers if answer is not NoValues.UNKNOWN), NoValues.UNKNOWN)
    return answer if isinstance(answer, NoValues) else simple.completed(answer)


def _strategies(formula: Term, budget: int, splits: int) -> Iterator[Answer]:
    """Lemmas about single products, then logarithms, more lemmas, z3's nonlinear arithmetic, and cases."""
    refinement = Refinement(formula)
    yield refinement.answer(min(budget, QUICK_BUDGET), _FIRST_ROUNDS)
    yield Refinement(formula, lemmas.by_magnitude(formula)).answer(budget, 1)
    yield refinement.answer(budget // 3, _ROUNDS)
    yield Refinement(formula, is_exact=True).answer(budget // 8, _ROUNDS)
    if splits:
        yield _by_cases(formula, budget // 6, splits - 1)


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

    def __init__(self, formula: Term, facts: Iterable[Bool] = (), *, is_exact: bool = False) -> None:
        self._formula, self._is_exact = formula, is_exact
        self._session = Session(is_exact=is_exact)
        self._described = self._round = 0
        self._told: set[Bool] = set()
        # For each product, the values of its factors at which the solver knows it exactly.
        self._points: dict[Term, dict[tuple[Term, int], Bool]] = {}
        self._earlier: dict[Term, int] = {}
        self._tell([formula, *facts])
        self._tell(lemmas.expansions(self._session.opaque, only_known=True))

    def answer(self, budget: int, rounds: int) -> Answer:
        end = self._session.spent + budget
        for _ in range(rounds):
            if not (holds := self._session.check(end - self._session.spent)):
                return NoValues.UNKNOWN if holds is None else NoValues.IMPOSSIBLE
            values, believed = self._session.model()
            if Valuation(values)(self._formula):
                return values
            if rounds > 1:
                self._refine(Valuation(values, believed), believed)
                is_due = self._round % 2 == 1 and not self._is_exact
                if is_due and (exact := self.at_known_points(BUDGET // 50)) is not None:
                    return exact
        return NoValues.UNKNOWN

    def at_known_points(self, budget: int, assuming: Bool = True) -> Values | None:
        """Looks only where each product has a factor at a known point, which makes it linear."""
        self._session.name(assuming)
        self._tell([])
        for term in [
            term for term in self._session.opaque if term.op == "times" and term not in self._points
        ]:
            self._learn(term, [])
        is_linear = (t.either(*points.values()) for points in self._points.values())
        if not self._session.check(budget, t.both(assuming, *is_linear)):
            return None
        values, _ = self._session.model()
        return values if Valuation(values)(t.both(self._formula, assuming)) else None

    def learn_points(self, at: Valuation, terms: Iterable[Term] | None = None) -> None:
        for term in list(self._session.opaque if terms is None else terms):
            if term.op == "nearest":
                self._tell(lemmas.at_point(term, at))
            elif term.op == "times":
                self._learn(term, [(factor, at(factor)) for factor in term.parts])

    def _learn(self, term: Term, points: Iterable[tuple[Term, int]]) -> None:
        known = self._points.setdefault(term, {})
        for point in (*product(term.parts, _SMALL), *points):
            if point not in known:
                known[point] = t.equal(*point)
                self._tell([lemmas.with_factor(term, *point)])

    def _tell(self, facts: Iterable[Bool]) -> None:
        session = self._session
        for fact in facts:
            if fact not in self._told:
                self._told.add(fact)
                session.add(fact)
        while self._described < len(session.opaque):
            self._described += 1
            session.add(t.both(*lemmas.basic(session.opaque[self._described - 1])))

    def _refine(self, at: Valuation, believed: dict[Term, int]) -> None:
        self._round += 1
        wrong = [term for term, value in believed.items() if value != t.rebuilt(term, map(at, term.parts))]
        self._tell([lemma for lemma in lemmas.between_pairs(list(believed), at) if not at(lemma)])
        if self._round > 1:  # their large coefficients slow the solver, and most questions need none
            self._tell([lemma for term in wrong for lemma in lemmas.at_point(term, at)])
        if self._round == _EXPANDING_ROUND:
            self._tell(list(lemmas.expansions(list(believed))))
        self.learn_points(at, wrong)
        for term in (term for term in wrong if term.op == "times"):
            self._learn(term, product(term.parts, _LARGE if self._round == _EXPANDING_ROUND else ()))
            self._learn(
                term,
                product(term.parts[:1], _divisors(at(term)) if self._earlier.get(term) == at(term) else ()),
            )
        self._earlier = believed
