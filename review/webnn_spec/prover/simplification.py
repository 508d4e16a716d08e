"""Puts what a formula says outright, such as a rank, to use in the rest of it."""

from dataclasses import dataclass, field
from typing import Any

from webnn_spec.prover import terms as t
from webnn_spec.prover.terms import Bool, Int, Term, Valuation, Values

_MOST_PASSES = 6


@dataclass
class Simplified:
    """`formula` can hold exactly if the original can. `solved` are the variables that it no longer has."""

    formula: Bool
    solved: list[tuple[Term, Any]] = field(default_factory=list)

    def completed(self, values: Values) -> Values:
        """Values for the original, from those for `formula`."""
        result = dict(values)
        for variable, value in reversed(self.solved):
            result[variable.data[0]] = int(Valuation(result)(value))
        return result


def simplified(formula: Bool) -> Simplified:
    result = Simplified(formula)
    for _ in range(_MOST_PASSES):
        if not isinstance(before := result.formula, Term):
            break
        solutions, ranges = _solutions(before)
        result.solved += solutions.items()
        result.formula = substituted(t.both(before, *ranges), solutions) if solutions else _by_facts(before)
        if result.formula is before:
            break
    return result


def substituted(formula: Any, replacements: dict[Term, Any]) -> Any:
    results = dict(replacements)
    for term in t.subterms([formula], replacements):
        results[term] = _with_parts(term, results)
    return results[formula] if isinstance(formula, Term) else formula


def _with_parts(term: Term, results: dict[Term, Any]) -> Any:
    parts = tuple([results[part] if isinstance(part, Term) else part for part in term.parts])
    return term if parts == term.parts else t.rebuilt(term, parts)


def _literals(formula: Term) -> list[tuple[Term, bool]]:
    return [(part.parts[0], False) if part.op == "not" else (part, True) for part in t.conjuncts(formula)]


def _solutions(formula: Term) -> tuple[dict[Term, Any], list[Bool]]:
    """Values or narrower ranges for variables. Failing those, what `_equations` finds."""
    found: dict[Term, Any] = {}
    ranges: dict[Term, tuple[int, int]] = {}
    for test, holds in _literals(formula):
        if test.op == "flag":
            found[test] = holds
        elif test.op in ("at most", "equal") and (variable := test.parts[0]).op == "integer":
            low, high = ranges.get(variable, t.bounds(variable))
            if test.op == "at most":
                ranges[variable] = (low, min(high, test.data)) if holds else (max(low, test.data + 1), high)
            elif holds:
                ranges[variable] = max(low, test.data), min(high, test.data)
    for variable, (low, high) in ranges.items():
        if low > high:
            return {variable: variable.low}, [False]
        found[variable] = t.integer(variable.data[0], low, high, variable.data[3])
    return (found, []) if found else _equations(formula)


def _equations(formula: Term) -> tuple[dict[Term, Any], list[Bool]]:
    """The variables that are sums of others, and that those sums are in their ranges."""
    found: dict[Term, Int] = {}
    used: set[Term] = set()
    for test, holds in _literals(formula):
        subject = test.parts[0] if holds and test.op == "equal" else None
        if (
            subject is None
            or subject.op != "sum"
            or any(part.parts or part in found for part in subject.parts)
        ):
            continue
        for variable, weight in t.linear(subject)[1]:
            if abs(weight) == 1 and variable not in used:
                found[variable] = t.weighted([(subject, -weight), (variable, 1)], weight * test.data)
                used.update(subject.parts)
                break
    return found, [t.within(value, variable.low, variable.high) for variable, value in found.items()]


def _by_facts(formula: Term) -> Bool:
    """Each conjunct, given the others. Only its proper parts are replaced, so nothing vouches for itself."""
    facts: dict[Term, Any] = {}
    for test, holds in _literals(formula):
        facts[test] = holds
        if holds and _fixes_its_subject(test):
            facts[test.parts[0]] = test.data
    results: dict[Term, Any] = {}
    own: dict[Term, Any] = {}
    for term in t.subterms([formula]):
        own[term] = _with_parts(term, results)
        results[term] = facts.get(term, own[term])
    kept = []
    for test, holds in _literals(formula):
        now = t.equal(own[test.parts[0]], test.data) if holds and _fixes_its_subject(test) else own[test]
        kept.append(now if holds else t.negation(now))
    return t.both(*kept)


def _fixes_its_subject(test: Term) -> bool:
    return test.op == "equal" or (test.op == "at most" and test.data == test.parts[0].low)
