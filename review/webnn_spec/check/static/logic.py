"""Shows that formulas contradict each other. What it cannot show, it leaves open."""

import operator
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple


class Term(NamedTuple):
    """A value or a formula. The heads "and", "or", "not", "==", "<", "value" and "size" have a meaning."""

    head: str
    parts: tuple[Any, ...] = ()


TRUE, FALSE = Term("and"), Term("or")
_RELATIONS = {"==": operator.eq, "<": operator.lt}


def value(constant: object) -> Term:
    return Term("value", (constant,))


def negation(formula: Term) -> Term:
    if formula.head in ("and", "or"):
        return Term("or" if formula.head == "and" else "and", tuple(map(negation, formula.parts)))
    return formula.parts[0] if formula.head == "not" else Term("not", (formula,))


def subterms(term: Term) -> Iterator[Term]:
    yield term
    for part in term.parts:
        if isinstance(part, Term):
            yield from subterms(part)


def substituted(term: Term, replacements: dict[Term, Term]) -> Term:
    if term in replacements or not replacements:
        return replacements.get(term, term)
    parts = tuple(substituted(part, replacements) if isinstance(part, Term) else part for part in term.parts)
    result = Term(term.head, parts)
    if result.head == "size" and parts[0].head == "list":
        return value(len(parts[0].parts))
    return replacements.get(result, result)


def is_impossible(goal: Term, facts: Sequence[Term] = ()) -> bool:
    if goal.head == "or":
        return all(is_impossible(alternative, facts) for alternative in goal.parts)
    formulas = list(conjuncts([*facts, goal]))
    replacements = _equalities(formulas)
    pending = [substituted(formula, replacements) for formula in formulas]
    knowledge = _Knowledge()
    while True:
        undecided: list[Term] = []
        for formula in pending:
            if (rest := knowledge.simplified(formula)) == FALSE:
                return True
            undecided += (part for part in conjuncts([rest]) if not knowledge.learn(part))
        if undecided == pending:
            return False
        pending = undecided


def conjuncts(formulas: Iterable[Term]) -> Iterator[Term]:
    for formula in formulas:
        is_joint = formula.head == "and" or (formula.head == "or" and len(formula.parts) == 1)
        yield from conjuncts(formula.parts) if is_joint else [formula]


def _equalities(formulas: Iterable[Term]) -> dict[Term, Term]:
    """One name for the values that are equal: a constant or a list if there is one."""
    replacements: dict[Term, Term] = {}
    for formula in formulas:
        if formula.head == "==":
            sides = (substituted(side, replacements) for side in formula.parts)
            old, new = sorted(sides, key=lambda side: side.head in ("value", "list"))
            if old.head != "value" and old not in subterms(new):
                replacements = {key: substituted(term, {old: new}) for key, term in replacements.items()}
                replacements[old] = new
    return replacements


class _Knowledge:
    def __init__(self) -> None:
        self._truths: dict[Term, bool] = {}
        # For each value, the comparisons with a constant that are decided.
        self._bounds: dict[Term, list[tuple[Term, bool]]] = defaultdict(list)

    def learn(self, formula: Term) -> bool:
        """Only a single test can be learnt."""
        if formula.head == "or":
            return False
        test, holds = (formula.parts[0], False) if formula.head == "not" else (formula, True)
        self._truths[test] = holds
        if subject := _bounded_by(test):
            self._bounds[subject].append((test, holds))
        return True

    def simplified(self, formula: Term) -> Term:
        if formula.head == "not":
            return negation(self.simplified(formula.parts[0]))
        if formula.head in ("and", "or"):
            neutral = Term(formula.head)
            parts = tuple(part for part in map(self.simplified, formula.parts) if part != neutral)
            if negation(neutral) in parts:
                return negation(neutral)
            return parts[0] if len(parts) == 1 else Term(formula.head, parts)
        truth = self._truth(formula)
        return formula if truth is None else TRUE if truth else FALSE

    def _truth(self, test: Term) -> bool | None:
        if test in self._truths or test.head not in _RELATIONS:
            return self._truths.get(test)
        left, right = test.parts
        if left == right:
            return test.head == "=="
        if left.head == right.head == "value":
            return _holds(test, None)
        if subject := _bounded_by(test):
            return self._within_bounds(subject, test)
        same = self._truths.get(Term("==", (right, left)), self._truths.get(Term("==", (left, right))))
        if self._truths.get(Term("<", (right, left))) or self._truths.get(Term("<", (left, right))):
            return False
        return same if test.head == "==" else False if same else None

    def _within_bounds(self, subject: Term, test: Term) -> bool | None:
        """Tries a value at and beside each constant, which is every case that can differ."""
        bounds = self._bounds[subject]
        constants = [s.parts[0] for t, _ in [*bounds, (test, True)] for s in t.parts if s.head == "value"]
        if all(isinstance(constant, int | float) for constant in constants):
            gap = 1 if subject.head == "size" else 1e-3
            tried = [constant + offset for constant in constants for offset in (-gap, 0, gap)]
            tried = [number for number in tried if subject.head != "size" or number >= 0]
        else:
            tried = [*constants, object()]
        outcomes = {_holds(test, v) for v in tried if all(_holds(t, v) == holds for t, holds in bounds)}
        return outcomes.pop() if len(outcomes) == 1 else None


def _bounded_by(test: Term) -> Term | None:
    others = [side for side in test.parts if side.head != "value"] if test.head in _RELATIONS else []
    return others[0] if len(others) == 1 else None


def _holds(test: Term, candidate: Any) -> bool | None:
    left, right = (side.parts[0] if side.head == "value" else candidate for side in test.parts)
    if test.head == "<" and not (isinstance(left, int | float) and isinstance(right, int | float)):
        return None
    return bool(_RELATIONS[test.head](left, right))
