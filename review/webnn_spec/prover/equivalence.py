"""Whether two versions of an operator do the same: the error, the outputs, and what the kernel is given."""

from collections import Counter
from collections.abc import Callable
from functools import cache

from webnn_generator.core.types import Kind
from webnn_spec.engine.programs import Program
from webnn_spec.engine.reference import Reference as CompiledSpec
from webnn_spec.prover import arithmetic as ar
from webnn_spec.prover import terms as t
from webnn_spec.prover.behaviours import LONGEST, Behaviour, Unmodelled, form_of_call, longest_for, numbers_in
from webnn_spec.prover.decisions import (
    LONGER_LISTS,
    NO_SOLVER,
    NOT_REPLAYED,
    Decision,
    Effort,
    Witness,
    decide,
    is_fault_of_text,
    replay,
    why_doubted,
)
from webnn_spec.prover.records import record_of
from webnn_spec.prover.smt import is_available
from webnn_spec.prover.terms import Bool, Term, Valuation
from webnn_spec.prover.values import UNSET, Items, Number, Reference, Text, Value, cases, first_of

OTHER_TABLE = "opSupportLimits() reports other limits for it"
OTHER_RECORD = "what is recorded for the kernel differs"

_DEEPEST_VALUE = 8

Sides = tuple[Behaviour, Behaviour]


def sameness(
    sides_up_to: Callable[[int], Sides], effort: Effort = Effort.FULL, *, wants_witness: bool = True
) -> Decision:
    """`sides_up_to` evaluates both with lists up to a length."""
    try:
        if not is_available():
            raise Unmodelled(NO_SOLVER)
        sides = sides_up_to(LONGEST)
        decision = same_on(sides, effort, wants_witness)
        longest = longest_for(_edited_numbers(*sides))
        if longest > LONGEST and (decision.result == "proved" or decision.reason == LONGER_LISTS):
            decision = same_on(sides_up_to(longest), effort, wants_witness)
    except Unmodelled as reason:
        return Decision("unknown", reason=str(reason))
    if decision.result != "proved":
        return decision
    doubt = OTHER_TABLE if _limits(sides[0]) != _limits(sides[1]) else why_doubted(*sides)
    return Decision("unknown", reason=doubt) if doubt else decision


def on_other_arguments(old: CompiledSpec, new: CompiledSpec, operation: str) -> Decision | None:
    """Nothing can be proved if callers pass other values. Telling that needs no `Behaviour`."""
    is_alike = form_of_call(old, operation) == form_of_call(new, operation)
    return None if is_alike else Decision("unknown", reason="the IDL of its arguments differs")


def _limits(side: Behaviour) -> object:
    table = side.core.tables.get(side.operation)
    return table and {
        name: [(set(one.names), one.low, one.high) for one in row] for name, row in table.rows.items()
    }


def _edited_numbers(old: Behaviour, new: Behaviour) -> list[int]:
    found: list[int] = []
    for name in old.called.keys() | new.called.keys():
        before, after = (side.called.get(name) for side in (old, new))
        if before is not after:
            first, second = (
                Counter(numbers_in(function.body) if function else ()) for function in (before, after)
            )
            found += (first - second) + (second - first)
    return found


def same_on(sides: Sides, effort: Effort, wants_witness: bool) -> Decision:
    old, new = sides
    if undecided := on_other_arguments(old.compiled, new.compiled, old.operation):
        return undecided
    is_stuck = old.when("stuck"), new.when("stuck")
    errors = Counter(ending.detail for side in sides for ending in side.endings if ending.kind == "throw")
    # A call that neither returns nor is stuck, and throws none of the others, throws the commonest.
    others = [name for name, _ in errors.most_common()[1:]]
    throw_alike = t.both(*(t.same_truth(old.when("throw", name), new.when("throw", name)) for name in others))
    end_alike = t.both(t.same_truth(*is_stuck), t.either(is_stuck[0], throw_alike))
    both_return, comparison = t.both(old.returns, new.returns), _Comparison(old, new)
    cut_alike = t.both(
        t.equal(t.plus(*old.overruns), t.plus(*new.overruns)), t.equal(old.stretch, new.stretch)
    )
    alike = comparison.outputs()
    violations = dict.fromkeys(
        [
            *(
                t.both(one.returns, t.negation(other.returns), stuck)
                for one, other in (sides, sides[::-1])
                for stuck in (other.when("stuck"), t.negation(other.when("stuck")))
            ),
            t.both(t.negation(old.returns), t.negation(new.returns), t.negation(end_alike)),
            *(
                t.both(both_return, *alike[:position], t.negation(part))
                for position, part in enumerate(alike)
            ),
        ],
        NOT_REPLAYED,
    )
    violations[t.both(both_return, *alike, t.negation(comparison.records()))] = OTHER_RECORD
    violations[t.negation(cut_alike)] = LONGER_LISTS

    def confirmed(program: Program, _at: Valuation) -> Witness | None:
        outcomes = [replay(side, program) for side in sides]
        if any(one.is_unsupported or (one.is_stuck and not is_fault_of_text(one)) for one in outcomes):
            return None
        first, second = ("stuck" if one.is_stuck else (one.as_json(), one.output_count) for one in outcomes)
        return Witness(program, "the outcomes differ") if first != second else None

    return decide(sides, violations, confirmed if wants_witness else None, effort=effort)


