"""Makes one finding of all that have the same cause."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from webnn_spec.check.finding import Finding, Location, by_place

# For a static rule, the dynamic rules that show its defect at the same step.
_AT_THE_STEP = {
    **dict.fromkeys(
        (
            "unparsed", "ambiguous", "misplaced-step", "undefined-name", "unknown-term", "unknown-member",
            "arity", "index-past-end", "unhandled-failure", "missing-return",
        ),
        ("stuck",),
    ),
    "unset-slot": ("stuck",),
    "type-mismatch": ("stuck",),
    "dead-step": ("unusable-object",),
    "copied-arm": ("wrong-values", "wrong-shape"),
    "table-mismatch": ("rejects-valid", "beyond-table", "stuck"),
}  # fmt: skip
# And those that may show it at any step of the same operation.
_ANYWHERE = {
    "not-wired": ("not-recorded",),
    "wrong-operator-name": ("not-recorded",),
    "missing-check": ("foreign-operand", "closed-builder", "invalid-descriptor"),
    "stalled-loop": ("wrong-shape",),
}
# A bad value goes wrong where it is used, which may be in another algorithm.
_ELSEWHERE = {"type-mismatch": ("stuck",), "unset-slot": ("stuck",)}
_WRONG_RESULTS = ("wrong-shape", "wrong-type", "wrong-values", "rejects-valid", "not-computable")


def merged(static: Iterable[Finding], dynamic: Iterable[Finding]) -> list[Finding]:
    """A static finding names the cause, and a dynamic one for the same cause gives it a witness."""
    causes = _without_repeats(static)
    others = []
    for symptom in dynamic:
        closeness = [_closeness(cause, symptom) for cause in causes]
        if best := max(closeness, default=0):
            position = closeness.index(best)
            causes[position] = _with_witness(causes[position], symptom)
        else:
            others.append(symptom)
    return sorted(causes + others, key=by_place)


def without_echoes(findings: Sequence[Finding]) -> list[Finding]:
    """A script cannot agree with an operator whose steps go wrong, and is not to blame for that."""
    causes = [finding for finding in findings if finding.rule in _WRONG_RESULTS]
    faulty = {name for cause in causes for name in cause.operations}
    echoes = ("emulation-", "example-")
    return [f for f in findings if not (f.rule.startswith(echoes) and faulty.intersection(f.operations))]


def _without_repeats(findings: Iterable[Finding]) -> list[Finding]:
    """Operations that share steps or a table each come upon its defects."""
    operations: dict[Finding, dict[str, None]] = {}
    for finding in findings:
        operations.setdefault(replace(finding, operations=()), {}).update(dict.fromkeys(finding.operations))
    return [replace(finding, operations=tuple(names)) for finding, names in operations.items()]


def _closeness(cause: Finding, symptom: Finding) -> int:
    places = (Location(cause.span, cause.algorithm, cause.step), *cause.related)
    shows_at = (Location(symptom.span, symptom.algorithm, symptom.step), *symptom.related)
    is_there = any(place in places for place in shows_at)
    if is_there and symptom.rule in _AT_THE_STEP.get(cause.rule, ()):
        return 3
    if not symptom.operations or not set(symptom.operations) <= set(cause.operations):
        return 0
    if symptom.rule in _ANYWHERE.get(cause.rule, ()) or (
        cause.rule == "idl-mismatch" and not symptom.span.line
    ):
        return 2
    return int(symptom.algorithm != cause.algorithm and symptom.rule in _ELSEWHERE.get(cause.rule, ()))


def _with_witness(cause: Finding, symptom: Finding) -> Finding:
    if cause.witness or not symptom.witness:
        return cause
    has_own = bool(cause.expected or cause.actual)
    told = cause if has_own else symptom
    return replace(cause, witness=symptom.witness, expected=told.expected, actual=told.actual)