def _contents(side: Behaviour, value: Value) -> Value:
    return first_of([(when, side.heap.get(one, UNSET)) for when, one in cases(value)])


class _Comparison:
    """Compares the values that two calls leave behind. What it cannot compare counts as different."""

    def __init__(self, old: Behaviour, new: Behaviour) -> None:
        self._old, self._new = old, new
        self._operators = cache(self._same_operator)
        pairs = zip(old.outputs, new.outputs, strict=False)
        self._pairs = [(one, other) for one, other in pairs if one.key == other.key]

    def outputs(self) -> list[Bool]:
        """That there are as many, that they have the same data types, and the same shapes."""
        old, new = self._old, self._new
        paired = {one.key for one, _ in self._pairs}
        counts = [t.negation(one.when) for one in (*old.outputs, *new.outputs) if one.key not in paired]
        parts: list[list[Bool]] = [counts, [], []]
        for one, other in self._pairs:
            counts.append(t.same_truth(one.when, other.when))
            for part, a, b in zip(
                parts[1:], old.descriptor(one.operand), new.descriptor(other.operand), strict=True
            ):
                part.append(t.implies(one.when, self._same(a, b)))
        return [t.both(*part) for part in parts]

    def records(self) -> Bool:
        """All else that an output holds."""
        alike = []
        for one, other in self._pairs:
            slots = _contents(self._old, one.operand), _contents(self._new, other.operand)
            same = t.both(self._same(one.operand, other.operand), self._same(*slots))
            alike.append(t.implies(one.when, same))
        return t.both(*alike)

    def _same(self, left: Value, right: Value, depth: int = 0) -> Bool:
        return t.either(
            *(t.both(x, y, self._plainly_same(a, b, depth)) for x, a in cases(left) for y, b in cases(right))
        )

    def _plainly_same(self, a: Value, b: Value, depth: int) -> Bool:
        match a, b:
            case Number(), Number():
                return ar.is_same(a, b)
            case Term() | bool(), Term() | bool():
                return t.same_truth(a, b)
            case Text(), Text():
                return t.equal(a.code, b.code)
            case Items(), Items():
                pairs = zip(a.present(), b.present(), strict=False)
                alike = (t.implies(when, self._same(x, y, depth + 1)) for (when, x), (_, y) in pairs)
                return t.both(t.equal(a.size, b.size), *alike)
            case dict(), dict():
                return t.both(*(self._same(a.get(k, UNSET), b.get(k, UNSET), depth + 1) for k in a | b))
            case Reference(kind), Reference() if kind is b.kind and depth < _DEEPEST_VALUE:
                if kind is Kind.REFERENCE:
                    return self._same_object(a, b)
                if kind is Kind.OPERATOR:
                    return self._operators(a, b)
                return self._same(self._old.heap[a], self._new.heap[b], depth + 1)
        return type(a) is type(b) and bool(a == b)

    def _same_object(self, a: Reference, b: Reference) -> Bool:
        """One that the call was given, or an output in the same place."""
        names = self._old.name_of(a), self._new.name_of(b)
        if any(names):
            return names[0] == names[1]
        places = [
            [
                t.both(output.when, t.either(*(w for w, one in cases(output.operand) if one is made)))
                for output, made in ((x, a), (y, b))
            ]
            for x, y in self._pairs
        ]
        return t.both(t.either(*(here for here, _ in places)), *(t.same_truth(*place) for place in places))

    def _same_operator(self, a: Reference, b: Reference) -> Bool:
        """Beyond the operands that it finds by their places, an operator's inputs are a set."""
        (first, inputs), (second, others) = record_of(self._old, a), record_of(self._new, b)
        alike = [[t.both(x, y, self._same(p, q)) for y, q in others.present()] for x, p in inputs.present()]
        return t.both(
            self._same(first, second),
            *(
                t.implies(when, t.either(*row))
                for (when, _), row in zip(inputs.present(), alike, strict=True)
            ),
            *(
                t.implies(when, t.either(*(row[n] for row in alike)))
                for n, (when, _) in enumerate(others.present())
            ),
        )
